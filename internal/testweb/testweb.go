// Package testweb is a scripted web for tests. It answers in memory, which
// keeps a fake clock running, or from real servers on loopback.
package testweb

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A Site maps a request's target to its handler. A key is tried with the host
// in front ("b/path") and then without; "*" takes any target but /robots.txt.
type Site map[string]http.HandlerFunc

// A Request is one that the web has had.
type Request struct {
	URL        string
	Header     http.Header
	Start, End time.Time
}

// A Web serves a site and logs its requests.
type Web struct {
	site Site

	mu       sync.Mutex
	log      []Request
	open     map[string]int
	mostOpen int
}

// New returns a web that serves site on every host.
func New(site Site) *Web { return &Web{site: site, open: map[string]int{}} }

// Serve starts a real server, which stops with the test, and returns its origin.
func (w *Web) Serve(t testing.TB) string {
	server := httptest.NewServer(w)
	t.Cleanup(server.Close)
	return server.URL
}

func (w *Web) ServeHTTP(rw http.ResponseWriter, r *http.Request) {
	target, scheme := r.URL.RequestURI(), "http"
	if r.TLS != nil || r.URL.Scheme == "https" {
		scheme = "https"
	}
	w.mu.Lock()
	n := len(w.log)
	w.log = append(w.log, Request{URL: scheme + "://" + r.Host + target, Header: r.Header.Clone(), Start: time.Now()})
	w.open[r.Host]++
	w.mostOpen = max(w.mostOpen, w.open[r.Host])
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.open[r.Host]--
		w.log[n].End = time.Now()
	}()

	keys := []string{r.Host + target, target}
	if target != "/robots.txt" {
		keys = append(keys, r.Host+"*", "*")
	}
	for _, key := range keys {
		if handler := w.site[key]; handler != nil {
			handler(rw, r)
			return
		}
	}
	http.NotFound(rw, r)
}

type failure struct{ error }

// RoundTrip answers in memory.
func (w *Web) RoundTrip(r *http.Request) (resp *http.Response, err error) {
	defer func() {
		if value := recover(); value != nil {
			err = value.(failure).error
		}
	}()
	recorder := httptest.NewRecorder()
	w.ServeHTTP(recorder, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

// Requests returns the requests so far, in order.
func (w *Web) Requests() []Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.log)
}

// Pages returns the URLs requested so far, robots.txt aside.
func (w *Web) Pages() (urls []string) {
	for _, r := range w.Requests() {
		if !strings.HasSuffix(r.URL, "/robots.txt") {
			urls = append(urls, r.URL)
		}
	}
	return urls
}

// Hits returns the requests for a URL.
func (w *Web) Hits(url string) []Request {
	return slices.DeleteFunc(w.Requests(), func(r Request) bool { return r.URL != url })
}

// MostOpen returns the most requests that one host has had open at once.
func (w *Web) MostOpen() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.mostOpen
}

// Reply answers with a status, a body, and headers given as names and values.
func Reply(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Add(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body) // a crawler may hang up at any time
	}
}

// HTML answers with a page.
func HTML(body string) http.HandlerFunc {
	return Reply(http.StatusOK, body, "Content-Type", "text/html")
}

// Text answers with plain text.
func Text(body string) http.HandlerFunc {
	return Reply(http.StatusOK, body, "Content-Type", "text/plain")
}

// Links answers with a page that links to the targets.
func Links(targets ...string) http.HandlerFunc {
	page := "<title>t</title>"
	for _, target := range targets {
		page += `<a href="` + target + `">link</a>` + "\n"
	}
	return HTML(page)
}

// Tree answers for a site of n pages, / and /1 upwards, with five children each.
func Tree(n int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var parent int
		_, _ = fmt.Sscanf(r.URL.Path, "/%d", &parent) // the root is 0
		targets := []string{"/"}
		for child := 5*parent + 1; child <= 5*parent+5 && child < n; child++ {
			targets = append(targets, fmt.Sprint("/", child))
		}
		Links(targets...)(w, r)
	}
}

// Redirect answers 302.
func Redirect(to string, headers ...string) http.HandlerFunc {
	return Reply(http.StatusFound, "", append(headers, "Location", to)...)
}

// Fail makes an in-memory request fail with err.
func Fail(err error) http.HandlerFunc {
	return func(http.ResponseWriter, *http.Request) { panic(failure{err}) }
}

// After answers once d has passed. It is for a fake clock.
func After(d time.Duration, handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(d):
			handler(w, r)
		case <-r.Context().Done():
		}
	}
}

// InTurn gives each request to the next handler, and all that remain to the last.
func InTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var calls atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(calls.Add(1)), len(handlers))-1](w, r)
	}
}
