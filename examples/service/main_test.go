package main

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
)

func ask(c crawler.Crawler, url string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	titles(c)(answer, httptest.NewRequest(http.MethodGet, "/titles?url="+url, nil))
	return answer
}

func TestAStrangerCannotReachInside(t *testing.T) {
	c := forStrangers
	c.Lookup = func(context.Context, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr("10.0.0.1")}, nil
	}
	c.Dial = func(_ context.Context, address netip.AddrPort) (net.Conn, error) {
		t.Errorf("dialled %s", address)
		return nil, errors.ErrUnsupported
	}
	for _, url := range []string{"http://127.0.0.1/", "http://intranet.test/"} {
		assert.JSONEq(t, `[{"url":"`+url+`","error":"private_address"}]`, ask(c, url).Body.String())
	}
	assert.Equal(t, http.StatusBadRequest, ask(c, "file:///etc/passwd").Code)
}

func TestAPublicSiteIsListed(t *testing.T) {
	c := forStrangers
	c.Transport = testweb.New(testweb.Site{"/": testweb.Links()})
	assert.JSONEq(t, `[{"url":"https://example.com/","title":"t"}]`, ask(c, "example.com").Body.String())
}
