package check

import (
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/chunked"
	"github.com/crawl/crawl/internal/urls"
)

// An ID numbers a URL that a check has seen, densely and from 1.
type ID uint32

// targets has every URL that has been fetched or linked to.
type targets struct {
	ids  map[uint64]ID
	list chunked.List[target]
}

func (all *targets) id(url string) ID {
	key := urls.Key(url)
	id := all.ids[key]
	if id == 0 {
		id = ID(len(all.ids) + 1)
		all.ids[key], all.at(id).url = id, strings.Clone(url) // a page's URL is part of a longer string
	}
	return id
}

func (all *targets) at(id ID) *target { return all.list.At(int(id)) }

func (all *targets) redirectOf(p *crawler.Page) *hop {
	h := &hop{kind: redirected, to: all.id(p.Location)}
	location, _ := p.Resolve(p.Header.Get("Location")) // it has been resolved once already
	_, h.fragment, h.hasFragment = strings.Cut(location, "#")
	return h
}

type target struct {
	url string
	outcome
	// plain says that url is what the links with its [crawler.SurveyedLink.Key] resolve to, and that they are checked.
	plain bool
}

// An outcome is what came of a URL.
type outcome struct {
	fault   *Fault
	next    *hop
	anchors anchorSet
	status  int16
	content content
	outside bool
}

// A hop is the way from one URL to another.
type hop struct {
	fragment    string
	to          ID
	kind        hopKind
	hasFragment bool // even an empty one replaces the link's
}

type hopKind uint8

const (
	redirected hopKind = iota
	// refresh is a page that sends its reader on, as the stub for a moved page does.
	refresh
	// sameFile leads to the URL that stands for a local file.
	sameFile
)

// content says what a target's body means for a fragment.
type content uint8

const (
	// unknown has had no outcome.
	unknown content = iota
	// opaque is a file that gives fragments a meaning of its own, such as a PDF.
	opaque
	// unread may have any anchor.
	unread
	// partial has its anchors, and may have others.
	partial
	// parsed has its anchors and no others.
	parsed
)

func (c *Checker) outcomeOf(v *Visit) outcome {
	p := v.Page
	o := outcome{status: int16(p.StatusCode), content: unread, outside: !p.InScope()}
	if c.options.Cache.restore(p, &o) || p.Location != "" {
		return o
	}
	switch o.fault = pageFault(p, c.options.Accept); {
	case c.options.Folder.cannotReach(p.URL):
		o.fault = leavesFolder
	case !successful(p):
	case !p.IsHTML():
		o.content = opaque
	case p.Body != nil:
		if o.content, o.anchors = parsed, newAnchorSet(v.survey.Anchors, o.outside); o.outside && isAppShell(p.Body) {
			o.content = partial
		}
	}
	return o
}

// A Target is what a check knows of a URL.
type Target struct {
	URL string
	// Fetched is false if the crawl left the URL out, or has yet to reach it.
	Fetched, Outside bool
	Status           int
	// Fault is nil for a redirect, wherever it leads.
	Fault *Fault
	// Redirect is where a redirect leads, and Refresh where the page sends its reader.
	// SameAs is the URL that stands for the same local file. At most one is not zero.
	Redirect, Refresh, SameAs ID
}

// ID returns the number of the URL that the crawl queues for a link, which must be absolute and have no fragment.
func (c *Checker) ID(url string) ID {
	if name, _ := c.normalizer.Apply([]byte(url)); string(name) != url {
		url = string(name)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.targets.id(url)
}

// Target returns what is known of a URL so far.
func (c *Checker) Target(id ID) Target {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.targets.at(id)
	public := Target{URL: t.url, Fetched: t.content != unknown, Outside: t.outside, Status: int(t.status), Fault: t.fault}
	switch {
	case t.next == nil:
	case t.next.kind == redirected:
		public.Redirect = t.next.to
	case t.next.kind == refresh:
		public.Refresh = t.next.to
	default:
		public.SameAs = t.next.to
	}
	return public
}
