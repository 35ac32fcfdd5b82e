// Package admit decides whether a link may be queued. Every URL that a crawl
// comes across passes [Rules.Admit], so a new rule about links is a case there.
package admit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crawl/crawl/internal/urls"
)

// assetDepths is how far past the depth limit sheets may go on importing sheets.
const assetDepths = 8

// A Kind says why a URL is queued. Package crawler describes each. The values are stored.
type Kind uint8

// The kinds.
const (
	Page Kind = iota
	Asset
	Outside
	Sitemap
	Robots
)

// A Reason says why a link is not followed.
type Reason uint8

// The reasons that are counted, and then how many those are.
const (
	OutOfScope Reason = iota
	Excluded
	TooDeep
	NoFollow
	Logout
	Declined
	NotHTTP
	NotAURL
	Action
	Reasons
	// NotAPage is a link to robots.txt, which is fetched once anyway.
	NotAPage
)

func (r Reason) String() string {
	return [...]string{"out of scope", "excluded", "too deep", "nofollow", "log-out", "declined by the processor",
		"not http", "not a URL", "may act", "unknown"}[min(r, Reasons)]
}

// A Link is a URL, and what is known of how it was found.
type Link struct {
	// URL is canonical.
	URL   string
	Kind  Kind
	Depth int
	// Exempt links need not be in scope or included, as a seed's redirect need not.
	Exempt bool
	// Meant links are requests that the caller has made in order to act.
	Meant bool
	// NoFollow says that the page that holds the link forbids following it.
	NoFollow bool
	// Markup is that page from the start of the link's tag, or nil.
	Markup []byte
}

// Rules are the settings that decide which URLs a crawl holds.
type Rules struct {
	Roots            *Roots
	Normalizer       *Normalizer
	Include, Exclude []*regexp.Regexp
	// MaxDepth is zero for no limit, and negative for the seeds alone.
	MaxDepth                    int
	OutsideAssets, OutsideLinks bool
	ObeyRobots, SignedIn        bool
}

// Admit reports whether a link may be queued, or why not. It sets the Kind to queue it as.
func (r *Rules) Admit(l *Link) (why Reason, ok bool) {
	inScope := l.Exempt || r.Roots.Has(l.URL)
	inside := inScope && (l.Exempt || l.Kind == Sitemap || r.included(l.URL))
	wantedOutside := l.Kind == Asset && r.OutsideAssets
	depthLimit := max(0, r.MaxDepth)
	if l.Kind == Asset || !inside {
		depthLimit += assetDepths
	}
	switch {
	case r.ObeyRobots && !l.Exempt && strings.HasSuffix(l.URL, RobotsPath) && urls.Target(l.URL) == RobotsPath:
		return NotAPage, false
	case r.Excludes(l.URL):
		return Excluded, false
	case r.MaxDepth != 0 && l.Depth > depthLimit:
		return TooDeep, false
	case !inScope && !wantedOutside && !r.OutsideLinks:
		return OutOfScope, false
	case !inside && !wantedOutside && !r.OutsideLinks:
		return Excluded, false
	case l.NoFollow && l.Kind == Page:
		return NoFollow, false
	case r.Acts(l) && LogsOut(l.URL):
		return Logout, false
	case r.Acts(l):
		return Action, false
	case inside && l.Kind == Outside:
		l.Kind = Page
	case !inside && !wantedOutside:
		l.Kind = Outside
	}
	return 0, true
}

// RobotsPath is where an origin keeps its rules.
const RobotsPath = "/robots.txt"

// Acts reports whether following a link could change something for the user who is signed in.
func (r *Rules) Acts(l *Link) bool {
	return r.SignedIn && !l.Meant && (Acts(l.URL, l.Kind == Asset, r.Include) || l.Markup != nil && MarkupActs(l.Markup, 0) && !NamesLink(r.Include, l.URL))
}

// Inside reports whether a URL is in scope and included.
func (r *Rules) Inside(url string) bool { return r.Roots.Has(url) && r.included(url) }

// Excludes reports whether a URL may never be requested.
func (r *Rules) Excludes(url string) bool { return MatchesAny(r.Exclude, url) }

func (r *Rules) included(url string) bool { return len(r.Include) == 0 || MatchesAny(r.Include, url) }

// MatchesAny reports whether one of the patterns matches anywhere in a URL.
func MatchesAny(patterns []*regexp.Regexp, url string) bool {
	return slices.ContainsFunc(patterns, func(re *regexp.Regexp) bool { return re.MatchString(url) })
}
