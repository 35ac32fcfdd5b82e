package main

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/testweb"
)

func ask(c crawler.Crawler, url string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	engine := new(crawler.Engine)
	defer engine.Close()
	titles(c, engine)(answer, httptest.NewRequest(http.MethodGet, "/titles?url="+url, nil))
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

func TestRequestsForOneSiteAreAsPoliteAsOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web := testweb.New(testweb.Site{"*": testweb.After(100*time.Millisecond, testweb.Tree(5))})
		c, engine := forStrangers, new(crawler.Engine)
		defer engine.Close()
		c.Transport = web
		service := titles(c, engine)
		visit := func() {
			answer := httptest.NewRecorder()
			service(answer, httptest.NewRequest(http.MethodGet, "/titles?url=example.com", nil))
			assert.Equal(t, 5, strings.Count(answer.Body.String(), `"title"`))
		}
		visit()
		time.Sleep(time.Minute)
		var visitors sync.WaitGroup
		for range crawlsAtOnce {
			visitors.Go(visit)
		}
		visitors.Wait()
		assert.Equal(t, 1, web.MostOpen())
		assert.Len(t, web.Hits("https://example.com/robots.txt"), 1)
	})
}

func TestAPublicSiteIsListed(t *testing.T) {
	c := forStrangers
	c.Transport = testweb.New(testweb.Site{"/": testweb.Links()})
	assert.JSONEq(t, `[{"url":"https://example.com/","title":"t"}]`, ask(c, "example.com").Body.String())
}
