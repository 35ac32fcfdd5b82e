package crawler

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/crawl/crawl/internal/dom"
	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// largePage is the size from which what a scan finds may take a lot of memory.
const largePage = 512 << 10

// A scratch is the reusable working memory for reading one page.
type scratch struct {
	scanner  scan.Scanner
	resolver urls.Resolver
	survey   Survey
	large    bool // the scanner has read a large page
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// recycle ends the life of the survey.
func (s *scratch) recycle() {
	s.survey.reset()
	s.releaseLarge()
	scratches.Put(s)
}

// releaseLarge frees what a large page's scan found, unless a survey still needs it.
func (s *scratch) releaseLarge() {
	if s.large && s.survey.found == nil {
		s.scanner.Release()
		s.large = false
	}
}

// scan passes a page's links to use, with the resolver pointed at their base, unless
// there can be none. The page learns its encoding and its base from that.
func (s *scratch) scan(p *Page, o scan.Options, use func(*scan.Result)) {
	if p.Body == nil || !p.IsHTML() && (!p.IsCSS() || !o.Assets) {
		return
	}
	if len(p.Body) >= largePage {
		defer p.budget.takeCore()()
		s.large = true
		defer s.releaseLarge()
	}
	o.Charset, o.XML = p.Charset(), p.ContentType == xhtmlType
	var found *scan.Result
	if p.IsHTML() {
		found = s.scanner.HTML(p.Body, o)
	} else {
		found = s.scanner.CSS(p.Body, o)
	}
	if found.Cut {
		p.Err = failure.New(ErrTooLarge, errTooManyLinks)
	}
	p.encoding, p.scanned, p.base = found.Encoding, true, ""
	s.resolver.Reset(p.URL, found.Encoding)
	if found.Base != nil {
		if base, err := s.resolver.Resolve(found.Base.Value); err == nil && string(base.URL) != p.URL {
			p.base = string(base.URL)
			s.resolver.Reset(p.base, found.Encoding)
		}
	}
	use(found)
}

// rescan is scan for the caller's own questions.
func rescan(p *Page, o scan.Options, use func(*scan.Result, *urls.Resolver)) {
	s := scratches.Get().(*scratch)
	defer s.recycle()
	s.scan(p, o, func(found *scan.Result) { use(found, &s.resolver) })
}

// ensureScanned gives a page that was made by hand its encoding and its base.
func ensureScanned(p *Page) {
	if !p.scanned {
		rescan(p, scan.Options{}, func(*scan.Result, *urls.Resolver) {})
	}
}

// A parseBudget bounds the memory that a run's pages take while they are read. Nil bounds nothing.
type parseBudget struct {
	// cores admits work that needs only the CPU: more of it at once would only hold more memory.
	cores chan struct{}
	trees *semaphore.Weighted
}

func newParseBudget() *parseBudget {
	return &parseBudget{cores: make(chan struct{}, runtime.GOMAXPROCS(0)), trees: semaphore.NewWeighted(dom.MaxSize)}
}

func (b *parseBudget) takeCore() (release func()) {
	if b == nil {
		return func() {}
	}
	b.cores <- struct{}{}
	return func() { <-b.cores }
}

// holdTree waits for room for a DOM, and returns what must be given to freeTree.
func (b *parseBudget) holdTree(size int64) (held int64) {
	if b == nil || b.trees.Acquire(context.Background(), size) != nil {
		return 0
	}
	return size
}

func (b *parseBudget) freeTree(held int64) {
	if held > 0 {
		b.trees.Release(held)
	}
}
