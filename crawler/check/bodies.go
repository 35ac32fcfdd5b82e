package check

import (
	"io"
	"time"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/urls"
)

// A URL is requested once, and a link that names an anchor in an outside page
// may be found after that. So a short page is read in case: compressed, it is
// about what the crawler would drain anyway to keep its connection.
const (
	glanceBytes = 256 << 10
	glanceTime  = 2 * time.Second
)

// onHeaders declines the bodies that the check has no use for.
func (c *Checker) onHeaders(p *crawler.Page) {
	switch inScope := p.InScope(); {
	case !successful(p):
		p.SkipBody()
	case p.IsSeed(), p.Kind == crawler.KindSitemap: // it may list URLs
	case inScope && (p.NeedsBody() || p.IsHTML()):
	case p.ContentType == "" && p.Kind != crawler.KindOutside: // its type is not known until it is decoded
	case !p.IsHTML():
		p.SkipBody()
	case len(c.wantedIn(p.URL)) > 0:
	case p.Size > glanceBytes:
		p.SkipBody()
	default:
		p.StreamBody(func(body io.Reader) error {
			p.Body = glance(body)
			return nil
		})
	}
}

// wantedIn returns the fragments that links have named in an outside page.
func (c *Checker) wantedIn(url string) []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.wanted[c.targets.ids[urls.Key(url)]]
}

// glance returns a body that is short and prompt, and otherwise nil.
func glance(body io.Reader) []byte {
	all, err := io.ReadAll(io.LimitReader(impatient{body, time.Now().Add(glanceTime)}, glanceBytes+1))
	if err != nil || len(all) > glanceBytes {
		return nil
	}
	return all
}

// impatient gives up on a body that trickles, which the timeout of a stream allows.
type impatient struct {
	io.Reader
	until time.Time
}

func (r impatient) Read(buf []byte) (int, error) {
	if time.Now().After(r.until) {
		return 0, io.ErrNoProgress
	}
	return r.Reader.Read(buf)
}
