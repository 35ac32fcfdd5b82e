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
