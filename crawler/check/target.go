package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/urls"
)

const maxRedirects = 10

// A target is what is known of a URL that has had its outcome.
type target struct {
	url      string
	fault    *Fault
	redirect *hop
	content  content
	outside  bool
	anchors  anchorSet
}

// A hop is where a redirect leads.
type hop struct {
	key         uint64
	fragment    string
	hasFragment bool // even an empty one replaces the link's
}

// content says what a target's body means for a fragment.
type content uint8

const (
	// opaque is a file that gives fragments a meaning of its own, such as a PDF.
	opaque content = iota
	// unread may have any anchor.
	unread
	// parsed has its anchors and no others.
	parsed
)

func newTarget(p *crawler.Page, anchors []string, accept []int) *target {
	t := &target{url: p.URL, outside: !p.InScope()}
	if p.Location != "" {
		t.redirect = &hop{key: urls.Key(p.Location)}
		location, _ := p.Resolve(p.Header.Get("Location")) // it has been resolved once already
		_, t.redirect.fragment, t.redirect.hasFragment = strings.Cut(location, "#")
		return t
	}
	switch t.fault = pageFault(p, accept); {
	case successful(p) && !p.IsHTML():
	case successful(p) && p.Body != nil:
		t.content, t.anchors = parsed, newAnchorSet(anchors, t.outside)
	default:
		t.content = unread
	}
	return t
}

// A verdict is what following a link comes to, as far as is known.
type verdict struct {
	state state
	fault *Fault
	// key and fragment are where the link's redirects end, and end is that target unless it is unfetched.
	key      uint64
	fragment string
	end      *target
}

type state uint8

const (
	fine state = iota
	unfetched
	anchorsUnknown
	anchorMissing
	faulty
)

// follow judges a link to a URL that parses.
func (c *Checker) follow(link address) verdict {
	v := verdict{key: urls.Key(link.url), fragment: link.fragment}
	chain := make([]uint64, 0, maxRedirects+1)
	for v.end = c.targets[v.key]; v.end != nil && v.end.redirect != nil; v.end = c.targets[v.key] {
		chain = append(chain, v.key)
		to := v.end.redirect
		if v.key = to.key; to.hasFragment {
			v.fragment = to.fragment
		}
		if slices.Contains(chain, v.key) {
			return loop("the redirects lead back to " + c.targets[v.key].url)
		}
		if len(chain) > maxRedirects {
			return loop(fmt.Sprintf("more than %d redirects in a row", maxRedirects))
		}
	}
	if link.embedded {
		v.fragment = ""
	}
	switch end := v.end; {
	case end == nil:
		v.state = unfetched
	case end.fault != nil:
		v.state, v.fault = faulty, end.fault
	case end.content == opaque, !namesAnchor(v.fragment):
	case end.outside && link.fragment == "": // another site's redirect added it, which the link's author cannot mend
	case end.content == unread:
		v.state = anchorsUnknown
	case !end.anchors.has(v.fragment):
		v.state = anchorMissing
	}
	return v
}

func loop(message string) verdict {
	return verdict{state: faulty, fault: faultOf(Error, crawler.ErrRedirectLoop, message)}
}
