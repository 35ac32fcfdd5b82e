package polite

import (
	"cmp"
	"time"

	"github.com/crawl/crawl/internal/urls"
)

// A Rule is what a run asks of one host. A zero field is as for other hosts, and a negative Delay is none.
type Rule struct {
	Delay time.Duration
	Width int
}

// ruleFor returns the delay and width that the run asks of a host.
func (s *Settings) ruleFor(host string, inScope bool) Rule {
	usual := Rule{Width: 1}
	if inScope {
		usual = Rule{s.Delay, s.PerHost}
	}
	if len(s.Rules) == 0 {
		return usual
	}
	own := s.Rules[urls.Site(host)]
	return Rule{max(0, cmp.Or(own.Delay, usual.Delay)), cmp.Or(own.Width, usual.Width)}
}
