package crawler

import (
	"net/http"

	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/polite"
)

// holdIfDoubted takes over a task whose response may be a demand to sign in. That must come before the
// host's pace sees it, which would take a 403 for the host's trouble. The host's other pages wait meanwhile.
func holdIfDoubted(h *host, t *task, session int64) (held bool) {
	auth := h.run.client.signIn
	if auth == nil {
		return false
	}
	var content []byte
	if mayBeHTML(&t.response) {
		content = t.body.Peek(shownBytes)
	}
	shown := pageOfResponse(&t.response, t.page.Kind, content)
	if shown.Request = t.page.Request; !auth.Doubts(shown) {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.polite.AfterVisit(&t.response, polite.ForHost) // the next request keeps its distance from this one
	h.runErrand(func() func() {
		newer, err := auth.renew(session, shown)
		if newer && !t.attempt.Once {
			return func() {
				h.endFetch()
				retrySoon(h, t)
			}
		}
		if h.fetched(t, err) {
			h.process(t)
		}
		return func() {}
	})
	return true
}

// renewFor reports whether to repeat a rendered page's request, since it came when the session had ended.
func (s *signIn) renewFor(request *fetch.Request, resp *fetch.Response, content []byte, sub Subrequest, session int64) (again bool, err error) {
	if s == nil || !sub.Credentials {
		return false, nil
	}
	shown := pageOfResponse(resp, KindAsset, content)
	if request.Method != http.MethodGet {
		shown.Request = &Request{Method: request.Method, URL: request.URL}
	}
	if !s.Doubts(shown) {
		return false, nil
	}
	defer sub.waits()()
	return s.renew(session, shown)
}
