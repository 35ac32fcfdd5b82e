package crawler

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"

	"github.com/crawl/crawl/internal/fetch"
)

// MaxRequestBytes bounds a [Request]'s header and body together, which wait in the frontier.
const MaxRequestBytes = 8 << 20

// A Request is a link with a method, a header and a body. It is known by its method, URL and
// body, so a crawl sends it once however often it is followed. Like a link it keeps to
// robots.txt and to its host's pace, and its response reaches the processor as a [Page].
//
// Redirects are followed as in a browser. After a 303, or a POST's 301 or 302, the target is
// fetched with GET, even if the crawl has seen it. A 307 or 308 keeps the method and the body.
type Request struct {
	// Method is GET if it is empty.
	Method string
	URL    string
	// Header is stored with the request, so secrets belong in [Crawler.Header] or [HostRules.Header],
	// which go over it. A redirect to another origin keeps only its Accept and Content headers.
	Header http.Header
	// Body is taken for JSON or else for a form, unless Header gives its Content-Type.
	Body []byte
	// Data reaches the response's page as [Page.Data].
	Data []byte

	// Retryable says that sending the request twice does no harm, as with a search. Without it, one
	// whose method is not GET, HEAD or OPTIONS is sent at most once, even across a crash. Its page
	// gets [ErrNotRetried] where another would be tried again.
	Retryable bool
	// Again queues the request even if the crawl has seen it.
	Again bool
	// Secret keeps the body out of archives and records. The frontier still stores it.
	Secret bool
}

// Method returns the method that the page was asked for with.
func (p *Page) Method() string {
	if p.Request == nil {
		return http.MethodGet
	}
	return cmp.Or(p.Request.Method, http.MethodGet)
}

// details checks a request, and returns what its entry must hold.
func (r *Request) details() (details, error) {
	d := details{Method: strings.ToUpper(r.Method), Body: r.Body, Data: r.Data, Retryable: r.Retryable, Again: r.Again, Secret: r.Secret}
	if d.Method == http.MethodGet {
		d.Method = ""
	}
	switch {
	case d.Method == http.MethodConnect, d.Method != "" && !httpguts.ValidHeaderFieldName(d.Method):
		return d, fmt.Errorf("crawler: %.50q is not a method that can be sent", r.Method)
	case len(r.Body)+fetch.HeaderSize(r.Header) > MaxRequestBytes:
		return d, fmt.Errorf("crawler: a request's header and body are over the limit of %d MiB", MaxRequestBytes>>20)
	}
	d.Header = http.Header{}
	for name, values := range r.Header {
		if slices.ContainsFunc(values, func(v string) bool { return !utf8.ValidString(v) }) {
			return d, fmt.Errorf("crawler: the value of header %s is not UTF-8", name)
		}
		for _, value := range values {
			d.Header.Add(name, value)
		}
	}
	switch {
	case len(d.Body) == 0, d.Header["Content-Type"] != nil:
	case json.Valid(d.Body):
		d.Header.Set("Content-Type", "application/json")
	default:
		d.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	return d, checkHeader(d.Header)
}

// addTo makes a page's GET into this request.
func (r *Request) addTo(get *fetch.Request) {
	get.Method, get.Header, get.Body = r.Method, r.Header, r.Body
	if strings.Contains(r.Header.Get("Content-Type"), "json") { // many an API answers with HTML if that is asked for
		get.Document = false
	}
}
