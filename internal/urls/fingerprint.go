package urls

import (
	"bytes"
	"math/rand/v2"

	"github.com/zeebo/xxh3"
)

// baseHashes stand for the parts of a base that a link may depend on.
type baseHashes struct{ origin, folder, whole uint64 }

func (r *Resolver) hashBase() baseHashes {
	var salt uint64
	if r.enc != nil {
		salt = rand.Uint64() // a query depends on the encoding too, so such a page shares with no other
	}
	return baseHashes{
		origin: xxh3.HashString(r.base[:r.pathAt]) ^ salt,
		folder: xxh3.HashString(r.base[:r.folderEnd]) ^ salt,
		whole:  xxh3.HashString(r.base) ^ salt,
	}
}

// Fingerprint hashes a link as written, for a fraction of the cost of resolving
// it. Links with one fingerprint lead to one URL, whichever pages they are on.
// The pages of a folder share the fingerprints of most links that they share.
func (r *Resolver) Fingerprint(link []byte) uint64 {
	link = trimControls(link)
	if fragment := bytes.IndexByte(link, '#'); fragment >= 0 {
		link = link[:fragment]
	}
	base := r.hashes.whole
	switch {
	case len(link) == 0 || link[0] == '?':
	case link[0] == '/' || hasPrefix(link, "https://") || hasPrefix(link, "http://"):
		base = r.hashes.origin
	case bytes.IndexByte(link, ':') < 0: // "http:?q" keeps the base's whole path
		base = r.hashes.folder
	}
	return xxh3.HashSeed(link, base)
}

// PlainFragment returns what [Resolver.Resolve] would give as a link's fragment, if that is as it was written.
func PlainFragment(link []byte) (fragment []byte, plain bool) {
	_, fragment, _ = bytes.Cut(link, []byte("#"))
	return fragment, span(fragment, escapeInFragment) == len(fragment)
}
