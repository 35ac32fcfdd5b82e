package redisfrontier

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"io"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/redistest"
)

func TestAUserNeedsNoDangerousCommand(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	server.Do("ACL", "SETUSER", "crawl", "on", ">secret", "~crawl:*", "+@all", "-@dangerous")
	d := joinPlain(t, "redis://crawl:secret@"+server.Address)
	d.Seed(pages("a", 2)...)
	assert.Len(t, d.Drain(), 2)
}

// selfSigned writes one file with a key and a certificate for 127.0.0.1, which is its own authority.
func selfSigned(t *testing.T) string {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}},
		IsCA: true, BasicConstraintsValid: true}
	template.Subject.CommonName = "test"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "both.pem")
	require.NoError(t, os.WriteFile(path, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))
	return path
}

func TestAClientCertificateIsPresented(t *testing.T) {
	t.Parallel()
	file, address := selfSigned(t), redistest.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	redistest.Start(t, "--tls-port", port, "--tls-cert-file", file, "--tls-key-file", file, "--tls-ca-cert-file", file)
	d := joinPlain(t, "rediss://"+address+"?cacert="+file+"&cert="+file)
	d.Seed(pages("a", 2)...)
	assert.Len(t, d.Drain(), 2)
}

// oneAddress passes each new connection to the server that is named at that moment.
func oneAddress(t *testing.T, target *atomic.Pointer[redistest.Server]) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var relays sync.WaitGroup
	t.Cleanup(func() {
		listener.Close()
		relays.Wait()
	})
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		to.Close()
	}
	relays.Go(func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", target.Load().Address); assert.NoError(t, err) {
				relays.Go(func() { relay(far, near) })
				relays.Go(func() { relay(near, far) })
			}
		}
	})
	return "redis://" + listener.Addr().String()
}

func TestAFailoverBehindOneAddressIsFollowed(t *testing.T) {
	t.Parallel()
	old, heir := redistest.Start(t, "--repl-diskless-sync-delay", "0"), redistest.Start(t)
	follow := func(replica, primary *redistest.Server) {
		host, port, _ := net.SplitHostPort(primary.Address)
		replica.Do("REPLICAOF", host, port)
	}
	var primary atomic.Pointer[redistest.Server]
	primary.Store(old)
	d := join(t, oneAddress(t, &primary), Options{Patience: 20 * time.Second}, frontier.Options{})
	d.Seed(pages("a", 2)...)
	d.Counts()
	follow(heir, old)
	eventually(t, func() bool { return heir.Info("master_link_status") == "up" })

	follow(old, heir)
	heir.Do("REPLICAOF", "NO", "ONE")
	primary.Store(heir)
	assert.Len(t, d.Drain(), 2)
}
