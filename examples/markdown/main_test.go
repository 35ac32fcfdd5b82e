package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/testweb"
)

func TestSavesEachPage(t *testing.T) {
	origin, dir := testweb.New(testweb.Site{"/": testweb.HTML("<nav>Menu</nav><h1>Tea</h1><p>Hot.")}).Serve(t), t.TempDir()
	require.NoError(t, run(t.Context(), origin, dir))
	files, err := filepath.Glob(filepath.Join(dir, "*", "*.md"))
	require.NoError(t, err)
	require.Len(t, files, 1)
	saved, err := os.ReadFile(files[0])
	require.NoError(t, err)
	assert.Contains(t, string(saved), "---\n\n# Tea\n\nHot.\n")
}
