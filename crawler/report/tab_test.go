package report

import (
	"context"
	"encoding/csv"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/internal/rendertest"
)

// A tab shows a report. Anything that the page writes to the console fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) context.Context {
	path := rendertest.NeedBrowser(t)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	for _, flag := range []string{"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx, chromedp.WithAllocatorOptions(options...))
	t.Cleanup(cancel)
	require.NoError(t, chromedp.Do(ctx))
	return ctx
}

// A screen is a browser at one width.
type screen struct {
	browser context.Context
	width   int64
}

func (s screen) open(t *testing.T, site *Site) tab {
	html, err := site.Page()
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, os.WriteFile(path, html, 0o644))

	return s.visit(t, (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String())
}

func (s screen) visit(t *testing.T, address string) tab {
	ctx, cancel := chromedp.NewContext(s.browser)
	require.NoError(t, chromedp.Do(ctx))
	b, messages := tab{t, ctx}, chromedp.Console(ctx)
	t.Cleanup(func() {
		defer cancel()
		read[bool](b, `console.log("end"), true`)
		for message, err := range messages {
			if !assert.NoError(t, err) || message.Text == "end" {
				break
			}
			t.Error(message)
		}
	})
	b.do(chromedp.EmulateViewport(s.width, 844), chromedp.Navigate(address))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute) // a selector that never matches fails only its own test
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

func read[T any](b tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	require.NoError(b.t, err)
	return value
}

func (b tab) click(selector string) { b.do(chromedp.Click(chromedp.CSS(selector))) }
func (b tab) search(text string)    { b.do(chromedp.SendKeys(chromedp.CSS("#search"), text)) }
func (b tab) press(keys string)     { b.do(chromedp.KeyEvent(keys)) }
func (b tab) address() string       { return read[string](b, "location.href") }

// focused names the element that has the focus by its tag and its text.
func (b tab) focused() string {
	return read[string](b, `document.activeElement.localName + " " + document.activeElement.textContent`)
}

// after does something that changes the view later, and waits for an event that says so.
func (b tab) after(target, event string, action func()) {
	b.t.Helper()
	read[bool](b, fmt.Sprintf(`window.seen = new Promise(done => %s.addEventListener(%q, () => done(true), {once: true})), true`, target, event))
	action()
	_, err := chromedp.Call(b.ctx, runtime.Evaluate, runtime.EvaluateParams{Expression: "window.seen", AwaitPromise: new(true)})
	require.NoError(b.t, err)
}

func (b tab) run(script string) {
	b.after("window", "popstate", func() { read[bool](b, script+", true") })
}
func (b tab) back()            { b.run("history.back()") }
func (b tab) goTo(view string) { b.run(fmt.Sprintf("location.hash = %q", view)) }

// texts waits for a selector to match, and returns the text of each match.
func (b tab) texts(selector string) []string {
	b.t.Helper()
	b.do(chromedp.WaitReady(chromedp.CSS(selector)))
	return read[[]string](b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent)`, selector))
}

// save presses a button, and reads the file that the browser saves as a spreadsheet would.
func (b tab) save(selector string) [][]string {
	dir := b.t.TempDir()
	_, err := chromedp.Call(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
	require.NoError(b.t, err)
	b.click(selector)
	var saved []byte
	require.Eventually(b.t, func() bool {
		if files, _ := filepath.Glob(filepath.Join(dir, "*.csv")); len(files) > 0 {
			saved, _ = os.ReadFile(files[0])
		}
		return len(saved) > 0
	}, time.Minute, 20*time.Millisecond)
	text, hasBOM := strings.CutPrefix(string(saved), "\ufeff")
	assert.True(b.t, hasBOM)
	table, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(b.t, err)
	return table
}
