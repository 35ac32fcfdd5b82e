package main

import (
	"strings"
	"time"
)

// A workload is a web and the commands that are timed on it. Ratios are to the first command.
type workload struct {
	name                string
	web                 func() (web, error)
	secure              bool // HTTPS, with gzip
	validators          bool // ETags, and 304 for a request that has the right one
	listed              bool // every page is a seed
	long                bool // run only when named
	latency, crawlDelay time.Duration
	widths              []int // of requests at once, for which the least possible time is shown
	commands            []string
}

const (
	then      = " && " // what comes before it in a command is preparation, and is not timed
	calling   = " < "  // what comes after it is the tool to call on an MCP server
	mcpServer = "crawl mcp --allow-private --max-time 0"
	plain     = "crawl --quiet -o out.jsonl -i seeds"
	wget2     = "wget2 -q -r -l 0 --follow-tags=a/href --ca-certificate=ca.pem --ocsp=off -O /dev/null -i seeds --max-threads="
)

func workloads() []workload {
	features := []string{
		plain, "library run seeds", "library pages seeds", "library find seeds",
		plain + " --format urls", plain + " --format text", plain + " --format csv", plain + " --with links,headers",
		plain + " --with body", plain + " --with text", plain + " --with markdown", plain + " --assets", plain + " --sitemaps",
		plain + " --select h=h1", plain + " --markdown-dir pages", plain + " --warc out.warc.gz", plain + " --state state", "shared 1",
		"crawl check --quiet --offline -i seeds", "crawl mirror --quiet --dir copy -i seeds",
		plain + then + "crawl --quiet -o new.jsonl -i seeds --since out.jsonl",
		plain + " --with links" + then + "crawl report out.jsonl -o report.html",
	}
	// Each job through the command, the library and MCP, wherever it has them.
	jobs := []string{
		plain, "crawl --config job.toml", "library run seeds", mcpServer + calling + "map_site",
		plain + " --select h=h1", "library select seeds",
		plain + " --with markdown", "library markdown seeds", mcpServer + calling + "crawl_site", mcpServer + calling + "read_page",
		plain + " --with text", "library text seeds",
		plain + " --with metadata", "library metadata seeds",
		"crawl check --quiet --offline -i seeds", "library check seeds", mcpServer + calling + "check_links",
		"crawl audit --quiet --offline -i seeds", "library audit seeds",
	}
	rendered := plain + " --render --max-pages "
	all := []workload{
		{name: "docs", web: realSites, commands: []string{plain, wget2 + "4", "library run seeds", plain + " --state state"}},
		{name: "docs-tls", web: realSites, secure: true, commands: []string{plain, wget2 + "4", "library run seeds"}},
		{name: "wide", web: generated(500, 60, 30_000), secure: true, latency: 50 * time.Millisecond,
			commands: []string{plain, wget2 + "500", "library run seeds", plain + " --state state"}},
		{name: "deep", web: generated(4, 50_000, 2000), commands: []string{plain, wget2 + "4", "library run seeds", plain + " --state state"}},
		{name: "polite", web: generated(200, 20, 30_000), latency: 5 * time.Millisecond, crawlDelay: 250 * time.Millisecond, commands: []string{plain}},
		{name: "far", web: generated(1, 100, 30_000), secure: true, latency: 50 * time.Millisecond, widths: []int{1, 8}, commands: []string{
			plain, wget2 + "1 --no-http2", plain + " --per-host 8", wget2 + "8 --no-http2", wget2 + "5"}}, // the last is wget2's default
		{name: "jobs-small", web: generated(1, 10, 30_000), commands: append(jobs, wget2+"1")},
		{name: "jobs", web: realSites, commands: jobs},
		{name: "jobs-scale", web: generated(10, 100, 5000), commands: jobs},
		{name: "jobs-scale", web: generated(10, 1000, 5000), commands: jobs},
		{name: "markdown", web: realSites, commands: []string{plain + " --with markdown"}},
		{name: "mirror", web: realSites, commands: []string{"crawl mirror --quiet --dir copy -i seeds", "wget2 -q -r -l 0 -p -k -i seeds"}},
		{name: "warc", web: realSites, commands: []string{plain + " --assets --warc out.warc.gz", "wget -q -r -l 0 --warc-file=out -i seeds"}},
		{name: "features", web: realSites, validators: true, commands: features},
		{name: "small", web: generated(1, 10, 30_000), validators: true, commands: append(features, rendered+"10", wget2+"1")},
		{name: "scale", long: true, web: generated(4, 2500, 5000), validators: true, commands: features},
		{name: "scale", long: true, web: generated(4, 25_000, 5000), validators: true, commands: features},
		{name: "render", long: true, web: realSites, commands: []string{rendered + "30", rendered + "300"}},
		{name: "seeds", long: true, web: generated(20, 5000, 200), listed: true, commands: []string{plain, plain + " --state state"}},
		{name: "seeds", long: true, web: generated(20, 50_000, 200), listed: true, commands: []string{plain, plain + " --state state"}},
		{name: "shared", long: true, web: generated(600, 30, 30_000), latency: 50 * time.Millisecond, commands: []string{"shared 1", "shared 3"}},
		{name: "large", long: true, web: generated(20, 100_000, 2000), commands: []string{plain + " --state state"}},
		{name: "tenth", web: generated(20, 10_000, 2000), commands: []string{plain + " --state state"}},
		{name: "hosts", long: true, web: generated(0, 0, 0), commands: []string{"library hosts 100000 state", "library hosts 1000000 state"}},
	}
	for _, folder := range siteFolders() {
		all = append(all, workload{name: "select", web: generated(0, 0, 0), commands: []string{
			"crawl --quiet -o out.jsonl --select h=h1 " + folder,
			"crawl --quiet -o out.urls --base-url http://site.invalid/ " + folder + then + "lolhtml h1 " + folder + " out.urls",
		}}, workload{name: "check", web: generated(0, 0, 0), commands: []string{
			"crawl check --quiet --offline " + folder,
			strings.Join([]string{"lychee -q -n --offline --include-fragments --root-dir", folder, folder + "/**/*.html"}, " "),
		}})
	}
	return all
}
