package crawler

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/crawl/crawl/internal/body"
	"github.com/crawl/crawl/internal/urls"
)

func (p *Page) render(ctx context.Context) error {
	if p.run.Renderer == nil || p.Body == nil || !p.IsHTML() || !successful(p.StatusCode) || !p.InScope() {
		return nil
	}
	rendered, err := p.run.Renderer.Render(ctx, p, guest{p})
	if failed, ok := errors.AsType[*Error](err); ok && ctx.Err() == nil {
		p.Err = failed
		return nil
	}
	if ctx.Err() != nil {
		return errAbandoned
	}
	if err == nil {
		p.Body, p.Size, p.charset = rendered, int64(len(rendered)), "utf-8"
	}
	return err
}

// A guest sends the requests that a page makes while it is rendered. Each waits
// its turn at its host's gate, and comes back whole and decoded.
type guest struct{ page *Page }

func (g guest) RoundTrip(req *http.Request) (*http.Response, error) {
	r := g.page.run
	if err := g.page.host.allows(req.URL.Host, req.URL.String()); err != nil {
		return nil, err
	}
	gate := r.gates.open(req.URL.Host, r.widthOf(r.scope.hasHost(req.URL.Host)))
	defer r.gates.close(gate)
	if err := gate.enter(req.Context()); err != nil {
		return nil, err
	}
	defer gate.leave()

	ctx, cancel := context.WithTimeout(req.Context(), r.Timeout)
	defer cancel()
	req = req.Clone(ctx)
	req.Header.Set("User-Agent", r.UserAgent)
	req.Header.Set("Accept-Encoding", body.Accepted)
	resp, err := r.client.RoundTrip(req)
	if err != nil {
		return nil, classify(err)
	}
	defer resp.Body.Close()
	var content []byte
	err = body.ParseCodings(resp.Header["Content-Encoding"]).Decode(resp.Body, r.MaxBody, func(decoded io.Reader) error {
		if content, err = io.ReadAll(io.LimitReader(decoded, r.MaxBody+1)); int64(len(content)) > r.MaxBody {
			return body.ErrTooLarge
		}
		return err
	})
	if err != nil {
		return nil, classify(err)
	}
	whole := *resp
	whole.Header.Del("Content-Encoding")
	whole.Header.Del("Content-Length")
	whole.Body, whole.ContentLength = io.NopCloser(bytes.NewReader(content)), int64(len(content))
	return &whole, nil
}

// allows applies the robots.txt that this host has already read.
func (h *host) allows(name, url string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if name != h.name || h.run.IgnoreRobots || h.rules[h.state.origin(url)].Allowed(urls.Target(url)) {
		return nil
	}
	return failure(ErrRobots, errForbidden)
}
