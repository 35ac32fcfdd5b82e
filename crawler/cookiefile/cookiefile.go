// Package cookiefile loads cookies in the Netscape format, as curl, wget and
// browser add-ons write it.
package cookiefile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/urls"
)

// MaxBytes is the size of the largest file that is loaded.
const MaxBytes = 32 << 20

// No error quotes a field: on a broken line, any of them could be the value.
var (
	errJSON    = errors.New("this is JSON; export the cookies in Netscape format (cookies.txt) instead")
	errBinary  = errors.New("this is not a text file; export the cookies in Netscape format (cookies.txt), as UTF-8")
	errFields  = errors.New("not a Netscape cookie line: expected domain, subdomains, path, secure, expiry, name and value, with tabs between them")
	errDomain  = errors.New("the first field is not a host name")
	errFlag    = errors.New("the second and fourth fields must be TRUE or FALSE")
	errExpiry  = errors.New("the fifth field must be the expiry in seconds since 1970, or 0 for a session cookie")
	errControl = errors.New("the cookie's name or value has a control character")
)

// entry is a cookie and an address that could have set it.
type entry struct {
	origin *url.URL
	cookie *http.Cookie
}

// Load adds the cookies in r to jar: all of them, or none if it fails. An
// error starts with name and the line, and never holds a cookie's value.
func Load(r io.Reader, name string, jar http.CookieJar) error {
	return LoadFor(nil, crawler.ScopeAny, r, name, jar)
}

// LoadFor is [Load] for one crawl. It fails if no cookie can apply to any of its seeds.
func LoadFor(seeds []string, scope crawler.Scope, r io.Reader, name string, jar http.CookieJar) error {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > MaxBytes {
		return fmt.Errorf("%s: the cookie file is larger than the limit of %d MiB", name, MaxBytes>>20)
	}
	var entries []entry
	number := 0
	for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))) {
		number++
		line, httpOnly := strings.CutPrefix(strings.Trim(line, " \t\n\ufeff"), "#HttpOnly_")
		if line == "" || line[0] == '#' {
			continue
		}
		e, err := parseLine(line)
		if err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
		e.cookie.HttpOnly = httpOnly
		entries = append(entries, e)
	}
	if err := checkUse(entries, seeds, scope); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, e := range entries {
		jar.SetCookies(e.origin, []*http.Cookie{e.cookie})
		// net/http/cookiejar files an IPv6 address with a port apart from one without.
		if strings.HasSuffix(e.origin.Host, "]") {
			jar.SetCookies(&url.URL{Scheme: "https", Host: e.origin.Host + ":443"}, []*http.Cookie{e.cookie})
		}
	}
	return nil
}

var (
	// Between tabs a field may be empty or hold spaces. An empty value may have lost its tab.
	tabbed = regexp.MustCompile(`^([^\t]+)\t([^\t]+)\t([^\t]*)\t([^\t]+)\t([^\t]*)\t([^\t]*)(?:\t(.*))?$`)
	// Editors and terminals turn tabs into spaces.
	spaced = regexp.MustCompile(`^(\S+)\s+(\S+)\s+(\S+)\s+(\S+)\s+(\S+)\s+(\S+)(?:\s+(.*))?$`)
)

func splitFields(line string) ([]string, error) {
	if strings.ContainsRune(line, 0) {
		return nil, errBinary
	}
	if line[0] == '{' || line[0] == '[' && !strings.HasPrefix(strings.TrimLeft(line[1:], "0123456789abcdefABCDEF"), ":") {
		return nil, errJSON // and not an IPv6 address
	}
	match := tabbed.FindStringSubmatch(line)
	if match == nil {
		if match = spaced.FindStringSubmatch(line); match == nil {
			return nil, errFields
		}
	}
	for i := range match {
		match[i] = strings.Trim(match[i], " \t")
	}
	return match[1:], nil
}

func parseLine(line string) (entry, error) {
	fields, err := splitFields(line)
	if err != nil {
		return entry{}, err
	}
	domain, path, name, value := fields[0], fields[2], fields[5], fields[6]
	subdomains, subdomainsErr := strconv.ParseBool(fields[1])
	secure, secureErr := strconv.ParseBool(fields[3])
	if subdomainsErr != nil || secureErr != nil {
		return entry{}, errFlag
	}
	if strings.ContainsFunc(name+value, func(c rune) bool { return c < ' ' || c == 0x7f }) {
		return entry{}, errControl
	}
	cookie := &http.Cookie{Name: name, Value: value, Path: path, Secure: secure}
	if len(value) > 1 && value[0] == '"' && value[len(value)-1] == '"' {
		cookie.Value, cookie.Quoted = value[1:len(value)-1], true
	}
	if cookie.Expires, err = parseExpiry(fields[4]); err != nil {
		return entry{}, err
	}
	domain, dotted := strings.CutPrefix(domain, ".")
	origin, err := parseOrigin(domain)
	if err != nil {
		return entry{}, err
	}
	if (subdomains || dotted) && net.ParseIP(origin.Hostname()) == nil {
		cookie.Domain = origin.Hostname()
	}
	return entry{origin, cookie}, nil
}

// parseOrigin accepts a port, which wget writes, and an IPv6 address without brackets, which curl does.
func parseOrigin(domain string) (*url.URL, error) {
	if strings.Contains(domain, ":") && net.ParseIP(domain) != nil {
		domain = "[" + domain + "]"
	}
	canonical, _, err := urls.ParseSeed(domain)
	if err != nil || strings.ContainsAny(domain, `/\?#`) {
		return nil, errDomain
	}
	return &url.URL{Scheme: "https", Host: urls.Host(canonical), Path: "/"}, nil
}

// parseExpiry returns the zero time for a session cookie, which programs write as 0, -1 or nothing.
func parseExpiry(field string) (time.Time, error) {
	const endOfYear9999 = 253402300799
	if field == "" {
		return time.Time{}, nil
	}
	seconds, err := strconv.ParseFloat(field, 64)
	if err != nil || math.IsNaN(seconds) {
		return time.Time{}, errExpiry
	}
	if seconds <= 0 {
		return time.Time{}, nil
	}
	return time.Unix(int64(min(seconds, endOfYear9999)), 0), nil
}
