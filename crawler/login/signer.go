package login

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/admit"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/urls"
)

const (
	maxRedirects           = 10
	firstWait, longestWait = time.Second, 30 * time.Second
)

// A signer goes through the sign-in form.
type signer struct {
	url      string
	fields   url.Values
	settings *crawler.Crawler
}

// A passing error may not come again.
type passing struct{ error }

func (p passing) Unwrap() error { return p.error }

// A noForm error says that the site has offered no form, as many do to someone who is signed in.
type noForm struct{ error }

func (n noForm) Unwrap() error { return n.error }

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

// An occasion is why a run signs in.
type occasion uint8

const (
	atStart occasion = iota
	// inDoubt is when the session may have ended, and afterEnd when it has.
	inDoubt
	afterEnd
)

// signIn returns what the sign-in page is like, and the page that the form led to. Once the site has
// accepted the fields they may be sent again, so its trouble is waited out as it is for any page.
func (s *signer) signIn(ctx context.Context, v crawler.Visitor, why occasion) (*entrance, *crawler.Page, error) {
	began := time.Now()
	for tries, wait := 0, firstWait; ; tries, wait = tries+1, min(2*wait, longestWait) {
		e, landing, err := s.try(ctx, v, why, tries > 0)
		if err == nil {
			return e, landing, nil
		}
		if why == atStart && is[noForm](err) && s.settings.Cookies != nil { // they may hold a session already
			if page, err := s.open(func(url string) (*crawler.Page, error) { return v.VisitWithoutCookies(ctx, url) }); err == nil {
				return newEntrance(s.url, page, s.fields), &crawler.Page{}, nil
			}
		}
		patient := time.Since(began)+wait <= s.settings.HostTimeout
		if sent := e != nil; why == atStart {
			patient = !sent && tries < s.settings.Retries
		}
		if !patient || !is[passing](err) || why == inDoubt && is[noForm](err) {
			return nil, nil, fmt.Errorf("signing in at %s: %w", admit.WithoutTokens(s.url), err)
		}
		s.settings.Logger.Info("signing in later", "cause", err)
		if err := sleep(ctx, wait); err != nil {
			return nil, nil, err
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// try returns an entrance if it has sent the fields. Slowly is for a limiter that lets no two requests come together.
func (s *signer) try(ctx context.Context, v crawler.Visitor, why occasion, slowly bool) (*entrance, *crawler.Page, error) {
	page, err := s.open(func(url string) (*crawler.Page, error) { return v.Visit(ctx, crawler.Request{URL: url}) })
	if err != nil {
		return nil, nil, err
	}
	r, err := fillIn(page, s.fields)
	switch {
	case err != nil:
		return nil, nil, err
	case !s.trusts(r.URL):
		return nil, nil, fmt.Errorf("its form goes to %s, and the fields may go only to %s", urls.Origin(r.URL), urls.Origin(s.url))
	}
	e := newEntrance(s.url, page, s.fields)
	if slowly {
		if err := sleep(ctx, firstWait); err != nil {
			return nil, nil, err
		}
	}
	landing, err := s.submit(ctx, v, e, r)
	if errors.Is(err, ErrRefused) && why != atStart && !slowly && mayBeLimited(landing) {
		err = passing{err}
	}
	return e, landing, err
}

// open follows redirects to a page with a password field, which may come with any status.
func (s *signer) open(get func(url string) (*crawler.Page, error)) (*crawler.Page, error) {
	target := s.url
	for range maxRedirects {
		p, err := get(target)
		if err != nil {
			return nil, trouble(err)
		}
		status := fmt.Errorf("it answers with status %d", p.StatusCode)
		switch {
		case p.Location != "":
			target = p.Location
		case !s.trusts(p.URL):
			return nil, noForm{fmt.Errorf("it leads to another site, which may not have the fields; if that is the place to sign in, name it: %.200s", withoutQuery(p.URL))}
		case len(passwordForms(p)) > 0:
			return p, nil
		case isBusy(p.StatusCode):
			return nil, passing{status}
		case p.StatusCode == http.StatusForbidden:
			return nil, passing{noForm{status}}
		case fetch.Successful(p.StatusCode):
			return nil, noForm{errNoPassword}
		default:
			return nil, noForm{status}
		}
	}
	return nil, fmt.Errorf("more than %d redirects in a row", maxRedirects)
}

// submit follows redirects as a browser does, since any of them may set the cookie or tell of a refusal.
// Its errors hold no query, where a site may have put the fields.
func (s *signer) submit(ctx context.Context, v crawler.Visitor, e *entrance, r crawler.Request) (*crawler.Page, error) {
	hasFields, gotCookie := true, false
	for hops := 0; ; hops++ {
		if r.Header == nil {
			r.Header = http.Header{}
		}
		if referer := fetch.Referer(e.url, r.URL); referer != "" {
			r.Header.Set("Referer", referer)
		}
		p, err := v.Visit(ctx, r)
		if err != nil && !hasFields && !e.isAt(r.URL) && ctx.Err() == nil {
			return &crawler.Page{}, nil // the page after the sign-in is no part of it
		}
		if err != nil {
			return nil, trouble(err)
		}
		gotCookie = gotCookie || len(p.Header["Set-Cookie"]) > 0
		resends := hasFields && (p.StatusCode == http.StatusTemporaryRedirect || p.StatusCode == http.StatusPermanentRedirect)
		switch {
		case p.Location == "":
			return p, e.verdict(p, hasFields, gotCookie)
		case resends && !s.trusts(p.Location):
			return nil, fmt.Errorf("its form is sent on to %s, and the fields may go only to %s", urls.Origin(p.Location), urls.Origin(s.url))
		case hops == maxRedirects:
			return nil, fmt.Errorf("its form leads to more than %d redirects in a row", maxRedirects)
		case resends:
			r.URL = p.Location
		case s.mustAvoid(p.Location) && !e.isAt(p.Location):
			return p, nil
		default:
			r, hasFields = crawler.Request{URL: p.Location}, false
		}
	}
}

// trusts applies the rule for a crawl's other secrets, with the sign-in page as the only seed.
func (s *signer) trusts(target string) bool {
	return urls.Site(urls.Host(target)) == urls.Site(urls.Host(s.url)) && (strings.HasPrefix(target, "https:") || strings.HasPrefix(s.url, "http:"))
}

// mustAvoid leaves the query out of what acts, since the last step of a sign-in often has a token.
func (s *signer) mustAvoid(target string) bool {
	return admit.MatchesAny(s.settings.Exclude, target) || admit.LogsOut(target) || admit.Acts(withoutQuery(target), false, s.settings.Include)
}

// verdict judges the page that a sign-in has ended at. Direct says that it answers the form itself.
func (e *entrance) verdict(p *crawler.Page, direct, gotCookie bool) error {
	switch {
	case direct && isBusy(p.StatusCode):
		return passing{fmt.Errorf("its form was answered with status %d", p.StatusCode)}
	case direct && p.StatusCode >= http.StatusBadRequest:
		return fmt.Errorf("%w with status %d", ErrRefused, p.StatusCode)
	case e.hasForm(p) && !offersLogout(p) && (direct || !gotCookie || e.isAt(p.URL)):
		return fmt.Errorf("%w, and showed its form again", ErrRefused)
	}
	return nil
}

func trouble(err error) error {
	if fetch.Hopeless(err, false) {
		return err
	}
	return passing{err}
}

func isBusy(status int) bool {
	return status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= http.StatusInternalServerError
}

// mayBeLimited is true of a 403 with no form, which is also what some limiters give.
func mayBeLimited(p *crawler.Page) bool {
	return p.StatusCode == http.StatusForbidden && len(passwordForms(p)) == 0
}

func withoutQuery(target string) string {
	target, _, _ = strings.Cut(target, "?")
	return target
}
