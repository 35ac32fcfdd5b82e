package fetch

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"net/url"
	"sync"

	"github.com/crawl/crawl/internal/body"
	"github.com/crawl/crawl/internal/urls"
)

// acceptDocument names HTML, since some servers keep their pages from a client that takes anything.
const acceptDocument = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"

// A message is the memory of one request, as a transport is given it.
type message struct {
	request http.Request
	url     url.URL
	header  http.Header
}

var messages = sync.Pool{New: func() any { return &message{header: http.Header{}} }}

func (m *message) fill(ctx context.Context, req *Request, userAgent string) *http.Request {
	m.url = url.URL{}
	urls.Fill(&m.url, req.URL)
	accept := "*/*"
	if req.Document {
		accept = acceptDocument
	}
	m.set("Accept", accept)
	m.set("Referer", req.Referer)
	maps.Copy(m.header, req.Header.Clone())
	m.set("User-Agent", userAgent)
	m.set("Accept-Encoding", body.Accepted)

	built := http.Request{Method: cmp.Or(req.Method, http.MethodGet), URL: &m.url, Host: m.url.Host, Header: m.header,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1}
	if len(req.Body) > 0 {
		built.Body, built.ContentLength = io.NopCloser(bytes.NewReader(req.Body)), int64(len(req.Body))
	}
	m.request = *built.WithContext(ctx)
	return &m.request
}

// set gives a header one value, or none for "".
func (m *message) set(name, value string) {
	switch values := m.header[name]; {
	case value == "":
		delete(m.header, name)
	case len(values) == 1:
		values[0] = value
	default:
		m.header[name] = []string{value}
	}
}
