package crawler

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/urls"
)

// details are what an entry says beyond its URL. Few entries have any but Data, and only those few
// are packed: their Data is this as JSON. That is a stored format: fields may be added, never changed.
type details struct {
	// Method is empty for GET.
	Method    string      `json:"method,omitempty"`
	Header    http.Header `json:"header,omitempty"`
	Body      []byte      `json:"body,omitempty"`
	Data      []byte      `json:"data,omitempty"`
	Retryable bool        `json:"retryable,omitempty"`
	Again     bool        `json:"again,omitempty"`
	Secret    bool        `json:"secret,omitempty"`
	// Anywhere is exempt from the scope, and File has its body kept.
	Anywhere bool `json:"anywhere,omitempty"`
	File     bool `json:"file,omitempty"`
	// Retries counts the calls of [Page.Retry].
	Retries int `json:"retries,omitempty"`
}

func detailsOf(e *frontier.Entry) details {
	if !e.Packed {
		return details{Data: e.Data}
	}
	var d details
	_ = json.Unmarshal(e.Data, &d) // pack wrote it
	return d
}

// pack stores the details in an entry.
func (d *details) pack(e *frontier.Entry) {
	if e.Packed = d.isCustom() || d.Again || d.Anywhere || d.File || d.Retries > 0; e.Packed {
		e.Data, _ = json.Marshal(*d) // it holds nothing that could fail
	} else {
		e.Data = slices.Clone(d.Data)
	}
}

// queueAs packs the details into a new entry, and says by what the frontier knows it.
func (d *details) queueAs(e *frontier.Entry) {
	if d.pack(e); !d.isGET() {
		e.Key = xxh3.HashSeed(slices.Concat([]byte(d.Method+" "), d.Body), e.Key)
	}
	if d.Again {
		e.IfSeen = frontier.Repeat
	}
}

// isGET reports whether the request is known by its URL alone.
func (d *details) isGET() bool { return d.Method == "" && len(d.Body) == 0 }

func (d *details) isCustom() bool { return !d.isGET() || len(d.Header) > 0 }

// isSafe reports whether the method promises to change nothing.
func (d *details) isSafe() bool {
	return d.Method == "" || d.Method == http.MethodHead || d.Method == http.MethodOptions
}

func (d *details) onlyOnce() bool { return !d.isSafe() && !d.Retryable }

func (d *details) request(url string) Request {
	return Request{Method: cmp.Or(d.Method, http.MethodGet), URL: url, Header: d.Header, Body: d.Body, Data: d.Data,
		Retryable: d.Retryable, Again: d.Again, Secret: d.Secret}
}

// redirect makes the details those of the request that a browser would send next.
func (d *details) redirect(status int, from, to string) {
	keepsMethod := status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
	if !keepsMethod && (d.Method == http.MethodPost || status == http.StatusSeeOther && d.Method != http.MethodHead) {
		d.Again = d.Again || !d.isSafe() // the target shows what came of it, whatever it showed before
		d.Method, d.Body = "", nil
		maps.DeleteFunc(d.Header, func(name string, _ []string) bool { return strings.HasPrefix(name, "Content-") || name == "Origin" })
	}
	if urls.Origin(from) != urls.Origin(to) && !isUpgrade(from, to) {
		maps.DeleteFunc(d.Header, func(name string, _ []string) bool {
			return !strings.HasPrefix(name, "Content-") && !strings.HasPrefix(name, "Accept")
		})
	}
	d.Retries = 0
}

func isUpgrade(from, to string) bool {
	return strings.HasPrefix(to, "https:") && urls.Host(from) == urls.Host(to)
}
