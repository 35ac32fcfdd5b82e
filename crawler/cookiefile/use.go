package cookiefile

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/urls"
)

// checkUse says why no cookie applies to any seed, since such a crawl would pass the
// public site off as the signed-in one. Paths and schemes are left aside: links change both.
func checkUse(entries []entry, seeds []string, scope crawler.Scope) error {
	if len(seeds) == 0 || scope == crawler.ScopeAny {
		return nil
	}
	if len(entries) == 0 {
		return errors.New("the file holds no cookies")
	}
	// Each site maps to when its last cookie expires.
	exact, withSubdomains, never := map[string]time.Time{}, map[string]time.Time{}, time.Now().Add(time.Hour)
	for _, e := range entries {
		sites, key, expires := exact, scope.SiteOf(e.origin.Hostname()), e.cookie.Expires
		if e.cookie.Domain != "" {
			sites = withSubdomains
		}
		if expires.IsZero() {
			expires = never
		}
		sites[key] = later(sites[key], expires)
	}
	var last time.Time
	for _, seed := range seeds {
		canonical, _, err := urls.ParseSeed(seed)
		if err != nil {
			return err
		}
		host := scope.SiteOf(urls.Hostname(urls.Host(canonical)))
		for last = later(last, exact[host]); host != ""; _, host, _ = strings.Cut(host, ".") {
			last = later(last, withSubdomains[host])
		}
		if last.After(time.Now()) {
			return nil
		}
	}
	if last.IsZero() {
		return fmt.Errorf("no cookie is for a seed's host: they are for another host, such as %s", entries[0].origin.Hostname())
	}
	return fmt.Errorf("the cookies for the seeds have expired, the last on %s: sign in and export them again", last.Format(time.DateOnly))
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
