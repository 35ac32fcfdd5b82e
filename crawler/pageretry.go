package crawler

import "github.com/crawl/crawl/frontier"

// Retry asks for a page again that came back wrong, such as an error with status 200, and reports
// whether it will be. If so, the page goes behind its neighbours in the queue, and this try is
// forgotten along with what was appended or followed. It does so at most [Crawler.Retries] times
// for a page, also for a request that is not Retryable, and never for one that was refused unasked.
// Plugins before the caller see every try, and [Crawler.MaxPages] counts only the last.
//
//	if bytes.Contains(p.Body, []byte("Try again later")) && p.Retry() {
//		return nil
//	}
func (p *Page) Retry() bool {
	p.retrying = !p.lastTry
	return p.retrying
}

// Retrying reports whether a call of [Page.Retry] has been granted, as it always is to a page that was made by hand.
func (p *Page) Retrying() bool { return p.retrying }

// retryChange is the step that queues an entry again for its processor.
func retryChange(e frontier.Entry) frontier.Change {
	d := detailsOf(&e)
	d.Retries++
	d.pack(&e)
	e.Attempts = 0
	return frontier.Change{Outcome: frontier.Retry, Entry: e}
}
