package login

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/frontier/diskfrontier"
	"github.com/crawl/crawl/internal/testweb"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	home    = "https://club.test/"
	members = 30
)

var member = Options{URL: home + "login", Fields: url.Values{"user": {testweb.ClubUser}, "pass": {testweb.ClubPassword}}}

func withPassword(password string) Options {
	return Options{URL: member.URL, Fields: url.Values{"user": {testweb.ClubUser}, "pass": {password}}}
}

type result struct {
	statuses map[string]int
	pages    []*crawler.Page
	web      *testweb.Web
	log      string
	err      error
}

// crawl runs on a fake clock.
func crawl(t *testing.T, c crawler.Crawler, o Options, site testweb.Site) (r result) {
	synctest.Test(t, func(t *testing.T) {
		r = crawlNow(t, c, o, site)
	})
	return r
}

func crawlNow(t *testing.T, c crawler.Crawler, o Options, site testweb.Site) result {
	r := result{statuses: map[string]int{}, web: testweb.New(site)}
	var mu sync.Mutex
	var log bytes.Buffer
	c.Transport, c.Plugins = r.web, append(c.Plugins, Plugin(o))
	c.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	_, r.err = c.Run(t.Context(), func(_ context.Context, p *crawler.Page) error {
		mu.Lock()
		defer mu.Unlock()
		r.statuses["/"+strings.TrimPrefix(p.URL, home)], r.pages = p.StatusCode, append(r.pages, p)
		return nil
	}, home)
	r.log = log.String()
	assert.NotContains(t, fmt.Sprint(r.log, r.err), "s3cret")
	return r
}

// assertWhole wants each of the club's pages once, as a member sees it.
func assertWhole(t *testing.T, r result, others int) {
	t.Helper()
	require.NoError(t, r.err)
	inside := slices.DeleteFunc(slices.Clone(r.pages), func(p *crawler.Page) bool { return p.StatusCode != http.StatusOK || p.Title != "Members" })
	assert.Len(t, inside, members)
	assert.Len(t, r.pages, members+others, r.statuses)
}

func gzipped(page string) http.HandlerFunc {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, page)
	_ = w.Close()
	return testweb.Reply(http.StatusOK, packed.String(), "Content-Type", "text/html", "Content-Encoding", "gzip")
}

func byGate(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/gate" {
		testweb.Redirect("/login")(w, r)
		return
	}
	testweb.Redirect("/gate?to="+r.URL.Path)(w, r)
}

const signInBox = `<form method=post action=/login><input name=user><input type=password name=pass></form>`

var (
	article = "<p>" + strings.Repeat("tea leaves ", 50)

	bounces = map[string]http.HandlerFunc{
		"a redirect":                 nil,
		"a redirect by another page": byGate,
		"a 401":                      testweb.Reply(http.StatusUnauthorized, ""),
		"a 403":                      testweb.Reply(http.StatusForbidden, "no"),
		"the form in place":          testweb.HTML("Your session has ended." + signInBox),
		"the form, compressed":       gzipped(signInBox),
		"a teaser with the form":     testweb.HTML(article + signInBox),
	}
)

func TestACrawlStaysSignedIn(t *testing.T) {
	for name, bounce := range bounces {
		for _, c := range []crawler.Crawler{{}, {PerHost: 4}, {Delay: 3 * time.Second}, {Workers: 1, Retries: crawler.NoRetries}} {
			t.Run(name, func(t *testing.T) {
				club := &testweb.Club{Pages: members, Uses: 9, Bounce: bounce}
				r := crawl(t, c, member, club.Site())
				assertWhole(t, r, 0)
				assert.LessOrEqual(t, club.Posts(), 6)
				requests := r.web.Requests()
				for i := range requests[1:] {
					assert.GreaterOrEqual(t, requests[i+1].Start.Sub(requests[i].Start), c.Delay, requests[i+1].URL)
				}
			})
		}
	}
}

func TestASessionThatLastsCostsThreeRequests(t *testing.T) {
	club := &testweb.Club{Pages: members}
	site := club.Site()
	site["/robots.txt"] = testweb.Text("User-agent: *\nDisallow: /login")
	r := crawl(t, crawler.Crawler{}, member, site)
	assertWhole(t, r, 0)
	assert.Equal(t, []string{home + "login", home + "login", home}, r.web.Pages()[:3])
	assert.Len(t, r.web.Pages(), 3+members)
}

func TestARefusedPasswordIsSentOnce(t *testing.T) {
	for name, c := range map[string]struct {
		refusal http.HandlerFunc
		want    error
	}{
		"the form again":      {nil, ErrRefused},
		"a 401":               {testweb.Reply(http.StatusUnauthorized, ""), ErrRefused},
		"back to the form":    {testweb.Redirect("/login?failed=1&pass=s3cret", "Set-Cookie", "flash=1"), ErrRefused},
		"a page with no form": {testweb.Reply(http.StatusOK, "Wrong.", "Set-Cookie", "flash=1"), ErrSignedOut},
		"off to the public":   {testweb.Redirect("/about", "Set-Cookie", "flash=1"), ErrSignedOut},
	} {
		for _, publicHome := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				club := &testweb.Club{Pages: members, Refusal: c.refusal}
				site := club.Site()
				if site["/about"] = testweb.HTML(article); publicHome {
					site["/"] = testweb.Links("/1", "/2")
				}
				r := crawl(t, crawler.Crawler{}, withPassword("not-s3cret"), site)
				require.ErrorIs(t, r.err, c.want)
				assert.Equal(t, 1, club.Posts())
				delete(r.statuses, "/")
				assert.Empty(t, r.statuses)
			})
		}
	}
}

func TestAnAnswerThatIsTheURLsOwnIsKept(t *testing.T) {
	for name, own := range bounces {
		for _, uses := range []int{0, 25} {
			t.Run(fmt.Sprint(name, uses), func(t *testing.T) {
				if own == nil {
					own = testweb.Redirect("/login")
				}
				club := &testweb.Club{Pages: members, Uses: uses, Bounce: own}
				site := club.Site()
				for i := range 12 {
					link := fmt.Sprint("/staff/", i)
					site[link], club.Links = own, append(club.Links, link)
					site["/gate?to="+link] = testweb.Redirect("/login")
				}
				r := crawl(t, crawler.Crawler{}, member, site)
				assertWhole(t, r, len(r.statuses)-members)
				assert.Subset(t, slices.Collect(maps.Keys(r.statuses)), club.Links)
				assert.LessOrEqual(t, club.Posts(), 4+uses/5)
			})
		}
	}
}

func TestAPublicPageWithASignInBoxIsAPage(t *testing.T) {
	t.Run("one", func(t *testing.T) {
		club := &testweb.Club{Pages: members, Links: []string{"/about"}}
		site := club.Site()
		site["/about"] = testweb.HTML(article + signInBox)
		assertWhole(t, crawl(t, crawler.Crawler{}, member, site), 1)
		assert.Equal(t, 1, club.Posts())
	})
	t.Run("all", func(t *testing.T) {
		club := &testweb.Club{Pages: members, Uses: 12, Footer: article + signInBox}
		r := crawl(t, crawler.Crawler{}, member, club.Site())
		assertWhole(t, r, 0)
		assert.Less(t, len(r.web.Pages()), 2*members)
	})
}

func TestTheEndOfASessionIsSeenOnPagesThatStrangersMayRead(t *testing.T) {
	public := testweb.HTML(`<title>Wiki</title><a href="/login?next=/x">Log in</a>` + article)
	club := &testweb.Club{Pages: members, Uses: 9, Links: []string{"/logout", "/cached"}, Bounce: public}
	site := club.Site()
	site["/cached"], site["/login?next=/x"] = public, http.NotFound
	assertWhole(t, crawl(t, crawler.Crawler{}, member, site), 2)
}

func TestAPageThatInvitesEveryoneProvesNothing(t *testing.T) {
	club := &testweb.Club{Pages: members + 1, Links: []string{"/logout", "/api"}}
	site := club.Site()
	site["/"], site["/api"] = testweb.Links("/login", "/1"), testweb.Reply(http.StatusUnauthorized, "")
	assertWhole(t, crawl(t, crawler.Crawler{}, member, site), 3)
	assert.Equal(t, 1, club.Posts())
}

func TestASiteThatHidesItsFormFromMembersIsNotSignedInToTwice(t *testing.T) {
	club := &testweb.Club{Pages: members, Links: []string{"/staff"}, HidesForm: true}
	site := club.Site()
	site["/staff"] = testweb.Redirect("/login")
	jar, _ := cookiejar.New(nil)
	for range 2 {
		r := crawl(t, crawler.Crawler{Cookies: jar}, member, site)
		assertWhole(t, r, 2)
		assert.Equal(t, 1, club.Posts())
	}
}

func TestASiteThatStopsHonouringSessionsEndsTheRunAndLosesNothing(t *testing.T) {
	for name, bounce := range bounces {
		t.Run(name, func(t *testing.T) {
			dir, club := t.TempDir(), &testweb.Club{Pages: members, Bounce: bounce}
			run := func(site testweb.Site) result {
				f, err := diskfrontier.Open(dir)
				require.NoError(t, err)
				defer func() { require.NoError(t, f.Close()) }()
				return crawlNow(t, crawler.Crawler{Frontier: f}, member, site)
			}
			broken := club.Site()
			broken["/9"] = func(w http.ResponseWriter, r *http.Request) {
				club.Close()
				broken["*"](w, r)
			}
			first := run(broken)
			require.Error(t, first.err)
			assert.True(t, errors.Is(first.err, ErrSignedOut) || errors.Is(first.err, ErrRefused), first.err)
			assert.LessOrEqual(t, club.Posts(), 1+maxStrikes)

			second := run((&testweb.Club{Pages: members}).Site())
			second.pages = append(second.pages, first.pages...)
			assertWhole(t, second, 0)
		})
	}
}

func TestTroubleAtTheSignInPageIsWaitedOut(t *testing.T) {
	club := &testweb.Club{Pages: members, Uses: 20}
	site := club.Site()
	up, down := site["/login"], testweb.Reply(http.StatusServiceUnavailable, "")
	site["/login"] = testweb.InTurn(down, up, up, down, testweb.Fail(io.ErrUnexpectedEOF), up, down, down, down, up)
	assertWhole(t, crawl(t, crawler.Crawler{}, member, site), 0)
}

func TestAWitnessThatFailsCostsNoPage(t *testing.T) {
	club := &testweb.Club{Pages: members, Uses: 9, Links: []string{"/staff/1", "/staff/2"}}
	site := club.Site()
	site["/staff/1"], site["/staff/2"] = testweb.Reply(http.StatusUnauthorized, ""), testweb.Reply(http.StatusUnauthorized, "")
	up := site["*"]
	site["/"] = testweb.InTurn(up, up, up, up, up, testweb.Reply(http.StatusInternalServerError, ""), up)
	assertWhole(t, crawl(t, crawler.Crawler{}, member, site), 2)
}

func TestAPOSTThatIsBouncedIsRepeatedOnlyIfItMayBe(t *testing.T) {
	for retryable, want := range map[bool][]int{false: {http.StatusUnauthorized}, true: {http.StatusOK}} {
		club := &testweb.Club{Pages: 1, Uses: 2, Bounce: testweb.Reply(http.StatusUnauthorized, "")}
		var got []int
		search := crawler.Plugin{Process: func(_ context.Context, p *crawler.Page) error {
			if p.Request != nil {
				got = append(got, p.StatusCode)
				return nil
			}
			return p.FollowRequest(crawler.Request{Method: http.MethodPost, URL: "/search", Retryable: retryable})
		}}
		require.NoError(t, crawl(t, crawler.Crawler{Plugins: []crawler.Plugin{search}}, member, club.Site()).err)
		assert.Equal(t, want, got)
		assert.Equal(t, 2, club.Posts())
	}
}

func TestALimitersRefusalsAreWaitedOut(t *testing.T) {
	for _, status := range []int{http.StatusForbidden, http.StatusTooManyRequests} {
		for _, uses := range []int{0, 20} {
			club := &testweb.Club{Pages: members, Uses: uses}
			site, served := club.Site(), 0
			var next time.Time
			for key, handler := range site {
				site[key] = testweb.After(30*time.Millisecond, func(w http.ResponseWriter, r *http.Request) {
					if served > 5 && time.Now().Before(next) {
						w.WriteHeader(status)
						return
					}
					served, next = served+1, time.Now().Add(200*time.Millisecond)
					handler(w, r)
				})
			}
			assertWhole(t, crawl(t, crawler.Crawler{}, member, site), 0)
			assert.LessOrEqual(t, club.Posts(), 3, status)
		}
	}
}

func TestTheRightFormIsFilledIn(t *testing.T) {
	const fields = `<input name=user><input type=password name=pass>`
	for name, c := range map[string]struct{ page, want string }{
		"beside a search":        {`<form action=/wrong><input name=user></form><form method=post action=/right>` + fields + `</form>`, ""},
		"after one to sign up":   {`<form method=post action=/wrong>` + fields + `<button>Sign up</button></form><form method=post action=/right>` + fields + `</form>`, ""},
		"after one that repeats": {`<form method=post action=/wrong>` + fields + `<input type=password name=again></form><form method=post action=/right>` + fields + `</form>`, ""},
		"after another's fields": {`<form method=post action=/wrong><input type=password name=pin></form><form method=post action=/right>` + fields + `</form>`, ""},
		"with its button":        {`<form method=post action=/right>` + fields + `<input type=submit name=do value=in><input type=submit name=do value=out></form>`, "&do=in"},
		"at the www twin":        {`<form method=post action=//www.club.test/right>` + fields + `</form>`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			var got string
			r := crawl(t, crawler.Crawler{}, member, testweb.Site{"/login": testweb.HTML(c.page), "/": testweb.Links(),
				"/right": func(_ http.ResponseWriter, r *http.Request) {
					body, _ := io.ReadAll(r.Body)
					got = r.Header.Get("Origin") + " " + string(body)
				}})
			require.NoError(t, r.err)
			assert.Equal(t, "https://club.test user=me&pass=s3cret%26x"+c.want, got)
		})
	}
}

func TestTheFieldsAreNotSentIfThatIsWrong(t *testing.T) {
	to := func(action string) http.HandlerFunc {
		return testweb.HTML(strings.Replace(signInBox, "/login", action, 1))
	}
	for name, c := range map[string]struct {
		page   http.HandlerFunc
		fields url.Values
		want   string
	}{
		"another site":      {page: to("https://other.test/sink"), want: "its form goes to https://other.test"},
		"a subdomain":       {page: to("https://id.club.test/sink"), want: "its form goes to https://id.club.test"},
		"another port":      {page: to("https://club.test:8443/sink"), want: "its form goes to https://club.test:8443"},
		"in the clear":      {page: to("http://club.test/sink"), want: "its form goes to http://club.test"},
		"sent on by a 307":  {page: to("/307"), want: "is sent on to https://other.test"},
		"a page elsewhere":  {page: testweb.Redirect("https://other.test/form"), want: "name it: https://other.test/form"},
		"a script's form":   {page: testweb.HTML(`<form action=/sink><input name=user><input type=password name=pass>`), want: "by a script"},
		"no form":           {page: testweb.HTML("<div id=app></div>"), want: "no form with a password field"},
		"no page":           {page: http.NotFound, want: "status 404"},
		"a slip in a name":  {page: to("/sink"), fields: url.Values{"usr": {"me"}, "pass": {"s3cret"}}, want: `"usr" was not found in the form, which has "user", "pass"`},
		"no password given": {page: to("/sink"), fields: url.Values{"user": {"me"}}, want: `it asks for "user", "pass"`},
	} {
		t.Run(name, func(t *testing.T) {
			o := member
			if c.fields != nil {
				o.Fields = c.fields
			}
			r := crawl(t, crawler.Crawler{}, o, testweb.Site{"/login": c.page, "/form": to("/sink"),
				"/307": testweb.Reply(http.StatusTemporaryRedirect, "", "Location", "https://other.test/sink")})
			require.ErrorContains(t, r.err, c.want)
			assert.NotContains(t, fmt.Sprint(r.web.Pages()), "/sink")
			assert.Empty(t, r.pages)
		})
	}
}

type spy struct {
	next http.RoundTripper
	seen *sync.Map
}

func (s spy) RoundTrip(req *http.Request) (*http.Response, error) {
	s.seen.Store(req.URL.Path, true)
	return s.next.RoundTrip(req)
}

func TestNoLayerSeesTheSignInAndNoLinkThatActsIsFollowed(t *testing.T) {
	var seen sync.Map
	club := &testweb.Club{Pages: members, Uses: 9, Links: []string{"/logout", "/posts/1/delete"}}
	r := crawl(t, crawler.Crawler{Wrap: func(next http.RoundTripper) http.RoundTripper { return spy{next, &seen} }}, member, club.Site())
	assertWhole(t, r, 0)
	_, sawLogin := seen.Load("/login")
	_, sawPage := seen.Load("/1")
	assert.Equal(t, []bool{false, true}, []bool{sawLogin, sawPage})
	assert.NotRegexp(t, "logout|delete", fmt.Sprint(r.web.Pages()))
}

func TestASignInPageIsKnownWhateverItIsToReturnTo(t *testing.T) {
	for page, others := range map[string]map[string]bool{
		"login?next=/a":                     {"login/?next=/b": true, "login/help": false},
		"doku.php?id=start&do=login":        {"doku.php?id=a&do=login&sectok=": true, "doku.php?id=start": false},
		"index.php?title=Special:UserLogin": {"index.php?title=Special%3AUserLogin&returnto=A": true, "index.php?title=A": false},
		"index.php?page=7&back=/a":          {"index.php?page=7": true, "index.php?page=8": false},
	} {
		for other, same := range others {
			assert.Equal(t, same, placeOf(home+page) == placeOf(home+other), other)
		}
	}
}

func TestAsksToSignIn(t *testing.T) {
	for name, c := range map[string]struct {
		page crawler.Page
		want bool
	}{
		"a redirect":              {crawler.Page{StatusCode: 302, Location: home + "users/sign_in"}, true},
		"one to a host for that":  {crawler.Page{StatusCode: 302, Location: "https://login.example.com/x"}, true},
		"a 401":                   {crawler.Page{StatusCode: 401}, true},
		"an API's 401":            {crawler.Page{StatusCode: 401, Depth: 1, ContentType: "application/json"}, false},
		"the form in place":       {crawler.Page{Body: []byte(signInBox)}, true},
		"a 403 with the form":     {crawler.Page{StatusCode: 403, Body: []byte(article + signInBox)}, true},
		"a wiki's refusal":        {crawler.Page{Body: []byte("<h1>Permission Denied</h1><h1>Login</h1>" + article + signInBox)}, true},
		"a page with a box":       {crawler.Page{Body: []byte(article + "<h2>Login</h2>" + signInBox)}, false},
		"the sign-in page itself": {crawler.Page{URL: home + "wp-login.php", Body: []byte(signInBox)}, false},
		"another redirect":        {crawler.Page{StatusCode: 302, Location: home + "authors/blogin"}, false},
		"a change of password":    {crawler.Page{Body: []byte(`<form><input type=password name=a><input type=password name=b>`)}, false},
		"an outside link":         {crawler.Page{StatusCode: 401, Kind: crawler.KindOutside}, false},
	} {
		p := c.page
		p.URL, p.StatusCode, p.ContentType = cmp.Or(p.URL, home+"a"), cmp.Or(p.StatusCode, http.StatusOK), cmp.Or(p.ContentType, "text/html")
		assert.Equal(t, c.want, AsksToSignIn(&p), name)
	}
}
