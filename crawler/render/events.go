package render

import (
	"context"
	"errors"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/crawl/crawl/internal/chromium"
)

// An attachment is the tab's own session, or that of a worker or of a frame in another process.
type attachment struct {
	chromium.Session
	stop func()
}

// networkEvent is what is needed of the Network domain's events, which are many and large.
type networkEvent struct {
	ID network.RequestID `json:"requestId"`
}

func (t *tab) adopt(id target.SessionID) chromium.Session {
	s := t.process.Session(id)
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.closed {
		t.sessions[id] = &attachment{s, s.Listen(func(e chromium.Event) { t.handle(s, e) })}
	}
	return s
}

func (t *tab) disown(id target.SessionID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if a := t.sessions[id]; a != nil {
		a.stop()
		delete(t.sessions, id)
	}
}

// intercept has a session pause its requests, and hold its new frames and workers until they do the same.
func (t *tab) intercept(ctx context.Context, s chromium.Session, worker bool) (err error) {
	if !worker { // a worker's requests are paused by its frame
		err = errors.Join(s.Do(ctx, fetch.Enable, fetch.EnableParams{}),
			s.Do(ctx, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true}))
	}
	return errors.Join(err,
		s.Do(ctx, network.Enable, network.EnableParams{MaxTotalBufferSize: new(int64), MaxResourceBufferSize: new(int64)}),
		s.Do(ctx, target.SetAutoAttach, target.SetAutoAttachParams{
			AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: target.Filter{{Type: "iframe"}, {Type: "worker"}},
		}))
}

// handle must not block. Errors in its tasks mean that a frame or the tab has gone, which ends their purpose too.
func (t *tab) handle(s chromium.Session, e chromium.Event) {
	switch e.Method {
	case fetch.RequestPaused.Method:
		with(e, func(paused fetch.EventRequestPaused) { t.route(s, &paused) })
	case network.RequestWillBeSent.Method:
		with(e, func(n networkEvent) { t.traffic.announced(n.ID) })
	case network.LoadingFinished.Method, network.LoadingFailed.Method:
		with(e, func(n networkEvent) { t.traffic.delivered(n.ID) })
	case target.AttachedToTarget.Method:
		with(e, t.attached)
	case target.DetachedFromTarget.Method:
		with(e, func(d target.EventDetachedFromTarget) { t.disown(d.SessionID) })
	case page.JavascriptDialogOpening.Method:
		t.spawn(func() { _ = s.Do(t.ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{}) })
	case inspector.TargetCrashed.Method:
		if s == t.main {
			t.end(errCrashed)
		}
	}
}

func with[E any](e chromium.Event, use func(E)) {
	if decoded, err := chromium.Decode[E](e.Params); err == nil {
		use(decoded)
	}
}

func (t *tab) attached(e target.EventAttachedToTarget) {
	child := t.adopt(e.SessionID)
	t.traffic.stir()
	t.spawn(func() {
		_ = t.intercept(t.ctx, child, e.TargetInfo.Type == "worker")
		_ = child.Do(t.ctx, runtime.RunIfWaitingForDebugger, cdp.Empty{})
		t.traffic.stir()
	})
}
