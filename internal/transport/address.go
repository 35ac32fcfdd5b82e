package transport

import (
	"net/netip"
	"slices"
)

// A Zone says how far an address reaches.
type Zone uint8

const (
	// Public addresses are on the internet.
	Public Zone = iota
	// Private addresses are loopback, local or reserved.
	Private
	// LinkLocal addresses include the clouds' metadata services, wherever those live.
	LinkLocal
)

var (
	reserved = prefixes("0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
		"64:ff9b:1::/48", "fec0::/10")
	metadata = prefixes("100.100.100.200/32", "168.63.129.16/32", "192.0.0.192/32", "fd00:ec2::/64")
	// These IPv6 ranges carry an IPv4 address, which a gateway would reach for us.
	endsInIPv4 = prefixes("64:ff9b::/96", "::/96")
	sixToFour  = netip.MustParsePrefix("2002::/16")
)

// ZoneOf classifies an address.
func ZoneOf(a netip.Addr) Zone {
	a = a.WithZone("").Unmap()
	switch raw := a.As16(); {
	case a.IsLinkLocalUnicast() || within(metadata, a):
		return LinkLocal
	case !a.IsGlobalUnicast() || a.IsPrivate() || within(reserved, a):
		return Private
	case within(endsInIPv4, a):
		return ZoneOf(netip.AddrFrom4([4]byte(raw[12:])))
	case sixToFour.Contains(a):
		return ZoneOf(netip.AddrFrom4([4]byte(raw[2:])))
	}
	return Public
}

func within(ranges []netip.Prefix, a netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(p netip.Prefix) bool { return p.Contains(a) })
}

func prefixes(written ...string) (parsed []netip.Prefix) {
	for _, p := range written {
		parsed = append(parsed, netip.MustParsePrefix(p))
	}
	return parsed
}
