package fetch

import (
	"context"
	"fmt"
	"net/netip"
	"sync"

	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/transport"
	"github.com/crawl/crawl/internal/urls"
)

// A Guard keeps a crawl away from loopback, private and link-local addresses. By
// default the seeds' own hosts may be anywhere, and others may be private if every seed is.
type Guard struct {
	// RefuseSeeds refuses them all. AllowPrivate allows all but the link-local ones.
	RefuseSeeds, AllowPrivate bool
	Seeds                     []string
	IsSeedHost                func(host string) bool
	Lookup                    func(ctx context.Context, name string) ([]netip.Addr, error)

	mu                  sync.Mutex
	decided, allPrivate bool
}

// Check is a [transport.Guard].
func (g *Guard) Check(ctx context.Context, host string, address netip.Addr) error {
	zone := transport.ZoneOf(address)
	switch {
	case zone == transport.Public:
		return nil
	case g.RefuseSeeds:
	case g.IsSeedHost(host):
		return nil
	case zone == transport.Private && (g.AllowPrivate || g.seedsArePrivate(ctx)):
		return nil
	}
	what := map[transport.Zone]string{transport.Private: "private", transport.LinkLocal: "link-local"}[zone]
	return failure.New(failure.PrivateAddress, fmt.Errorf("%s is a %s address, which this crawl may not reach", address, what))
}

// AddSeed adds to Seeds while the guard is in use.
func (g *Guard) AddSeed(seed string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if hasPublic := g.decided && !g.allPrivate && len(g.Seeds) > 0; !hasPublic {
		g.Seeds, g.decided = append(g.Seeds, seed), false
	}
}

// seedsArePrivate is asked only when a link leads to a private address, and stops at the first public seed.
func (g *Guard) seedsArePrivate(ctx context.Context) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.decided {
		g.allPrivate = len(g.Seeds) > 0
		for i := 0; i < len(g.Seeds) && g.allPrivate; i++ {
			g.allPrivate = g.isPrivate(ctx, g.Seeds[i])
		}
		g.decided = ctx.Err() == nil
	}
	return g.allPrivate
}

func (g *Guard) isPrivate(ctx context.Context, seed string) bool {
	canonical, _, err := urls.ParseSeed(seed)
	if err != nil {
		return false
	}
	addresses, err := g.Lookup(ctx, urls.Hostname(urls.Host(canonical)))
	for _, address := range addresses {
		if transport.ZoneOf(address) == transport.Public {
			return false
		}
	}
	return err == nil
}
