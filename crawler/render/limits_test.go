package render

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/chromium"
	"github.com/crawl/crawl/internal/rendertest"
	"github.com/crawl/crawl/internal/testweb"
)

// deadlines gives the home page a short deadline, and the rest one that a busy machine can meet.
type deadlines struct{ short, long *Browser }

func (d deadlines) Render(ctx context.Context, p *crawler.Page, client http.RoundTripper) ([]byte, error) {
	if p.URL == home {
		return d.short.Render(ctx, p, client)
	}
	return d.long.Render(ctx, p, client)
}

func TestAnEndlessScriptEndsAtItsDeadlineAndHarmsNoOtherPage(t *testing.T) {
	d := deadlines{browserWith(t, time.Second), browserWith(t, DefaultTimeout)}
	pages := crawl(t, crawler.Crawler{Renderer: d}, testweb.New(testweb.Site{
		"/":     testweb.HTML(`<a href=/next></a><script>for (;;);</script>`),
		"/next": scripted(`say("fine")`),
	}), home)
	assert.ErrorIs(t, pages[home].Err, crawler.ErrTimeout)
	require.NoError(t, pages[home+"next"].Err)
	assert.Equal(t, []string{"fine"}, said(pages[home+"next"]))
	assert.False(t, isClosed(d.short.process.Gone()), "the browser was not replaced")
}

func TestAPageThatWaitsPastItsDeadlineKeepsItsDOM(t *testing.T) {
	p := crawl(t, crawler.Crawler{Renderer: browserWith(t, 3*time.Second)}, testweb.New(testweb.Site{
		"/":     scripted(`say("so far"); get("/hang")`),
		"/hang": testweb.After(time.Hour, nil),
	}), home)[home]
	assert.ErrorIs(t, p.Err, crawler.ErrTimeout)
	assert.ErrorContains(t, p.Err, "waiting for "+home+"hang")
	assert.Equal(t, []string{"so far"}, said(p))
}

func TestTheClockStopsOnlyWhileEveryRequestWaitsForItsHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, expire := context.WithCancelCause(t.Context())
		tr, began := newTraffic(10*time.Second, expire), time.Now()
		tr.startClock()
		time.Sleep(time.Second)
		tr.count(2, 0)
		tr.waiting(true)
		time.Sleep(time.Second) // the other is under way
		tr.count(-1, 0)
		time.Sleep(time.Hour)
		tr.waiting(false)
		<-ctx.Done()
		assert.Equal(t, time.Hour+10*time.Second, time.Since(began))
		assert.ErrorIs(t, context.Cause(ctx), crawler.ErrTimeout)
	})
}

func TestAPageMayMakeOnlySoManyRequests(t *testing.T) {
	ctx, expire := context.WithCancelCause(t.Context())
	tr := newTraffic(time.Hour, expire)
	e, err := chromium.Decode[fetch.EventRequestPaused]([]byte(`{"request": {"url": "https://site.test/"}}`))
	require.NoError(t, err)
	for range mostRequests {
		require.True(t, tr.admit(&e))
	}
	assert.False(t, tr.admit(&e))
	assert.ErrorIs(t, context.Cause(ctx), crawler.ErrTooLarge)
}

func TestTheDOMIsBoundedByMaxBody(t *testing.T) {
	pages := crawl(t, crawler.Crawler{MaxBody: 10_000}, testweb.New(testweb.Site{
		"/":     testweb.HTML(`<a href=/wide></a><script>document.write("x".repeat(20000))</script>`),
		"/wide": scripted(`say("語".repeat(5000))`),
	}), home)
	require.Len(t, pages, 2)
	for _, p := range pages {
		assert.ErrorIs(t, p.Err, crawler.ErrTooLarge)
		assert.Less(t, len(p.Body), 1000)
	}
}

// crashTab crashes the tab that shows the home page, while its request is being answered.
func crashTab(t *testing.T, b *Browser) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) {
		all, err := b.process.Root().Call(r.Context(), target.GetTargets, target.GetTargetsParams{})
		assert.NoError(t, err)
		for _, info := range all.TargetInfos {
			if info.URL == home {
				tab, err := b.process.Root().Call(r.Context(), target.AttachToTarget, target.AttachToTargetParams{TargetID: info.TargetID, Flatten: new(true)})
				assert.NoError(t, err)
				_ = b.process.Session(tab.SessionID).Do(r.Context(), page.Crash, cdp.Empty{}) // it never answers
			}
		}
	}
}

func TestAPageIsTriedAgainAfterItsTabCrashes(t *testing.T) {
	b := browserWith(t, DefaultTimeout)
	p, _ := rendered(t, crawler.Crawler{Renderer: b}, testweb.Site{
		"/": scripted(`get("/data").then(say)`), "/data": testweb.InTurn(crashTab(t, b), testweb.Text("second try")),
	})
	assert.Equal(t, []string{"second try"}, said(p))
}

func TestAPageThatAlwaysCrashesFailsAlone(t *testing.T) {
	b := browserWith(t, DefaultTimeout)
	pages := crawl(t, crawler.Crawler{Renderer: b}, testweb.New(testweb.Site{
		"/": testweb.HTML(`<a href=/next></a><script>fetch("/data")</script>`), "/data": crashTab(t, b), "/next": scripted(`say("fine")`),
	}), home)
	assert.ErrorIs(t, pages[home].Err, crawler.ErrBadResponse)
	assert.ErrorContains(t, pages[home].Err, "crashed")
	assert.Equal(t, []string{"fine"}, said(pages[home+"next"]))
}

func TestACrashedBrowserIsReplaced(t *testing.T) {
	b, err := Open(t.Context(), Options{Path: rendertest.NeedBrowser(t)})
	require.NoError(t, err)
	defer b.Close()
	first := b.process
	crash := func(_ http.ResponseWriter, r *http.Request) {
		assert.Error(t, first.Root().Do(r.Context(), browser.Crash, cdp.Empty{}))
	}
	p, _ := rendered(t, crawler.Crawler{Renderer: b}, testweb.Site{
		"/": scripted(`get("/data").then(say)`), "/data": testweb.InTurn(crash, testweb.Text("second try")),
	})
	assert.Equal(t, []string{"second try"}, said(p))
	assert.NotSame(t, first, b.process)

	require.NoError(t, b.Close())
	_, err = b.Render(t.Context(), p, nil)
	assert.ErrorIs(t, err, ErrClosed)
}
