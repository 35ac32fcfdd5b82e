package crawler

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/polite"
	"github.com/crawl/crawl/internal/transport"
	"github.com/crawl/crawl/internal/urls"
)

const (
	// longWait is the wait beyond which a host gives up its lease.
	longWait = time.Second
	// fairShare is how many URLs a host takes before it makes way for others that wait.
	fairShare = 1000
	// seenLinksBits gives a host room for 512 fingerprints, in 4 KiB.
	seenLinksBits = 9
)

// A host works through one lease. It has no goroutine, and does not count its open
// requests against any limit: it keeps one worker queued in the host's group, and the
// group decides when that runs. Whatever changes the host ends by calling advance.
type host struct {
	run     *run
	workers *workers
	name    string
	inScope bool
	// seenLinks holds the fingerprints of links to URLs that the frontier has seen. Most
	// links repeat one from a neighbouring page, and need not be resolved again.
	seenLinks *frontier.Recent
	turn      func(context.Context) error // takeTurn, bound once

	mu     sync.Mutex
	lease  lease
	polite *polite.Host
	// next has been taken from the lease, and waits for robots.txt or its turn.
	next                 *task
	fetching, processing int
	// queued says that a worker is wanted. Its task may stay inGroup after that, and then does nothing.
	queued, inGroup                bool
	readingRobots, paused, stalled bool
}

func openHost(r *run, granted frontier.Lease) error {
	info := granted.Host()
	if err := r.rules.Roots.Sync(r.Frontier); err != nil {
		return errors.Join(err, granted.Release(false))
	}
	h := &host{run: r, workers: r.workers, name: info.Name, inScope: r.rules.Roots.HasHost(info.Name),
		seenLinks: frontier.NewRecent(seenLinksBits), lease: newLease(granted, &r.Crawler, r.control)}
	var err error
	if h.polite, err = r.polite.Open(info, h.inScope); err != nil {
		return errors.Join(err, granted.Release(false))
	}
	h.turn = h.takeTurn
	r.hosts.add(h)
	h.wake()
	return nil
}

func (h *host) wake() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stalled = false
	h.advance()
}

// advance keeps a worker queued while the host has work, and releases the host when it has none.
func (h *host) advance() {
	if h.lease.released {
		return
	}
	wait, _ := h.polite.Wait()
	wanted := h.mayGoOn()
	if wanted && h.fetching == 0 && (wait > 0 || !h.queued) { // look ahead, so as not to wait for nothing
		wanted = h.prepareNext()
		wait, _ = h.polite.Wait()
	}
	h.wantWorker(wanted && wait <= longWait)
	h.setPaused(wait > 0 && h.fetching == 0 && (h.queued || h.readingRobots))
	h.rest()
}

// rest releases a host that has nothing under way.
func (h *host) rest() {
	switch {
	case h.queued, h.readingRobots, h.fetching > 0:
	case h.processing > 0:
		h.workers.hurry()
	case !h.stalled || h.run.stopping():
		h.release()
	}
}

func (h *host) mayGoOn() bool {
	if h.lease.ended || h.polite.Parked() != "" || h.stalled || h.readingRobots || h.processing >= hostBacklog || h.run.stopping() {
		return false
	}
	h.stalled = h.run.backlog.stall(h)
	return !h.stalled
}

func (h *host) wantWorker(wanted bool) {
	if wanted && !h.inGroup {
		h.inGroup = h.workers.queue(h.polite.Group(), h.lease.level(), h.turn)
	}
	switch wanted = wanted && h.inGroup; {
	case wanted && !h.queued:
		h.workers.add()
	case !wanted && h.queued:
		h.workers.drop()
	}
	h.queued = wanted
}

func (h *host) takeTurn(context.Context) error {
	h.mu.Lock()
	wanted := h.queued
	h.queued, h.inGroup = false, false
	h.mu.Unlock()
	if wanted {
		h.workers.run(h.work)
	}
	return nil
}

// prepareNext reports whether h.next may be requested once the host is due. On the
// way it passes on the URLs that are refused unasked, and starts reading robots.txt.
func (h *host) prepareNext() bool {
	for h.mayGoOn() {
		if h.next == nil {
			if h.lease.taken >= fairShare && h.run.hosts.full.Load() {
				return false
			}
			entry, ok := h.lease.take()
			if !ok {
				return false
			}
			h.next = newTask(h, entry)
		}
		t := h.next
		if !t.page.seed && h.run.rules.Acts(&admit.Link{URL: t.entry.URL, Kind: t.page.Kind}) { // an earlier run has queued it
			h.next = nil
			h.commit(frontier.Change{Outcome: frontier.Done, Entry: t.entry})
			h.run.counters.skip(SkipAction)
			continue
		}
		refusal, needRobots := h.polite.Check(t.entry.URL)
		if trap := urls.Trap(t.entry.URL); trap != nil {
			refusal, needRobots = &Error{Kind: ErrTrap, Err: trap}, false
		}
		switch {
		case h.polite.Parked() != "":
		case needRobots:
			h.startRobots(urls.Origin(t.entry.URL))
			return false
		case refusal == nil:
			h.polite.BeforeTry(&t.entry)
			return true
		default:
			h.next, t.page.Err = nil, refusal
			h.admitToProcessing(t)
			h.workers.process(func() {
				defer h.produce(t)
				t.process()
			})
		}
	}
	return false
}

// consume returns the task that is to be fetched now, if any, and queues the next worker.
func (h *host) consume() *task {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.lease.released {
		return nil
	}
	h.setPaused(false)
	if !h.prepareNext() {
		h.rest()
		return nil
	}
	defer h.advance()
	if wait, _ := h.polite.Wait(); wait > 0 || !h.lease.valid() {
		return nil
	}
	t := h.next
	h.next, t.paced = nil, h.polite.Paced()
	h.fetching++
	h.workers.fetching.Add(1)
	return t
}

// fetched sets the host's pace by a request's outcome, and puts the URL back in the queue if it is to be retried.
func (h *host) fetched(t *task, err error) (retry bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.advance()
	h.fetching--
	h.workers.fetching.Add(-1)
	if retry = h.isOurFault(err); !retry {
		t.page.Err = fetch.Classify(err)
		retry = h.polite.AfterPage(&t.entry, &t.response, t.page.Err) || retryAtOnce(&t.entry, t.page)
	}
	if retry {
		h.commit(frontier.Change{Outcome: frontier.Retry, Entry: t.entry}) // without its records, or an archive could replay the failure
		t.release()
	} else {
		h.commit(frontier.Change{})
		h.admitToProcessing(t)
	}
	return retry
}

// isOurFault handles an error for which neither the URL nor its host is to blame.
func (h *host) isOurFault(err error) bool {
	switch {
	case err == nil:
		return false
	case h.run.stopping():
	case transport.OutOfFiles(err):
		h.run.failUnlessStopping(h.polite.OutOfFiles(err))
	case fetch.Fatal(err):
		h.run.fail(err)
	default:
		return false
	}
	return true
}

func (h *host) admitToProcessing(t *task) {
	h.processing++
	t.charge = h.run.backlog.add(t.body.Size())
	h.workers.gather()
}

// produce commits a page with the URLs that it has led to, or leaves it queued if it was not finished.
func (h *host) produce(t *task) {
	defer t.release()
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.advance()
	h.processing--
	if !t.finished {
		h.lease.ended = true
	} else if h.commit(t.change()) {
		h.run.counters.page(t)
	}
}

// commit applies a change along with any in the host's state, and reports whether the lease took it.
func (h *host) commit(c frontier.Change) bool {
	if h.polite.Save(&c); c.Wait > 0 {
		_, backoff := h.polite.Wait()
		h.run.counters.waiting(h.name, time.Now().Add(c.Wait), backoff)
	}
	return h.lease.commit(c)
}

// startRobots reads an origin's rules. That has a goroutine of its own, since it
// waits for a turn at each host that the file redirects to.
func (h *host) startRobots(origin string) {
	if wait, _ := h.polite.Wait(); wait > longWait || !h.lease.valid() {
		return
	}
	h.readingRobots = true
	h.workers.add()
	go h.workers.run(func() { h.robotsFetched(fetchRobots(h.run.fetchCtx, h.run.client, origin)) })
}

func (h *host) robotsFetched(r *robotsRequest) {
	defer r.page.release()
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.advance()
	h.readingRobots = false
	var c frontier.Change
	if !h.isOurFault(r.Err) {
		r.Err = fetch.Classify(r.Err)
		learned, retry := h.polite.AfterRobots(&r.RobotsResult)
		if learned && h.run.Sitemaps && h.inScope {
			c.Found = sitemapsOf(&r.RobotsResult, &h.run.rules)
		}
		if !retry {
			c.Records = r.page.records
		}
	}
	h.commit(c)
}

func (h *host) setPaused(paused bool) {
	if h.paused != paused {
		h.paused = paused
		h.run.hosts.setPaused(paused)
	}
}

func (h *host) release() {
	if h.lease.released {
		return
	}
	reason := h.polite.Parked()
	if reason != "" {
		h.run.counters.hostDown(h.name + ": " + reason)
		h.run.Logger.Warn("leaving a host for the next run", "host", h.name, "reason", reason)
	}
	h.commit(frontier.Change{}) // a browser or another run may have lengthened the wait
	h.polite.Close()
	h.setPaused(false)
	h.run.hosts.remove(h)
	h.lease.release(reason != "")
	h.next, h.seenLinks = nil, nil
}

// close releases a host whose worker never came back.
func (h *host) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.release()
}
