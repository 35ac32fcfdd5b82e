package job

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/record"
	"github.com/crawl/crawl/crawler/warc"
)

// A Spec describes a crawl. Each field is one option, and its tags are all that there
// is to declare: the command makes its flags and help from them, "min" is the least
// value, "sets" names the field of [crawler.Crawler] that takes it, and "zero" is what
// that field calls an explicit 0. A nil pointer means the default.
type Spec struct {
	// Task is what the crawl is for: a [*List], a [*Check], an [*Audit] or a [*Mirror]. Nil is an empty List.
	Task Task `kong:"-"`
	// Hosts are named as in [crawler.Crawler.Hosts]. The command fills them in from its settings file.
	Hosts map[string]Host `kong:"-"`

	Seeds   []string `arg:"" optional:"" name:"seed" help:"A URL, a bare host name or a local folder."`
	Input   []string `group:"seeds" short:"i" placeholder:"FILE" sep:"none" help:"Read seeds from a list, one a line, or from a .csv or .tsv; - is standard input, which may stay open."`
	BaseURL string   `group:"seeds" name:"base-url" placeholder:"URL" help:"The address at which a local folder is served. By default it comes from the root page's canonical link."`

	Scope       crawler.Scope    `group:"scope" sets:"Scope" placeholder:"SCOPE" default:"host" values:"host,domain,path,any" help:"What to follow: host (with its www twin), domain, path (the seed's folder) or any."`
	Include     []*regexp.Regexp `group:"scope" sets:"Include" placeholder:"RE" sep:"none" help:"Follow only URLs that match. Repeatable."`
	Exclude     []*regexp.Regexp `group:"scope" sets:"Exclude" placeholder:"RE" sep:"none" help:"Never follow URLs that match. Repeatable."`
	Sitemaps    bool             `group:"scope" sets:"Sitemaps" help:"Also read each host's sitemaps."`
	DropParam   []string         `group:"scope" sets:"DropParams" placeholder:"NAME" help:"Take a query parameter out of links, as tracking parameters are; * is a wildcard. Repeatable."`
	KeepParam   []string         `group:"scope" sets:"KeepParams" placeholder:"NAME" help:"Keep a parameter that would be taken out, or taken for a session id. Repeatable."`
	FollowTraps bool             `group:"scope" sets:"FollowTraps" help:"Go on through URLs that a site makes up without end, such as a calendar's."`

	Depth           *int          `group:"limits" sets:"MaxDepth" min:"0" zero:"-1" placeholder:"N" help:"Go at most N links from a seed; 0 is the seeds alone."`
	MaxPages        *int          `group:"limits" sets:"MaxPages" min:"1" placeholder:"N" help:"Stop after exactly N URLs, counting earlier runs."`
	MaxPagesPerHost *int          `group:"limits" sets:"MaxPagesPerHost" min:"1" placeholder:"N" help:"Take at most N URLs from each host."`
	MaxTime         time.Duration `group:"limits" sets:"MaxTime" min:"0" placeholder:"D" help:"Stop after this long, such as 90s or 2h."`
	MaxBody         *Size         `group:"limits" sets:"MaxBody" min:"1" placeholder:"SIZE" default:"${max_body}" help:"Largest decoded body held in memory."`
	Workers         *int          `group:"limits" sets:"Workers" min:"1" placeholder:"N" default:"${workers}" help:"Ceiling of the worker pool."`
	MaxFile         *Size         `group:"limits" min:"1" placeholder:"SIZE" default:"${max_file}" help:"Largest body that --warc or mirror stores in full."`

	Delay          time.Duration  `group:"politeness" sets:"Delay" min:"0" placeholder:"D" help:"Wait this long between a host's requests, such as 500ms."`
	PerHost        *int           `group:"politeness" sets:"PerHost" min:"1" placeholder:"N" default:"1" help:"Requests open at once to a host in scope; 1 under any delay."`
	Timeout        *time.Duration `group:"politeness" sets:"Timeout" min:"1" placeholder:"D" default:"${timeout}" help:"Limit for one request."`
	Retries        *int           `group:"politeness" sets:"Retries" min:"0" zero:"-1" placeholder:"N" default:"${retries}" help:"Further tries of a URL after a network error, 403, 408 or 5xx. Trouble that is the whole host's spends none."`
	HostTimeout    *time.Duration `group:"politeness" sets:"HostTimeout" min:"1" placeholder:"D" default:"${host_timeout}" help:"Give a host up once it has only failed for this long."`
	UserAgent      string         `group:"politeness" sets:"UserAgent" placeholder:"TEXT" help:"Who we say we are. Our name in robots.txt is its first word, or the bot that a browser's string goes on to name."`
	IgnoreRobots   bool           `group:"politeness" sets:"IgnoreRobots" help:"Disregard robots.txt, Crawl-delay and nofollow. For sites that are yours."`
	IgnoreNoFollow bool           `group:"politeness" sets:"IgnoreNoFollow" name:"ignore-nofollow" except:"check,audit" help:"Follow the links of nofollow pages, and still obey robots.txt."`

	Header       []string `group:"access" short:"H" placeholder:"'NAME: VALUE'" sep:"none" help:"Send a header, to the seeds' hosts only. Repeatable."`
	Cookies      string   `group:"access" placeholder:"FILE" help:"Start with the cookies in a Netscape-format file."`
	Login        string   `group:"access" placeholder:"URL" help:"Sign in through this page's form first, and again whenever the session ends."`
	LoginField   []string `group:"access" placeholder:"NAME=VALUE" sep:"none" path:"=@" help:"A value for --login, by the field's name in the form's HTML. NAME=@FILE reads it from a file, without the spaces around it, and @@ stands for a leading @. Repeatable."`
	Proxy        string   `group:"access" placeholder:"URL" help:"Use an http://, https:// or socks5:// proxy, in place of HTTP_PROXY and HTTPS_PROXY."`
	Insecure     bool     `group:"access" help:"Accept any TLS certificate."`
	AllowPrivate bool     `group:"access" help:"Follow links to loopback and private addresses."`

	Store

	WARC string `group:"output" name:"warc" placeholder:"FILE" help:"Also archive every request and response, as FILE.warc.gz, an uncompressed FILE.warc, or FILE.wacz for ReplayWeb.page."`

	Render        bool           `group:"extract" help:"Run each page's scripts in headless Chromium, and read what they build."`
	Browser       string         `group:"extract" placeholder:"PATH" help:"The Chromium or Chrome for --render. By default it is found on PATH."`
	RenderTimeout *time.Duration `group:"extract" min:"1" placeholder:"D" help:"Limit for rendering one page, not counting waits for the host. Default: 30s."`
	Click         []string       `group:"extract" placeholder:"CSS" sep:"none" help:"Under --render, click what matches, such as a More button, for as long as the page grows. Repeatable."`
	WaitFor       []string       `group:"extract" placeholder:"CSS" sep:"none" help:"Under --render, read a page only once this matches. One in which it never does fails with a timeout. Repeatable."`
	NoSandbox     bool           `group:"extract" name:"no-sandbox" help:"Run the browser without its sandbox, where that cannot start. For sites that you trust."`
}

// Defaults returns the values of the variables in the tags, which are the library's own.
func Defaults() map[string]string {
	return map[string]string{
		"with":         strings.Join(record.Optional(), ", "),
		"workers":      strconv.Itoa(crawler.DefaultWorkers),
		"retries":      strconv.Itoa(crawler.DefaultRetries),
		"timeout":      fmt.Sprint(crawler.DefaultTimeout.Seconds(), "s"),
		"host_timeout": fmt.Sprint(crawler.DefaultHostTimeout.Minutes(), "m"),
		"max_body":     fmt.Sprint(crawler.DefaultMaxBody>>20, "MiB"),
		"max_file":     fmt.Sprint(warc.DefaultMaxBody>>30, "GiB"),
	}
}

// A Size is a number of bytes.
type Size int64

// UnmarshalText reads a size such as 500KiB.
func (s *Size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n > math.MaxInt64/4 {
		return fmt.Errorf("%q is not a size such as 500KiB or 32MiB", text)
	}
	*s = Size(n)
	return nil
}

// valueOf returns an option's value, or zero, which the libraries take for their default.
func valueOf[T any](option *T) (value T) {
	if option != nil {
		value = *option
	}
	return value
}
