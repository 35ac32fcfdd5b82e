package login

import (
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/fetch"
)

// keptCandidates is how many of the latest pages may be tried as a witness.
const keptCandidates = 8

// evidence is what a run's responses have shown about its session.
type evidence struct {
	mu sync.Mutex
	facts
	candidates []string
}

type facts struct {
	// witness is a URL that members get and strangers do not, or "".
	witness string
	// worked says that something has shown the site to have accepted the fields.
	worked bool
	// served says that a page has come, and servedSince that one has since the last sign-in.
	served, servedSince bool
	// repeated is the URL for which the run last signed in, until that is served.
	repeated string
	// strikes counts sign-ins after which the session has not been seen alive.
	strikes int
	// doubts counts the URLs that have asked for a sign-in since one last helped.
	doubts int
	// boxes counts the pages that showed the form to a member.
	boxes int
	// boxTells says that the witness shows the form to strangers alone, so that it is no part of the layout.
	boxTells bool
}

func (e *evidence) read() facts {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.facts
}

func (e *evidence) change(edit func(*facts)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	edit(&e.facts)
}

// saw takes in a response that does not ask for a sign-in. Crawled is false for the page that a sign-in led to.
func (e *evidence) saw(p *crawler.Page, crawled bool) {
	unchanged := p.StatusCode == http.StatusNotModified
	if !fetch.Successful(p.StatusCode) && !unchanged {
		return
	}
	worked := e.read().worked || offersLogout(p)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.worked = e.worked || worked
	if crawled {
		e.served, e.servedSince, e.strikes = true, true, 0
	}
	if p.Request != nil { // only a plain GET may be made again
		return
	}
	if crawled && p.URL == e.repeated {
		e.witness, e.worked, e.repeated, e.doubts = p.URL, true, "", 0
	}
	if (p.IsHTML() || unchanged || strings.HasSuffix(p.ContentType, "json")) && !slices.Contains(e.candidates, p.URL) {
		if e.candidates = append(e.candidates, p.URL); len(e.candidates) > keptCandidates {
			e.candidates = slices.Delete(e.candidates, 1, 2) // the first is where the sign-in led, and the likeliest
		}
	}
}

func (e *evidence) takeCandidates() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	taken := e.candidates
	e.candidates = nil
	return taken
}
