package folder

import (
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// A redirect is a line of _redirects, as Netlify, Cloudflare Pages and GitLab Pages read it.
type redirect struct {
	origin string // "" for any
	// prefix starts every path that matches, which spares most rules their pattern.
	prefix string
	path   *regexp.Regexp
	query  url.Values // the parameters that must be there, with a value or a placeholder
	to     string
	status int
	forced bool
}

var (
	placeholder = regexp.MustCompile(`:[A-Za-z]\w*`)
	wildcard    = regexp.MustCompile(`/\\\*|\\\*|:[A-Za-z]\w*`) // in a quoted pattern
	origin      = regexp.MustCompile(`^https?://[^/]*`)
)

func readRedirects(root *os.Root) (rules []redirect, err error) {
	text, err := root.ReadFile("_redirects")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range strings.Lines(strings.ToValidUTF8(strings.TrimPrefix(string(text), "\ufeff"), "\ufffd")) {
		line, _, _ = strings.Cut(" "+line, " #")
		if rule, ok := parseRedirect(strings.Fields(line)); ok {
			rules = append(rules, rule)
		}
	}
	return rules, err
}

// parseRedirect refuses a line that hosts skip, and one with a condition on the visitor, such as a country.
func parseRedirect(words []string) (r redirect, ok bool) {
	if len(words) < 2 {
		return r, false
	}
	from, words := words[0], words[1:]
	r = redirect{origin: origin.FindString(from), query: url.Values{}, status: http.StatusMovedPermanently}
	for ; len(words) > 1 && strings.Contains(words[0], "=") && !strings.Contains(words[0], "/"); words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		r.query.Set(name, value)
	}
	if r.to = words[0]; len(words) > 1 {
		var status string
		status, r.forced = strings.CutSuffix(words[1], "!")
		r.status, _ = strconv.Atoi(status) // what is not a number is out of range
	}
	from = strings.TrimSuffix(unescape(from[len(r.origin):]), "/")
	r.prefix = strings.TrimSuffix(from[:strings.IndexAny(from+"*", "*:")], "/")
	var err error
	r.path, err = regexp.Compile("^" + wildcard.ReplaceAllStringFunc(regexp.QuoteMeta(from), groupFor) + "/?$")
	return r, err == nil && len(words) <= 2 && r.status >= http.StatusOK && r.status < 600
}

func groupFor(wildcard string) string {
	switch wildcard {
	case `/\*`:
		return `(?:/(?P<splat>.*))?`
	case `\*`:
		return `(?P<splat>.*)`
	}
	return `(?P<` + wildcard[1:] + `>[^/]+)`
}

// redirectFor returns the first rule that matches a URL, and where it leads.
func (s *Site) redirectFor(u *url.URL) (*redirect, string) {
	for i := range s.redirects {
		if to, ok := s.redirects[i].apply(u); ok {
			return &s.redirects[i], to
		}
	}
	return nil, ""
}

func (r *redirect) apply(u *url.URL) (to string, ok bool) {
	if !strings.HasPrefix(u.Path, r.prefix) || r.origin != "" && r.origin != u.Scheme+"://"+u.Host {
		return "", false
	}
	match := r.path.FindStringSubmatch(u.Path)
	if match == nil {
		return "", false
	}
	values := map[string]string{}
	for i, name := range r.path.SubexpNames() {
		values[":"+name] = escapeName.Replace(match[i])
	}
	query := u.Query()
	for name := range r.query {
		want, got := r.query.Get(name), query.Get(name)
		if !query.Has(name) || !strings.HasPrefix(want, ":") && got != want {
			return "", false
		}
		values[want] = url.QueryEscape(got)
	}
	to = placeholder.ReplaceAllStringFunc(r.to, func(name string) string {
		if value, known := values[name]; known {
			return value
		}
		return name
	})
	if u.RawQuery != "" && len(r.query) == 0 && !strings.ContainsAny(to, "?#") {
		to += "?" + u.RawQuery
	}
	return to, true
}

func unescape(path string) string {
	if plain, err := url.PathUnescape(path); err == nil {
		return plain
	}
	return path
}
