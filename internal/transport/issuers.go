package transport

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// issuerFetches bounds the certificates that are fetched for one chain.
	issuerFetches = 5
	issuerBytes   = 64 << 10
	issuerTimeout = 10 * time.Second
	keptIssuers   = 256
	keptHosts     = 1024
	// leavesPerHost allows for a host whose machines have different certificates.
	leavesPerHost = 4
)

// chains completes the certificate chains of servers that leave out an intermediate, as browsers do.
//
// crypto/tls takes no intermediates but the server's. So a leaf that failed is verified here,
// with the issuers that it names, and that very leaf is then trusted for that host alone.
// The next handshake still checks its name, its dates and the server's key.
type chains struct {
	issuers *lru.Cache[string, []*x509.Certificate] // by URL
	leaves  *lru.Cache[string, []*x509.Certificate] // by host name
}

func newChains() chains {
	issuers, _ := lru.New[string, []*x509.Certificate](keptIssuers) // fails only for a size below 1
	leaves, _ := lru.New[string, []*x509.Certificate](keptHosts)
	return chains{issuers, leaves}
}

// configFor returns base, or a copy that also trusts the host's verified leaves.
func (c chains) configFor(base *tls.Config, name string) *tls.Config {
	leaves, ok := c.leaves.Get(name)
	if !ok {
		return base
	}
	config := base.Clone()
	if base.RootCAs != nil {
		config.RootCAs = base.RootCAs.Clone()
	} else if config.RootCAs, _ = x509.SystemCertPool(); config.RootCAs == nil {
		return base
	}
	for _, leaf := range leaves {
		config.RootCAs.AddCert(leaf)
	}
	return config
}

// lacksIssuer returns what a server presented, if err is for want of a certificate that it says where to get.
func lacksIssuer(err error) []*x509.Certificate {
	failed, ok := errors.AsType[*tls.CertificateVerificationError](err)
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); !ok || !unknown || len(issuerURLs(failed.UnverifiedCertificates)) == 0 {
		return nil
	}
	return failed.UnverifiedCertificates
}

func issuerURLs(certificates []*x509.Certificate) (addresses []string) {
	for _, c := range certificates {
		addresses = append(addresses, c.IssuingCertificateURL...)
	}
	return slices.DeleteFunc(addresses, func(a string) bool { return !strings.HasPrefix(a, "http://") && !strings.HasPrefix(a, "https://") })
}

// completeChain fetches issuers until the presented leaf verifies, and then trusts it for the request's host.
func (t *Transport) completeChain(req *http.Request, presented []*x509.Certificate) error {
	ctx, cancel := context.WithTimeout(req.Context(), issuerTimeout)
	defer cancel()
	name, leaf := req.URL.Hostname(), presented[0]
	options := x509.VerifyOptions{Roots: t.tls.RootCAs, Intermediates: x509.NewCertPool()}
	if t.tls.Time != nil {
		options.CurrentTime = t.tls.Time()
	}
	for _, c := range presented[1:] {
		options.Intermediates.AddCert(c)
	}
	var failure error
	for i, queue := 0, issuerURLs(presented); i < min(len(queue), issuerFetches); i++ {
		issuers, err := t.fetchIssuers(ctx, queue[i], req.UserAgent())
		if err != nil {
			failure = err
			continue
		}
		for _, c := range issuers {
			options.Intermediates.AddCert(c)
		}
		if _, failure = leaf.Verify(options); failure == nil {
			known, _ := t.chains.leaves.Get(name)
			t.chains.leaves.Add(strings.Clone(name), append([]*x509.Certificate{leaf}, known[:min(len(known), leavesPerHost-1)]...))
			return nil
		}
		queue = append(queue, issuerURLs(issuers)...)
	}
	return failure
}

// fetchIssuers goes through the address guard and any proxy, and carries no secret.
func (t *Transport) fetchIssuers(ctx context.Context, address, userAgent string) ([]*x509.Certificate, error) {
	if issuers, ok := t.chains.issuers.Get(address); ok {
		return issuers, nil
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", userAgent)
	resp, err := (&http.Client{Transport: sender(t.send)}).Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%.200q answered %d", address, resp.StatusCode)
	}
	content, err := io.ReadAll(io.LimitReader(resp.Body, issuerBytes))
	if err != nil {
		return nil, err
	}
	issuers, err := parseIssuers(content)
	if err != nil {
		return nil, fmt.Errorf("%.200q: %w", address, err)
	}
	t.chains.issuers.Add(address, issuers)
	return issuers, nil
}

type sender func(*http.Request) (*http.Response, error)

func (s sender) RoundTrip(req *http.Request) (*http.Response, error) { return s(req) }

// A bundle is the start of a PKCS #7 message, as a .p7c file holds it.
type bundle struct {
	Type   asn1.ObjectIdentifier
	Signed struct {
		Version          int
		Digests, Content asn1.RawValue
		Certificates     asn1.RawValue `asn1:"tag:0"`
	} `asn1:"explicit,tag:0"`
}

// parseIssuers reads certificates or a bundle of them, in DER or PEM.
func parseIssuers(content []byte) ([]*x509.Certificate, error) {
	var der []byte
	for block, rest := pem.Decode(content); block != nil; block, rest = pem.Decode(rest) {
		der = append(der, block.Bytes...)
	}
	if der == nil {
		der = content
	}
	var b bundle
	if _, err := asn1.Unmarshal(der, &b); err == nil {
		der = b.Signed.Certificates.Bytes
	}
	issuers, err := x509.ParseCertificates(der)
	if err == nil && len(issuers) == 0 {
		err = errors.New("it holds no certificate")
	}
	return issuers, err
}
