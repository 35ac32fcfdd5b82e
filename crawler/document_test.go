package crawler_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
)

func examine(t *testing.T, handler http.HandlerFunc, check func(*crawler.Page)) {
	called := false
	simulateWith(t, crawler.Crawler{MaxDepth: crawler.SeedsOnly}, testweb.Site{"/": handler}, func(_ context.Context, p *crawler.Page) error {
		called = true
		check(p)
		return nil
	}, "http://a/")
	assert.True(t, called)
}

func TestADocumentIsDecodedAndParsedOnce(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"by the header": testweb.Reply(200, "<title>t</title><h1>caf\xe9", "Content-Type", "text/html; charset=latin1"),
		"by a meta tag": testweb.HTML("<meta charset=windows-1252><title>t</title><h1>caf\xe9"),
		"by its mark":   testweb.HTML("\ufeff<title>t</title><h1>café"),
	} {
		t.Run(name, func(t *testing.T) {
			examine(t, handler, func(p *crawler.Page) {
				assert.Equal(t, "café", p.Find("h1").Text())
				assert.Equal(t, "t", p.Find("head > title").Text())
				assert.True(t, strings.HasSuffix(p.Text(), "café"))
				assert.Same(t, p.Find("h1").Get(0), p.Find("h1").Get(0))
			})
		})
	}
}

func TestWhatIsNotHTMLHasNoDocumentAndNoError(t *testing.T) {
	examine(t, testweb.Text("<h1>text"), func(p *crawler.Page) {
		_, err := p.Document()
		assert.ErrorIs(t, err, crawler.ErrNotHTML)
		assert.Zero(t, p.Find("h1").Length())
		assert.NoError(t, p.Err)
	})
}

func TestARefusedDocumentFailsItsPage(t *testing.T) {
	examine(t, testweb.HTML(strings.Repeat("<div>", 600)), func(p *crawler.Page) {
		assert.Zero(t, p.Find("div").Length())
		assert.ErrorIs(t, p.Err, crawler.ErrBadResponse)
	})
}

func TestDocumentsAreWholeHoweverDenseAndHoweverTheirMemoryIsKept(t *testing.T) {
	const pages, cells = 8, 20_000 // more than a page of this length is first given room for
	site, index := testweb.Site{}, ""
	for i := range pages {
		path := fmt.Sprint("/", i)
		site[path] = testweb.HTML("<h1 id=" + path + ">&lt;" + path + "</h1><table>" + strings.Repeat("<td>x", cells))
		index += "<a href=" + path + ">link</a>"
	}
	site["/"] = testweb.HTML(index)
	check := func(p *crawler.Page) {
		if path := strings.TrimPrefix(p.URL, "http://a"); path != "/" {
			assert.Equal(t, "<"+path, p.Find("h1").Text())
			assert.Equal(t, path, p.Find("h1").AttrOr("id", ""))
			assert.Equal(t, cells, p.Find("td").Length())
		}
	}
	for _, reuse := range []bool{false, true} {
		o := simulateWith(t, crawler.Crawler{ReuseBodies: reuse}, site, func(_ context.Context, p *crawler.Page) error {
			check(p)
			return nil
		}, "http://a/")
		assert.Len(t, o.pages, pages+1)
		for _, p := range o.pages {
			if reuse {
				assert.Zero(t, p.Find("*").Length(), "a reused tree is out of reach")
			} else {
				clear(p.Body)
				check(p)
			}
		}
	}
}
