package redisfrontier

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"log/slog"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/redistest"
)

func TestAnEvictingServerIsRefused(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, "--maxmemory-policy", "allkeys-lru")
	require.ErrorContains(t, open(t, server.URL, Options{}).Start(t.Context(), frontier.Options{}), "allkeys-lru could drop")
	assert.Empty(t, server.Info("db0"))

	server.Do("CONFIG", "SET", "maxmemory-policy", "volatile-lru")
	d := joinPlain(t, server.URL)
	server.Kill()
	server.Revive()
	_, err := d.Acquire(t.Context())
	require.ErrorContains(t, err, "allkeys-lru could drop", "a restart may change the policy")
}

func TestAnOldServerIsRefused(t *testing.T) {
	_, err := judgeInfo("# Server\r\nredis_version:6.2.14\r\n")
	require.ErrorContains(t, err, "Redis 6.2.14")
	appendOnly, err := judgeInfo("redis_version:10.0.0\r\naof_enabled:0\r\n")
	require.NoError(t, err)
	assert.False(t, appendOnly)
}

func TestAnotherFormatIsRefused(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	server.Do("HSET", "crawl:{default}:meta", "format", "3")
	f := open(t, server.URL, Options{})
	require.ErrorContains(t, f.Start(t.Context(), frontier.Options{}), `format "3"`)
	_, err := f.Stats(t.Context())
	require.ErrorContains(t, err, `format "3"`)
}

// The keys were dumped from a crawl that the first release had stopped after 4 URLs.
func TestFormat1IsUpgradedOnlyByARunThatStarts(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	stored, err := os.ReadFile("testdata/format-1.json")
	require.NoError(t, err)
	var dumps map[string][]byte
	require.NoError(t, json.Unmarshal(stored, &dumps))
	for key, dump := range dumps {
		server.Do("RESTORE", key, "0", string(dump))
	}
	meta := func(field string) string {
		value, err := server.Do("HGET", "crawl:{default}:meta", field).ToString()
		require.NoError(t, err)
		return value
	}
	var run frontier.Options
	require.NoError(t, json.Unmarshal([]byte(meta("settings")), &run.Settings))

	require.Error(t, open(t, server.URL, Options{}).Start(t.Context(), frontier.Options{}))
	assert.Equal(t, "1", meta("format"))
	d := join(t, server.URL, Options{}, run)
	assert.Equal(t, "2", meta("format"))
	before := d.Counts()
	require.Positive(t, before.Queued)
	assert.EqualValues(t, 4, before.Done)
	assert.Len(t, d.Drain(), int(before.Queued))
	require.NoError(t, d.Finish())
}

func TestPasswords(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, "--requirepass", "se/cret", "--user", "crawler", "on", ">other", "~crawl:*", "+@all")
	for credentials, o := range map[string]Options{
		":se%2Fcret@": {}, "se%2Fcret@": {}, "crawler:other@": {}, "": {Password: "se/cret"}, "crawler@": {Password: "other"},
	} {
		d := join(t, "redis://"+credentials+server.Address, o, frontier.Options{})
		assert.Empty(t, d.Drain())
		require.NoError(t, d.Finish())
	}
	_, err := Open(t.Context(), "redis://:wrong@"+server.Address, Options{})
	require.EqualError(t, err, server.URL+" refused the user name or password")
	_, err = Open(t.Context(), server.URL, Options{})
	require.EqualError(t, err, server.URL+" needs a password")
}

func TestAMalformedURLIsNotQuoted(t *testing.T) {
	for _, address := range []string{
		"redis://:se/cret@h", "redis://u:12/secret@h", "redis://:12#secret@h", "redis://:12?secret@h", "redis://:%secret@h",
		"redis://:secret@h/zero", "http://:secret@h", "redis:secret@h", "redis://:secret@h:port",
	} {
		_, _, err := parseAddress(address, Options{})
		assert.Equal(t, ErrAddress, err, address)
	}
	_, shown, err := parseAddress("rediss://u:secret@h:1/2?password=secret", Options{})
	require.NoError(t, err)
	assert.Equal(t, "rediss://h:1/2", shown)
}

func TestAServerThatHasStoppedIsNamedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	server.Kill()
	_, err := Open(t.Context(), "redis://:secret@"+server.Address, Options{Patience: time.Millisecond})
	require.ErrorContains(t, err, server.URL+" cannot be reached")
	assert.NotContains(t, err.Error(), "secret")
}

func TestAFreezeSpendsNoPatience(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, calls := server{logger: slog.New(slog.DiscardHandler)}, 0
		require.NoError(t, s.persist(t.Context(), time.Minute, func() error {
			if calls++; calls > 1 {
				return nil
			}
			time.Sleep(time.Hour)
			return context.DeadlineExceeded
		}))
	})
}

func TestTLS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil) // its certificate is for 127.0.0.1
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "server.pem")
	require.NoError(t, os.WriteFile(file, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))
	address := redistest.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	redistest.Start(t, "--tls-port", port, "--tls-cert-file", file, "--tls-key-file", file, "--tls-auth-clients", "no")

	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	d := join(t, "rediss://"+address, Options{TLS: &tls.Config{RootCAs: roots}}, frontier.Options{})
	d.Seed(entry("a", "/", 0))
	assert.Equal(t, []string{"http://a/"}, d.Drain())
	_, err = Open(t.Context(), "rediss://"+address, Options{})
	require.ErrorContains(t, err, "unknown authority")
}
