package crawler

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/robots"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// A scratch is the reusable working memory of one processing task.
type scratch struct {
	scanner  scan.Scanner
	resolver urls.Resolver
	harvest  harvest
}

// gathering is how long a page may wait for others to be processed with it.
// Waking a thread for each costs as much as scanning a small one.
const gathering = 3 * time.Millisecond

// gather holds back a page that is about to be the only one in processing. With
// no worker to spare it does not, since the next request would take the last.
func (r *run) gather() {
	if r.active.Load() < int64(r.Workers) && r.processing.Idle() {
		r.processing.PauseUntil(time.Now().Add(gathering))
	}
}

// process is the task that follows a fetch. It runs outside the host's group,
// while the host's next request is under way.
func (p *Page) process() {
	r := p.run
	s := r.scratch.Get().(*scratch)
	s.harvest.reset(p)
	finished := false
	defer func() { // also after a panic in the caller's code
		p.host.processed(p, &s.harvest, finished)
		p.release()
		s.harvest.reset(nil)
		r.scratch.Put(s)
		for _, h := range r.backlog.release(p.charge) {
			h.unstall()
		}
	}()
	if r.halted.Load() {
		return
	}
	switch err := p.examine(s); {
	case err == nil:
		finished = true
	case errors.Is(err, ErrStop):
		finished = true
		r.halted.Store(true)
		r.stop(ErrStop)
	case errors.Is(err, errAbandoned), r.ctx.Err() != nil && errors.Is(err, r.ctx.Err()):
	default:
		r.fail(err)
	}
}

// examine prepares the page, shows it to the processor, and gathers the URLs that it produces.
func (p *Page) examine(s *scratch) error {
	r := p.run
	if err := r.scope.sync(r.Frontier); err != nil {
		return err
	}
	p.decode()
	if err := p.render(r.fetchCtx); err != nil {
		return err
	}
	// Links are gathered first, so that an error in them reaches the processor.
	s.harvest.redirect()
	p.scan(s, scan.Options{Assets: r.Assets}, func(found *scan.Result) {
		p.Title, p.encoding, p.scanned = found.Title, found.Encoding, true
		banned := !r.IgnoreRobots && !r.IgnoreNoFollow && (found.NoFollow || robots.NoFollow(p.Header["X-Robots-Tag"], r.agent))
		s.harvest.links(found.Links, &s.resolver, banned)
	})
	s.harvest.sitemap(&s.resolver)

	var err error
	if r.process != nil && !r.halted.Load() {
		err = r.process(r.ctx, p)
	} else if r.process != nil {
		return errAbandoned
	}
	s.harvest.obeyProcessor()
	return err
}

// errAbandoned leaves a page queued, because the crawl has ended.
var errAbandoned = errors.New("abandoned")

// largePage is the size from which what a scan finds may take a lot of memory.
const largePage = 512 << 10

// scan passes the page's links to use, with the resolver pointed at their base, unless there can be none.
func (p *Page) scan(s *scratch, o scan.Options, use func(*scan.Result)) {
	if p.Body == nil || !p.IsHTML() && (!p.IsCSS() || !o.Assets) {
		return
	}
	if len(p.Body) >= largePage {
		p.run.cores <- struct{}{}
		defer func() {
			s.scanner.Release()
			<-p.run.cores
		}()
	}
	o.Charset, o.Agent, o.XML = p.charset, p.run.agent, p.isXHTML()
	var found *scan.Result
	if p.IsHTML() {
		found = s.scanner.HTML(p.Body, o)
	} else {
		found = s.scanner.CSS(p.Body, o)
	}
	if found.Cut {
		p.Err = failure(ErrTooLarge, errTooManyLinks)
	}
	s.resolver.Reset(p.URL, found.Encoding)
	if found.Base != nil {
		if base, err := s.resolver.Resolve(found.Base.Value); err == nil {
			p.base = string(base.URL)
			s.resolver.Reset(p.base, found.Encoding)
		}
	}
	use(found)
}

// rescan is scan for the caller's own questions.
func (p *Page) rescan(o scan.Options, use func(*scan.Result, *urls.Resolver)) {
	s := p.run.scratch.Get().(*scratch)
	defer p.run.scratch.Put(s)
	p.scan(s, o, func(found *scan.Result) { use(found, &s.resolver) })
}

// processed commits a page, or leaves it queued if it was not finished.
func (h *host) processed(p *Page, found *harvest, finished bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.advance()
	h.processing--
	if !finished {
		h.leaving = true
		return
	}
	c := frontier.Change{Outcome: frontier.Done, Entry: p.entry, Found: found.entries, Notes: found.notes, Records: p.records}
	if p.Err != nil {
		c.Outcome = frontier.Failed
	}
	if h.commit(c) {
		h.run.tally.page(p, found)
	}
}

// A Renderer runs a page's scripts. Package render has one.
type Renderer interface {
	// Render returns the page's DOM as UTF-8 HTML, or nil to keep the HTML as it
	// came. The page's own requests must go through client, and end before Render
	// does; see [Subrequest]. An [*Error] fails the page, whose links are still
	// followed; any other error ends the crawl.
	Render(ctx context.Context, p *Page, client http.RoundTripper) ([]byte, error)
}
