package urls

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	whatwgerrors "github.com/nlnwa/whatwg-url/errors"
	whatwg "github.com/nlnwa/whatwg-url/url"
)

var (
	errRelative = errors.New("the URL has no scheme, and there is no base to resolve it against")
	errNoHost   = errors.New("the URL has no host name")
	errPort     = errors.New("the port is not a number from 0 to 65535")
	errHost     = errors.New("the host is not a valid name or IP address")
)

// resolveOdd gives the library a link's scheme, authority and path. The query
// stays with us, as the library knows no multi-byte encodings.
func (r *Resolver) resolveOdd(ref *Ref, link []byte) error {
	if hasTabOrNewline(link) {
		link = slices.DeleteFunc(slices.Clone(link), func(c byte) bool { return classes[c]&tabOrNewline != 0 })
		if err := r.resolvePlain(ref, link); !errors.Is(err, errNotPlain) {
			return err
		}
	}
	head, tail := link, []byte(nil)
	if i := bytes.IndexAny(link, "?#"); i >= 0 {
		// The delimiter stays, or the library would trim a space before it.
		head, tail = link[:i+1], link[i:]
	}
	if len(head) > maxRework || len(r.base) > maxRework {
		return ErrTooLong
	}
	if authorityLength(head) > maxAuthority {
		return errLongAuthority
	}
	u, err := whatwg.ParseRef(r.base, string(head))
	if err != nil {
		return explain(err)
	}
	buf := append(append(r.buf[:0], u.Scheme()...), "://"...)
	hostAt := len(buf)
	buf = append(buf, u.Host()...)
	pathAt := len(buf)
	buf = append(buf, u.Pathname()...)
	// Search cannot tell an empty query from none.
	if _, query, inherited := strings.Cut(u.Href(true), "?"); inherited && !hasPrefix(tail, "?") {
		buf = append(append(buf, '?'), query...)
	}
	r.finish(ref, buf, hostAt, pathAt, tail)
	if ref.Userinfo = append(ref.Userinfo, u.Username()...); u.Password() != "" {
		ref.Userinfo = append(append(ref.Userinfo, ':'), u.Password()...)
	}
	return nil
}

// authorityLength measures the part of link that may be read as credentials, host and port.
func authorityLength(link []byte) int {
	scheme := schemeLength(link)
	rest := bytes.TrimLeft(bytes.TrimPrefix(link[scheme:], []byte(":")), `/\`)
	if scheme == 0 && len(link)-len(rest) < len("//") {
		return 0
	}
	if end := bytes.IndexAny(rest, `/\`); end >= 0 {
		return end
	}
	return len(rest)
}

// explain replaces the library's errors, which quote the URL, password and all.
func explain(err error) error {
	switch whatwgerrors.Type(err) {
	case whatwgerrors.MissingSchemeNonRelativeURL:
		return errRelative
	case whatwgerrors.HostMissing, whatwgerrors.InvalidCredentials:
		return errNoHost
	case whatwgerrors.PortInvalid, whatwgerrors.PortOutOfRange:
		return errPort
	}
	return errHost
}
