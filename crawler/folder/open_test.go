//go:build unix

package folder

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheLastFolderOpensWhatTheRootWould(t *testing.T) {
	outer := t.TempDir()
	at := func(name string) string { return filepath.Join(outer, name) }
	for _, name := range []string{"secret", "site/a/x", "site/b/x"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(at(name)), 0o700))
		require.NoError(t, os.WriteFile(at(name), []byte(name), 0o600))
	}
	require.NoError(t, os.Symlink("../b/x", at("site/a/beside")))
	require.NoError(t, os.Symlink("../../secret", at("site/a/out")))
	require.NoError(t, os.Symlink("..", at("site/up")))
	require.NoError(t, syscall.Mkfifo(at("site/pipe"), 0o600))
	site, err := Open(at("site"), "")
	require.NoError(t, err)
	defer site.Close()

	for _, c := range [][2]string{
		{"a/x", "site/a/x"}, {"a/beside", "site/b/x"}, {"a/out", ""}, {"b/x", "site/b/x"}, {"up/secret", ""}, {"a/../../secret", ""}, {"pipe/x", ""}, {"a/x", "site/a/x"},
	} {
		var content []byte
		if file, err := site.last.open(site.root, c[0]); err == nil {
			content, _ = io.ReadAll(file)
			require.NoError(t, file.Close())
		}
		assert.Equal(t, c[1], string(content), c[0])
	}
}
