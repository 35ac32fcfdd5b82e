package transport

import (
	"context"
	"crypto/tls"
	"net"
)

const tlsSessions = 2048

// clientConfig fills in what the caller's configuration, which may be nil, leaves open.
func clientConfig(config *tls.Config) *tls.Config {
	if config = config.Clone(); config == nil {
		config = &tls.Config{}
	}
	config.NextProtos = []string{"http/1.1"} // at one request a host, HTTP/2 only costs
	if config.ClientSessionCache == nil {
		config.ClientSessionCache = tls.NewLRUClientSessionCache(tlsSessions)
	}
	if config.Renegotiation == tls.RenegotiateNever {
		config.Renegotiation = tls.RenegotiateOnceAsClient
	}
	if config.CipherSuites == nil {
		// Browsers still offer RSA key exchange. crypto/tls puts it last, whatever the order here.
		config.CipherSuites = []uint16{tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
			tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA}
		for _, suite := range tls.CipherSuites() {
			config.CipherSuites = append(config.CipherSuites, suite.ID)
		}
	}
	return config
}

func (t *Transport) handshake(ctx context.Context, socket net.Conn, name string) (net.Conn, error) {
	config := t.chains.configFor(t.tls, name).Clone()
	if config.ServerName == "" {
		config.ServerName = name
	}
	secured := tls.Client(socket, config)
	return secured, secured.HandshakeContext(ctx)
}
