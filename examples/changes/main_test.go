package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/testweb"
)

func TestItsOutputIsItsNextInput(t *testing.T) {
	origin := testweb.New(testweb.Site{"/": testweb.InTurn(testweb.HTML("one"), testweb.HTML("one"), testweb.HTML("two"))}).Serve(t)
	old := filepath.Join(t.TempDir(), "old.jsonl")
	var out strings.Builder
	for _, want := range []string{"new", "unchanged", "changed"} {
		require.NoError(t, os.WriteFile(old, []byte(out.String()), 0o644))
		out.Reset()
		require.NoError(t, run(t.Context(), &out, origin, old))
		assert.Contains(t, out.String(), `"change":"`+want+`"`)
	}
}
