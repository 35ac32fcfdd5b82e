package sitemap_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/sitemap"
	"github.com/crawl/crawl/internal/testweb"
)

func TestTheAnswerToAPostIsNotListed(t *testing.T) {
	list := sitemap.NewList("")
	c := crawler.Crawler{Transport: testweb.New(testweb.Site{"*": testweb.Links()}), Plugins: []crawler.Plugin{list.Plugin()},
		Requests: []crawler.Request{{Method: http.MethodPost, URL: "http://a/search"}}}
	_, err := c.Run(t.Context(), nil, "http://a/")
	require.NoError(t, err)
	assert.Equal(t, map[string]int64{"not a GET": 1}, list.LeftOut())
	require.NoError(t, list.Close())
}
