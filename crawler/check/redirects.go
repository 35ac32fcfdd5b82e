package check

import (
	"fmt"
	"strings"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/seeds"
	"github.com/crawl/crawl/internal/urls"
)

// A RedirectMap is a table of old URLs, and the new ones at which they must end. A nil map has none.
type RedirectMap struct {
	// File names the table in findings.
	File string
	// Moves have absolute URLs. One with an Err is a finding.
	Moves []seeds.Move
	// Alone says that the crawl's seeds are the map's [RedirectMap.Seeds], and that no link is to be
	// checked. Otherwise the old URLs are queued as if the site's first page linked to them.
	Alone bool

	queue sync.Once
}

// Seeds returns the old URLs.
func (m *RedirectMap) Seeds() (old []string) {
	for _, move := range m.Moves {
		if move.Err == nil {
			url, _, _ := strings.Cut(move.Old, "#")
			old = append(old, url)
		}
	}
	return old
}

func (m *RedirectMap) isAlone() bool { return m != nil && m.Alone }

// steer has the crawl fetch the old URLs and, if they are alone, nothing but where they lead.
func (m *RedirectMap) steer(p *crawler.Page, stub *crawler.Link) {
	switch {
	case m == nil:
	case !m.Alone:
		m.queue.Do(func() {
			for _, old := range m.Seeds() {
				_ = p.Follow(old, crawler.FoundAt("", 0, crawler.KindPage)) // it has been parsed once already
			}
		})
	case p.Location == "":
		if p.NoFollow(); stub != nil {
			_ = p.Follow(stub.URL, crawler.FoundAt(p.URL, 0, crawler.KindPage)) // likewise
		}
	}
}

func (m *RedirectMap) judge(w *walk) {
	if m == nil {
		return
	}
	w.result.Sources++
	table := &Source{URL: m.File, File: m.File}
	for _, move := range m.Moves {
		w.result.Links++
		link := Link{Source: table, Line: move.Line, Link: move.Old}
		if move.Err != nil {
			link.Fault = faultOf(Error, invalidURL, move.Err.Error())
		} else {
			w.judgeMove(move, &link)
		}
		if link.Fault != nil {
			w.each(&link)
		}
	}
}

func (w *walk) judgeMove(move seeds.Move, link *Link) {
	old, oldFragment, _ := strings.Cut(move.Old, "#")
	wanted, fragment, _ := strings.Cut(move.New, "#")
	if link.To = w.targets.id(old); !w.options.Redirects.Alone {
		link.To = w.ID(old)
	}
	v := verdict{last: link.To, fragment: oldFragment}
	end := w.followRedirects(&v)
	// A static site moves a page by leaving a stub.
	for stubs := 0; v.state == fine && end.next != nil && end.next.kind == refresh && stubs < maxRedirects; stubs++ {
		if v = (verdict{last: end.next.to, fragment: v.fragment}); end.next.hasFragment {
			v.fragment = end.next.fragment
		}
		end = w.followRedirects(&v)
	}
	link.End = v.last
	arrived := urls.Key(end.url) == urls.Key(wanted) && (fragment == "" || decode(fragment) == decode(v.fragment))
	var message string
	switch {
	case v.state == unfetched:
		w.result.Unfetched++
		w.unfetched[link.To] = true
		w.options.Baseline.leaveOpen(link.URL, link.Link)
		return
	case v.state == fine && arrived:
		return
	case v.state == faulty && v.fault.Severity == Warning && (arrived || v.fault.Status == 0):
		link.Fault = v.fault // it may be right
		return
	case v.state == faulty:
		message = fmt.Sprintf("it should end at %s, but fails: %s", move.New, v.fault)
	case v.last == link.To:
		message = "it should end at " + move.New + ", but does not redirect"
	default:
		message = "it should end at " + move.New
	}
	link.Fault = faultOf(Error, wrongRedirect, message)
}
