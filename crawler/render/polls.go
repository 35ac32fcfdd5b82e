package render

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
)

const (
	// A script that asks the same thing more than mostRepeats times is polling.
	mostRepeats = 3
	replayBytes = 32 << 20
)

// polls gives a page that keeps asking the same thing the last answer again, so
// that the host is spared and the network can go quiet.
type polls struct {
	mu    sync.Mutex
	asked map[[sha256.Size]byte]*poll
	bytes int
}

type poll struct {
	times    int
	recorded chan struct{}
	response *response // nil for a failure
}

// note counts a request. If it returns a poll, the request is either repeated,
// and is to be replayed, or the last to be sent, and is to be recorded.
func (ps *polls) note(e *fetch.EventRequestPaused) (p *poll, repeated bool) {
	if e.ResourceType != network.ResourceTypeXHR && e.ResourceType != network.ResourceTypeFetch {
		return nil, false
	}
	h := e.Request.Headers
	key := sha256.Sum256(fmt.Appendln(contentOf(e.Request), e.FrameID, e.Request.Method, withoutNonces(e.Request.URL, time.Now()),
		h["Origin"], h["Cookie"], h["Authorization"], h["Accept"], h["Range"], h["Access-Control-Request-Method"], h["Access-Control-Request-Headers"]))
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if ps.asked == nil {
		ps.asked = map[[sha256.Size]byte]*poll{}
	}
	if p = ps.asked[key]; p == nil {
		p = &poll{recorded: make(chan struct{})}
		ps.asked[key] = p
	}
	if p.times++; p.times < mostRepeats {
		return nil, false
	}
	return p, p.times > mostRepeats
}

// forget lets every request be sent again, since a click may mean "the next part" each time.
func (ps *polls) forget() {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.asked, ps.bytes = nil, 0
}

func (ps *polls) record(p *poll, r *response) {
	if p == nil {
		return
	}
	ps.mu.Lock()
	defer ps.mu.Unlock()
	if r != nil && ps.bytes+len(r.content) <= replayBytes {
		p.response = r
		ps.bytes += len(r.content)
	}
	close(p.recorded)
}

func (p *poll) replay(ctx context.Context) *response {
	select {
	case <-p.recorded:
		return p.response
	case <-ctx.Done():
		return nil
	}
}

var longNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[?=](0\.\d{12,}|\d{13})\b`) })

// withoutNonces drops the values of Date.now() and Math.random() that scripts put in a query to get past caches.
func withoutNonces(url string, now time.Time) string {
	return longNumber().ReplaceAllStringFunc(url, func(match string) string {
		millis, err := strconv.ParseInt(match[1:], 10, 64)
		if isFraction := err != nil; isFraction || now.Sub(time.UnixMilli(millis)).Abs() < time.Hour {
			return match[:1]
		}
		return match
	})
}
