package polite

import (
	"context"
	"net/netip"
	"sync"

	"golang.org/x/sync/semaphore"
)

const (
	// perAddress is how many requests one IP address may have open, however many hosts share it.
	perAddress = 8
	// addressRoom is divided among the requests to an address, so that runs with different limits can share it.
	addressRoom = 1 << 30
)

type addresses struct {
	mu    sync.Mutex
	inUse map[netip.Addr]*address
	spare *address // the last that was left, since a host's next request is about to need one
}

type address struct {
	room  *semaphore.Weighted
	users int
}

// EnterAddress takes a place among the requests to an address, until leave is called. If none
// is free it waits, and tells onWait, whose result it calls when the wait is over.
func (c *Crawl) EnterAddress(ctx context.Context, host string, ip netip.Addr, onWait func() (over func())) (leave func(), err error) {
	all, share := &c.limiter.addresses, addressRoom/int64(max(perAddress, c.ruleFor(host, true).Width))
	a := all.join(ip)
	if !a.room.TryAcquire(share) {
		defer onWait()()
		if err := a.room.Acquire(ctx, share); err != nil {
			all.leave(ip, a)
			return nil, err
		}
	}
	return func() {
		a.room.Release(share)
		all.leave(ip, a)
	}, nil
}

func (all *addresses) join(ip netip.Addr) *address {
	all.mu.Lock()
	defer all.mu.Unlock()
	a := all.inUse[ip]
	if a == nil {
		if all.inUse == nil {
			all.inUse = map[netip.Addr]*address{}
		}
		if a, all.spare = all.spare, nil; a == nil {
			a = &address{room: semaphore.NewWeighted(addressRoom)}
		}
		all.inUse[ip] = a
	}
	a.users++
	return a
}

func (all *addresses) leave(ip netip.Addr, a *address) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if a.users--; a.users == 0 {
		delete(all.inUse, ip)
		all.spare = a
	}
}
