package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crawl/crawl/internal/testweb"
)

func TestATitleThatNeverEndsIsCutBetweenCharacters(t *testing.T) {
	web := testweb.New(testweb.Site{"/": testweb.HTML("<meta charset=utf-8><title>" + strings.Repeat("€", 22_000))})
	s := &series{T: t, web: web, origin: web.Serve(t), dir: t.TempDir()}
	assert.Equal(t, strings.Repeat("€", 64<<10/3), s.crawl()["/"][0].Title)
}

func TestAHugeLinkIsLeftOutAndItsNeighboursAreFollowed(t *testing.T) {
	web := testweb.New(testweb.Site{"/p": testweb.HTML("p"),
		"/": testweb.HTML("<p>See <a href='/" + strings.Repeat("\xff", 2<<20) + "'>this</a> and <a href=/p>that</a>.")})
	s := &series{T: t, web: web, origin: web.Serve(t), dir: t.TempDir()}
	records := s.crawl("--with", "markdown")
	assert.Equal(t, "See this and [that]("+s.origin+"/p).", records["/"][0].Markdown)
	assert.Len(t, records["/p"], 1)
}
