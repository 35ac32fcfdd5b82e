// Package robots reads robots.txt (RFC 9309) and the X-Robots-Tag header.
//
// temoto/robotstxt matches wildcards, but on its own it voids a file for one
// bad line, picks groups by prefix and lets the first rule win a tie. So this
// package selects our group, normalises its rules, puts them in the RFC's
// order and hands the library one anchored rule at a time.
package robots

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is how much of a robots.txt is read.
const MaxBytes = 500 << 10

// group gathers the lines of every group that names one agent.
type group struct {
	named     bool // some group names the agent
	receiving bool // the current group does
	lines     []line
	delay     time.Duration
}

// line is an Allow or Disallow line as it was written.
type line struct {
	pattern string
	allow   bool
}

// Parse returns the rules that body gives the named agent, or else those for
// all agents. It skips lines that it does not understand, and a line that
// [MaxBytes] cuts.
func Parse(body []byte, agent string) *Rules {
	var (
		ours, anyone group
		sitemaps     []string
		inHeading    bool // among a group's User-agent lines
	)
	for text := range strings.FieldsFuncSeq(wholeLines(body), isLineEnd) {
		key, value := splitLine(text)
		switch key {
		case "user-agent", "useragent", "user agent":
			if !inHeading {
				ours.receiving, anyone.receiving, inHeading = false, false, true
			}
			ours.open(names(value, agent))
			anyone.open(Name(value) == "*")
		case "allow", "disallow", "dissallow", "disalow", "dissalow":
			inHeading = false
			ours.add(line{value, key == "allow"})
			anyone.add(line{value, key == "allow"})
		case "crawl-delay", "crawldelay":
			// It closes the heading as a rule does. Otherwise a group with only
			// a delay would take on the bans meant for the next agent.
			inHeading = false
			ours.slow(parseDelay(value))
			anyone.slow(parseDelay(value))
		case "sitemap", "site-map":
			if value != "" {
				sitemaps = append(sitemaps, strings.Clone(value))
			}
		}
	}
	if !ours.named {
		ours = anyone
	}
	return newRules(ours, sitemaps)
}

func (g *group) open(named bool) {
	if named {
		g.named, g.receiving = true, true
	}
}

func (g *group) add(l line) {
	if g.receiving && (strings.HasPrefix(l.pattern, "/") || strings.HasPrefix(l.pattern, "*")) {
		g.lines = append(g.lines, l)
	}
}

func (g *group) slow(delay time.Duration) {
	if g.receiving {
		g.delay = max(g.delay, delay)
	}
}

// wholeLines returns the text of the lines that end within MaxBytes.
func wholeLines(body []byte) string {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), body[:min(len(body), MaxBytes)])
	// Some servers send a byte order mark twice, or only a part of one.
	text := strings.TrimLeft(string(decoded), "\ufeff\ufffd")
	// A body of exactly MaxBytes may have been cut by whoever read it.
	if len(body) == MaxBytes || len(body) > MaxBytes && !isLineEnd(rune(body[MaxBytes])) {
		text = text[:strings.LastIndexAny(text, "\r\n")+1]
	}
	return text
}

func isLineEnd(c rune) bool { return c == '\n' || c == '\r' }

// splitLine returns a line's lower-case key and its value, and forgives a missing colon.
func splitLine(text string) (key, value string) {
	text, _, _ = strings.Cut(text, "#")
	key, value, found := strings.Cut(text, ":")
	if !found {
		words := strings.Fields(text)
		if len(words) != 2 {
			return "", ""
		}
		key, value = words[0], words[1]
	}
	return strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
}

// names reports whether a User-agent value names agent, perhaps with a version or remark after it.
func names(value, agent string) bool {
	return agent != "" && strings.EqualFold(strings.TrimRight(Name(value), "*,;"), agent)
}

// parseDelay returns 0 for what is not a number of seconds.
func parseDelay(value string) time.Duration {
	const longest = 1e6 // far past what is obeyed, and still exact to the nanosecond
	seconds, err := strconv.ParseFloat(strings.Replace(value, ",", ".", 1), 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) || math.IsNaN(seconds) || seconds < 0 {
		return 0
	}
	return time.Duration(math.Round(min(seconds, longest) * float64(time.Second)))
}

var (
	// compatibleBot is the usual way for a bot to name itself in a browser's string.
	compatibleBot = regexp.MustCompile(`(?i)\bcompatible\s*[;,]\s*([a-z][\w.-]*)`)
	// trailingBot is the other way: a product that no browser lists.
	trailingBot = regexp.MustCompile(`(?i)(?:^|[\s(;])([\w-]*(?:bot|crawler|spider)[\w-]*)(?:/|[\s;)]|$)`)
)

// Name returns the name that robots.txt knows a user agent by: the part before its
// first slash or space or, if that is Mozilla, the bot that the rest of it names.
func Name(userAgent string) string {
	userAgent = strings.TrimSpace(userAgent)
	if strings.HasPrefix(strings.ToLower(userAgent), "mozilla/") {
		for _, form := range []*regexp.Regexp{compatibleBot, trailingBot} {
			if match := form.FindStringSubmatch(userAgent); match != nil && match[1] != "MSIE" {
				return match[1]
			}
		}
	}
	if end := strings.IndexAny(userAgent, "/ \t"); end >= 0 {
		return userAgent[:end]
	}
	return userAgent
}
