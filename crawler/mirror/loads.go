package mirror

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/urls"
	"github.com/crawl/crawl/journal"
)

// A loadFollower is a renderer that queues what each page's scripts load, as the page's assets.
// They are requested again, so that each is saved once, within the crawl's limits and with its own links followed.
type loadFollower struct {
	crawler.Renderer
	manifest *journal.File
}

func (f loadFollower) Render(ctx context.Context, p *crawler.Page, client http.RoundTripper) ([]byte, error) {
	loads := &loadRecorder{next: client}
	rendered, err := f.Renderer.Render(ctx, p, loads)
	inMarkup := map[string]bool{}
	for _, link := range p.Links() {
		inMarkup[link.URL] = true
	}
	for _, link := range loads.sorted() {
		if url, err := p.Resolve(link); err == nil && !inMarkup[url] {
			_ = p.Follow(url, crawler.FoundAt(p.URL, p.Depth+1, crawler.KindAsset)) // it has been resolved
			p.Append(f.manifest, entry{kind: loadedByScript, url: urls.WithoutRoute(p.URL), to: url}.line(0))
		}
	}
	return rendered, err
}

// A loadRecorder notes the URLs that gave a page something.
type loadRecorder struct {
	next http.RoundTripper
	mu   sync.Mutex
	urls []string
}

func (r *loadRecorder) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := r.next.RoundTrip(req)
	isFrame := req.Header.Get("Upgrade-Insecure-Requests") != "" // which is a page, and subject to the scope
	if err == nil && req.Method == http.MethodGet && !isFrame && resp.StatusCode < http.StatusBadRequest && resp.StatusCode != http.StatusNoContent {
		r.note(req.URL.String())
	}
	return resp, err
}

// Declined is how package render tells of a picture or a font that it spares the browser.
func (r *loadRecorder) Declined(url string) { r.note(url) }

func (r *loadRecorder) note(url string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.urls = append(r.urls, url)
}

func (r *loadRecorder) sorted() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(r.urls)))
}
