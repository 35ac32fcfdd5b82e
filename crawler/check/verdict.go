package check

import (
	"fmt"
	"slices"

	"github.com/crawl/crawl/crawler"
)

const maxRedirects = 10

// A verdict is what following a link comes to, as far as is known.
type verdict struct {
	state state
	fault *Fault
	// end is where the link's redirects end. last is that too, unless the fragment went on through a stub.
	end, last ID
	fragment  string
	redirects int
}

type state uint8

const (
	fine state = iota
	unfetched
	anchorsUnknown
	anchorMissing
	faulty
)

// follow judges a link.
func (c *Checker) follow(link address) verdict {
	v := verdict{last: link.to, fragment: link.fragment}
	end := c.followRedirects(&v)
	if v.end = v.last; v.state != fine || link.embedded || v.fragment == "" {
		return v
	}
	if end.outside && link.fragment == "" { // another site's redirect added it, which the link's author cannot mend
		return v
	}
	for range maxRedirects {
		if v.state = end.anchorState(v.fragment); v.state != anchorMissing || end.next == nil {
			return v
		}
		// A stub's script carries the fragment over. If the stub leads nowhere, that is its own finding.
		beyond := verdict{last: end.next.to, fragment: v.fragment}
		if end = c.followRedirects(&beyond); beyond.state == faulty {
			v.state = anchorsUnknown
			return v
		}
		if v.state, v.last, v.fragment = beyond.state, beyond.last, beyond.fragment; v.state == unfetched {
			return v
		}
	}
	v.state = anchorMissing
	return v
}

// followRedirects moves a verdict to the end of its redirects, and returns the target there.
func (c *Checker) followRedirects(v *verdict) *target {
	var chain [maxRedirects + 1]ID
	t := c.targets.at(v.last)
	for ; t.next != nil && t.next.kind == redirected; t = c.targets.at(v.last) {
		chain[v.redirects] = v.last
		if v.redirects, v.last = v.redirects+1, t.next.to; t.next.hasFragment {
			v.fragment = t.next.fragment
		}
		if slices.Contains(chain[:], v.last) {
			*v = loop(chain[0], "the redirects lead back to "+c.targets.at(v.last).url)
			return t
		}
		if v.redirects > maxRedirects {
			*v = loop(chain[0], fmt.Sprintf("more than %d redirects in a row", maxRedirects))
			return t
		}
	}
	if t.content == unknown {
		v.state = unfetched
	} else if t.fault != nil {
		v.state, v.fault = faulty, t.fault
	}
	return t
}

func loop(start ID, message string) verdict {
	return verdict{state: faulty, last: start, fault: faultOf(Error, crawler.ErrRedirectLoop, message)}
}

func (o *outcome) anchorState(fragment string) state {
	switch {
	case o.content == opaque, o.anchors.has(fragment), !namesAnchor(fragment), o.outside && isForScript(fragment):
		return fine
	case o.content == parsed:
		return anchorMissing
	}
	return anchorsUnknown
}
