package crawler

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"sync"

	"github.com/crawl/crawl/internal/transport"
	"github.com/crawl/crawl/internal/urls"
)

// A PrivatePolicy says which loopback, private and link-local addresses a crawl
// may dial. It is applied to the address, whatever name led there.
type PrivatePolicy uint8

const (
	// PrivateSeeds trusts the seeds: their own hosts may be anywhere. Other hosts
	// may be loopback or private only if every seed is, and never link-local.
	PrivateSeeds PrivatePolicy = iota
	// PrivateNone refuses them all, seeds too. Use it for seeds that strangers supply.
	PrivateNone
	// PrivateAll allows loopback and private addresses. Link-local ones must still be seeds.
	PrivateAll
)

type guard struct {
	policy PrivatePolicy
	named  *namedHosts
	seeds  []string
	dialer *transport.Dialer

	mu                  sync.Mutex
	decided, allPrivate bool
}

func (g *guard) check(ctx context.Context, host string, address netip.Addr) error {
	zone := transport.ZoneOf(address)
	switch {
	case zone == transport.Public:
		return nil
	case g.policy == PrivateNone:
	case g.named.has(host):
		return nil
	case zone == transport.Private && (g.policy == PrivateAll || g.seedsArePrivate(ctx)):
		return nil
	}
	what := map[transport.Zone]string{transport.Private: "private", transport.LinkLocal: "link-local"}[zone]
	return failure(ErrPrivateAddress, fmt.Errorf("%s is a %s address, which this crawl may not reach", address, what))
}

// seedsArePrivate is asked only when a link leads to a private address, and stops at the first public seed.
func (g *guard) seedsArePrivate(ctx context.Context) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.decided {
		g.allPrivate = len(g.seeds) > 0
		for i := 0; i < len(g.seeds) && g.allPrivate; i++ {
			g.allPrivate = g.isPrivate(ctx, g.seeds[i])
		}
		g.decided = ctx.Err() == nil
	}
	return g.allPrivate
}

func (g *guard) isPrivate(ctx context.Context, seed string) bool {
	canonical, _, err := urls.ParseSeed(seed)
	if err != nil {
		return false
	}
	addresses, err := g.dialer.Lookup(ctx, (&url.URL{Host: urls.Host(canonical)}).Hostname())
	for _, address := range addresses {
		if transport.ZoneOf(address) == transport.Public {
			return false
		}
	}
	return err == nil
}
