package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/testweb"
)

// copyIn returns the files of a mirror, by name without the host's folder. It leaves out a kept manifest.
func copyIn(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && name != ".crawl-manifest" {
			files[name[strings.IndexByte(name, '/')+1:]] = contentsOf(t, filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

func TestMirrorSavesPagesAndTheirAssets(t *testing.T) {
	cdn := testweb.New(testweb.Site{"/i": testweb.Reply(200, "pixels", "Content-Type", "image/png")}).Serve(t)
	origin := testweb.New(testweb.Site{
		"/docs":     testweb.Redirect("/docs/"),
		"/docs/":    testweb.HTML(`<link rel=stylesheet href=/s.css><script type=module src=/m.js></script><a href=old><a href=missing><a href=/>`),
		"/docs/old": testweb.Redirect("a#part"), "/docs/a": testweb.HTML(""), "/": testweb.HTML("out of scope"),
		"/m.js":  testweb.Reply(200, "code", "Content-Type", "text/javascript"),
		"/s.css": testweb.Reply(200, "a{b:url("+cdn+"/i)}", "Content-Type", "text/css"),
	}).Serve(t)
	dir, folderFor := t.TempDir(), strings.NewReplacer("http://", "", ":", "+").Replace

	r := succeed(t, "mirror", "--dir", dir, "--include", "/docs", origin+"/docs")
	assert.Equal(t, map[string]string{
		"docs/index.html": `<link rel=stylesheet href=../s.css><script type=module src=../m.js></script>` +
			`<a href=a~.html#part><a href=` + origin + `/docs/missing><a href=` + origin + `/>`,
		"docs/a~.html": "", "m.js": "code", "s.css": "a{b:url(../" + folderFor(cdn) + "/i~.png)}", "i~.png": "pixels",
	}, copyIn(t, dir))
	assert.Equal(t, filepath.Join(dir, folderFor(origin), "docs", "index.html")+"\n", r.stdout)
	assert.Contains(t, r.stderr, "module scripts")
}

func TestMirrorSavesBodiesOverMaxBody(t *testing.T) {
	large := strings.Repeat("<p>large", 100_000)
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(z, large)
	require.NoError(t, z.Close())
	origin := testweb.New(testweb.Site{
		"/":               testweb.Links("chunked.html", "announced.html", "zipped.html", "a.txt", "cut.zip", "endless.zip"),
		"/chunked.html":   testweb.HTML(large),
		"/announced.html": testweb.Reply(200, large, "Content-Length", fmt.Sprint(len(large))),
		"/zipped.html":    testweb.Reply(200, zipped.String(), "Content-Type", "text/html", "Content-Encoding", "gzip"),
		"/a.txt":          testweb.Text(large),
		"/cut.zip":        testweb.Reply(200, "half", "Content-Type", "application/zip", "Content-Length", "10"),
		"/endless.zip": func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = w.Write(make([]byte, 1<<16))
			}
		},
	}).Serve(t)
	dir := t.TempDir()
	r := succeed(t, "mirror", "--dir", dir, "--max-body", "300kB", "--max-file", "1MB", "--retries", "0", origin)

	files := copyIn(t, dir)
	assert.Len(t, files, 5)
	for _, name := range []string{"chunked.html", "announced.html", "zipped.html", "a.txt"} {
		assert.True(t, files[name] == large, name)
		assert.Contains(t, files["index.html"], `"`+name)
	}
	assert.Contains(t, files["index.html"], origin+"/cut.zip")
	assert.Contains(t, files["index.html"], origin+"/endless.zip")
	assert.Equal(t, 3, strings.Count(r.stderr, "saved with its links as they are"))
	assert.Equal(t, 1, strings.Count(r.stderr, "not saved"))
}

func TestMirrorReadsASeedThatIsASitemap(t *testing.T) {
	origin := testweb.New(testweb.Site{"/a.html": testweb.HTML("a"), "/map.xml": func(w http.ResponseWriter, r *http.Request) {
		testweb.Reply(200, "<urlset><url><loc>http://"+r.Host+"/a.html</loc></url></urlset>", "Content-Type", "application/xml")(w, r)
	}}).Serve(t)
	dir := t.TempDir()
	succeed(t, "mirror", "--dir", dir, origin+"/map.xml")
	assert.Equal(t, "a", copyIn(t, dir)["a.html"])
}

func TestASecondMirrorRefreshesTheFirst(t *testing.T) {
	origin := testweb.New(testweb.Site{"/": testweb.InTurn(testweb.HTML("old"), testweb.HTML("new"), testweb.Reply(404, "error"))}).Serve(t)
	dir := folderOf(t, map[string]string{".crawl-manifest-tmp": "left by a kill", ".crawl-part-1": "so was this"})
	succeed(t, "mirror", "--dir", dir, origin)
	succeed(t, "mirror", "--dir", dir, origin)
	r := crawl(t, "mirror", "--dir", dir, origin)
	assert.Equal(t, exitFailed, r.status)
	assert.Contains(t, r.stderr, "nothing could be saved")
	assert.Equal(t, map[string]string{"index.html": "new"}, copyIn(t, dir))
}

func TestARunningMirrorIsNotDisturbedByASecond(t *testing.T) {
	dir := t.TempDir()
	origin := testweb.New(testweb.Site{"/": func(w http.ResponseWriter, r *http.Request) {
		assert.Contains(t, crawl(t, "mirror", "--dir", dir, "http://"+r.Host+"/other").stderr, "another crawl")
		testweb.HTML("page")(w, r)
	}}).Serve(t)
	succeed(t, "mirror", "--dir", dir, origin)
	assert.Equal(t, map[string]string{"index.html": "page"}, copyIn(t, dir))
}

func TestAContinuedMirrorEqualsOneMadeInOneGo(t *testing.T) {
	origin := testweb.New(testweb.Site{"*": testweb.Tree(30)}).Serve(t)
	whole, dir, state := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "state")
	succeed(t, "mirror", "--dir", whole, origin)

	succeed(t, "mirror", "--dir", dir, "--state", state, "--max-pages", "3", origin)
	assert.Contains(t, copyIn(t, dir)["index.html"], origin+"/5")
	start := succeed(t, "mirror", "--dir", dir, "--state", state, origin).stdout
	assert.Equal(t, copyIn(t, whole), copyIn(t, dir))

	require.NoError(t, os.Remove(strings.TrimSpace(start))) // as if the last pass had been killed
	assert.Equal(t, start, succeed(t, "mirror", "--dir", dir, "--state", state, origin).stdout)
	assert.Equal(t, copyIn(t, whole), copyIn(t, dir))
}

func TestMirrorFollowsNoLinkOutOfItsFolder(t *testing.T) {
	origin := testweb.New(testweb.Site{"/": testweb.HTML("page")}).Serve(t)
	for _, name := range []string{".crawl-manifest", strings.NewReplacer("http://", "", ":", "+").Replace(origin)} {
		dir, outside := t.TempDir(), t.TempDir()
		target := outside
		if name == ".crawl-manifest" {
			target = filepath.Join(outside, "file")
		}
		require.NoError(t, os.Symlink(target, filepath.Join(dir, name)))
		assert.Equal(t, exitFailed, crawl(t, "mirror", "--dir", dir, "--state", filepath.Join(t.TempDir(), "state"), origin).status)
		assert.Empty(t, copyIn(t, outside))
	}
}
