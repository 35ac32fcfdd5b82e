package record_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/record"
)

func TestARecordTellsRequestsForOneURLApart(t *testing.T) {
	of := func(r *crawler.Request) *record.Record {
		return new(record.Of(&crawler.Page{URL: "http://a/", StatusCode: http.StatusOK, Request: r}))
	}
	first, second := of(&crawler.Request{Method: "POST", Body: []byte("1")}), of(&crawler.Request{Method: "POST", Body: []byte("2")})
	assert.NotEqual(t, first.RequestHash, second.RequestHash)
	assert.Contains(t, string(first.AppendJSON(nil)), `"method":"POST","request_hash":"`)
	assert.Equal(t, "200 POST http://a/\n", string(first.AppendText(nil)))
	assert.Empty(t, of(&crawler.Request{Method: "POST", Body: []byte("1"), Secret: true}).RequestHash)
	assert.Equal(t, of(nil), of(&crawler.Request{Method: "GET", Header: http.Header{"Accept": {"*/*"}}}))
}
