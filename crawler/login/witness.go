package login

import (
	"context"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/fetch"
)

// maxTrials bounds the requests that look for a witness, on a site that has none.
const maxTrials = 64

// A witness is a URL that gives strangers a surer sign than it gives members.
type witness struct {
	url   string
	usual sign // for members
}

// A testimony is what a witness says of the session.
type testimony uint8

const (
	noWitness testimony = iota
	letIn
	turnedAway
	// silent is a witness that has failed to answer, and is not asked again.
	silent
)

func (e *evidence) askWitness(ctx context.Context, v crawler.Visitor, site *entrance) testimony {
	if e.read().witness.url == "" {
		e.findWitness(ctx, v, site)
	}
	w := e.read().witness
	if w.url == "" {
		return noWitness
	}
	switch p, err := v.Visit(ctx, crawler.Request{URL: w.url}); {
	case err == nil && site.signOf(p) > w.usual:
		return turnedAway
	case err == nil && fetch.Successful(p.StatusCode):
		e.change(func(f *facts) { f.strikes = 0 })
		return letIn
	}
	e.change(func(f *facts) { f.witness = witness{} })
	return silent
}

func (e *evidence) findWitness(ctx context.Context, v crawler.Visitor, site *entrance) {
	for _, candidate := range e.takeCandidates() {
		if e.trials++; e.trials > maxTrials {
			return
		}
		p, err := v.VisitWithoutCookies(ctx, candidate.url)
		if err != nil {
			continue
		}
		if s := site.signOf(p); s > candidate.usual {
			e.change(func(f *facts) { f.witness, f.worked, f.telling = candidate, true, s })
			return
		}
	}
}
