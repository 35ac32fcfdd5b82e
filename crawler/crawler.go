package crawler

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"time"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/journal"
)

// What a zero field of a [Crawler] means.
const (
	DefaultUserAgent   = "crawl/1 (+https://github.com/crawl/crawl)"
	DefaultWorkers     = 512
	DefaultTimeout     = time.Minute
	DefaultRetries     = 2
	DefaultHostTimeout = 2 * time.Minute
	DefaultMaxBody     = 32 << 20
)

const (
	// SeedsOnly as [Crawler.MaxDepth] follows no links.
	SeedsOnly = -1
	// NoRetries as [Crawler.Retries] tries each URL once.
	NoRetries = -1
)

// A Processor is given each URL's final outcome once, failures too. It runs
// concurrently with itself. Returning an error ends the crawl and leaves the
// page queued; [ErrStop] ends it cleanly. With a frontier that outlives a
// crash, it is called at least once for each URL.
type Processor func(ctx context.Context, p *Page) error

// A Crawler is the settings of a crawl. The zero value is a polite crawl of the
// seeds' hosts. Runs copy the settings and share nothing but what those point to.
type Crawler struct {
	// Requests are further seeds, for a crawl that starts with more than a GET.
	Requests []Request
	// Live makes a run take seeds from a channel as they come, and go on until that is closed and
	// nothing is left. They widen the scope and are trusted as other seeds are. One that the crawl
	// has seen gets no page unless it says Again. A bad one is logged, and counted as [SkipInvalid].
	// A limit or an error ends the run with the channel open, so a sender must not wait on it alone.
	Live <-chan Request

	// Scope says which links are followed. Include, if not empty, narrows it to
	// URLs that match one pattern, and Exclude drops those that match any.
	Scope            Scope
	Include, Exclude []*regexp.Regexp
	// Assets also fetches what pages embed, even past MaxDepth.
	Assets bool
	// OutsideAssets fetches assets wherever they are, in scope or not.
	OutsideAssets bool
	// OutsideLinks fetches links that leave the scope, and goes no further from them.
	OutsideLinks bool
	// Sitemaps also reads each host's sitemaps. A seed that is a sitemap is always read.
	Sitemaps bool
	// Links lose the well-known tracking parameters, and a session id makes no URL new.
	// DropParams names more parameters to take out, and KeepParams any to leave in; * is a wildcard.
	DropParams, KeepParams []string
	// Normalize, if set, then gives the URL to queue for a link. It must give the same for the same
	// link, and may be called concurrently. A result that is no URL leaves the link as it is.
	// Seeds and the targets of redirects stay as they are written.
	Normalize func(url string) string
	// FollowTraps goes on through URLs that a site makes up without end.
	FollowTraps bool

	// MaxDepth is how many links away from a seed to go. Zero is no limit.
	MaxDepth int
	// MaxPages and MaxPagesPerHost bound the calls to the processor exactly,
	// counting earlier runs on the same Frontier. Zero is no limit.
	MaxPages, MaxPagesPerHost int
	// MaxTime ends the run cleanly after this long. Zero is no limit.
	MaxTime time.Duration
	// MaxBody is the largest decoded body that is held in memory.
	MaxBody int64
	// ReuseBodies saves CPU time by making each [Page.Body] valid only until the
	// processor returns. It is then set to nil, and its memory used again. So is
	// that of [Page.Document]: keep any string from it with [strings.Clone].
	ReuseBodies bool
	// SurveyLinks saves CPU time if Assets is set and a processor calls [Page.Survey]
	// on every page: the crawl's own scan then makes the survey.
	SurveyLinks bool

	// Workers is what the run adds to the ceiling of its Engine's pool, kept within the open-file limit.
	Workers int
	// PerHost is how many requests a host in scope may have open: 1 by default, and under any delay.
	PerHost int
	// Delay is the least time from a response to the next request, for a host in scope.
	Delay time.Duration
	// Hosts holds rules for single hosts, by a name such as "example.com" or "localhost:8080".
	Hosts map[string]HostRules
	// Timeout bounds one request, body included.
	Timeout time.Duration
	// Retries is how often a URL is tried again after a failure of its own that may be passing:
	// a network error, 403, 408 or 5xx. Trouble that is the whole host's spends none.
	Retries int
	// HostTimeout gives a host up once it has done nothing but fail for this long.
	HostTimeout time.Duration
	// IgnoreRobots disregards robots.txt, its Crawl-delay, and nofollow.
	IgnoreRobots bool
	// IgnoreNoFollow follows the links of pages that say nofollow, and still obeys robots.txt.
	IgnoreNoFollow bool

	// UserAgent is sent with each request. Our name in robots.txt is its first word or,
	// in one that starts as a browser's does, the bot that it goes on to name.
	UserAgent string
	// Header is secret: it goes only to the seeds' hosts and their www twins, never from https to http.
	Header http.Header
	// Cookies holds a signed-in session. Without it, the run keeps cookies of its own.
	Cookies http.CookieJar
	// Authenticator, if set, signs in before the first request, and again when the session ends.
	Authenticator Authenticator
	// Private says which loopback and private addresses may be dialled.
	Private PrivatePolicy
	// TLS configures HTTPS.
	TLS *tls.Config
	// Proxy picks a request's HTTP or SOCKS5 proxy, as [http.ProxyFromEnvironment]
	// does. A proxy resolves names itself, so Private then covers only literal addresses.
	Proxy func(*http.Request) (*url.URL, error)
	// Lookup and Dial replace the system's resolver and dialer, beneath the address guard.
	Lookup func(ctx context.Context, name string) ([]netip.Addr, error)
	Dial   func(ctx context.Context, address netip.AddrPort) (net.Conn, error)
	// Wrap puts a layer around the guarded transport. The layer sees every
	// request, robots.txt included, without secrets or cookies, and every
	// response still encoded. See [PageOf].
	Wrap func(http.RoundTripper) http.RoundTripper
	// Transport replaces the guarded transport, and with it Private, TLS, Proxy, Lookup and Dial.
	Transport http.RoundTripper

	// OnHeaders sees each response before its body is read, while the host
	// waits, and may call [Page.SkipBody], [Page.KeepBody] or [Page.StreamBody].
	// It is not called for a status that is going to be retried.
	OnHeaders func(p *Page)
	// Renderer, if set, turns each HTML page into what a browser would show, before it is scanned.
	Renderer Renderer

	// Plugins add features, in order.
	Plugins []Plugin

	// Engine, if set, is shared with other runs. The default is a private one.
	Engine *Engine
	// Frontier remembers the crawl. The default lives in memory for one run.
	Frontier frontier.Frontier
	// Outputs are the files that [Page.Append] may write to. The run opens and
	// flushes them, and the caller closes them.
	Outputs []*journal.File
	// Settings are the caller's own settings that a stored crawl must not change, by name.
	Settings map[string]string

	// Monitor, if set, gives live stats.
	Monitor *Monitor
	// Logger is told of retries and hosts given up and, at debug level, of each link not followed.
	Logger *slog.Logger
}

// Run crawls from the seeds, which are URLs or bare host names, until nothing
// is left or a limit is reached. The processor may be nil. Run returns an error
// only if the crawl as a whole failed, and leaves no goroutine behind but a
// shared Engine's. If ctx ends, pages that have already arrived still reach the processor.
func (c *Crawler) Run(ctx context.Context, process Processor, seeds ...string) (Stats, error) {
	settings := *c
	if err := setDefaults(&settings); err != nil {
		return Stats{}, err
	}
	all, err := plugIn(&settings, process)
	if err != nil {
		return Stats{}, err
	}
	settings.Assets = settings.Assets || settings.OutsideAssets
	return crawl(ctx, settings, all, seeds)
}
