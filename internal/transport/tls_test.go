package transport

import (
	"bufio"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func get(t *testing.T, transport *Transport, address string) (string, error) {
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	resp, err := transport.RoundTrip(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	content, err := io.ReadAll(resp.Body)
	return string(content), err
}

func hello(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "hello") }

func serveTLS(t *testing.T, config *tls.Config, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog, server.TLS = log.New(io.Discard, "", 0), config
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func trusting(t *testing.T, root *x509.Certificate, d *Dialer, proxy func(*http.Request) (*url.URL, error)) *Transport {
	roots := x509.NewCertPool()
	roots.AddCert(root)
	transport := New(d, 8, &tls.Config{RootCAs: roots}, proxy)
	t.Cleanup(transport.CloseIdle)
	return transport
}

func TestAServerWithOnlyRSAKeyExchangeIsReached(t *testing.T) {
	server := serveTLS(t, &tls.Config{MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_256_CBC_SHA}}, hello)
	content, err := get(t, trusting(t, server.Certificate(), NewDialer(Network{}, allowAll), nil), server.URL)
	require.NoError(t, err)
	assert.Equal(t, "hello", content)
}

func TestWhatIsSentOnAnIdleConnectionIsNotTheNextAnswer(t *testing.T) {
	// The first answer fills the read buffer exactly, so that what follows it stays in the TLS layer or the socket.
	for scheme, size := range map[string]int{"http": readBuffer, "https": tlsReadBuffer} {
		t.Run(scheme, func(t *testing.T) {
			head := okLine + "X: "
			first := head + strings.Repeat("x", size-len(head+"\r\n"+sized)) + "\r\n" + sized
			done := make(chan struct{})
			handler := func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/first" {
					hello(w, r)
					return
				}
				socket, _, err := http.NewResponseController(w).Hijack()
				if assert.NoError(t, err) {
					defer socket.Close()
					_, _ = io.WriteString(socket, first+okLine+"Content-Length: 5\r\n\r\nstray")
					<-done
				}
			}
			defer close(done)
			secure := serveTLS(t, &tls.Config{DynamicRecordSizingDisabled: true}, handler)
			plain := httptest.NewServer(http.HandlerFunc(handler))
			t.Cleanup(plain.Close)
			transport, origin := trusting(t, secure.Certificate(), NewDialer(Network{}, allowAll), nil), map[string]string{"http": plain.URL, "https": secure.URL}[scheme]
			for _, step := range [][2]string{{"/", "hello"}, {"/first", "body"}, {"/second", "hello"}} {
				content, err := get(t, transport, origin+step[0])
				require.NoError(t, err)
				assert.Equal(t, step[1], content)
			}
		})
	}
}

func TestAQuietTLSConnectionIsKept(t *testing.T) {
	server := serveTLS(t, nil, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.RemoteAddr) })
	transport, clients := trusting(t, server.Certificate(), NewDialer(Network{}, allowAll), nil), map[string]bool{}
	for range 3 {
		client, err := get(t, transport, server.URL)
		require.NoError(t, err)
		clients[client] = true
	}
	assert.Len(t, clients, 1)
}

// issue makes an authority's certificate, or a leaf if the name has a dot.
func issue(t testing.TB, name string, issuer *tls.Certificate, issuerURL ...string) *tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		BasicConstraintsValid: true, IsCA: !strings.Contains(name, "."), DNSNames: []string{name}, IssuingCertificateURL: issuerURL}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	require.NoError(t, err)
	leaf, err := x509.ParseCertificate(der)
	require.NoError(t, err)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}
}

func bundleOf(t testing.TB, der []byte) []byte {
	b := bundle{Type: asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 7, 2}}
	b.Signed.Digests, b.Signed.Content = asn1.RawValue{Tag: asn1.TagSet, IsCompound: true}, asn1.RawValue{Tag: asn1.TagSequence, IsCompound: true}
	b.Signed.Certificates = asn1.RawValue{Class: asn1.ClassContextSpecific, IsCompound: true, Bytes: der}
	encoded, err := asn1.Marshal(b)
	require.NoError(t, err)
	return encoded
}

// tunnel is a proxy that sends CONNECT to one address, and answers plain requests itself.
func tunnel(to string, plain http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			plain.ServeHTTP(w, r)
			return
		}
		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		server, err := net.Dial("tcp", to)
		if err != nil {
			return
		}
		_, _ = io.WriteString(client, okLine+"\r\n")
		go func() {
			_, _ = bufio.NewReader(client).WriteTo(server)
			_ = server.Close()
		}()
		_, _ = io.Copy(client, server)
	}
}

func TestAMissingIntermediateIsFetched(t *testing.T) {
	root, stranger := issue(t, "root", nil), issue(t, "stranger", nil)
	middle := issue(t, "middle", root)
	lower, forged := issue(t, "lower", middle, "http://ca.test/middle.der"), issue(t, "forged", stranger, "http://ca.test/stranger.der")
	endless := issue(t, "endless", stranger, "http://ca.test/endless.der")
	files := map[string][]byte{
		"/middle.der": middle.Leaf.Raw, "/lower.der": lower.Leaf.Raw, "/forged.der": forged.Leaf.Raw, "/stranger.der": stranger.Leaf.Raw, "/endless.der": endless.Leaf.Raw,
		"/middle.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: middle.Leaf.Raw}), "/middle.p7c": bundleOf(t, middle.Leaf.Raw),
	}
	authority := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/middle.der", http.StatusFound)
			return
		}
		_, _ = w.Write(files[r.URL.Path])
	})
	for name, c := range map[string]struct {
		leaf    *tls.Certificate
		proxied bool
		failure string
	}{
		"DER":                  {leaf: issue(t, "site.test", middle, "ldap://ca.test/", "http://ca.test/nothing", "http://ca.test/middle.der")},
		"PEM":                  {leaf: issue(t, "site.test", middle, "http://ca.test/middle.pem")},
		"PKCS 7":               {leaf: issue(t, "site.test", middle, "http://ca.test/middle.p7c")},
		"redirected":           {leaf: issue(t, "site.test", middle, "http://ca.test/moved")},
		"two are missing":      {leaf: issue(t, "site.test", lower, "http://ca.test/lower.der")},
		"through a proxy":      {leaf: issue(t, "site.test", middle, "http://ca.test/middle.der"), proxied: true},
		"an unknown root":      {leaf: issue(t, "site.test", forged, "http://ca.test/forged.der"), failure: "unknown authority"},
		"a loop":               {leaf: issue(t, "site.test", endless, "http://ca.test/endless.der"), failure: "unknown authority"},
		"another host's leaf":  {leaf: issue(t, "other.test", middle, "http://ca.test/middle.der"), failure: "not site.test"},
		"an address not to go": {leaf: issue(t, "site.test", middle, "http://inner.test/middle.der"), failure: "guarded"},
	} {
		t.Run(name, func(t *testing.T) {
			site := serveTLS(t, &tls.Config{Certificates: []tls.Certificate{*c.leaf}}, hello).Listener.Addr().String()
			plain := httptest.NewServer(tunnel(site, authority))
			t.Cleanup(plain.Close)
			var dialled sync.Map
			// Every connection goes to one of the two servers above, whatever its address.
			d := NewDialer(Network{
				Lookup: func(_ context.Context, name string) ([]netip.Addr, error) {
					if name == "inner.test" {
						return []netip.Addr{netip.MustParseAddr("10.0.0.1")}, nil
					}
					return []netip.Addr{netip.MustParseAddr("203.0.113.1")}, nil
				},
				Dial: func(_ context.Context, address netip.AddrPort) (net.Conn, error) {
					if dialled.Store(ZoneOf(address.Addr()), true); address.Port() == 443 {
						return net.Dial("tcp", site)
					}
					return net.Dial("tcp", plain.Listener.Addr().String())
				},
			}, func(_ context.Context, _ string, address netip.Addr) error {
				if ZoneOf(address) != Public {
					return errors.New("guarded")
				}
				return nil
			})
			var proxy func(*http.Request) (*url.URL, error)
			if c.proxied {
				proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: "proxy.test"})
			}
			content, err := get(t, trusting(t, root.Leaf, d, proxy), "https://site.test/")
			_, private := dialled.Load(Private)
			assert.False(t, private)
			if c.failure != "" {
				assert.ErrorContains(t, err, c.failure)
				assert.ErrorAs(t, err, new(*tls.CertificateVerificationError))
				return
			}
			require.NoError(t, err)
			assert.Equal(t, "hello", content)
		})
	}
}

func FuzzIssuers(f *testing.F) {
	der := issue(f, "root", nil).Leaf.Raw
	f.Add(der)
	f.Add(bundleOf(f, der))
	f.Add(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
	f.Fuzz(func(t *testing.T, content []byte) {
		issuers, err := parseIssuers(content)
		assert.Equal(t, err == nil, len(issuers) > 0)
	})
}
