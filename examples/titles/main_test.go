package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/testweb"
)

func TestListsEveryPage(t *testing.T) {
	origin := testweb.ServeFolder(t, "../../testdata/site")
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, origin))
	assert.Equal(t, 11, strings.Count(out.String(), "\n"))
	assert.Contains(t, out.String(), "200 "+origin+`/guide/brewing.html "Brewing tea"`)
	assert.Contains(t, out.String(), "404 "+origin+"/history.html")
}
