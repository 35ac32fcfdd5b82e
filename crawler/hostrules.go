package crawler

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/crawl/crawl/internal/polite"
	"github.com/crawl/crawl/internal/session"
	"github.com/crawl/crawl/internal/urls"
)

// NoDelay as [HostRules.Delay] spares a host the crawl's delay.
const NoDelay time.Duration = -1

// HostRules replace the crawl's settings for one host and its www twin, in scope
// or not. A zero field changes nothing. A Crawl-delay in robots.txt still holds.
type HostRules struct {
	// Delay and PerHost are as in [Crawler].
	Delay   time.Duration
	PerHost int
	// Header is secret, and goes to this host alone, over [Crawler.Header]. It is sent
	// without TLS only if the host is named with http://, here or in a seed, or if every seed is.
	Header http.Header
}

// CheckHostRules returns the error with which a run would refuse these as its [Crawler.Hosts].
func CheckHostRules(hosts map[string]HostRules) error {
	_, err := applyHostRules(hosts, new(session.Session))
	return err
}

// applyHostRules gives the hosts' headers to the session, and returns their pace.
func applyHostRules(hosts map[string]HostRules, signer *session.Session) (map[string]polite.Rule, error) {
	paces, named := map[string]polite.Rule{}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(hosts)) {
		rules := hosts[name]
		host, plain, err := parseHostName(name)
		if err != nil {
			return nil, err
		}
		site := urls.Site(host)
		switch err := checkHeader(rules.Header); {
		case err != nil:
			return nil, fmt.Errorf("%w, in the rules for %s", err, host)
		case rules.Delay < NoDelay || rules.PerHost < 0:
			return nil, fmt.Errorf("crawler: the Delay or PerHost of %s is out of range", host)
		case named[site] != "":
			return nil, fmt.Errorf("crawler: %s and %s are one host, which can have one set of rules", named[site], name)
		}
		named[site], paces[site] = name, polite.Rule{Delay: rules.Delay, Width: rules.PerHost}
		signer.AddHostHeader(host, plain, rules.Header)
	}
	return paces, nil
}

// parseHostName also reports whether the host is named with http.
func parseHostName(name string) (host string, plain bool, err error) {
	url, user, err := urls.ParseSeed(name)
	if err != nil {
		return "", false, fmt.Errorf("crawler: rules for a host: %w", err)
	}
	if user != nil || urls.Target(url) != "/" || strings.Contains(url, "*") {
		return "", false, fmt.Errorf("crawler: rules for %s: name a host and any port, with no path, wildcard or credentials", url)
	}
	host, plain = urls.Host(url), strings.HasPrefix(url, "http:")
	if bare, onPort80 := strings.CutSuffix(host, ":80"); onPort80 && !strings.Contains(name, "://") {
		return bare, true, nil
	}
	return host, plain, nil
}
