package job

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnAuditFailsOnWhatItIsToldTo(t *testing.T) {
	dir, known := t.TempDir(), filepath.Join(t.TempDir(), "known.jsonl")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "index.html"), []byte("<title>All about tea</title><h1>Tea</h1>"), 0o644))
	run := func(task Audit) (string, error) {
		var out strings.Builder
		_, err := Run(t.Context(), Spec{Task: &task, Seeds: []string{dir}}, Env{Stdout: &out})
		return out.String(), err
	}

	out, err := run(Audit{Format: "html"})
	require.NoError(t, err)
	assert.Contains(t, out, "<html")

	_, err = run(Audit{FailOn: "warning", Output: known})
	require.ErrorIs(t, err, ErrFindings)

	out, err = run(Audit{FailOn: "warning", Skip: []string{"lang_missing", "viewport_missing", "description_missing"}})
	require.NoError(t, err)
	assert.Contains(t, out, `"rule":"thin_page"`)
	assert.NotContains(t, out, "lang_missing")

	out, err = run(Audit{FailOn: "notice", Baseline: known})
	require.NoError(t, err)
	assert.Empty(t, out)

	_, err = run(Audit{Output: known, Baseline: known})
	require.ErrorContains(t, err, "named twice")
	_, err = run(Audit{Skip: []string{"thin"}})
	require.ErrorContains(t, err, `there is no rule "thin"`)
}
