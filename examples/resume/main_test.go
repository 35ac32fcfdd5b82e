package main

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/testweb"
)

func TestEachURLIsWrittenOnceAcrossRuns(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	origin := testweb.New(testweb.Site{"*": testweb.Tree(40), "/20": func(w http.ResponseWriter, r *http.Request) {
		interrupt()
		testweb.Tree(40)(w, r)
	}}).Serve(t)
	dir, path := t.TempDir(), filepath.Join(t.TempDir(), "urls.txt")
	require.ErrorIs(t, run(ctx, origin, dir, path), context.Canceled)
	require.NoError(t, run(t.Context(), origin, dir, path))
	written, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, 40, strings.Count(string(written), "\n"))
	assert.Equal(t, 1, strings.Count(string(written), "/20\n"))
}
