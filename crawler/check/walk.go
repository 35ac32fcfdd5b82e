package check

import (
	"errors"
	"fmt"
	"slices"

	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/spool"
)

// A Link is a page's first link to an address, with what came of following it.
type Link struct {
	Finding
	// Fault is nil for a link that is sound, but redirects.
	Fault *Fault
	// Softened says that the fault is a warning only by [Options.OutsideWarns].
	Softened bool
	// To is the link's target, and End where its Redirects end.
	To, End   ID
	Redirects int
	// Tag is the element that holds the link, and Rel a link element's relations in lower case.
	Tag, Rel string
	// Asset is something that the page embeds, and InSitemap an entry of a sitemap.
	Asset, InSitemap bool
}

// Walk judges what has been seen, and calls each for every link at fault, in no set
// order. It returns a Result that has only the counts of links. Call it once the crawl has ended.
func (c *Checker) Walk(each func(*Link)) *Result {
	w := walk{Checker: c, each: each, unfetched: map[ID]bool{}, result: Result{Links: c.links, Sources: c.sources}}
	for record := range c.open.All() {
		w.judgeSource(record)
	}
	for record := range c.deferred.All() {
		w.judgeDeferred(record)
	}
	w.judgeSeeds()
	c.options.Redirects.judge(&w)
	w.result.UnfetchedURLs, w.result.Err = int64(len(w.unfetched)), errors.Join(c.open.Err(), c.deferred.Err())
	return &w.result
}

type walk struct {
	*Checker
	each      func(*Link)
	result    Result
	unfetched map[ID]bool
}

func (w *walk) judgeSource(r *spool.Reader) {
	source := &Source{URL: r.Text(), File: r.Text()}
	for r.More() {
		to, count := address{ID(r.Int()), r.Text(), r.Bool()}, int64(r.Int())
		line, asset, inSitemap := r.Int(), r.Bool(), r.Bool()
		written, text, tag, rel := r.Text(), r.Bytes(), r.Bytes(), r.Bytes()
		if link := w.judge(source, spelling{to, written}, count); link != nil {
			link.Line, link.Text, link.Tag, link.Rel, link.Asset, link.InSitemap = line, string(text), string(tag), string(rel), asset, inSitemap
			w.each(link)
		}
	}
}

// judge returns a link that is to be reported, without what only its page can say. It counts one that could not be checked.
func (w *walk) judge(source *Source, s spelling, count int64) *Link {
	if w.isFine(s.address) {
		return nil
	}
	v, url := w.follow(s.address), w.urlOf(s)
	whole := withFragment(url, s.fragment)
	switch {
	case v.state == unfetched, admit.MatchesAny(w.exclude, url), admit.MatchesAny(w.exclude, whole):
		w.result.Unfetched += count
		w.unfetched[s.to] = true
	case v.state == anchorsUnknown:
		w.result.UnknownAnchors += count
		w.options.Cache.forget(w.targets.at(v.last).url)
	default:
		link := &Link{Source: source, Link: whole, To: s.to, End: v.end, Redirects: v.redirects}
		link.Fault, link.Softened = w.faultFor(s.address, v)
		return link
	}
	w.options.Baseline.leaveOpen(source.URL, whole)
	return nil
}

func withFragment(url, fragment string) string {
	if fragment == "" {
		return url
	}
	return url + "#" + fragment
}

func (w *walk) faultFor(link address, v verdict) (fault *Fault, softened bool) {
	fault = v.fault
	if v.state == anchorMissing {
		fault = faultOf(Error, MissingAnchor, fmt.Sprintf("the page has no anchor %q", decode(v.fragment)))
		w.options.Cache.forget(w.targets.at(v.last).url)
	}
	if fault != nil && fault.Severity == Error && w.options.OutsideWarns && (w.targets.at(link.to).outside || w.targets.at(v.last).outside) {
		return fault.as(Warning), true
	}
	return fault, false
}

// judgeSeeds makes any fault of a seed an error: what lies behind it has not been checked.
func (w *walk) judgeSeeds() {
	slices.Sort(w.seeds)
	w.seeds = slices.Compact(w.seeds)
	for _, seed := range w.seeds {
		if v := w.follow(address{to: seed}); v.state == faulty {
			url := w.targets.at(seed).url
			w.each(&Link{Source: &Source{url, w.options.Folder.file(url)}, Link: url,
				Fault: v.fault.as(Error), To: seed, End: v.end, Redirects: v.redirects})
		}
	}
}
