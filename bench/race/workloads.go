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
	long                bool // run only when named
	latency, crawlDelay time.Duration
	commands            []string
}

const (
	plain = "crawl --quiet -o out.jsonl -i seeds"
	wget2 = "wget2 -q -r -l 0 --follow-tags=a/href --ca-certificate=ca.pem --ocsp=off -O /dev/null -i seeds --max-threads="
)

func workloads() []workload {
	features := []string{
		plain, "library run seeds", "library pages seeds", "library find seeds",
		plain + " --format urls", plain + " --format text", plain + " --format csv", plain + " --with links,headers",
		plain + " --with body", plain + " --with text", plain + " --with markdown", plain + " --assets", plain + " --sitemaps",
		plain + " --state state", "crawl check --quiet --offline -i seeds",
	}
	all := []workload{
		{name: "docs", web: realSites, commands: []string{plain, wget2 + "4", "library run seeds", plain + " --state state"}},
		{name: "docs-tls", web: realSites, secure: true, commands: []string{plain, wget2 + "4", "library run seeds"}},
		{name: "wide", web: generated(500, 60, 30_000), secure: true, latency: 50 * time.Millisecond,
			commands: []string{plain, wget2 + "500", "library run seeds", plain + " --state state"}},
		{name: "deep", web: generated(4, 50_000, 2000), commands: []string{plain, wget2 + "4", "library run seeds", plain + " --state state"}},
		{name: "polite", web: generated(200, 20, 30_000), latency: 5 * time.Millisecond, crawlDelay: 250 * time.Millisecond, commands: []string{plain}},
		{name: "select", web: realSites, commands: []string{plain + " --select h=h1", "colly seeds"}},
		{name: "mirror", web: realSites, commands: []string{"crawl mirror --quiet --dir copy -i seeds", "wget2 -q -r -l 0 -p -k -i seeds"}},
		{name: "warc", web: realSites, commands: []string{plain + " --assets --warc out.warc.gz", "wget -q -r -l 0 --warc-file=out -i seeds"}},
		{name: "features", web: realSites, commands: features},
		{name: "small", web: generated(1, 10, 30_000), commands: append(features, wget2+"1")},
		{name: "shared", long: true, web: generated(600, 30, 30_000), latency: 50 * time.Millisecond, commands: []string{"shared 1", "shared 3"}},
		{name: "large", long: true, web: generated(20, 100_000, 2000), commands: []string{plain + " --state state"}},
		{name: "tenth", web: generated(20, 10_000, 2000), commands: []string{plain + " --state state"}},
		{name: "hosts", long: true, web: generated(0, 0, 0), commands: []string{"library hosts 100000 state", "library hosts 1000000 state"}},
	}
	for _, folder := range siteFolders() {
		all = append(all, workload{name: "check", web: generated(0, 0, 0), commands: []string{
			"crawl check --quiet --offline " + folder,
			strings.Join([]string{"lychee -q -n --offline --include-fragments --root-dir", folder, folder + "/**/*.html"}, " "),
		}})
	}
	return all
}
