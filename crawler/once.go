package crawler

import (
	"cmp"
	"fmt"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/transport"
)

// A request that may be sent only once is marked in its host's state before it goes, and the mark
// is taken off in the commit that settles it. Whoever finds a mark cannot know whether the server
// has acted, and does not ask again. These functions are called under the host's mutex.

// markSent reports whether a task may be sent: it needs no mark, or its mark is durable.
func markSent(h *host, t *task) bool {
	if !t.attempt.Once {
		return true
	}
	t.marked = true
	h.polite.Sending(t.entry.Key)
	return h.commit(frontier.Change{Sync: true})
}

// unmark takes a task's mark off, with the next commit.
func unmark(h *host, t *task) {
	if t.marked {
		t.marked = false
		h.polite.Settled(t.entry.Key)
	}
}

// neverSent reports whether a request has failed before it could reach the server.
func neverSent(err error) bool {
	return transport.OutOfFiles(err) || fetch.Unreachable(fetch.Classify(err))
}

func errSentEarlier(p *Page) *Error {
	return errNotRetried(p, fmt.Errorf("a run stopped while the %s was under way, so the server may have acted on it", p.Method()))
}

// errFailedOnce describes the failure of a page's only try.
func errFailedOnce(p *Page) *Error {
	return errNotRetried(p, cmp.Or(p.Err, fmt.Errorf("the server answered %d", p.StatusCode)))
}

func errNotRetried(p *Page, cause error) *Error {
	return failure.New(ErrNotRetried, fmt.Errorf("%w; a %s is sent again only if it is Retryable", cause, p.Method()))
}
