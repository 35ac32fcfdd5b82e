package extract_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler/extract"
)

func FuzzPage(f *testing.F) {
	f.Add(described + linkedData(`{"@graph":[{"author":[{"@id":"1"}],"datePublished":"1 May 2026"}]}`) + "<p class=byline>By A on 1 May 2026")
	f.Add("<?xml version='1.0' encoding='koi8-r'?><rss><item a='1' b=\"><x:y/><![CDATA[a]]>&#33;</item></rss>")
	q := compile(f, "*", "a=", "b=@html", "c[]=xpath:.//@*")
	f.Fuzz(func(t *testing.T, markup string) {
		_, _ = q.Rows(served("text/xml", markup)) // it may pass a limit
		if m, err := extract.MetadataOf(served("text/html", markup)); err == nil {
			for _, value := range m.JSONLD {
				require.True(t, json.Valid(value))
			}
		}
	})
}
