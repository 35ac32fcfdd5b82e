package form_test

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/render"
	"github.com/crawl/crawl/internal/rendertest"
	"github.com/crawl/crawl/internal/testweb"
)

// Each form is in a frame, since a rendered page cannot leave.
const submitInFrames = `<meta charset=utf-8><body><script>for (let i = 0; i < %d; i++) {
	const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), {src: "/form?" + i}));
	frame.addEventListener("load", () => {
		const page = frame.contentDocument, form = page.forms[0];
		form.noValidate = true;
		form.requestSubmit(page.querySelector("[type=submit], [type=image], button:not([type])"));
		frame.addEventListener("load", () => frame.remove());
	}, {once: true});
}</script>`

func TestChromiumSendsTheSame(t *testing.T) {
	rendertest.NeedBrowser(t)
	browser, err := render.Open(t.Context(), render.Options{Timeout: 2 * time.Minute, WaitFor: []string{"body:not(:has(iframe))"}})
	require.NoError(t, err)
	defer browser.Close()

	var mu sync.Mutex
	got, site := map[string]string{}, testweb.Site{"/": testweb.HTML(fmt.Sprintf(submitInFrames, len(bodies)))}
	for i, markup := range slices.Sorted(maps.Keys(bodies)) {
		site[fmt.Sprint("/form?", i)] = func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				body, _ := io.ReadAll(r.Body)
				mu.Lock()
				defer mu.Unlock()
				got[markup] = string(body)
			}
			testweb.HTML("<meta charset=utf-8>"+markup)(w, r)
		}
	}
	c := crawler.Crawler{Renderer: browser, Transport: testweb.New(site), MaxDepth: crawler.SeedsOnly}
	_, err = c.Run(t.Context(), func(_ context.Context, p *crawler.Page) error { return p.Err }, "https://site.test/")
	require.NoError(t, err)
	assert.Equal(t, bodies, got)
}
