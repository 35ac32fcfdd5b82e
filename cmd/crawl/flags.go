package main

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"time"

	"github.com/alecthomas/kong"
	"github.com/dustin/go-humanize"

	"github.com/crawl/crawl/crawler"
)

var flagDefaults = kong.Vars{
	"workers":      strconv.Itoa(crawler.DefaultWorkers),
	"retries":      strconv.Itoa(crawler.DefaultRetries),
	"timeout":      fmt.Sprint(crawler.DefaultTimeout.Seconds(), "s"),
	"host_timeout": fmt.Sprint(crawler.DefaultHostTimeout.Minutes(), "m"),
	"max_body":     fmt.Sprint(crawler.DefaultMaxBody>>20, "MiB"),
}

// crawlFlags are shared by every command that crawls.
type crawlFlags struct {
	seedFlags

	Scope    crawler.Scope `group:"scope" placeholder:"SCOPE" default:"host" values:"host,domain,path,any" help:"What to follow: host (with its www twin), domain, path (the seed's folder) or any."`
	Include  []pattern     `group:"scope" placeholder:"RE" sep:"none" help:"Follow only URLs that match. Repeatable."`
	Exclude  []pattern     `group:"scope" placeholder:"RE" sep:"none" help:"Never follow URLs that match. Repeatable."`
	Sitemaps bool          `group:"scope" help:"Also read each host's sitemaps."`

	Depth           *int          `group:"limits" placeholder:"N" help:"Go at most N links from a seed; 0 is the seeds alone."`
	MaxPages        *int          `group:"limits" placeholder:"N" help:"Stop after exactly N URLs, counting earlier runs."`
	MaxPagesPerHost *int          `group:"limits" placeholder:"N" help:"Take at most N URLs from each host."`
	MaxTime         time.Duration `group:"limits" placeholder:"D" help:"Stop after this long, such as 90s or 2h."`
	MaxBody         size          `group:"limits" placeholder:"SIZE" default:"${max_body}" help:"Largest decoded body held in memory."`
	Workers         int           `group:"limits" placeholder:"N" default:"${workers}" help:"Ceiling of the worker pool."`

	Delay          time.Duration `group:"politeness" placeholder:"D" help:"Wait this long between a host's requests, such as 500ms."`
	PerHost        int           `group:"politeness" placeholder:"N" default:"1" help:"Requests open at once to a host in scope; 1 under any delay."`
	Timeout        time.Duration `group:"politeness" placeholder:"D" default:"${timeout}" help:"Limit for one request."`
	Retries        int           `group:"politeness" placeholder:"N" default:"${retries}" help:"Further tries after a network error, 429, 502, 503 or 504."`
	HostTimeout    time.Duration `group:"politeness" placeholder:"D" default:"${host_timeout}" help:"Give a host up once it has only failed for this long."`
	UserAgent      string        `group:"politeness" placeholder:"TEXT" help:"Who we say we are. Our name in robots.txt is its first word, or the bot that a browser's string goes on to name."`
	IgnoreRobots   bool          `group:"politeness" help:"Disregard robots.txt, Crawl-delay and nofollow. For sites that are yours."`
	IgnoreNoFollow bool          `group:"politeness" name:"ignore-nofollow" except:"check" help:"Follow the links of nofollow pages, and still obey robots.txt."`

	Header       []string `group:"access" short:"H" placeholder:"'NAME: VALUE'" sep:"none" help:"Send a header, to the seeds' hosts only. Repeatable."`
	Cookies      string   `group:"access" placeholder:"FILE" help:"Start with the cookies in a Netscape-format file."`
	Proxy        string   `group:"access" placeholder:"URL" help:"Use an http://, https:// or socks5:// proxy, in place of HTTP_PROXY and HTTPS_PROXY."`
	Insecure     bool     `group:"access" help:"Accept any TLS certificate."`
	AllowPrivate bool     `group:"access" help:"Follow links to loopback and private addresses."`

	stateFlags
	archiveFlags
	renderFlags
	metricsFlags

	Quiet   bool `group:"messages" short:"q" xor:"messages" help:"Print errors only."`
	Verbose bool `group:"messages" short:"v" xor:"messages" help:"Also say why each link was not followed."`
}

type pattern struct{ *regexp.Regexp }

func (p *pattern) UnmarshalText(text []byte) (err error) {
	p.Regexp, err = regexp.Compile(string(text))
	return err
}

func compiled(patterns []pattern) (all []*regexp.Regexp) {
	for _, p := range patterns {
		all = append(all, p.Regexp)
	}
	return all
}

type size int64

func (s *size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n > math.MaxInt64/4 {
		return fmt.Errorf("%q is not a size such as 500KiB or 32MiB", text)
	}
	*s = size(n)
	return nil
}

func (f *crawlFlags) checkRanges() (err error) {
	atLeast := func(flag string, value *int, least int) {
		if value != nil && *value < least {
			err = errors.Join(err, fmt.Errorf("--%s must be at least %d", flag, least))
		}
	}
	atLeast("depth", f.Depth, 0)
	atLeast("retries", &f.Retries, 0)
	atLeast("max-pages", f.MaxPages, 1)
	atLeast("max-pages-per-host", f.MaxPagesPerHost, 1)
	atLeast("workers", &f.Workers, 1)
	atLeast("per-host", &f.PerHost, 1)
	for flag, valid := range map[string]bool{
		"max-body": f.MaxBody > 0, "timeout": f.Timeout > 0, "host-timeout": f.HostTimeout > 0,
		"delay": f.Delay >= 0, "max-time": f.MaxTime >= 0,
	} {
		if !valid {
			err = errors.Join(err, fmt.Errorf("--%s must be above zero", flag))
		}
	}
	return err
}

// crawler turns the flags into settings. Its errors are the command line's.
func (f *crawlFlags) crawler() (c crawler.Crawler, err error) {
	c = crawler.Crawler{
		Scope: f.Scope, Include: compiled(f.Include), Exclude: compiled(f.Exclude), Sitemaps: f.Sitemaps,
		MaxTime: f.MaxTime, MaxBody: int64(f.MaxBody), ReuseBodies: true, Workers: f.Workers,
		Delay: f.Delay, PerHost: f.PerHost, Timeout: f.Timeout, HostTimeout: f.HostTimeout,
		UserAgent: f.UserAgent, IgnoreRobots: f.IgnoreRobots, IgnoreNoFollow: f.IgnoreNoFollow,
		Settings: map[string]string{}, Monitor: new(crawler.Monitor),
	}
	if f.Depth != nil {
		c.MaxDepth = cmp.Or(*f.Depth, crawler.SeedsOnly)
	}
	c.Retries = cmp.Or(f.Retries, crawler.NoRetries)
	if f.MaxPages != nil {
		c.MaxPages = *f.MaxPages
	}
	if f.MaxPagesPerHost != nil {
		c.MaxPagesPerHost = *f.MaxPagesPerHost
	}
	if f.Insecure {
		c.TLS = &tls.Config{InsecureSkipVerify: true}
	}
	if f.AllowPrivate {
		c.Private = crawler.PrivateAll
	}
	var headerErr, proxyErr error
	c.Header, headerErr = parseHeaders(f.Header)
	c.Proxy, proxyErr = parseProxy(f.Proxy)
	return c, errors.Join(f.checkRanges(), headerErr, proxyErr)
}
