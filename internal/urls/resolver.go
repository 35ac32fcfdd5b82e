// Package urls resolves links as a browser does and takes the results apart.
//
// A canonical URL is the WHATWG serialisation of an http(s) URL without its
// credentials and fragment. [Resolver] and [ParseSeed] make canonical URLs;
// the other functions take them and check nothing again.
//
// Resolving is part of a crawl's inner loop, so plain links are resolved here,
// in a reused buffer. The rest go to nlnwa/whatwg-url, and tests hold the two
// to the same answers.
package urls

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

const (
	// maxRework bounds what one link may copy from its base or send to the
	// library, so that a page cannot multiply a huge base by many links.
	maxRework = 2 * MaxLength
	// maxAuthority bounds credentials, host and port together: the library
	// takes quadratic time over credentials and international names.
	maxAuthority = 1024
)

var (
	// ErrScheme reports a link that is not http(s), such as mailto: or data:.
	ErrScheme = errors.New("only http and https URLs can be crawled")
	// ErrTooLong reports a URL that is longer than [MaxLength].
	ErrTooLong = fmt.Errorf("the URL is longer than the limit of %d bytes", MaxLength)

	errLongAuthority = fmt.Errorf("the host name and credentials are longer than the limit of %d bytes", maxAuthority)
)

// Ref is a resolved link. Its slices are valid until the next Resolve.
type Ref struct {
	URL         []byte // canonical
	Host        []byte // within URL: the lower-case name and any non-default port
	Fragment    []byte // percent-encoded, without the '#'
	HasFragment bool   // tells "page#" from "page"
	Userinfo    []byte // "user" or "user:password", percent-encoded
}

// Resolver resolves links against one base at a time. The zero value has no
// base and uses UTF-8. It is not safe for concurrent use.
type Resolver struct {
	base string
	enc  encoding.Encoding
	buf  []byte

	// Offsets in base: its host, its path, the end of its folder, the end of its path.
	hostAt, pathAt, folderEnd, pathEnd int
	hashes                             baseHashes
}

// Reset sets the base, a canonical URL or "" for none, and the page's
// encoding, which browsers apply to queries. A nil enc means UTF-8.
func (r *Resolver) Reset(base string, enc encoding.Encoding) {
	if enc == unicode.UTF8 || enc == encoding.Nop {
		enc = nil
	}
	base = WithoutRoute(base)
	r.base, r.enc = base, enc
	r.hostAt, r.pathAt = hostBounds(base)
	path, _, _ := strings.Cut(base[r.pathAt:], "?")
	r.pathEnd = r.pathAt + len(path)
	r.folderEnd = r.pathAt + strings.LastIndexByte(path, '/') + 1
	r.hashes = r.hashBase()
}

// Resolve resolves link, which is UTF-8 with its HTML entities decoded.
// Plain links cost no allocation. A result may be longer than [MaxLength],
// which is for [Trap] to report, but an odd link or a base far past that
// limit fails here with [ErrTooLong].
func (r *Resolver) Resolve(link []byte) (ref Ref, err error) {
	link = trimControls(link)
	if err = r.resolvePlain(&ref, link); err == errNotPlain { //nolint:errorlint // never wrapped, and this is the inner loop
		err = r.resolveOdd(&ref, link)
	}
	return ref, err
}

// finish appends the query and fragment in tail to buf, which holds a URL up
// to there, and points ref at the result.
func (r *Resolver) finish(ref *Ref, buf []byte, hostAt, pathAt int, tail []byte) {
	if len(tail) > 0 && tail[0] == '?' {
		buf, tail = r.appendQuery(buf, tail)
	}
	end := len(buf)
	if len(tail) > 0 {
		buf = appendEscaped(buf, tail[1:], escapeInFragment)
		ref.Fragment, ref.HasFragment = buf[end:], true
	}
	r.buf = buf
	ref.URL, ref.Host = buf[:end:end], buf[hostAt:pathAt:pathAt]
}

func trimControls(s []byte) []byte {
	for len(s) > 0 && s[0] <= ' ' {
		s = s[1:]
	}
	for len(s) > 0 && s[len(s)-1] <= ' ' {
		s = s[:len(s)-1]
	}
	return s
}
