package crawler

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/crawl/crawl/frontier"
)

// setDefaults checks the settings, and replaces each zero that stands for something else.
func setDefaults(c *Crawler) error {
	var err error
	check := func(name string, valid bool) {
		if !valid {
			err = errors.Join(err, fmt.Errorf("crawler: %s is out of range", name))
		}
	}
	check("Scope", c.Scope <= ScopeAny)
	check("MaxDepth", c.MaxDepth >= SeedsOnly)
	check("Retries", c.Retries >= NoRetries)
	for name, value := range map[string]int64{
		"MaxPages": int64(c.MaxPages), "MaxPagesPerHost": int64(c.MaxPagesPerHost), "MaxTime": int64(c.MaxTime),
		"MaxBody": c.MaxBody, "Workers": int64(c.Workers), "PerHost": int64(c.PerHost), "Delay": int64(c.Delay),
		"Timeout": int64(c.Timeout), "HostTimeout": int64(c.HostTimeout),
	} {
		check(name, value >= 0)
	}

	c.UserAgent = cmp.Or(c.UserAgent, c.Header.Get("User-Agent"), DefaultUserAgent)
	c.Workers = cmp.Or(c.Workers, DefaultWorkers)
	c.PerHost = cmp.Or(c.PerHost, 1)
	c.Timeout = cmp.Or(c.Timeout, DefaultTimeout)
	c.Retries = max(0, cmp.Or(c.Retries, DefaultRetries))
	c.HostTimeout = cmp.Or(c.HostTimeout, DefaultHostTimeout)
	c.MaxBody = cmp.Or(c.MaxBody, DefaultMaxBody)
	if c.Frontier == nil {
		c.Frontier = new(frontier.Memory)
	}
	if c.Monitor == nil {
		c.Monitor = new(Monitor)
	}
	if c.Logger == nil {
		c.Logger = slog.New(slog.DiscardHandler)
	}
	if !httpguts.ValidHeaderFieldValue(c.UserAgent) {
		return errors.Join(err, fmt.Errorf("crawler: the user agent %q holds a control character", c.UserAgent))
	}
	return errors.Join(err, checkHeader(c.Header))
}

func checkHeader(header http.Header) error {
	for name, values := range header {
		if !httpguts.ValidHeaderFieldName(name) {
			return fmt.Errorf("crawler: %q cannot name a header", name)
		}
		if slices.ContainsFunc(values, func(v string) bool { return !httpguts.ValidHeaderFieldValue(v) }) {
			return fmt.Errorf("crawler: the value of header %s holds a control character", name)
		}
	}
	return nil
}

// storedSettings lists what decides which URLs a crawl holds. The names and values are stored.
func storedSettings(c *Crawler) map[string]string {
	on := map[bool]string{true: "on"}
	s := map[string]string{
		"scope":           c.Scope.String(),
		"include":         describePatterns(c.Include),
		"exclude":         describePatterns(c.Exclude),
		"assets":          on[c.Assets],
		"outside-assets":  on[c.OutsideAssets],
		"outside-links":   on[c.OutsideLinks],
		"sitemaps":        on[c.Sitemaps],
		"ignore-robots":   on[c.IgnoreRobots],
		"ignore-nofollow": on[c.IgnoreNoFollow],
		"drop-param":      describeNames(c.DropParams),
		"keep-param":      describeNames(c.KeepParams),
		"render":          on[c.Renderer != nil],
	}
	if c.MaxDepth != 0 {
		s["depth"] = strconv.Itoa(max(0, c.MaxDepth))
	}
	maps.Copy(s, c.Settings)
	return s
}

func describePatterns(patterns []*regexp.Regexp) string {
	if len(patterns) == 0 {
		return ""
	}
	var written []string
	for _, p := range patterns {
		written = append(written, p.String())
	}
	slices.Sort(written)
	return fmt.Sprint(written)
}

func describeNames(names []string) string {
	return strings.Join(slices.Sorted(slices.Values(names)), ",")
}
