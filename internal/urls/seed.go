package urls

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
)

var (
	errEmptySeed = errors.New("the seed is empty: give a URL such as https://example.com/")
	errNotSeed   = errors.New("it is neither a URL such as https://example.com/ nor a host name")
	errBareUser  = errors.New("an address with credentials must start with https:// or http://")
)

// seedScratch is what ParseSeed reuses, as lists hold millions of seeds.
type seedScratch struct {
	resolver Resolver
	text     []byte
}

var seedScratches = sync.Pool{New: func() any { return new(seedScratch) }}

// ParseSeed returns the canonical form of a URL, or of a bare host name with
// an optional port and path, for which https is assumed. user is nil unless
// the seed has credentials. An error quotes the seed without them.
func ParseSeed(s string) (canonical string, user *url.Userinfo, err error) {
	if s = strings.TrimSpace(s); s == "" {
		return "", nil, errEmptySeed
	}
	scratch := seedScratches.Get().(*seedScratch)
	defer seedScratches.Put(scratch)
	ref, err := scratch.resolve(s)
	if err != nil {
		return "", nil, fmt.Errorf("cannot crawl %.100q: %w", withoutSecrets(s), err)
	}
	if canonical = s; string(ref.URL) != s {
		canonical = string(ref.URL)
	}
	return canonical, parseUserinfo(string(ref.Userinfo)), nil
}

func (scratch *seedScratch) resolve(s string) (Ref, error) {
	scratch.text = append(append(scratch.text[:0], "https://"...), s...)
	if written := scratch.text[len("https://"):]; namesScheme(written) {
		return scratch.resolver.Resolve(written)
	}
	ref, err := scratch.resolver.Resolve(scratch.text)
	switch {
	case errors.Is(err, errHost):
		return Ref{}, errNotSeed
	case err != nil:
		return Ref{}, err
	case len(ref.Userinfo) > 0:
		return Ref{}, errBareUser
	case !isBareHost(strings.TrimPrefix(s, "//"), ref.Host):
		return Ref{}, errNotSeed
	}
	return ref, nil
}

// namesScheme tells "mailto:x" from "localhost:8080".
func namesScheme(s []byte) bool {
	n := schemeLength(s)
	if n == 0 {
		return false
	}
	port := decimalLength(s[n+1:], 99999)
	return (port == 0 || !endsPart(s, n+1+port)) && !strings.Contains(string(s[:n]), ".")
}

// isBareHost refuses what only a lenient parser takes for a host: a file's
// path, a number, punctuation, or a scheme that has lost its colon.
func isBareHost(written string, host []byte) bool {
	if host[0] == '[' {
		return true
	}
	name := host[:span(host, notInHost)]
	switch {
	case len(name) == 0, len(name) < len(host) && host[len(name)] != ':':
		return false
	case strings.IndexAny(written, `/\`) == 0, !isLetter(name[0]) && !isDigit(name[0]) && name[0] != '_':
		return false
	case isDigit(name[len(name)-1]) && strings.Trim(string(name), "0123456789.") == "":
		return strings.HasPrefix(written, string(name))
	}
	return string(name) != "http" && string(name) != "https"
}

func parseUserinfo(escaped string) *url.Userinfo {
	if escaped == "" {
		return nil
	}
	name, password, hasPassword := strings.Cut(spellForNetURL(escaped), ":")
	if !hasPassword {
		return url.User(decode(name))
	}
	return url.UserPassword(decode(name), decode(password))
}

// withoutSecrets removes all that could be credentials, even in a broken URL:
// up to the last '@', or else a port that is no number.
func withoutSecrets(seed string) string {
	scheme := ""
	if n := schemeLength([]byte(seed)); strings.HasPrefix(seed[n:], "://") {
		scheme, seed = seed[:n+len("://")], seed[n+len("://"):]
	}
	if _, rest, found := strings.CutLast(seed, "@"); found {
		return scheme + "…@" + rest
	}
	host, rest, _ := strings.Cut(seed, ":")
	if port, _, _ := strings.Cut(rest, "/"); !strings.ContainsAny(host, "/[") && strings.Trim(port, "0123456789") != "" {
		return scheme + host + ":…"
	}
	return scheme + seed
}
