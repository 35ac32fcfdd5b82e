package transport

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	dnsNames       = 10_000
	dnsTTL         = 5 * time.Minute
	dnsNegativeTTL = 5 * time.Second // short, because an outage can look like a missing name
	// headStart is how long an address is tried alone, before the host's next joins in (RFC 8305).
	headStart = 250 * time.Millisecond
)

// A Network is where connections come from. A nil function means the system's.
type Network struct {
	Lookup func(ctx context.Context, name string) ([]netip.Addr, error)
	Dial   func(ctx context.Context, address netip.AddrPort) (net.Conn, error)
}

// A Dialer resolves a name once and dials the very addresses that its guard
// passed, so that a name cannot change its meaning in between.
type Dialer struct {
	network Network
	guard   Guard
	names   *lru.Cache[string, answer]
}

// A Guard returns an error for an address that a host may not be reached at.
// The host is the name with any port that is not the default.
type Guard func(ctx context.Context, host string, address netip.Addr) error

type answer struct {
	addresses []netip.Addr
	err       error
	expires   time.Time
}

// NewDialer returns a dialer with an empty DNS cache.
func NewDialer(n Network, guard Guard) *Dialer {
	if n.Lookup == nil {
		n.Lookup = func(ctx context.Context, name string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", name)
		}
	}
	if n.Dial == nil {
		system := net.Dialer{KeepAlive: -1} // requests have deadlines and idle connections expire
		n.Dial = func(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
			return system.DialContext(ctx, "tcp", address.String())
		}
	}
	names, _ := lru.New[string, answer](dnsNames) // fails only for a size below 1
	return &Dialer{network: n, guard: guard, names: names}
}

// IsLocalhost reports whether a name means loopback, whatever any resolver says (RFC 6761).
func IsLocalhost(name string) bool {
	name = strings.TrimSuffix(name, ".")
	return name == "localhost" || strings.HasSuffix(name, ".localhost")
}

// Lookup returns the addresses of a name or a literal address, IPv4 first.
func (d *Dialer) Lookup(ctx context.Context, name string) ([]netip.Addr, error) {
	if literal, err := netip.ParseAddr(name); err == nil {
		return []netip.Addr{literal.Unmap()}, nil
	}
	if IsLocalhost(name) {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	if a, ok := d.names.Get(name); ok && time.Now().Before(a.expires) {
		return a.addresses, a.err
	}
	found, err := d.network.Lookup(ctx, name)
	if err == nil && len(found) == 0 {
		err = &net.DNSError{Err: "no address", Name: name, IsNotFound: true}
	}
	a := answer{err: err, expires: time.Now().Add(dnsTTL)}
	for _, address := range found {
		a.addresses = append(a.addresses, address.Unmap())
	}
	slices.SortStableFunc(a.addresses, func(a, b netip.Addr) int { return cmp.Compare(a.BitLen(), b.BitLen()) })
	if err != nil {
		if dns, ok := errors.AsType[*net.DNSError](err); !ok || !dns.IsNotFound {
			return nil, err
		}
		a.expires = time.Now().Add(dnsNegativeTTL)
	}
	d.names.Add(strings.Clone(name), a)
	return a.addresses, a.err
}

// Dial connects to the URL's host, and says at which address. Its errors are of type [*ReachError].
func (d *Dialer) Dial(ctx context.Context, u *url.URL) (net.Conn, netip.Addr, error) {
	return d.dial(ctx, u.Hostname(), portOf(u), func(address netip.Addr) error { return d.guard(ctx, u.Host, address) })
}

// dialVia connects to the proxy instead, if there is one. The user chose its address, so that is not guarded.
func (d *Dialer) dialVia(ctx context.Context, via, u *url.URL) (net.Conn, netip.Addr, error) {
	if via == nil {
		return d.Dial(ctx, u)
	}
	socket, address, err := d.dial(ctx, via.Hostname(), portOf(via), func(netip.Addr) error { return nil })
	if err != nil {
		err = &ReachError{Connect, err}
	}
	return socket, address, err
}

func portOf(u *url.URL) string {
	return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}[u.Scheme])
}

func (d *Dialer) dial(ctx context.Context, name, port string, refuse func(netip.Addr) error) (_ net.Conn, reached netip.Addr, _ error) {
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil {
		return nil, reached, &ReachError{Connect, err}
	}
	addresses, err := d.Lookup(ctx, name)
	if err != nil {
		return nil, reached, &ReachError{Resolve, blame(ctx, err)}
	}
	var allowed []netip.AddrPort
	for _, address := range addresses {
		if err = refuse(address); err == nil {
			allowed = append(allowed, netip.AddrPortFrom(address, uint16(number)))
		}
	}
	first := dialed{err: err}
	if len(allowed) > 0 {
		first = d.race(ctx, allowed)
	}
	if first.err != nil {
		return nil, reached, &ReachError{Connect, blame(ctx, first.err)}
	}
	return first.socket, first.address, nil
}

type dialed struct {
	socket  net.Conn
	address netip.Addr
	err     error
}

// race returns the first connection that is made. Each address starts when the one before it has failed, or has had its head start.
func (d *Dialer) race(ctx context.Context, addresses []netip.AddrPort) dialed {
	dial := func(ctx context.Context, address netip.AddrPort) dialed {
		socket, err := d.network.Dial(ctx, address)
		return dialed{socket, address.Addr(), err}
	}
	if len(addresses) == 1 {
		return dial(ctx, addresses[0])
	}
	ctx, cancel := context.WithCancel(ctx)
	results, running := make(chan dialed), 0
	defer func() {
		cancel()
		for range running {
			if late := <-results; late.err == nil {
				_ = late.socket.Close()
			}
		}
	}()
	var failure error
	for len(addresses) > 0 || running > 0 {
		var next <-chan time.Time
		if len(addresses) > 0 {
			go func(address netip.AddrPort) { results <- dial(ctx, address) }(addresses[0])
			addresses, running, next = addresses[1:], running+1, time.After(headStart)
		}
		select {
		case <-next:
		case result := <-results:
			if running--; result.err == nil {
				return result
			}
			failure = cmp.Or(failure, result.err)
		}
	}
	return dialed{err: failure}
}

// OutOfFiles reports whether err is our own lack of descriptors. The resolver
// keeps only the text of that error, and it must not be blamed on the name.
func OutOfFiles(err error) bool {
	return err != nil && (errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) ||
		strings.HasSuffix(err.Error(), ": "+syscall.EMFILE.Error()))
}
