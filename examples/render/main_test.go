package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/rendertest"
	"github.com/crawl/crawl/internal/testweb"
)

func TestListsHeadingsThatScriptsFetch(t *testing.T) {
	rendertest.NeedBrowser(t)
	origin := testweb.New(testweb.Site{
		"*":          testweb.HTML(`<body><script>fetch("/parts" + location.pathname).then((r) => r.text()).then((part) => { document.body.innerHTML = part })</script>`),
		"/parts/":    testweb.Text(`<h1>Shop</h1><a href="/tea">Tea</a>`),
		"/parts/tea": testweb.Text(`<h1>Green tea</h1>`),
	}).Serve(t)
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, origin))
	assert.Equal(t, origin+"/ \"Shop\"\n"+origin+"/tea \"Green tea\"\n", out.String())
}
