package render

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/chromium"
)

const (
	// stuckLimit is how long the browser has to open or destroy a tab before it is taken to have hung.
	stuckLimit = 30 * time.Second
	// lastLook is how long a page that is past its deadline has to give up its DOM.
	lastLook = 2 * time.Second
)

var errCrashed = errors.New("its tab crashed")

// A tab renders one page, in a browser context that is destroyed with it.
type tab struct {
	process *chromium.Browser
	page    *crawler.Page
	client  http.RoundTripper
	options *Options
	outcome outcome

	// ctx ends when the tab crashes or is closed.
	ctx context.Context
	end context.CancelCauseFunc

	context cdp.BrowserContextID
	frame   cdp.FrameID
	main    chromium.Session
	pass    pass
	traffic *traffic
	polls   polls
	senders chan struct{}
	tasks   sync.WaitGroup

	mu       sync.Mutex
	sessions map[target.SessionID]*attachment
	opened   bool     // the document has been served
	leftFor  []string // where the page tried to go
	closed   bool
}

func newTab(process *chromium.Browser, p *crawler.Page, client http.RoundTripper, o *Options) *tab {
	return &tab{process: process, page: p, client: client, options: o, pass: newPass(p.URL),
		senders: make(chan struct{}, sendersPerTab), sessions: map[target.SessionID]*attachment{}}
}

func (t *tab) render(ctx context.Context) ([]byte, error) {
	limit := t.options.Timeout
	t.ctx, t.end = context.WithCancelCause(ctx)
	inTime, expire := context.WithCancelCause(t.ctx)
	defer expire(nil)
	t.traffic = newTraffic(limit, expire)
	defer t.close()
	if err := t.unlessStuck(t.open); err != nil {
		return nil, err
	}

	t.traffic.startClock()
	err := t.load(inTime)
	if err == nil {
		var dom []byte
		if dom, err = t.snapshot(inTime); err == nil || inTime.Err() == nil {
			return dom, err
		}
	}
	if crawler.KindOf(err) == "" {
		return nil, err
	}
	// A page that is only waiting still has a DOM worth having.
	grace, cancel := context.WithTimeout(t.ctx, min(lastLook, limit))
	defer cancel()
	dom, _ := t.snapshot(grace)
	return dom, err
}

// unlessStuck runs work that no page can hold up, and ends a browser that does not get through it.
func (t *tab) unlessStuck(work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(t.ctx, stuckLimit)
	defer cancel()
	err := work(ctx)
	if errors.Is(err, context.DeadlineExceeded) && t.ctx.Err() == nil {
		return errors.Join(errors.New("the browser stopped answering"), t.process.Close())
	}
	return err
}

func (t *tab) open(ctx context.Context) error {
	root := t.process.Root()
	// The answer is awaited even if the crawl ends, or nothing could destroy the context.
	sure, cancel := context.WithTimeout(context.WithoutCancel(ctx), stuckLimit)
	defer cancel()
	made, err := root.Call(sure, target.CreateBrowserContext, target.CreateBrowserContextParams{})
	if err != nil {
		return err
	}
	t.context = made.BrowserContextID
	err = root.Do(ctx, browser.SetDownloadBehavior,
		browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorDeny, BrowserContextID: t.context})
	if err != nil {
		return err
	}
	blank, session, err := openBlank(ctx, root, t.context)
	if err != nil {
		return err
	}
	t.frame, t.main = cdp.FrameID(blank), t.process.Session(session)
	t.adopt(session)
	return errors.Join(t.intercept(ctx, t.main, false), t.pass.issue(ctx, t.main), t.main.Do(ctx, page.Enable, page.EnableParams{}),
		t.main.Do(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: watchScript}))
}

func openBlank(ctx context.Context, root chromium.Session, in cdp.BrowserContextID) (target.ID, target.SessionID, error) {
	blank, err := root.Call(ctx, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: in})
	if err != nil {
		return "", "", err
	}
	attached, err := root.Call(ctx, target.AttachToTarget, target.AttachToTargetParams{TargetID: blank.TargetID, Flatten: new(true)})
	if err != nil {
		return "", "", err
	}
	return blank.TargetID, attached.SessionID, nil
}

func (t *tab) load(ctx context.Context) error {
	went, err := t.main.Call(ctx, page.Navigate, page.NavigateParams{URL: t.page.URL})
	if err != nil {
		return err
	}
	if went.ErrorText != "" {
		return errors.New("the browser refused it with " + went.ErrorText)
	}
	if err := t.settle(ctx, patience, func() bool { return false }); err != nil {
		return err
	}
	return explore(ctx, t)
}

// spawn runs a task that the tab waits for when it closes.
func (t *tab) spawn(task func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.closed {
		t.tasks.Go(task)
	}
}

func (t *tab) close() {
	t.mu.Lock()
	t.closed = true
	for _, a := range t.sessions {
		a.stop()
	}
	t.mu.Unlock()
	t.end(nil)
	t.tasks.Wait()
	t.traffic.stopClock()
	if t.context == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), stuckLimit)
	defer cancel()
	if t.process.Root().Do(ctx, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: t.context}) != nil {
		_ = t.process.Close() // the page's scripts must end, and the next page starts another browser
	}
}
