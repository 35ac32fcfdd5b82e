package session

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// longestAge is where browsers cap Max-Age. It also keeps the jar's arithmetic from overflowing.
	longestAge     = 400 * 24 * 60 * 60
	attributeBytes = 1024
)

// parseSetCookie follows RFC 6265, section 5.2, and returns nil for a line to ignore.
// net/http keeps only what a server should send, and so loses JSON values and names like app[sid].
func parseSetCookie(line string) *http.Cookie {
	pair, attributes, _ := strings.Cut(line, ";")
	name, value, named := cutPair(strings.Clone(pair)) // the jar must not keep a long line alive
	if !named || name == "" || len(pair) > headerBytes || strings.ContainsFunc(pair, isControl) {
		return nil
	}
	c := &http.Cookie{Name: name, Value: value}
	if len(value) > 1 && value[0] == '"' && value[len(value)-1] == '"' {
		c.Value, c.Quoted = value[1:len(value)-1], true
	}
	for attribute := range strings.SplitSeq(attributes, ";") {
		if name, value, _ := cutPair(attribute); len(value) <= attributeBytes {
			setAttribute(c, strings.ToLower(name), strings.Clone(value))
		}
	}
	return c
}

func cutPair(pair string) (name, value string, found bool) {
	name, value, found = strings.Cut(pair, "=")
	return strings.Trim(name, " \t"), strings.Trim(value, " \t"), found
}

func isControl(c rune) bool { return c < ' ' && c != '\t' || c == 0x7f }

func setAttribute(c *http.Cookie, name, value string) {
	switch name {
	case "expires":
		if date, ok := parseCookieDate(value); ok {
			c.Expires = date
		}
	case "max-age":
		seconds, err := strconv.ParseInt(value, 10, 64)
		switch {
		case err != nil && !errors.Is(err, strconv.ErrRange), strings.HasPrefix(value, "+"):
		case seconds <= 0:
			c.MaxAge = -1
		default:
			c.MaxAge = int(min(seconds, longestAge))
		}
	case "domain":
		if value != "" {
			c.Domain = strings.ToLower(strings.TrimPrefix(value, "."))
		}
	case "path":
		c.Path = value
		if decoded, err := url.PathUnescape(value); err == nil { // a jar compares it with the decoded path
			c.Path = decoded
		}
	case "secure":
		c.Secure = true
	case "httponly":
		c.HttpOnly = true
	}
}

// The parts of a date, in the order in which a token is tried for them.
var dateParts = sync.OnceValue(func() [4]*regexp.Regexp {
	return [...]*regexp.Regexp{
		regexp.MustCompile(`^(\d\d?):(\d\d?):(\d\d?)(?:\D|$)`),
		regexp.MustCompile(`^(\d\d?)(?:\D|$)`),
		regexp.MustCompile(`^(?i)(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`),
		regexp.MustCompile(`^(\d{2,4})(?:\D|$)`),
	}
})

// parseCookieDate follows RFC 6265, section 5.1.1: the parts may come in any order, and a zone is ignored.
func parseCookieDate(written string) (_ time.Time, ok bool) {
	var found [4][]string
	for token := range strings.FieldsFuncSeq(written, isDateDelimiter) {
		for i, part := range dateParts() {
			if found[i] == nil {
				if found[i] = part.FindStringSubmatch(token); found[i] != nil {
					break
				}
			}
		}
	}
	clock, day, month, digits := found[0], found[1], found[2], found[3]
	if clock == nil || day == nil || month == nil || digits == nil {
		return time.Time{}, false
	}
	year, _ := strconv.Atoi(digits[1])
	switch {
	case year < 70:
		year += 2000
	case year < 100:
		year += 1900
	}
	date, err := time.Parse("2006 Jan 2 15 4 5", strings.Join([]string{strconv.Itoa(year), month[1], day[1], clock[1], clock[2], clock[3]}, " "))
	return date, err == nil && year > 1600
}

func isDateDelimiter(c rune) bool {
	return c == '\t' || ' ' <= c && c <= '/' || ';' <= c && c <= '@' || '[' <= c && c <= '`' || '{' <= c && c <= '~'
}

// isDeletion reports whether a cookie has expired as it is set. Max-Age wins over Expires.
func isDeletion(c *http.Cookie) bool {
	return c.MaxAge < 0 || c.MaxAge == 0 && !c.Expires.IsZero() && !c.Expires.After(time.Now())
}

// pairOf writes a cookie as it was given. Cookie.String would drop its quotes and backslashes.
func pairOf(c *http.Cookie) string {
	if c.Quoted {
		return c.Name + `="` + c.Value + `"`
	}
	return c.Name + "=" + c.Value
}
