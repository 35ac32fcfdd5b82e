package audit

import (
	"crypto/tls"
	"crypto/x509"
	"strings"
	"sync"
	"time"

	"github.com/crawl/crawl/internal/urls"
)

// certificates are those that the crawl has been shown, and that end soon.
type certificates struct {
	mu     sync.Mutex
	ending map[presented]*x509.Certificate
}

// presented has no name if the server was reached by its address.
type presented struct{ name, signature string }

// watch returns a copy of a configuration that shows each handshake to c.
func (c *certificates) watch(config *tls.Config) *tls.Config {
	if config = config.Clone(); config == nil {
		config = new(tls.Config)
	}
	c.ending = map[presented]*x509.Certificate{}
	verify := config.VerifyConnection
	config.VerifyConnection = func(state tls.ConnectionState) error {
		if chain := state.PeerCertificates; len(chain) > 0 && time.Until(chain[0].NotAfter) < certificateNotice {
			c.mu.Lock()
			c.ending[presented{state.ServerName, string(chain[0].Signature)}] = chain[0]
			c.mu.Unlock()
		}
		if verify == nil {
			return nil
		}
		return verify(state)
	}
	return config
}

func (c *certificates) endOf(origin string) (end time.Time, soon bool) {
	host, secure := strings.CutPrefix(origin, "https://")
	name := urls.Hostname(host)
	for p, certificate := range c.ending {
		if secure && (p.name == name || p.name == "" && certificate.VerifyHostname(name) == nil) {
			return certificate.NotAfter, true
		}
	}
	return end, false
}
