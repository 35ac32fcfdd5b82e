package audit

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/crawler/folder"
	"github.com/crawl/crawl/internal/testweb"
)

func TestACertificateIsReportedInItsLastFourteenDays(t *testing.T) {
	for days, fires := range map[time.Duration]bool{13: true, 15: false} {
		public, private, err := ed25519.GenerateKey(nil)
		require.NoError(t, err)
		template := &x509.Certificate{NotAfter: time.Now().Add(days * 24 * time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
		der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
		require.NoError(t, err)
		leaf, err := x509.ParseCertificate(der)
		require.NoError(t, err)
		server := httptest.NewUnstartedServer(testweb.New(site{"/": testweb.Links()}))
		server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
		server.StartTLS()
		t.Cleanup(server.Close)
		trusting := &tls.Config{RootCAs: x509.NewCertPool()}
		trusting.RootCAs.AddCert(leaf)

		r := run(t, crawler.Crawler{TLS: trusting}, Options{}, server.URL)
		assert.EqualValues(t, 1, r.Pages)
		assert.Equal(t, fires, strings.Contains(brief(r), "certificate_expiring"), days)
	}
}

func TestAFileIsOnePageUnderAllItsNames(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"index.html": sound("/", "BODY", anchors("/x", "/index.html")), "x.html": sound("/x", "BODY", "\n<img src=/x.html width=1 height=1>"),
		"alone.html": sound("/alone"), "404.html": "<p>Not here", "robots.txt": "Sitemap: https://a/map.txt\nnonsense",
		"map.txt": "https://a/\nhttps://a/x\nhttps://a/alone",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	local, err := folder.Open(dir, "")
	require.NoError(t, err)
	defer local.Close()
	files, err := check.NewFolder(local, nil, nil)
	require.NoError(t, err)

	r := run(t, crawler.Crawler{Plugins: []crawler.Plugin{local.Plugin()}}, Options{Check: check.Options{Folder: files, Offline: true}}, files.Seeds...)
	assert.Equal(t, "orphan /alone.html, robots_invalid /robots.txt, image_alt_missing /x.html", brief(r))
	var text strings.Builder
	require.NoError(t, r.Write(&text, check.Format{Name: "text"}, Error))
	assert.Contains(t, text.String(), filepath.Join(dir, "x.html")+":6  The image has no alt attribute.")
	assert.Contains(t, text.String(), filepath.Join(dir, "robots.txt")+":2 ")
}

func TestALinkIsNotReportedAgainOnAViewOfItsPage(t *testing.T) {
	pages := site{"/": home("/gone", "/?rev=1"), "/?rev=1": page("/", "HEAD", noIndexTag, "BODY", anchors("/gone", "/lost"))}
	assert.Equal(t, "broken_link /, broken_link /?rev=1", brief(audited(t, pages, Options{})))
}

func TestASiteThatAnswersEverythingWithItsHomePage(t *testing.T) {
	front := page("/", canonical("/"), "", "BODY", anchors("/old", "/index.php"))
	findings := brief(audited(t, site{"*": front}, Options{}))
	assert.Contains(t, findings, "soft_404 /old")
	assert.Equal(t, 1, strings.Count(findings, "soft_404"))
}

func TestABaselineLeavesOutWhatIsKnownAndNamesWhatIsFixed(t *testing.T) {
	var known bytes.Buffer
	require.NoError(t, audited(t, site{"/": home("/gone", "/mended")}, Options{}).Write(&known, check.Format{Name: "jsonl"}, Error))
	baseline, err := ReadBaseline(&known, Rules())
	require.NoError(t, err)
	r := audited(t, site{"/": page("/", "BODY", "\n\n"+anchors("/gone"), "lang=en", "")}, Options{Check: check.Options{Baseline: baseline}})
	assert.Equal(t, "lang_missing /", brief(r))
	assert.Equal(t, "Left out 1 known finding.\nFixed since the baseline: 1 finding.\n  broken_link https://a/mended on https://a/",
		baseline.Summary(func(check.Known) bool { return true }))
}

func TestFormats(t *testing.T) {
	r := audited(t, site{"/": page("/", "BODY", "<a href=/gone>=1\x1b</a><a href=https://b/gone>b</a><h3>c</h3>")}, Options{Check: check.Options{OutsideWarns: true}})
	for name, want := range map[string]string{
		"jsonl":  `{"rule":"broken_link","severity":"warning","page":"https://a/","line":5,"text":"b","url":"https://b/gone","message":"The link fails: 404 Not Found.","status":404}`,
		"csv":    "broken_link,error,https://a/,,5,'=1",
		"github": "::notice title=heading_order::https://a/: An h3 follows an h1. \"c\"\n",
		"junit":  `tests="3" failures="2" errors="0" skipped="1"`,
		"text":   "error: Broken links (broken_link): 2 findings on 1 page\n",
	} {
		var out strings.Builder
		require.NoError(t, r.Write(&out, check.Format{Name: name, Terminal: true}, Warning))
		assert.Contains(t, out.String(), want)
		if name != "csv" {
			assert.NotContains(t, out.String(), "\x1b", name)
		}
	}
}

func TestARuleMustBeWhole(t *testing.T) {
	for want, rule := range map[string]Rule{
		"name": {Name: "orphan", Severity: Notice}, "severity": {Name: "mine", Severity: "grave"}, "no test": {Name: "mine", Severity: Notice},
	} {
		_, err := New(Options{Rules: append(Rules(), rule)})
		assert.ErrorContains(t, err, want)
	}
}
