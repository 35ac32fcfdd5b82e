package crawler

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// A Renderer runs a page's scripts. Package render has one.
type Renderer interface {
	// Render returns the page's DOM as UTF-8 HTML, or nil to keep the HTML as it
	// came. The page's own requests must go through client, and end before Render
	// does; see [Subrequest]. An [*Error] fails the page, whose links are still
	// followed; any other error ends the crawl.
	Render(ctx context.Context, p *Page, client http.RoundTripper) ([]byte, error)
}

// render replaces a page's body with what the run's Renderer makes of it.
func render(r *run, p *Page) error {
	if r.Renderer == nil || p.Body == nil || !p.IsHTML() || !fetch.Successful(p.StatusCode) || !p.InScope() {
		return nil
	}
	received := p.Header
	client := browserClient{r.client, p.URL, r.MaxBody, r.client.session.NewView()}
	p.Header = headerForBrowser(received, client.cookies.Open(parsed(p.URL), received["Set-Cookie"]))
	rescan(p, scan.Options{}, func(found *scan.Result, _ *urls.Resolver) { // so that a browser reads it as the crawler would
		p.Header.Set("Content-Type", p.ContentType+"; charset="+found.EncodingName)
	})
	rendered, err := r.Renderer.Render(r.fetchCtx, p, client)
	p.Header = received

	failed, pageOnly := errors.AsType[*Error](err)
	switch {
	case err != nil && r.stopping():
		return errAbandoned
	case err != nil && !pageOnly:
		return err
	case int64(len(rendered)) > r.MaxBody:
		failed = failure.New(ErrTooLarge, fmt.Errorf("the rendered page is over the limit of %d bytes", r.MaxBody))
	case rendered != nil:
		p.dropDocument()
		p.Body, p.Size, p.charset = rendered, int64(len(rendered)), "utf-8"
	}
	if failed != nil {
		p.Err = failed
	}
	return nil
}

// headerForBrowser is a response's header as it goes with a decoded body to a browser.
func headerForBrowser(received http.Header, setCookies []string) http.Header {
	header := received.Clone()
	if header == nil {
		return http.Header{}
	}
	header.Del("Content-Encoding")
	header.Del("Content-Length")
	if header.Del("Set-Cookie"); len(setCookies) > 0 {
		header["Set-Cookie"] = setCookies
	}
	return header
}

func parsed(canonical string) *url.URL {
	u := new(url.URL)
	urls.Fill(u, canonical)
	return u
}
