package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/testweb"
)

func TestJoinsListAndDetailPages(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, testweb.ServeFolder(t, "../../testdata/site")+"/shop"))
	assert.ElementsMatch(t, []string{
		`{"name":"Sencha","price":"7.50","origin":"Japan"}`,
		`{"name":"Assam","price":"5.00","origin":"India"}`,
		`{"name":"Oolong","price":"9.25","origin":"Taiwan"}`,
	}, strings.Fields(out.String()))
}
