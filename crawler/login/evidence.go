package login

import (
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/fetch"
)

const (
	// keptCandidates is how many of the latest pages may be tried as a witness.
	keptCandidates = 8
	// usualHints is how many pages must give a member a hint before it counts as part of the layout.
	usualHints = 3
)

// evidence is what a run's responses have shown about its session.
type evidence struct {
	mu sync.Mutex
	facts
	candidates []witness
	// trials counts the candidates that have been tried. It is for findWitness alone, which does not run concurrently.
	trials int
}

type facts struct {
	// witness has no URL until one is found.
	witness witness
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
	// offeredLogout says that a page has had a link to log out.
	offeredLogout bool
	// hints counts, by sign, the pages that showed a member an invitation or a box.
	hints [box + 1]int
	// telling is the sign that the witness gives to strangers alone, and that so is no part of the layout.
	telling sign
}

// overlooks reports whether members get a sign too, or may.
func (f facts) overlooks(s sign) bool {
	return s.isHint() && f.hints[s] >= usualHints || s == invitation && !f.offeredLogout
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

// saw takes in a response that a member gets, with its sign. Crawled is false for the page that a sign-in led to.
func (e *evidence) saw(p *crawler.Page, s sign, crawled bool) {
	unchanged := p.StatusCode == http.StatusNotModified
	if !fetch.Successful(p.StatusCode) && !unchanged {
		return
	}
	offered := e.read().offeredLogout || offersLogout(p)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.worked, e.offeredLogout = e.worked || offered, e.offeredLogout || offered
	if crawled {
		e.served, e.servedSince, e.strikes = true, true, 0
	}
	if p.Request != nil { // only a plain GET may be made again
		return
	}
	w := witness{p.URL, s}
	if crawled && p.URL == e.repeated {
		e.witness, e.worked, e.repeated, e.doubts = w, true, "", 0
	}
	if (p.IsHTML() || unchanged || strings.HasSuffix(p.ContentType, "json")) && !slices.Contains(e.candidates, w) {
		if e.candidates = append(e.candidates, w); len(e.candidates) > keptCandidates {
			e.candidates = slices.Delete(e.candidates, 1, 2) // the first is where the sign-in led, and the likeliest
		}
	}
}

func (e *evidence) takeCandidates() []witness {
	e.mu.Lock()
	defer e.mu.Unlock()
	taken := e.candidates
	e.candidates = nil
	return taken
}
