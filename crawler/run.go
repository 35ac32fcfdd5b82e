package crawler

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/body"
	"github.com/crawl/crawl/internal/polite"
	"github.com/crawl/crawl/internal/robots"
	"github.com/crawl/crawl/internal/session"
)

var errTimeLimit = errors.New("the time limit was reached")

// A run is one call to [Crawler.Run].
type run struct {
	Crawler
	*control
	plugins plugins

	rules     admit.Rules
	polite    *polite.Crawl
	client    *client
	workers   *workers
	hosts     leasedHosts
	backlog   backlog
	redirects redirects
	bodies    *body.Room
	parsing   *parseBudget
	surveyor  *surveyor // nil unless SurveyLinks
	counters  counters
}

func crawl(ctx context.Context, c Crawler, all plugins, seeds []string) (Stats, error) {
	trusted, err := withRequests(seeds, c.Requests)
	if err != nil {
		return Stats{}, err
	}
	signer, err := session.New(trusted, c.Header, c.Cookies)
	if err != nil {
		return Stats{}, err
	}
	paces, err := applyHostRules(c.Hosts, signer)
	if err != nil {
		return Stats{}, err
	}
	if c.Authenticator != nil {
		signer.SignInAt(c.Authenticator.URL())
	}
	shared := c.Engine != nil
	if !shared {
		c.Engine = new(Engine)
		defer c.Engine.Close()
	}
	defer c.Engine.join(&c)()

	r := &run{Crawler: c, control: newControl(ctx), plugins: all, redirects: newRedirects(), parsing: newParseBudget()}
	defer r.abort(nil)
	r.bodies = body.NewRoom(c.MaxBody, c.ReuseBodies || !all.seePages())
	r.workers = newWorkers(&r.Crawler, r.control)
	r.rules = admit.Rules{Roots: admit.NewRoots(c.Scope), Normalizer: admit.NewNormalizer(c.DropParams, c.KeepParams, c.Normalize),
		Include: c.Include, Exclude: c.Exclude, MaxDepth: c.MaxDepth,
		OutsideAssets: c.OutsideAssets, OutsideLinks: c.OutsideLinks, ObeyRobots: !c.IgnoreRobots, SignedIn: signer.SignedIn()}
	r.surveyor = newSurveyor(&c, r.rules.Normalizer)
	if err := c.Frontier.Start(r.ctx, frontier.Options{Limit: int64(c.MaxPages), Settings: storedSettings(&c), Outputs: c.Outputs}); err != nil {
		return Stats{}, err
	}
	r.counters.began = time.Now()
	before, _ := r.stats(statsTimeout) // without them, it is safe to assume that nothing has been fetched
	r.polite = c.Engine.limiter.NewCrawl(polite.Settings{
		Delay: c.Delay, PerHost: c.PerHost, Rules: paces, Retries: c.Retries, HostTimeout: c.HostTimeout, IgnoreRobots: c.IgnoreRobots, Sitemaps: c.Sitemaps,
		Agent: robots.Name(c.UserAgent), Durable: c.Frontier.Durable(), Renders: c.Renderer != nil, Logger: c.Logger,
	}, before.EverFetched)
	r.client = newClient(r, signer, trusted, shared)
	defer r.client.close()
	c.Monitor.watch(r)
	if c.MaxTime > 0 {
		defer time.AfterFunc(c.MaxTime, func() { r.stop(errTimeLimit) }).Stop()
	}

	r.failUnlessStopping(addSeeds(r, seeds))
	startLiveSeeds(r)
	r.failUnlessStopping(r.client.signIn.start())
	stats, err := r.finish(r.leaseHosts())
	if finishErr := all.finish(stats); err == nil {
		err = finishErr
	}
	return stats, err
}

// leaseHosts leases hosts as they come due. Their workers do the rest: they consume
// URLs from the frontier and produce new ones into it. It returns when no worker is
// active and the frontier is empty, or has no more to give since the run is stopping.
func (r *run) leaseHosts() (drained bool) {
	for {
		noneActive := r.workers.noneActive() // read first, as a worker may produce a URL until it ends
		err := r.leaseNext()
		switch {
		case err == nil:
			drained = false
			continue
		case errors.Is(err, frontier.ErrDrained):
			drained = true
			whenLiveAndIdle(r)
		default:
			drained = drained && r.Live == nil // more seeds may have come, or been on their way
			r.failUnlessStopping(err)
			for _, h := range r.hosts.all() {
				h.wake() // to give up its turn
			}
		}
		if noneActive {
			return drained
		}
		r.workers.wait()
	}
}

func (r *run) leaseNext() error {
	if err := r.hosts.waitForRoom(r.fetchCtx, min(r.Workers, r.Engine.hostsPerRun())); err != nil {
		return err
	}
	lease, err := r.Frontier.Acquire(r.fetchCtx)
	if err != nil {
		return err
	}
	return openHost(r, lease)
}

// finish returns what is unfinished to the frontier, and says why the run ended.
func (r *run) finish(drained bool) (Stats, error) {
	cause := context.Cause(r.fetchCtx)
	r.stop(nil)
	for _, h := range r.hosts.all() {
		h.close()
	}
	if err := r.Frontier.Finish(); err != nil {
		r.fail(err)
	}
	stats, err := r.Monitor.freeze(r)
	limited := r.MaxPagesPerHost > 0 || r.MaxPages > 0 && stats.Done >= int64(r.MaxPages)
	switch failed := r.failure.Load(); {
	case failed != nil:
		err = *failed
	case err != nil && r.ctx.Err() == nil:
		err = fmt.Errorf("reading how far the crawl has come: %w", err)
	case err != nil:
		err = r.ctx.Err()
	case errors.Is(cause, ErrStop):
		stats.End = Stopped
	case drained && stats.HostsDown > 0:
		err = fmt.Errorf("%w: gave up %d of its hosts, whose URLs stay queued for the next run (%s)", ErrUnfinished, stats.HostsDown, r.counters.firstDown)
	case drained && stats.Queued > 0 && !limited:
		err = fmt.Errorf("%w: another worker has left a host's URLs queued for the next run", ErrUnfinished)
	case drained && stats.Queued > 0:
		stats.End = PageLimit
	case drained && len(stats.HostsLost) > 0:
		stats.End = HostLost
	case drained:
		stats.End = Finished
	case errors.Is(cause, errTimeLimit):
		stats.End = TimeLimit
	case errors.Is(cause, errPageLimit):
		stats.End = PageLimit
	default:
		err = r.ctx.Err()
	}
	return stats, err
}
