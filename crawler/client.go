package crawler

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/polite"
	"github.com/crawl/crawl/internal/session"
	"github.com/crawl/crawl/internal/urls"
)

// A client makes a run's requests. A page's is sent by a worker that has its host's
// turn already. Any other waits for one in [client.visit].
type client struct {
	*fetch.Client
	control *control
	polite  *polite.Crawl
	rules   *admit.Rules
	session *session.Session
	guard   *fetch.Guard
	signIn  *signIn
	scripts *scriptCache
	close   func()
}

// newClient builds the transport in layers: the plugins', then secrets and cookies, then the guarded connections.
func newClient(r *run, signer *session.Session, seeds []string, sharesEngine bool) *client {
	c := &client{control: r.control, polite: r.polite, rules: &r.rules, session: signer, scripts: newScriptCache(), close: func() {}}
	transport := r.Transport
	if transport == nil {
		connections, release := r.Engine.connect(&r.Crawler)
		c.guard = &fetch.Guard{RefuseSeeds: r.Private == PrivateNone, AllowPrivate: r.Private == PrivateAll,
			Seeds: seeds, IsSeedHost: signer.IsSeedHost, Lookup: connections.Lookup}
		transport, c.close = connections.WithGuard(c.guard.Check), release
		if r.Proxy == nil { // a proxy resolves names itself
			transport = addressLimit{r, transport, connections.Lookup}
		}
	}
	if sharesEngine && !signer.SignedIn() {
		transport = r.Engine.robots.Layer(transport, fmt.Sprint(r.Private)) // a guarded run must not learn of a private host
	}
	c.Client = fetch.NewClient(r.fetchCtx, fetch.Options{Transport: r.plugins.wrap(signer.Layer(transport)),
		Trusted: r.Transport == nil && !r.plugins.wraps(), UserAgent: r.UserAgent, Timeout: r.Timeout})
	c.signIn = newSignIn(r, *c, signer.Layer(transport))
	return c
}

// trust lets a seed that has come late have the secrets and the addresses that the first seeds may.
func (c *client) trust(seed, host string) error {
	if c.guard != nil && !c.session.IsSeedHost(host) {
		c.guard.AddSeed(seed)
	}
	return c.session.AddSeeds([]string{seed})
}

// A visit is a request from outside its host's lease.
type visit struct {
	request fetch.Request
	handler fetch.Handler
	purpose polite.Purpose
	// onTurn, if set, is told when the request starts.
	onTurn func()

	response *fetch.Response
}

func (v *visit) Context(parent context.Context) context.Context {
	return context.WithValue(v.handler.Context(parent), responseKey{}, v.response)
}

func (v *visit) Read(resp *fetch.Response) error { return v.handler.Read(resp) }

// visit makes a request in its host's group, like any other, and blocks until it has ended.
// It reports whether a limiter refused it.
func (c *client) visit(ctx context.Context, v visit, resp *fetch.Response) (refused bool, err error) {
	host := c.hostOf(v.request.URL)
	defer host.Close()
	v.response, err = resp, context.Canceled // which stays if the caller's code panics
	turnErr := host.Do(ctx, func() {
		c.control.protect(func() {
			if v.onTurn != nil {
				v.onTurn()
			}
			v.request.Once = host.Start()
			err = c.Do(&v.request, resp, &v)
			refused = host.AfterVisit(resp, v.purpose)
		})
	})
	return refused, cmp.Or(turnErr, err)
}

// ask is visit for a request whose headers are all that matters.
func (c *client) ask(req fetch.Request, resp *fetch.Response) error {
	_, err := c.visit(c.control.fetchCtx, visit{request: req, handler: headersOnly{}}, resp)
	return err
}

func (c *client) hostOf(url string) *polite.Host {
	name := urls.Host(url)
	return c.polite.Visit(name, c.rules.Roots.HasHost(name))
}

type pageKey struct{}

func withPage(ctx context.Context, p *Page) context.Context {
	return context.WithValue(ctx, pageKey{}, p)
}

// PageOf returns the page that a request is for, to a layer added with
// [Crawler.Wrap]. Until the response's body is closed, the layer may read the
// page's URL, Kind, Depth and Data, and call Append. It returns nil for a
// request that is not a page's or a robots.txt's own.
func PageOf(req *http.Request) *Page {
	p, _ := req.Context().Value(pageKey{}).(*Page)
	return p
}
