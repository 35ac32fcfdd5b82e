package check

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/folder"
)

// checkAhead checks a folder whose first page links to those that are read after it.
func checkAhead(t *testing.T, maxPages int, deferring bool) (checker *Checker, dir string) {
	dir = t.TempDir()
	for name, text := range map[string]string{
		"a.html": "<meta charset=latin1><link rel=Next href=z.html#gone>\n<a href=z.html#gone>again</a><a href=z.html#here>fine</a>\n" +
			"<a href=z.html#lost><b>caf\xe9</b></a>\n<a href=z.html#lost>twice</a><iframe src=y.html></iframe><a href=z.html>fine</a>",
		"y.html": "", "z.html": "<p id=here>", "_redirects": "/y.html /nowhere 301!",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	site, err := folder.Open(dir, "http://a/")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, site.Close()) })
	files, err := NewFolder(site, nil, nil)
	require.NoError(t, err)
	if checker = New(Options{Folder: files, Offline: true}); !deferring {
		checker.listed = 0
	}
	c := crawler.Crawler{Workers: 1, MaxPages: maxPages, Plugins: []crawler.Plugin{site.Plugin(), checker.Plugin()}}
	_, err = c.Run(t.Context(), nil, files.Seeds...)
	require.NoError(t, err)
	require.Equal(t, deferring, len(slices.Collect(checker.deferred.All())) > 0)
	return checker, dir
}

type placed struct {
	link, text, tag, rel string
	line                 int
}

func placesOf(c *Checker) (places []placed) {
	c.Walk(func(l *Link) {
		if l.URL == "http://a/a.html" {
			places = append(places, placed{l.Link, l.Text, l.Tag, l.Rel, l.Line})
		}
	})
	return places
}

func TestADeferredLinkIsReportedAsAnyOther(t *testing.T) {
	for _, deferring := range []bool{false, true} {
		checker, _ := checkAhead(t, 0, deferring)
		assert.ElementsMatch(t, []placed{
			{link: "http://a/z.html#gone", tag: "link", rel: "next", line: 1},
			{link: "http://a/z.html#lost", tag: "a", text: "café", line: 3},
			{link: "http://a/y.html", tag: "iframe", line: 4},
		}, placesOf(checker))

		checker, _ = checkAhead(t, 1, deferring)
		assert.EqualValues(t, 7, checker.Result().Unfetched)
	}
}

func TestADeferredLinkIsReportedThoughItsFileHasGone(t *testing.T) {
	checker, dir := checkAhead(t, 0, true)
	require.NoError(t, os.Remove(filepath.Join(dir, "a.html")))
	assert.ElementsMatch(t, []placed{{link: "http://a/z.html#gone"}, {link: "http://a/z.html#lost"}, {link: "http://a/y.html"}}, placesOf(checker))
}
