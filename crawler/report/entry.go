package report

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/crawler/record"
	"github.com/crawl/crawl/internal/urls"
)

// An entry is what the report keeps of a URL's last record. It has no pointers for the collector to follow.
type entry struct {
	bytes int64
	// hash is zero if the body was not read.
	hash                                   uint64
	title, links                           span
	url, referrer, location                urlID
	status, errorText, contentType, change phrase
	// record counts the records up to this one, and metadata the items of Site.metadata, or is zero.
	record, metadata           int32
	depth                      int32
	elapsedMS                  float32
	outcome                    outcome
	isHTML, isCopy, isEndpoint bool
	// listsLinks says that this or an earlier record of the URL had links.
	listsLinks bool
}

// An outcome is how a URL fared. The page's script knows the values.
type outcome int8

const (
	ok outcome = iota
	redirected
	blocked
	broken
)

func outcomeOf(r *record.Record) outcome {
	switch {
	case r.ErrorKind == "" && r.Succeeded(), r.Status == http.StatusNotModified:
		return ok
	case r.ErrorKind == "" && r.Status >= http.StatusMultipleChoices && r.Status < http.StatusBadRequest:
		return redirected
	case check.SeverityOf(r.Status, crawler.ErrorKind(r.ErrorKind)) == check.Warning, isEndpoint(r):
		return blocked
	}
	return broken
}

// isEndpoint reports whether a URL is there for programs to POST to, as the pingback address in a blog's head is.
func isEndpoint(r *record.Record) bool { return r.Status == http.StatusMethodNotAllowed && !r.IsHTML() }

func (e *entry) isPage() bool { return e.outcome == ok && e.isHTML }

// mayBeIndexed needs the hash as proof that the body was read.
func (e *entry) mayBeIndexed() bool { return e.isPage() && !e.isCopy && e.hash != 0 }

// isCopy reports whether a page asks to be left out of search results, or to give way to another.
func isCopy(r *record.Record) bool {
	m := r.Metadata
	return m != nil && (m.NoIndex || m.Canonical != "" && urls.Key(m.Canonical) != urls.Key(r.URL))
}

var kindNames = map[crawler.ErrorKind]string{
	crawler.ErrRobots:         "Forbidden by robots.txt",
	crawler.ErrDNS:            "Host not found",
	crawler.ErrConnect:        "Could not connect",
	crawler.ErrTLS:            "No secure connection",
	crawler.ErrTimeout:        "Timed out",
	crawler.ErrTooLarge:       "Too large to read",
	crawler.ErrBadResponse:    "Unreadable response",
	crawler.ErrRedirectLoop:   "Redirect loop",
	crawler.ErrTrap:           "Endless URLs",
	crawler.ErrHostDown:       "Host is down",
	crawler.ErrPrivateAddress: "Private address",
	crawler.ErrBlocked:        "Blocked as a bot",
}

// statusOf says in a few words how a URL answered.
func statusOf(r *record.Record) string {
	switch {
	case r.ErrorKind != "":
		return cmp.Or(kindNames[crawler.ErrorKind(r.ErrorKind)], "Failed")
	case r.Status == 0:
		return "No answer"
	}
	return strings.TrimSpace(fmt.Sprint(r.Status, " ", http.StatusText(r.Status)))
}
