package main

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/crawl/crawl/internal/rendertest"
	"github.com/crawl/crawl/internal/testweb"
)

func signingIn(origin, password string, args ...string) []string {
	return slices.Concat(args, []string{"--login", origin + "/login", "--login-field", "user=me", "--login-field", "pass=" + password, origin})
}

func TestEveryCommandSignsInAndKeepsNoSecret(t *testing.T) {
	for _, command := range [][]string{{"list", "--state", "state", "-o", "out.jsonl"}, {"check"}, {"audit", "-o", "out.jsonl", "--fail-on", "error"}, {"mirror", "--dir", "copy"}} {
		t.Run(command[0], func(t *testing.T) {
			t.Chdir(t.TempDir())
			club := &testweb.Club{Pages: 12, Uses: 7}
			site := club.Site()
			site["/sitemap.xml"] = http.NotFound
			r := crawl(t, signingIn(testweb.New(site).Serve(t), testweb.ClubPassword, append(command, "-v", "--warc", "a.warc")...)...)
			require.Zero(t, r.status, r.stderr+r.stdout)
			assert.Regexp(t, `200 \(1[23]\)`, r.stderr) // audit also asks for a page that should be missing
			assert.NotContains(t, r.stderr, "302")
			assert.Greater(t, club.Posts(), 1)

			kept := r.stdout + r.stderr
			require.NoError(t, filepath.WalkDir(".", func(path string, d fs.DirEntry, err error) error {
				if err == nil && !d.IsDir() {
					kept += contentsOf(t, path)
				}
				return err
			}))
			assert.NotContains(t, kept, "s3cret")
			assert.NotContains(t, contentsOf(t, "a.warc"), "/login")
		})
	}
}

func TestAStoredCrawlSignsInAgainToResume(t *testing.T) {
	t.Chdir(t.TempDir())
	origin := testweb.New((&testweb.Club{Pages: 12}).Site()).Serve(t)
	succeed(t, signingIn(origin, testweb.ClubPassword, "--state", "s", "-o", "out.jsonl", "--max-pages", "5")...)
	assert.Contains(t, crawl(t, "--state", "s", "-o", "out.jsonl", origin).stderr, "login")
	assert.Equal(t, 1, crawl(t, signingIn(origin, "wrong", "--state", "s", "-o", "out.jsonl")...).status)
	succeed(t, signingIn(origin, testweb.ClubPassword, "--state", "s", "-o", "out.jsonl")...)
	assert.Equal(t, 12, strings.Count(contentsOf(t, "out.jsonl"), `"title":"Members"`))
	assert.Len(t, recordsByURL(t, contentsOf(t, "out.jsonl")), 12)
}

func TestAPasswordFileIsReadHoweverItWasSaved(t *testing.T) {
	origin := testweb.New((&testweb.Club{Pages: 1}).Site()).Serve(t)
	const password = testweb.ClubPassword
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(password + "\r\n")
	require.NoError(t, err)
	for contents, problem := range map[string]string{
		password: "", password + "\n": "", "\ufeff" + password + "\r\n": "", "\n" + password + "\r \r": "", utf16: "",
		password + " \n": "", "\n": "is empty", "me\n" + password: "has 2 lines", password + "\xe9": "not text in UTF-8",
		strings.Repeat(password, 1e4): "over the limit",
	} {
		r := crawl(t, signingIn(origin, "@"+filepath.Join(folderOf(t, map[string]string{"secret": contents}), "secret"))...)
		assert.Equal(t, problem == "", r.status == 0, r.stderr)
		assert.Contains(t, r.stderr, problem)
		assert.NotContains(t, r.stderr, "s3cret")
	}
}

func TestASlipInTheSignInIsNamedWithoutItsSecret(t *testing.T) {
	web := testweb.New((&testweb.Club{Pages: 1}).Site())
	origin := web.Serve(t)
	for want, args := range map[string][]string{
		"needs --login":           {"--login-field", "pass=s3cret", origin},
		"3rd --login-field":       append(signingIn(origin, "x"), "--login-field", "s3cret"),
		"written with @@":         signingIn(origin, "@s3cret"),
		"holds credentials":       {"--login", "https://me:s3cret@site.test/", origin},
		"--wait-for need --rende": {"--click", "a", origin},
	} {
		r := crawl(t, args...)
		assert.Equal(t, 2, r.status, r.stderr)
		assert.Contains(t, r.stderr, want)
		assert.NotContains(t, r.stderr, "s3cret")
	}
	assert.Empty(t, web.Requests())
}

func TestExpiredCookiesAreToldOf(t *testing.T) {
	site := (&testweb.Club{Pages: 5}).Site()
	site["/"], site["/about"] = testweb.Links("/1", "/2"), testweb.HTML("About")
	origin := testweb.New(site).Serve(t)
	jar := filepath.Join(t.TempDir(), "cookies.txt")
	require.NoError(t, os.WriteFile(jar, []byte("127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\told\n"), 0o600))
	told := succeed(t, "--cookies", jar, origin).stderr
	assert.Regexp(t, `/[12] has landed on a sign-in page`, told)
	assert.Contains(t, told, "2 URLs landed on a sign-in page")
	assert.NotContains(t, succeed(t, "--cookies", jar, origin+"/about").stderr+succeed(t, origin).stderr, "sign-in")
}

func TestTheBrowserSharesTheSessionAndOutlastsItsEnd(t *testing.T) {
	rendertest.NeedBrowser(t)
	club := &testweb.Club{Pages: 4, Uses: 6,
		Footer: `<script>(async () => { for (const n of "abc") document.title += await (await fetch("/api/" + n + location.pathname)).text() })()</script>`}
	site := club.Site()
	pages := site["*"]
	site["*"] = func(w http.ResponseWriter, r *http.Request) {
		switch part, isAPI := strings.CutPrefix(r.URL.Path, "/api/"); {
		case !isAPI:
			pages(w, r)
		case club.Admits(r):
			fmt.Fprint(w, part[:1])
		default:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}
	records := recordsByURL(t, succeed(t, signingIn(testweb.New(site).Serve(t), testweb.ClubPassword, "--render")...).stdout)
	assert.Len(t, records, 4)
	for _, r := range records {
		assert.Equal(t, "Membersabc", r.Title)
	}
	assert.Greater(t, club.Posts(), 2)
}

func TestASelectorThatMatchesNothingIsToldOf(t *testing.T) {
	rendertest.NeedBrowser(t)
	site := folderOf(t, map[string]string{"index.html": `<script></script><p>`})
	assert.Contains(t, succeed(t, site, "--render", "--click", ".more", "--wait-for", "p").stderr, `--click ".more" matched nothing`)
}
