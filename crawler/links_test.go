package crawler_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
)

func pageWithLinks(t *testing.T, body string) (page *crawler.Page) {
	c := crawler.Crawler{MaxDepth: crawler.SeedsOnly, Transport: testweb.New(testweb.Site{"/dir/": testweb.HTML(body)})}
	_, err := c.Run(t.Context(), func(_ context.Context, p *crawler.Page) error {
		page = p
		return nil
	}, "http://a/dir/")
	require.NoError(t, err)
	return page
}

func TestLinksGiveTheirPlaceHoweverThePageWasSaved(t *testing.T) {
	const body = "<link REL='Icon' href=/i.png>\n<p id=one>\n<a title='>' href='x#é' name=two>the\n<b>café</b></a>\n<img src=../y alt=Y><a href='mailto:m'></a>"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(body)
	require.NoError(t, err)
	for name, saved := range map[string]string{
		"LF": body, "CRLF": strings.ReplaceAll(body, "\n", "\r\n"), "CR": strings.ReplaceAll(body, "\n", "\r"),
		"BOM": "\ufeff" + body, "UTF-16": utf16, "Latin-1": "<meta charset=latin1>" + strings.ReplaceAll(body, "é", "\xe9"),
	} {
		t.Run(name, func(t *testing.T) {
			p := pageWithLinks(t, saved)
			links, anchors := p.LinksAndAnchors()
			assert.Equal(t, p.Links(), links)
			assert.Equal(t, p.Anchors(), anchors)
			assert.Equal(t, []string{"one", "two"}, anchors)

			type place struct {
				url, fragment, text, rel string
				line                     int
				err                      error
			}
			var got []place
			for _, link := range links {
				got = append(got, place{link.URL, link.Fragment, p.LinkText(link), p.LinkAttr(link, "rel"), link.Line, link.Err})
			}
			assert.Equal(t, []place{
				{url: "http://a/i.png", rel: "Icon", line: 1},
				{url: "http://a/dir/x", fragment: "%C3%A9", text: "the café", line: 3},
				{url: "http://a/y", text: "Y", line: 5},
				{url: "mailto:m", line: 5, err: crawler.ErrNotHTTP},
			}, got)
		})
	}
}

func TestALinkSpelledAlikeOnAnotherPageIsStillFollowed(t *testing.T) {
	links := testweb.Links
	site := testweb.Site{"/": links("/d/1"), "/d/1": links("x", "?q", "2"), "/d/2": links("x", "?q", "/e/1"), "/e/1": links("x", "?q"), "*": links()}
	o := simulate(t, crawler.Crawler{Delay: second / 10}, site)
	assert.ElementsMatch(t, paths("a", "/", "/d/1", "/d/1?q", "/d/x", "/d/2", "/d/2?q", "/e/1", "/e/1?q", "/e/x"), o.Pages())
}
