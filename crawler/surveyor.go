package crawler

import (
	"bytes"
	"sync/atomic"

	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/urls"
)

// rememberedKeys is how many links a surveyor knows at a time, in 16 bytes each.
const rememberedKeys = 1 << 13

// A surveyor gives links their [SurveyedLink.Key]. Neighbouring pages share most of their
// links, so it knows recent ones by their fingerprint, and resolves only the others.
// One serves all of a run's workers.
type surveyor struct {
	normalizer *admit.Normalizer
	recent     [rememberedKeys]rememberedKey
}

// A rememberedKey needs no lock: halves from two different stores match no fingerprint.
type rememberedKey struct{ key, keyXorFingerprint atomic.Uint64 }

// newSurveyor returns nil unless the crawl's own scan is to make each page's [Survey].
func newSurveyor(c *Crawler, normalizer *admit.Normalizer) *surveyor {
	if !c.SurveyLinks || !c.Assets {
		return nil
	}
	return &surveyor{normalizer: normalizer}
}

// keyOf returns zero for a link that is not plain.
func (s *surveyor) keyOf(written []byte, resolver *urls.Resolver) uint64 {
	fingerprint := resolver.Fingerprint(written)
	slot := &s.recent[fingerprint%rememberedKeys]
	if key := slot.key.Load(); key^slot.keyXorFingerprint.Load() == fingerprint {
		return key
	}
	ref, err := resolver.Resolve(written)
	if err != nil || len(ref.URL) > entryBytes { // so that entryBytes is the most that a plain link can cost
		return 0
	}
	key := urls.Key(ref.URL)
	if name, request := s.normalizer.Apply(ref.URL); !bytes.Equal(name, ref.URL) || !bytes.Equal(request, ref.URL) || !urls.IsKeySpelling(ref.URL) {
		return 0
	}
	slot.key.Store(key)
	slot.keyXorFingerprint.Store(key ^ fingerprint)
	return key
}
