package polite

import (
	"strings"
	"time"
	"unicode"

	"github.com/crawl/crawl/internal/urls"
)

const (
	// presumedFailures in a row are taken for the host's without a probe, which a limiter would only refuse too.
	presumedFailures = 3
	// After trustedStreak URLs of one section have failed alike by their own fault, only every such number is probed.
	trustedStreak = 8
)

// A suspicion says whose fault a failure is taken to be.
type suspicion uint8

const (
	hostsFault suspicion = iota
	urlsFault
	// inDoubt calls for a probe.
	inDoubt
)

// suspect judges a failure that may be passing, on a host that can be probed.
func (p *pace) suspect(e *event, policy policy) suspicion {
	saysSo := e.throttled() || e.retryAfter > 0
	alike := p.streak.length > 0 && p.streak.status == e.status
	switch {
	case e.unreachable, e.retryAfter > max(maxDelay, policy.hostTimeout):
		return hostsFault
	case p.patienceLeft(e.at, policy) <= 0: // the last word before the host is given up
		return inDoubt
	case saysSo && !alike && !e.afterPatience, p.presumes(e.at, policy):
		return hostsFault
	case p.Failures == 0 && p.expects(e.status) && !e.retried && !alike:
		return hostsFault
	case p.trusts(e) && p.streak.length%trustedStreak != 0 && !e.final:
		return urlsFault
	}
	return inDoubt
}

// presumes reports whether an episode is so young that a failure is taken to be part of it. At a slow
// pace, a few broken URLs in a row could otherwise use up all the patience.
func (p *pace) presumes(now time.Time, policy policy) bool {
	return p.Failures > 0 && p.Failures <= presumedFailures && now.Sub(p.Since) < policy.patience/4
}

// doubtsLastTry reports whether a URL gets one more try, after a longer rest: its status is
// that of the host's limiter, or the host's probes have misled us before.
func (p *pace) doubtsLastTry(status int) bool {
	return p.Gap > 0 && status == p.LimitStatus || p.misled && p.streak.length < trustedStreak
}

// trusts reports whether a failure is one more of a section that is known to be closed.
func (p *pace) trusts(e *event) bool {
	s := &p.streak
	return s.length >= trustedStreak && s.status == e.status && s.section == sectionOf(e.url) && p.episode.since.IsZero() && p.Failures == 0
}

// A streak is the URLs that have failed alike after a rest, by their own fault, since a page last worked.
type streak struct {
	length  int
	status  int
	section string
}

func (s streak) after(e *event) streak {
	switch {
	case !e.retried:
		return s
	case s.status != e.status:
		return streak{1, e.status, sectionOf(e.url)}
	}
	return streak{s.length + 1, s.status, sectionOf(e.url)}
}

// rest lengthens the pause before a few of a streak's retries. A limiter behind a cache passes
// every probe, and shows itself only when one of those works.
func (s streak) rest(e *event) time.Duration {
	if !e.soon {
		return 0
	}
	return map[int]time.Duration{1: 250 * time.Millisecond, 3: time.Second, 6: 2 * time.Second}[s.length]
}

// sectionOf returns a URL's first folder or name, without its numbers.
func sectionOf(url string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(urls.Path(url), "/"), "/")
	return strings.Join(strings.FieldsFunc(first, unicode.IsDigit), "")
}
