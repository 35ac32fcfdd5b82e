package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/testweb"
)

func TestPrintsARowForEachItem(t *testing.T) {
	origin := testweb.New(testweb.Site{"/": testweb.HTML("<li><a href=tea>Tea</a><li>None")}).Serve(t)
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, origin))
	assert.Equal(t, `{"name":"Tea","link":"`+origin+`/tea"}`+"\n"+`{"name":null,"link":null}`+"\n", out.String())
}
