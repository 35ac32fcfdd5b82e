package crawler_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/crawl/crawl/crawler"
	. "github.com/crawl/crawl/internal/testweb"
)

// A server is a site of numbered pages with all the troubles of a real one. Zero fields are left out.
type server struct {
	pages   int
	latency time.Duration
	// The limiter is a token bucket, as nginx's is, or counts requests in fixed windows. It may sit behind a cache that answers HEAD.
	rate, burst float64
	window      time.Duration
	refusal     int
	retryAfter  string
	cachesHead  bool
	// The outage begins once so many requests have been served. With no status, connections break.
	outageAt     int
	outage       time.Duration
	outageStatus int
	// broken pages always answer with a status. They are leaves, so no other page lies behind one.
	broken map[int]int
	// A share of the requests fails at random with flakyStatus, whatever the pace.
	flaky       float64
	flakyStatus int
	dice        *rand.Rand

	mu                         sync.Mutex
	tokens                     float64
	last, outageEnd            time.Time
	requests, served, refusals int
}

func (s *server) statusFor(r *http.Request, now time.Time) (status int, up bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.requests++; s.served == s.outageAt && s.outageEnd.IsZero() {
		s.outageEnd = now.Add(s.outage)
	}
	if now.Before(s.outageEnd) {
		return s.outageStatus, s.outageStatus != 0
	}
	if s.flaky > 0 && s.dice.Float64() < s.flaky {
		return s.flakyStatus, s.flakyStatus != 0
	}
	if s.rate > 0 && (r.Method != http.MethodHead || !s.cachesHead) {
		switch {
		case s.window == 0:
			s.tokens = min(s.burst, s.tokens+now.Sub(s.last).Seconds()*s.rate)
		case !now.Truncate(s.window).Equal(s.last.Truncate(s.window)):
			s.tokens = s.rate * s.window.Seconds()
		}
		if s.last = now; s.tokens < 1 {
			s.refusals++
			return s.refusal, true
		}
		s.tokens--
	}
	s.served++
	n, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/"))
	return s.broken[n], true
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, up := s.statusFor(r, time.Now())
	<-time.After(s.latency)
	switch {
	case !up:
		Fail(io.ErrUnexpectedEOF)(w, r)
	case status == s.refusal && s.retryAfter != "":
		Reply(status, "", "Retry-After", s.retryAfter)(w, r)
	case status != 0:
		Reply(status, "")(w, r)
	case r.URL.Path == "/robots.txt":
		Text("")(w, r)
	default:
		Tree(s.pages)(w, r)
	}
}

// crawl checks that every page that the server would serve has been fetched, and that each of the rest has a record.
func (s *server) crawl(t *testing.T, c crawler.Crawler) outcome {
	t.Helper()
	described := fmt.Sprintf("%+v, PerHost %d", s, c.PerHost)
	o := simulate(t, c, Site{"*": s.ServeHTTP, "/robots.txt": s.ServeHTTP})
	assert.Equal(t, []int64{int64(s.pages), int64(s.pages - len(s.broken)), 0}, []int64{o.stats.Pages, o.stats.Statuses[200], o.stats.Failed}, described)
	assert.Equal(t, crawler.Finished, o.stats.End, described)
	return o
}

func oneOf[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

func TestNoPageIsLostToLimitersOutagesOrBrokenURLs(t *testing.T) {
	for seed := range uint64(simulations) {
		dice := rand.New(rand.NewPCG(seed, 1))
		s := &server{pages: 10 + dice.IntN(90), latency: time.Duration(1+dice.IntN(oneOf(dice, 5, 100, 800))) * time.Millisecond, broken: map[int]int{}}
		if dice.IntN(4) > 0 {
			s.rate, s.burst, s.refusal = oneOf(dice, 0.2, 1, 2, 5, 10, 30, 100), oneOf(dice, 1.0, 2, 5, 20), oneOf(dice, 403, 429, 503, 430)
			s.cachesHead = dice.IntN(8) == 0 && s.rate >= 1 && (s.refusal == 429 || s.refusal == 503)
			if s.refusal == 429 {
				s.retryAfter, s.window = oneOf(dice, "", "", "1", "7"), oneOf(dice, 0, 0, 10*second)
			}
		}
		if dice.IntN(2) > 0 {
			s.outageAt, s.outage, s.outageStatus = 3+dice.IntN(s.pages), time.Duration(dice.IntN(60_000))*time.Millisecond, oneOf(dice, 0, 500, 502, 503, 520)
		}
		for range dice.IntN(3) {
			status, firstLeaf := oneOf(dice, 403, 404, 500, 502, 503), s.pages/5+1
			for n, left := firstLeaf+dice.IntN(s.pages-firstLeaf), oneOf(dice, 1, 3, 20); n < s.pages && left > 0; n, left = n+1, left-1 {
				s.broken[n] = status
			}
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) { s.crawl(t, crawler.Crawler{PerHost: oneOf(dice, 1, 1, 8)}) })
	}
}

const simulations = 150

func TestThePaceSettlesNearALimitersRate(t *testing.T) {
	for _, rate := range []float64{1, 2, 10, 100} {
		for _, burst := range []float64{1, 5, 20} {
			for _, refusal := range []int{403, 429} {
				for _, latency := range []time.Duration{time.Millisecond, 60 * time.Millisecond} {
					s := &server{pages: 200, rate: rate, burst: burst, refusal: refusal, latency: latency}
					o := s.crawl(t, crawler.Crawler{})
					least := max(time.Duration((float64(s.pages)+1-burst)/rate*float64(second)), latency*time.Duration(s.pages))
					name := fmt.Sprintf("%g a second, burst %g, %d, %v away: %.2f times the least, %d refused", rate, burst, refusal, latency, float64(o.took)/float64(least), s.refusals)
					t.Log(name)
					assert.Less(t, o.took, least*3/2, name)
					assert.Less(t, s.refusals, s.requests/10, name)
				}
			}
		}
	}
}

func TestAHostThatFailsAtRandomIsNotSlowedWithoutEnd(t *testing.T) {
	for _, c := range []struct {
		status int
		share  float64
	}{{500, 0.03}, {502, 0.1}, {0, 0.1}, {429, 0.1}, {429, 0.4}} {
		for seed := range uint64(3) {
			s := &server{pages: 400, latency: 50 * time.Millisecond, flaky: c.share, flakyStatus: c.status, dice: rand.New(rand.NewPCG(seed, 2))}
			o := s.crawl(t, crawler.Crawler{})
			failures := time.Duration(s.requests - s.served)
			assert.Less(t, o.took, time.Duration(s.requests)*s.latency+failures*4*second, c)
		}
	}
}

// refusing serves a tree of pages, but for the requests that are given a status.
func refusing(pages int, statusAt func(now time.Time) int) Site {
	return Site{"*": func(w http.ResponseWriter, r *http.Request) {
		if status := statusAt(time.Now()); status != 0 {
			Reply(status, "")(w, r)
		} else {
			After(20*time.Millisecond, Tree(pages))(w, r)
		}
	}}
}

func TestAHostThatBansIsSeldomProvoked(t *testing.T) {
	for name, c := range map[string]struct {
		allowed     int
		window, ban time.Duration
		renews      bool
	}{
		"for a minute":               {50, 10 * second, time.Minute, false},
		"anew with each new request": {5, second, 10 * second, true},
	} {
		var served []time.Time
		var until time.Time
		bans := 0
		o := simulate(t, crawler.Crawler{}, refusing(600, func(now time.Time) int {
			switch tooMany := len(served) >= c.allowed && now.Sub(served[len(served)-c.allowed]) < c.window; {
			case now.Before(until) && !c.renews:
			case now.Before(until):
				until = now.Add(c.ban)
			case tooMany:
				until, bans = now.Add(c.ban), bans+1
			default:
				served = append(served, now)
				return 0
			}
			return http.StatusForbidden
		}))
		assert.Equal(t, map[int]int64{200: 600}, o.stats.Statuses, name)
		assert.LessOrEqual(t, bans, 6, name)
	}
}

func TestOneBrokenServerOfSeveralThatTakeTurnsCostsNoPage(t *testing.T) {
	for _, servers := range []int{2, 3, 4} {
		requests := 0
		o := simulate(t, crawler.Crawler{}, refusing(100, func(time.Time) int {
			if requests++; requests%servers == 0 {
				return http.StatusBadGateway
			}
			return 0
		}))
		assert.Equal(t, map[int]int64{200: 100}, o.stats.Statuses, servers)
		assert.Less(t, o.took, 10*time.Minute, servers)
	}
}
