package urls

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseSeed(t *testing.T) {
	for seed, want := range map[string]string{
		" HTTP://Example.com:80#x ": "http://example.com/",
		"example.com":               "https://example.com/",
		"Example.com:8443/a b?c":    "https://example.com:8443/a%20b?c",
		"example.com/?u=http://b/":  "https://example.com/?u=http://b/",
		"example.com/@me":           "https://example.com/@me",
		"localhost":                 "https://localhost/",
		"localhost:8080":            "https://localhost:8080/",
		"127.0.0.1:81":              "https://127.0.0.1:81/",
		"[::1]:81":                  "https://[::1]:81/",
		"//example.com/a":           "https://example.com/a",
		"bücher.example":            "https://xn--bcher-kva.example/",
	} {
		got, user, err := ParseSeed(seed)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		assert.Nil(t, user)
	}
}

func TestParseSeedDecodesCredentials(t *testing.T) {
	got, user, err := ParseSeed("http://me%40x:50%:p@ss@example.com/")
	require.NoError(t, err)
	assert.Equal(t, "http://example.com/", got)
	assert.Equal(t, url.UserPassword("me@x", "50%:p@ss"), user)
}

func TestParseSeedSaysWhatIsWrongAndKeepsSecrets(t *testing.T) {
	for seed, want := range map[string]error{
		" ":                        errEmptySeed,
		"ftp://me:s3cret@a/":       ErrScheme,
		"me:s3cret@example.com":    ErrScheme,
		"mailto:me@example.com":    ErrScheme,
		"me@example.com":           errBareUser,
		"j.doe:s3cret@example.com": errBareUser,
		"http://me:s3cret@[oops":   errHost,
		"http://me:s3cret/x@a/":    errPort,
		"http://me:s3cret":         errPort,
		"http://me:s3cret@":        errNoHost,
		"example.com:99999":        errPort,
		"two words":                errNotSeed,
		"a.com,b.com":              errNotSeed,
		"./site":                   errNotSeed,
		"/var/www":                 errNotSeed,
		"http//example.com":        errNotSeed,
		"1.5":                      errNotSeed,
	} {
		_, _, err := ParseSeed(seed)
		require.ErrorIs(t, err, want, seed)
		assert.NotContains(t, err.Error(), "s3cret")
	}
	_, _, err := ParseSeed("http://[oops\x1b")
	assert.EqualError(t, err, `cannot crawl "http://[oops\x1b": the host is not a valid name or IP address`)
	_, _, err = ParseSeed("ftp://me:pw@example.com:21/a")
	assert.ErrorContains(t, err, `"ftp://…@example.com:21/a"`)
}
