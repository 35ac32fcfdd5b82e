package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBashCompletion(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	script := succeed(t, "completion", "bash").stdout
	for typed, want := range map[string]string{
		"mi": "mirror", "--max-pages-p": "--max-pages-per-host", "x.test --scope d": "domain", "status --st": "--state", "status --dep": "",
	} {
		out, err := exec.CommandContext(t.Context(), "bash", "-c", script+
			`COMP_WORDS=(crawl `+typed+`); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _crawl; echo "${COMPREPLY[@]}"`).CombinedOutput()
		require.NoError(t, err)
		assert.Equal(t, want, strings.TrimSpace(string(out)), typed)
	}
}
