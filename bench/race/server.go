package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"math/big"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A server plays every host of a workload, and keeps count of how it is treated.
type server struct {
	workload
	web     web
	hosts   map[string]int
	robots  *file
	seeds   []string
	service *http.Server

	mu    sync.Mutex
	asked map[string]bool
	open  []int
	seen  conduct
}

// conduct is what the server saw of one run.
type conduct struct{ pages, repeats, forbidden, mostOpen int }

func address(host int) string { return fmt.Sprintf("127.1.%d.%d", host/250, host%250+1) }

// serve starts the server, and writes the files seeds, job.toml and ca.pem in the current folder.
func serve(w workload) (*server, error) {
	content, err := w.web()
	if err != nil {
		return nil, err
	}
	s := &server{workload: w, web: content, hosts: map[string]int{}, asked: map[string]bool{}, open: make([]int, content.hosts)}
	s.robots = newFile("text/plain", fmt.Appendf(nil, "User-agent: *\nDisallow: /private/\nCrawl-delay: %g\n", w.crawlDelay.Seconds()))
	scheme, seeds := map[bool]string{false: "http", true: "https"}[w.secure], ""
	for host := range content.hosts {
		s.hosts[address(host)] = host
		seeds += scheme + "://" + address(host) + "/\n"
	}
	config, err := s.certify()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp4", ":"+scheme)
	if err != nil {
		return nil, err
	}
	s.service = &http.Server{Handler: s, TLSConfig: config, ErrorLog: log.New(io.Discard, "", 0)}
	go func() {
		if w.secure {
			_ = s.service.ServeTLS(listener, "", "") // it ends when the service is closed
		} else {
			_ = s.service.Serve(listener)
		}
	}()
	if w.listed {
		var list []byte
		for host := range content.hosts {
			for n := range content.pages {
				list = fmt.Appendf(list, "%s://%s%s\n", scheme, address(host), pagePath(n))
			}
		}
		seeds = string(list)
	}
	s.seeds = strings.Fields(seeds)
	return s, errors.Join(os.WriteFile("seeds", []byte(seeds), 0o600), os.WriteFile("job.toml", s.settings(), 0o600))
}

// settings describe the plain crawl, with a table for each host.
func (s *server) settings() []byte {
	b := []byte("input = 'seeds'\noutput = 'out.jsonl'\nquiet = true\n")
	for name := range s.hosts {
		b = fmt.Appendf(b, "[host.'http://%s']\nper-host = 1\nheader = ['X-Bench: 1']\n", name)
	}
	return b
}

// urlsFor returns the seeds or, for the tool that reads one page, each page up to a crawl_site's limit.
func (s *server) urlsFor(tool string) (urls []string) {
	if tool != "read_page" {
		return s.seeds
	}
	for host, seed := range s.seeds {
		paths := s.web.paths(host)
		for _, path := range paths[:min(len(paths), largestCall["crawl_site"])] {
			urls = append(urls, seed+(&url.URL{Path: path}).EscapedPath()[1:])
		}
	}
	return urls
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host, found := s.hosts[r.Host], s.robots
	if r.URL.Path != "/robots.txt" {
		found = s.web.file(host, r.URL.Path)
	}
	s.count(host, r.Host+r.RequestURI, found)
	time.Sleep(s.latency)
	s.mu.Lock()
	s.open[host]-- // before the reply, so that a prompt next request is no overlap
	s.mu.Unlock()

	if found == nil {
		http.NotFound(w, r)
		return
	}
	body := found.body
	if s.validators {
		tag := `"` + strconv.Itoa(len(body)) + `"`
		if w.Header().Set("ETag", tag); r.Header.Get("If-None-Match") == tag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	if s.secure && strings.HasPrefix(found.contentType, "text/") && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		body = found.gzipped()
		w.Header().Set("Content-Encoding", "gzip")
	}
	w.Header().Set("Content-Type", found.contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body) // a crawler may hang up
}

func (s *server) count(host int, url string, found *file) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[host]++
	s.seen.mostOpen = max(s.seen.mostOpen, s.open[host])
	switch {
	case s.asked[url]:
		s.seen.repeats++
	case strings.Contains(url, "/private/"):
		s.seen.forbidden++
	case found != nil && strings.HasPrefix(found.contentType, "text/html"):
		s.seen.pages++
	}
	s.asked[url] = true
}

func (s *server) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked, s.seen = map[string]bool{}, conduct{}
}

func (s *server) stop() (conduct, error) {
	err := s.service.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen, err
}

// certify makes a throwaway authority, and a certificate from it for each host.
func (s *server) certify() (*tls.Config, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := func(serial int, name string) *x509.Certificate {
		return &x509.Certificate{SerialNumber: big.NewInt(int64(serial)), Subject: pkix.Name{CommonName: name},
			NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour)}
	}
	authority := template(1, "bench")
	authority.IsCA, authority.BasicConstraintsValid, authority.KeyUsage = true, true, x509.KeyUsageCertSign
	root, err := x509.CreateCertificate(rand.Reader, authority, authority, key.Public(), key)
	if err != nil {
		return nil, err
	}
	certificates := map[string]*tls.Certificate{}
	for name, host := range s.hosts {
		leaf := template(host+2, name)
		leaf.IPAddresses, leaf.ExtKeyUsage = []net.IP{net.ParseIP(name)}, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
		signed, err := x509.CreateCertificate(rand.Reader, leaf, authority, key.Public(), key)
		if err != nil {
			return nil, err
		}
		certificates[name] = &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}
	}
	config := &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		return certificates[hello.Conn.LocalAddr().(*net.TCPAddr).IP.String()], nil
	}}
	return config, os.WriteFile("ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root}), 0o600)
}
