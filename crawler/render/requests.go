package render

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"golang.org/x/net/http/httpguts"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/chromium"
	"github.com/crawl/crawl/internal/urls"
)

const (
	// sendersPerTab bounds the responses that one page has in memory.
	sendersPerTab = 8
	// largestAnswer, in base64, still fits the 100 MiB that the browser takes in one message.
	largestAnswer = 64 << 20
	mostExits     = 100
)

var errUnsendable = errors.New("the request's body is a stream, or too large")

// route decides what becomes of a paused request.
func (t *tab) route(s chromium.Session, e *fetch.EventRequestPaused) {
	switch {
	case e.ResourceType == network.ResourceTypeDocument && e.FrameID == t.frame:
		t.navigate(s, e)
	case !wanted(e):
		t.decline(e)
		t.spawn(func() { t.refuse(s, e, network.ErrorReasonBlockedByClient) })
	default:
		t.answer(s, e)
	}
}

// decline tells a client that wants to know, as a mirror's does, of a file that the page is not given.
func (t *tab) decline(e *fetch.EventRequestPaused) {
	client, listens := t.client.(interface{ Declined(url string) })
	isFile := e.ResourceType == network.ResourceTypeImage || e.ResourceType == network.ResourceTypeFont || e.ResourceType == network.ResourceTypeMedia
	if listens && isFile && e.Request.Method == http.MethodGet {
		client.Declined(e.Request.URL)
	}
}

// A response is what a paused request is answered with.
type response struct {
	status  int
	header  http.Header
	content []byte
}

func (t *tab) answer(s chromium.Session, e *fetch.EventRequestPaused) {
	poll, repeated := t.polls.note(e)
	if !repeated && !t.traffic.admit(e) {
		return
	}
	t.spawn(func() {
		if repeated {
			t.fulfil(s, e, poll.replay(t.ctx))
			return
		}
		defer t.traffic.answered(e)
		select {
		case t.senders <- struct{}{}:
			defer func() { <-t.senders }()
		case <-t.ctx.Done():
			return
		}
		r, _ := t.send(e) // the crawler logs why, and the page needs only to know that it failed
		t.polls.record(poll, r)
		t.fulfil(s, e, r)
	})
}

// navigate serves the page's document once. After that the page stays, and where it wanted to go is noted.
func (t *tab) navigate(s chromium.Session, e *fetch.EventRequestPaused) {
	t.mu.Lock()
	first := !t.opened
	t.opened = true
	if !first && e.Request.Method == http.MethodGet && len(t.leftFor) < mostExits {
		t.leftFor = append(t.leftFor, e.Request.URL)
	}
	t.mu.Unlock()
	t.spawn(func() {
		if !first {
			t.refuse(s, e, network.ErrorReasonAborted) // the one reason that shows no error page
			return
		}
		header := t.page.Header.Clone()
		header.Del("Content-Disposition")
		t.fulfil(s, e, &response{http.StatusOK, header, t.page.Body})
	})
}

// wanted is true of a request that can change the DOM.
func wanted(e *fetch.EventRequestPaused) bool {
	switch e.ResourceType {
	case network.ResourceTypeDocument, network.ResourceTypeScript, network.ResourceTypeStylesheet,
		network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypePreflight, network.ResourceTypeOther:
		accept, _ := e.Request.Headers["Accept"].(string)
		isIcon := e.ResourceType == network.ResourceTypeOther && strings.HasPrefix(accept, "image/")
		return !isIcon && accept != "text/event-stream" && e.Request.Headers["Sec-Purpose"] == nil
	}
	return false
}

func (t *tab) send(e *fetch.EventRequestPaused) (*response, error) {
	req, err := t.request(e.Request)
	if err != nil {
		return nil, err
	}
	t.traffic.count(1, 0)
	defer t.traffic.count(-1, 0)
	sub := crawler.Subrequest{Credentials: t.pass.collect(req), Shared: isCode(e), Waiting: t.traffic.waiting}
	resp, err := t.client.RoundTrip(req.WithContext(sub.Context(t.ctx)))
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	var content bytes.Buffer
	content.Grow(int(min(max(resp.ContentLength, 0), largestAnswer)) + bytes.MinRead)
	if _, err := content.ReadFrom(io.LimitReader(resp.Body, largestAnswer+1)); err != nil {
		return nil, err
	}
	return &response{resp.StatusCode, resp.Header, content.Bytes()}, nil
}

// isCode is true of scripts and sheets. A worker's script has the type Other.
func isCode(e *fetch.EventRequestPaused) bool {
	return e.ResourceType == network.ResourceTypeScript || e.ResourceType == network.ResourceTypeStylesheet || e.ResourceType == network.ResourceTypeOther
}

func (t *tab) request(paused *network.Request) (*http.Request, error) {
	var resolver urls.Resolver
	ref, err := resolver.Resolve([]byte(paused.URL))
	if err != nil {
		return nil, err
	}
	content := contentOf(paused)
	if int64(len(content)) > t.page.MaxBody() || paused.HasPostData && len(paused.PostDataEntries) == 0 {
		return nil, errUnsendable
	}
	req, err := http.NewRequest(paused.Method, "", bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	urls.Fill(req.URL, string(ref.URL)) // net/url refuses some URLs that browsers send
	req.Host = req.URL.Host
	for name, value := range paused.Headers {
		// Client hints would name a browser where the user agent names a crawler.
		if text, _ := value.(string); httpguts.ValidHeaderFieldValue(text) && !strings.HasPrefix(strings.ToLower(name), "sec-ch-") {
			req.Header.Set(name, text)
		}
	}
	return req, nil
}

func contentOf(paused *network.Request) (content []byte) {
	for _, part := range paused.PostDataEntries {
		content = append(content, part.Bytes...)
	}
	return content
}

// fulfil answers a request, or fails it if there is no response that the browser can take.
func (t *tab) fulfil(s chromium.Session, e *fetch.EventRequestPaused, r *response) {
	if r == nil || len(r.content) > largestAnswer {
		t.refuse(s, e, network.ErrorReasonFailed)
		return
	}
	answer := fetch.FulfillRequestParams{RequestID: e.RequestID, ResponseCode: int64(r.status), Body: r.content,
		ResponsePhrase: cmp.Or(http.StatusText(r.status), "Unknown")}
	for name, values := range r.header {
		for _, value := range values {
			if httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(value) {
				answer.ResponseHeaders = append(answer.ResponseHeaders, &fetch.HeaderEntry{Name: name, Value: value})
			}
		}
	}
	if s.Do(t.ctx, fetch.FulfillRequest, answer) != nil {
		t.refuse(s, e, network.ErrorReasonFailed)
	}
}

func (t *tab) refuse(s chromium.Session, e *fetch.EventRequestPaused, why network.ErrorReason) {
	_ = s.Do(t.ctx, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: why}) // the page may have dropped it first
}
