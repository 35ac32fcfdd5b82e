package crawler

import (
	"context"
	"iter"
)

// Pages is [Crawler.Run] as a loop. Its body is the processor, except that it
// sees one page at a time, on the caller's goroutine. The error is not nil only
// if the whole crawl fails; it then comes last, with a nil page. Leaving the
// loop stops the crawl.
func (c *Crawler) Pages(ctx context.Context, seeds ...string) iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		pages, verdicts := make(chan *Page), make(chan error)
		left, ended := make(chan struct{}), make(chan struct{})
		ctx, cancel := context.WithCancel(ctx)
		var err error
		go func() {
			defer close(ended)
			_, err = c.Run(ctx, func(_ context.Context, p *Page) error {
				select {
				case pages <- p:
					return <-verdicts
				case <-left:
					return errAbandoned
				}
			}, seeds...)
		}()
		defer func() {
			close(left)
			cancel()
			<-ended
		}()
		offer := func(p *Page) (more bool) {
			verdict := errAbandoned // if the loop's body panics, the page stays queued
			defer func() { verdicts <- verdict }()
			more, verdict = yield(p, nil), nil
			return more
		}

		for {
			select {
			case p := <-pages:
				if !offer(p) {
					return
				}
			case <-ended:
				if err != nil {
					yield(nil, err)
				}
				return
			}
		}
	}
}
