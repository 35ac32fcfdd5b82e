package filename

import (
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/crawl/crawl/internal/urls"
)

func TestNamesAreReadable(t *testing.T) {
	key := regexp.MustCompile(`~[0-9a-z]{13}`)
	for _, c := range []struct{ url, ending, want string }{
		{"https://a.test/", ".html", "a.test/index.html"},
		{"https://a.test/index.html", ".html", "a.test/index~.html"},
		{"https://a.test/index", ".html", "a.test/index~KEY.html"},
		{"https://a.test/a", ".html", "a.test/a~.html"},
		{"https://a.test/a/", ".html", "a.test/a/index.html"},
		{"https://a.test/3.12/%61.html", ".html", "a.test/3.12/a.html"},
		{"https://a.test/a.html/b.css", ".css", "a.test/a.html~/b.css"},
		{"https://a.test/a.php?p=2&q=x", ".html", "a.test/a.php_p=2_q=x~KEY.html"},
		{"https://a.test/a.css?v=1", ".css", "a.test/a_v=1~KEY.css"},
		{"https://a.test/Docs/Read.HTML", ".html", "a.test/docs/Read~KEY.html"},
		{"https://a.test/~me/a.tar.gz", "", "a.test/~me/a.tar.gz"},
		{"https://a.test/licence", "", "a.test/licence~KEY"},
		{"https://a.test/cafe%CC%81", ".html", "a.test/café~KEY.html"},
		{"https://a.test/.git/con.txt", "", "a.test/_.git~/_con~KEY.txt"},
		{"https://a.test/..%2F..%2Fx", ".html", "a.test/_.._.._x~KEY.html"},
		{"https://a.test/", ".md", "a.test/index.md"},
		{"https://a.test/a", ".md", "a.test/a.md"},
		{"https://a.test/a.html", ".md", "a.test/a.html.md"},
		{"http://a.test/", ".html", "a.test+80/index.html"},
		{"http://127.0.0.1:8080/", ".html", "127.0.0.1+8080/index.html"},
		{"https://[::1]:8443/", ".html", "___1_+8443s/index~KEY.html"},
	} {
		assert.Equal(t, c.want, key.ReplaceAllString(For(c.url, c.ending), "~KEY"), c.url)
	}
}

func TestNamesNeverClashOnAnyFileSystem(t *testing.T) {
	origins := []string{"https://h", "http://h", "https://h:80", "http://h:443", "https://h+80", "https://h.", "https://nul.h",
		"https://" + strings.Repeat("h", 250)}
	pieces := []string{"/", "/", "/", "a", "A", "%61", "index", ".html", ".HTML", ".md", ".", "~", "_", "?", "@", "%40", "%2F", "%",
		"%C3%A9", "e%CC%81", "%E2%84%AA", "k", "%C8%BA", "%FF", "%00", "%20", ":", "con", "COM1", ".2", strings.Repeat("x", 70),
		strings.Repeat("%C8%BA", 45)}
	forbidden := regexp.MustCompile(`(?i)[\x00-\x20<>:"\\|?*%#&'(),]|(^|/)(\.|(con|nul|com1)(\.|/|$))|\.(/|$)`)
	random := rand.New(rand.NewPCG(1, 2))
	files, folders := map[string]string{}, map[string]bool{}
	for range 60_000 {
		url := origins[random.IntN(len(origins))*random.IntN(2)] + "/"
		for range random.IntN(8) {
			url += pieces[random.IntN(len(pieces))]
		}
		ending := []string{"", ".html", ".md"}[random.IntN(3)]
		name := For(url, ending)
		if !fs.ValidPath(name) || len(name) > MaxLength || !strings.HasSuffix(name, ending) || forbidden.MatchString(name) {
			t.Fatalf("%s has the bad name %s", url, name)
		}
		folded := cases.Fold().String(norm.NFD.String(name))
		if other, taken := files[folded]; taken && urls.Key(other) != urls.Key(url) {
			t.Fatalf("%s and %s share %s", url, other, name)
		}
		files[folded] = url
		for dir := path.Dir(folded); dir != "."; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	for name := range files {
		require.False(t, folders[name], "%s is a file and a folder", name)
	}
}

func TestWrite(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	root, err := os.OpenRoot(dir)
	require.NoError(t, err)
	defer root.Close()
	require.NoError(t, Write(root, "h/a/b.html", strings.NewReader("old"), true))
	require.NoError(t, Write(root, "h/a/b.html", strings.NewReader("new"), false))

	cut := errors.New("cut")
	require.ErrorIs(t, Write(root, "h/a/b.html", io.MultiReader(strings.NewReader("half"), iotest.ErrReader(cut)), true), cut)
	content, err := root.ReadFile("h/a/b.html")
	require.NoError(t, err)
	assert.Equal(t, "new", string(content))

	require.NoError(t, os.Symlink(outside, filepath.Join(dir, "link")))
	require.Error(t, Write(root, "link/a.html", strings.NewReader("x"), false))
	assert.NoFileExists(t, filepath.Join(outside, "a.html"))
	left, _ := fs.Glob(root.FS(), "*")
	assert.Equal(t, []string{"h", "link"}, left)

	require.NoError(t, root.WriteFile(partial+"killed", nil, 0o666))
	require.NoError(t, Sweep(root))
	left, _ = fs.Glob(root.FS(), "*")
	assert.Equal(t, []string{"h", "link"}, left)
}

func BenchmarkFor(b *testing.B) {
	for b.Loop() {
		For("https://docs.example.com/3/library/functions.html", ".html")
	}
}
