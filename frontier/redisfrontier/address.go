package redisfrontier

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/redis/rueidis"
)

// ErrAddress refuses a server's URL. It does not quote it, since any part of a malformed one may be a password.
var ErrAddress = errors.New("the server's URL must look like redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], " +
	"or start with rediss:// for TLS; in a password, write / ? # % as %2F %3F %23 %25")

const connectionBuffer = 64 << 10

// parseAddress returns the client's options, and the URL without its secrets.
func parseAddress(address string, o Options) (rueidis.ClientOption, string, error) {
	u, err := url.Parse(address)
	// An @ after the host means that a password has ended the host early.
	if err != nil || u.Opaque != "" || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return rueidis.ClientOption{}, "", ErrAddress
	}
	option, err := rueidis.ParseURL(address)
	if err != nil {
		return option, "", ErrAddress
	}
	if _, hasPassword := u.User.Password(); !hasPassword && o.Password == "" {
		option.Username, option.Password = "", option.Username // as redis-cli reads redis://PASSWORD@HOST
	}
	option.Password = cmp.Or(option.Password, o.Password)
	if option.TLSConfig != nil && o.TLS != nil {
		name := option.TLSConfig.ServerName
		option.TLSConfig = o.TLS.Clone()
		option.TLSConfig.ServerName = cmp.Or(o.TLS.ServerName, name)
	}
	if err := addCertificates(option.TLSConfig, u.Query()); err != nil {
		return option, "", err
	}
	option.Sentinel.TLSConfig = option.TLSConfig
	option.DisableCache, option.DisableRetry = true, true
	option.PipelineMultiplex = -1  // one connection
	option.AlwaysPipelining = true // or a call could not be cancelled
	option.ReadBufferEachConn, option.WriteBufferEachConn = connectionBuffer, connectionBuffer
	return option, (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String(), nil
}

// addCertificates reads the files that a URL's cert, key and cacert name, which are redis-cli's words.
func addCertificates(config *tls.Config, query url.Values) error {
	certificate, authority := query.Get("cert"), query.Get("cacert")
	if config == nil && certificate+authority != "" {
		return errors.New("the server's URL names a certificate, so it must start with rediss://")
	}
	if certificate != "" {
		pair, err := tls.LoadX509KeyPair(certificate, cmp.Or(query.Get("key"), certificate))
		if err != nil {
			return fmt.Errorf("reading the client certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if authority != "" {
		text, err := os.ReadFile(authority)
		if err != nil {
			return fmt.Errorf("reading cacert: %w", err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(text) {
			return fmt.Errorf("%s holds no certificate in PEM form", authority)
		}
	}
	return nil
}
