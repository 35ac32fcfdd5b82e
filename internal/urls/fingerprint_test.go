package urls

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
)

func TestLinksWithOneFingerprintLeadToOneURL(t *testing.T) {
	bases := []string{"", "http://a/", "https://a/", "http://b/", "http://a/d/1", "http://a/d/2", "http://a/d/2?q=/", "http://a/e/1"}
	links := []string{"http:?q", "http:", "ht\ttp:#x", "a #x", "a ", "/?é", "x?é", "http://a/d/", "http://a/e/"}
	awkward := awkwardLinks(3)
	for seed := range 3000 {
		links = append(links, awkward.Example(seed))
	}
	leadsTo := map[uint64]string{}
	var r Resolver
	for _, enc := range []encoding.Encoding{nil, charmap.Windows1252, charmap.Macintosh} {
		for _, base := range bases {
			r.Reset(base, enc)
			for _, link := range links {
				ref, _ := r.Resolve([]byte(link)) // a failure leads nowhere, and must do so each time
				fingerprint := r.Fingerprint([]byte(link))
				if earlier, ok := leadsTo[fingerprint]; ok {
					require.Equal(t, earlier, string(ref.URL), "%q on %q", link, base)
				}
				leadsTo[fingerprint] = string(ref.URL)
			}
		}
	}
}

func TestNeighbouringPagesShareFingerprints(t *testing.T) {
	fingerprint := func(base, link string) uint64 {
		var r Resolver
		r.Reset(base, nil)
		return r.Fingerprint([]byte(link))
	}
	for link, neighbour := range map[string]string{"../up.html": "http://a/d/2?q", "/top": "http://a/e/", "https://b/": "http://a/e/"} {
		assert.Equal(t, fingerprint("http://a/d/1", link), fingerprint(neighbour, link+"#part"), link)
	}
}
