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
	// addressTimeout is what one address may take when the host has others.
	addressTimeout = 3 * time.Second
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

// Lookup returns the addresses of a name or a literal address, IPv4 first.
func (d *Dialer) Lookup(ctx context.Context, name string) ([]netip.Addr, error) {
	if literal, err := netip.ParseAddr(name); err == nil {
		return []netip.Addr{literal.Unmap()}, nil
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
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	return d.dial(ctx, u.Hostname(), port, func(address netip.Addr) error { return d.guard(ctx, u.Host, address) })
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
	var refusal, failure error
	for i, address := range addresses {
		if err := refuse(address); err != nil {
			refusal = err
			continue
		}
		socket, err := d.dialOne(ctx, netip.AddrPortFrom(address, uint16(number)), i == len(addresses)-1)
		if err == nil {
			return socket, address, nil
		}
		failure = cmp.Or(failure, err)
	}
	return nil, reached, &ReachError{Connect, blame(ctx, cmp.Or(failure, refusal))}
}

func (d *Dialer) dialOne(ctx context.Context, address netip.AddrPort, last bool) (net.Conn, error) {
	if !last {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, addressTimeout)
		defer cancel()
	}
	return d.network.Dial(ctx, address)
}

// OutOfFiles reports whether err is our own lack of descriptors. The resolver
// keeps only the text of that error, and it must not be blamed on the name.
func OutOfFiles(err error) bool {
	return err != nil && (errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) ||
		strings.HasSuffix(err.Error(), ": "+syscall.EMFILE.Error()))
}
