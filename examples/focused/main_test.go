package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/testweb"
)

func TestTheTopicGoesFirst(t *testing.T) {
	web := testweb.New(testweb.Site{"/": testweb.Links("/1", "/2", "/3", "/4", "/5", "/6", "/brewing")})
	origin := web.Serve(t)
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, origin, "Brew"))
	assert.Equal(t, origin+"/brewing", web.Pages()[1])
	assert.Equal(t, budget, strings.Count(out.String(), "\n"))
}
