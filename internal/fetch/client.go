// Package fetch makes one request: it sets the deadline, guards the address, reads
// the headers and receives the body. Pages, robots.txt and a browser's requests all
// go through [Client.Do]. When a request may go is for package polite to say.
package fetch

import (
	"context"
	"net/http"
	"time"

	"github.com/crawl/crawl/internal/transport"
)

// A Request is what to ask for.
type Request struct {
	// URL is canonical.
	URL string
	// Method is GET if it is empty.
	Method string
	// Document asks for HTML before other types, as a browser does when it follows a link.
	Document bool
	// Referer is sent if it is not empty. See [Referer].
	Referer string
	// Header adds to the client's, and may replace its Accept.
	Header http.Header
	Body   []byte
	// Once forbids sending the request again if a kept connection proves to be closed.
	Once bool
	// Cancel, if set, ends the request early.
	Cancel context.Context
}

// A Handler is the party that makes a request.
type Handler interface {
	// Context adds the values that the layers around the transport look for.
	Context(parent context.Context) context.Context
	// Read consumes as much of the body as it needs. It is not called for a bot challenge.
	Read(*Response) error
}

// Options are a client's settings.
type Options struct {
	Transport http.RoundTripper
	// Trusted says that Transport neither changes nor keeps a request, so that its memory can be used again.
	Trusted   bool
	UserAgent string
	// Timeout bounds one request, body included.
	Timeout time.Duration
}

// A Client may be used concurrently.
type Client struct {
	options   Options
	deadlines deadlines
}

// NewClient returns a client whose requests end with ctx.
func NewClient(ctx context.Context, o Options) *Client {
	return &Client{options: o, deadlines: deadlines{parent: ctx, limit: o.Timeout}}
}

// Do makes a request and fills in resp, as far as it came. See [Classify] for its errors.
func (c *Client) Do(req *Request, resp *Response, h Handler) (err error) {
	d := c.deadlines.start()
	*resp = Response{URL: req.URL, Began: time.Now(), deadline: d}
	defer func() {
		resp.Elapsed, resp.deadline, resp.raw, resp.Body = time.Since(resp.Began), nil, nil, nil
		c.deadlines.stop(d)
	}()
	if req.Cancel != nil {
		defer d.endWith(req.Cancel)()
	}
	ctx := h.Context(d.ctx)
	if req.Once {
		ctx = transport.SendOnce(ctx)
	}
	m := messages.Get().(*message)
	if c.options.Trusted && req.Header == nil {
		defer messages.Put(m)
	}
	raw, err := c.options.Transport.RoundTrip(m.fill(ctx, req, c.options.UserAgent))
	if err != nil {
		return d.explain(err)
	}
	defer func() {
		// A layer that the crawl's end kept from finishing the body leaves the URL queued.
		if closeErr := raw.Body.Close(); closeErr != nil && c.deadlines.parent.Err() != nil {
			err = closeErr
		}
	}()
	if err := resp.readHeaders(raw); err != nil {
		resp.Discard()
		return err
	}
	return d.explain(h.Read(resp))
}
