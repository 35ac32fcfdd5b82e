package robots

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/crawl/crawl/internal/urls"
)

// Rules is what one robots.txt asks of one agent. It is safe for concurrent
// use and must not be changed. A nil *Rules allows everything.
type Rules struct {
	Delay    time.Duration // Crawl-delay, or 0
	Sitemaps []string      // as written, so perhaps relative or invalid

	rules      []rule // the first that matches decides
	hasEscapes bool   // some pattern has a percent-escape
	text       string
	size       int
}

type rule struct {
	prefix   string    // the pattern up to its first wildcard
	wildcard *wildcard // nil if the prefix is all that matters
	length   int       // of the whole pattern: the longest wins
	allow    bool
}

func newRules(g group, sitemaps []string) *Rules {
	r := &Rules{Delay: g.delay, Sitemaps: sitemaps, rules: make([]rule, 0, len(g.lines))}
	text := []byte("User-agent:*\n")
	if g.delay > 0 {
		text = append(text, "Crawl-delay:"+strconv.FormatFloat(g.delay.Seconds(), 'f', -1, 64)+"\n"...)
	}
	room := regexpRoom
	for _, l := range g.lines {
		key := "Disallow:"
		if l.allow {
			key = "Allow:"
		}
		// Text must fit in what Parse reads back.
		if len(text)+len(key)+len(l.pattern) >= MaxBytes {
			break
		}
		text = append(append(append(text, key...), l.pattern...), '\n')

		pattern := normalPattern(l.pattern)
		next := rule{prefix: strings.TrimRight(pattern, "*"), length: len(pattern), allow: l.allow}
		if i := strings.IndexAny(next.prefix, "*$"); i >= 0 {
			next.prefix, next.wildcard = pattern[:i], newWildcard(pattern, &room)
			r.size += int(unsafe.Sizeof(wildcard{}))
		}
		r.rules = append(r.rules, next)
		r.hasEscapes = r.hasEscapes || strings.Contains(pattern, "%")
		r.size += int(unsafe.Sizeof(next)) + len(pattern)
	}
	slices.SortFunc(r.rules, func(a, b rule) int { return cmp.Compare(b.rank(), a.rank()) })

	r.text = string(text)
	r.size += int(unsafe.Sizeof(*r)) + len(text) + regexpRoom - room
	for _, sitemap := range sitemaps {
		r.size += int(unsafe.Sizeof(sitemap)) + len(sitemap)
	}
	return r
}

// rank orders rules as the RFC does: by length, and Allow wins a tie.
func (r rule) rank() int {
	if r.allow {
		return 2*r.length + 1
	}
	return 2 * r.length
}

// Allowed reports whether target, the path and query of a canonical URL, may
// be fetched. It allocates only if a wildcard rule comes close to matching.
// A target that hostile wildcards make too costly to judge is refused.
func (r *Rules) Allowed(target string) bool {
	if r == nil || len(r.rules) == 0 || target == "/robots.txt" {
		return true
	}
	if r.hasEscapes || strings.IndexByte(target, '%') >= 0 {
		normal := appendNormal(make([]byte, 0, 512), target)
		return r.decide(unsafe.String(unsafe.SliceData(normal), len(normal)))
	}
	return r.decide(target)
}

func (r *Rules) decide(target string) bool {
	work := maxWork
	for i := range r.rules {
		rule := &r.rules[i]
		if !strings.HasPrefix(target, rule.prefix) {
			continue
		}
		if rule.wildcard == nil || rule.wildcard.matches(target, &work) {
			return rule.allow
		}
		if work < 0 {
			return false
		}
	}
	return true
}

// Text returns a robots.txt with only these rules and the delay, from which
// Parse gives any agent the same answers.
func (r *Rules) Text() []byte {
	if r == nil {
		return nil
	}
	return []byte(r.text)
}

// Size estimates the most memory that r can come to hold, in bytes.
func (r *Rules) Size() int {
	if r == nil {
		return 0
	}
	return r.size
}

// normalPattern normalises the text between a pattern's wildcards.
func normalPattern(pattern string) string {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	normal := make([]byte, 0, len(pattern)+1)
	for literal := range strings.SplitSeq(pattern, "*") {
		normal = append(appendNormal(normal, literal), '*')
	}
	if normal = normal[:len(normal)-1]; anchored {
		normal = append(normal, '$')
	}
	return string(normal)
}

// appendNormal gives rules and targets one spelling. Unreserved characters
// are decoded, delimiters stay as they were written, and all else is escaped,
// a literal '*' or '$' included.
func appendNormal(buf []byte, s string) []byte {
	for i := 0; i < len(s); i++ {
		c, escaped := urls.Unescape(s[i:])
		if escaped {
			i += 2
		} else {
			c = s[i]
		}
		if urls.IsUnreserved(c) || !escaped && strings.IndexByte("/?&=:;,+@!()", c) >= 0 {
			buf = append(buf, c)
		} else {
			buf = urls.AppendEscape(buf, c)
		}
	}
	return buf
}
