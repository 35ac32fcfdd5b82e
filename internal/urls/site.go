package urls

import (
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Hostname returns a host without its port or brackets.
func Hostname(host string) string { return (&url.URL{Host: host}).Hostname() }

// Site gives a host and its www twin one name. The twin of www.co.uk is not co.uk.
func Site(host string) string {
	bare, ok := strings.CutPrefix(host, "www.")
	if !ok {
		return host
	}
	name := Hostname(bare)
	if suffix, icann := publicsuffix.PublicSuffix(name); icann && suffix == name {
		return host
	}
	return bare
}

// Domain returns the registered domain that a host is under. An address, or a
// name such as localhost, has none: then it returns the host itself and false.
func Domain(host string) (domain string, ok bool) {
	name := Hostname(host)
	if _, err := netip.ParseAddr(name); err == nil {
		return host, false
	}
	domain, err := publicsuffix.EffectiveTLDPlusOne(strings.TrimSuffix(name, "."))
	if err != nil {
		return host, false
	}
	return domain, true
}

// Path returns a canonical URL's path, still escaped.
func Path(canonical string) string {
	path, _, _ := strings.Cut(Target(canonical), "?")
	return path
}
