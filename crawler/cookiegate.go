package crawler

import (
	"net/http"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/polite"
	"github.com/crawl/crawl/internal/urls"
)

// gateHops bounds the redirects from a gate to the URL that sets its cookie.
const gateHops = 4

// A gateWatch looks out for gates. A gate is a URL through which a host sends every visitor who lacks a cookie. The seen
// set would let only the first through, and lose all the other URLs that lead there.
//
// So the target of a temporary redirect is fetched before anything else of its host. If it sets a
// cookie, and the URL that led there then answers otherwise, it is a gate. From then on a URL that
// is sent there gets no record of it: the gate is passed again, and the URL asked for again.
type gateWatch struct {
	// pending is the key of a target that has yet to show whether it is a gate.
	pending uint64
	// awaited is the task whose commit queues that target. The host takes no other until then.
	awaited *task
	// passed says that a chain has been through a gate under this lease, and so has the cookie.
	passed bool
}

func isTemporary(status int) bool {
	return status == http.StatusFound || status == http.StatusSeeOther || status == http.StatusTemporaryRedirect
}

// stepAfter looks at a response that would otherwise be its entry's outcome. The host's mutex is held.
func (g *gateWatch) stepAfter(h *host, t *task) (step polite.Step, taken bool) {
	p, target := t.page, uint64(0)
	if isTemporary(p.StatusCode) && p.Location != "" {
		target = urls.Key(p.Location)
	}
	switch {
	case !t.isGET: // it is not asked for again, and what it leads to comes next, as in a browser
		if p.Location != "" {
			g.awaited = t
		}
	case retryAtOnce(&t.entry, p):
		return polite.Requeue, false
	case target != 0 && h.polite.IsGate(target) && target != t.entry.Key && !t.passedGate && (t.entry.Flags&cameBack == 0 || !g.passed):
		passGate(h, p.Location)
		retrySoon(h, t).passedGate = true
		return 0, true
	case target != 0 && target == g.pending && t.entry.Key != target: // it was open together with the first
		return polite.Requeue, false
	case t.entry.Flags&sentAside != 0 && t.entry.Flags&cameBack == 0 && setsCookie(p):
		g.confirm(h, t)
		return 0, true
	case target != 0 && urls.Host(p.Location) == h.name && !h.run.Frontier.Seen(target):
		g.pending, g.awaited = target, t
	case t.entry.Key == g.pending:
		g.pending = 0
	}
	return polite.Finish, false
}

// taking forgets a pending target that was not queued after all.
func (g *gateWatch) taking(e *frontier.Entry) {
	if e.Key != g.pending {
		g.pending = 0
	}
}

// confirm finds out whether a task's URL is a gate, and then finishes the task.
func (g *gateWatch) confirm(h *host, t *task) {
	finish := func() {
		g.pending, g.passed = 0, true
		takeStep(h, t, polite.Finish)
		h.process(t)
	}
	turnedAway := t.page.Referrer
	if t.page.Location == turnedAway { // it comes back by itself
		h.polite.AddGate(t.entry.Key)
		finish()
		return
	}
	h.runErrand(func() func() {
		var resp fetch.Response
		err := h.run.client.ask(fetch.Request{URL: turnedAway, Method: http.MethodHead, Document: true}, &resp)
		return func() {
			if err == nil && resp.StatusCode < http.StatusBadRequest && urls.Key(resp.Location) != t.entry.Key {
				h.polite.AddGate(t.entry.Key)
				t.turnedAway = turnedAway
			}
			finish()
		}
	})
}

// passGate follows a gate's redirects until one sets a cookie.
func passGate(h *host, url string) {
	client := h.run.client
	h.runErrand(func() func() {
		for range gateHops {
			var resp fetch.Response
			err := client.ask(fetch.Request{URL: url, Document: true}, &resp)
			url = resp.Location
			if err != nil || url == "" || len(resp.Header["Set-Cookie"]) > 0 || client.rules.Excludes(url) || client.rules.Acts(&admit.Link{URL: url}) {
				break
			}
		}
		return func() {}
	})
}

// entryTurnedAway returns the entry that asks again for the URL that led to a gate.
func entryTurnedAway(gate *frontier.Entry, url string) frontier.Entry {
	e := newEntry(url, Kind(gate.Kind))
	e.Depth, e.Data, e.Packed, e.Referrer, e.IfSeen = gate.Depth, gate.Data, gate.Packed, gate.URL, frontier.Repeat
	e.Flags = gate.Flags&^sentAside | cookieSet | cameBack
	return e
}
