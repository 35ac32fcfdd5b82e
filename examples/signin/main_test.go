package main

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler/login"
	"github.com/crawl/crawl/internal/testweb"
)

func TestListsEveryPageThoughSessionsEnd(t *testing.T) {
	origin := testweb.New((&testweb.Club{Pages: 20, Uses: 8}).Site()).Serve(t)
	account := login.Options{URL: origin + "/login", Fields: url.Values{"user": {testweb.ClubUser}, "pass": {testweb.ClubPassword}}}
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, account, origin))
	assert.Equal(t, 20, strings.Count(out.String(), "\n"))
	assert.Equal(t, 20, strings.Count(out.String(), `"Members"`))

	account.Fields.Set("pass", "wrong")
	assert.ErrorIs(t, run(t.Context(), &out, account, origin), login.ErrRefused)
}
