package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func allowAll(context.Context, string, netip.Addr) error { return nil }

func TestZones(t *testing.T) {
	for zone, addresses := range map[Zone][]string{
		Public: {"8.8.8.8", "172.32.0.1", "2606:4700::1", "64:ff9b::808:808", "2002:808:808::"},
		Private: {"127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.0.1", "100.64.0.1", "0.0.0.0", "0.1.2.3", "224.0.0.1", "255.255.255.255",
			"::", "::1", "fc00::1", "::ffff:127.0.0.1", "64:ff9b::a00:1", "2002:7f00:1::", "::10.0.0.1"},
		LinkLocal: {"169.254.169.254", "fe80::1%eth0", "::ffff:169.254.0.1", "64:ff9b::a9fe:a9fe", "fd00:ec2::254", "100.100.100.200"},
	} {
		for _, address := range addresses {
			assert.Equal(t, zone, ZoneOf(netip.MustParseAddr(address)), address)
		}
	}
}

func TestDNSCacheKeepsAnswersAndMissingNamesButNotFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		asked := map[string]int{}
		d := NewDialer(Network{Lookup: func(_ context.Context, name string) ([]netip.Addr, error) {
			if asked[name]++; name == "found" {
				return []netip.Addr{netip.IPv6Loopback()}, nil
			}
			return nil, &net.DNSError{IsNotFound: name == "missing"}
		}}, allowAll)
		for _, wait := range []time.Duration{0, 0, time.Minute, time.Hour} {
			<-time.After(wait)
			for _, name := range []string{"found", "missing", "failing"} {
				_, err := d.Lookup(t.Context(), name)
				assert.Equal(t, name == "found", err == nil)
			}
		}
		assert.Equal(t, map[string]int{"found": 2, "missing": 3, "failing": 4}, asked)
	})
}

func TestASilentAddressMakesWayForTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := NewDialer(Network{
			Lookup: func(context.Context, string) ([]netip.Addr, error) {
				return []netip.Addr{netip.MustParseAddr("2001:db8::1"), netip.MustParseAddr("192.0.2.1")}, nil
			},
			Dial: func(ctx context.Context, address netip.AddrPort) (net.Conn, error) {
				if address.Addr().Is4() {
					<-ctx.Done()
					return nil, ctx.Err()
				}
				assert.Equal(t, "[2001:db8::1]:443", address.String())
				return new(net.TCPConn), nil
			},
		}, allowAll)
		began := time.Now()
		_, _, err := d.Dial(t.Context(), &url.URL{Scheme: "https", Host: "a"})
		require.NoError(t, err)
		assert.Equal(t, headStart, time.Since(began))
	})
}

func TestIdleConnectionsAreBounded(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	address := netip.MustParseAddrPort(server.Listener.Addr().String())
	lookup := func(context.Context, string) ([]netip.Addr, error) { return []netip.Addr{address.Addr()}, nil }
	transport := New(NewDialer(Network{Lookup: lookup}, allowAll), 3, nil, nil)
	for host := range 20 {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, fmt.Sprintf("http://h%d:%d/", host, address.Port()), nil)
		require.NoError(t, err)
		resp, err := transport.RoundTrip(req)
		require.NoError(t, err)
		_, err = io.Copy(io.Discard, resp.Body)
		require.NoError(t, errors.Join(err, resp.Body.Close()))
		assert.EqualValues(t, min(host+1, 3), transport.open.Load())
	}
	assert.LessOrEqual(t, len(transport.idle.byOrigin), 7)
	transport.CloseIdle()
	assert.Zero(t, transport.open.Load())
}
