// Package login signs a crawl in through a site's own form, and keeps it signed in.
//
//	c := crawler.Crawler{Plugins: []crawler.Plugin{login.Plugin(login.Options{
//		URL:    "https://example.com/login",
//		Fields: url.Values{"user": {"me"}, "password": {os.Getenv("PASSWORD")}},
//	})}}
//
// Before its first page, each run reads the sign-in page, even if robots.txt disallows it, and submits the
// form that has a password field and all of the given ones. Hidden fields are kept. No script is run. The crawl then
// counts as signed in, and so skips links that act. A refused password is sent once, and ends the run with [ErrRefused].
//
// The fields go only to the host of [Options.URL] or its www twin, and never from https to http. The requests
// of a sign-in pass no layer of [crawler.Crawler.Wrap], so no archive holds them, and nothing of them is stored.
//
// A site may end a session with a redirect to its sign-in page, a 401, a 403, or the form in place of a page. Since a URL
// may also answer so to a member, the run checks with a witness: a page that it has had, and that turns
// away a visitor with no cookies. If the session has ended, it signs in again and repeats the request, and the processor
// never sees the first answer. If signing in does not help, the run ends with [ErrSignedOut] and the URLs stay queued.
// The same check follows when a link to sign in has taken the place of the one to log out. Beyond that, the end of
// a session cannot be seen on a page that is merely shorter for strangers.
package login

import (
	"errors"
	"fmt"
	"net/url"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/urls"
)

var (
	// ErrRefused is wrapped by the error of a run whose fields the site has not accepted.
	ErrRefused = errors.New("the site refused the sign-in")
	// ErrSignedOut is wrapped by the error of a run that the site asks to sign in, though it just has.
	ErrSignedOut = errors.New("the site still asks for a sign-in")
)

// Options say how to sign in.
type Options struct {
	// URL is the page with the form, or one on the same host that redirects to it.
	URL string
	// Fields are by the names in the form's HTML, as for [form.Form.Set]. Their values are secret.
	Fields url.Values
}

// Check returns the error that [Plugin] would keep a run from starting with.
func (o Options) Check() error {
	_, err := o.page()
	return err
}

func (o Options) page() (string, error) {
	page, user, err := urls.ParseSeed(o.URL)
	switch {
	case err != nil:
		return "", fmt.Errorf("the sign-in page: %w", err)
	case user != nil:
		return "", errors.New("the sign-in page's URL holds credentials: those for HTTP authentication go in a seed")
	}
	return page, nil
}

// Plugin signs in each run that it is given to. Runs that it serves at the same time each have their own session.
// A stored crawl that began with it cannot be resumed without it.
func Plugin(o Options) crawler.Plugin {
	return crawler.Plugin{
		Settings: map[string]string{"login": "on"},
		Configure: func(c *crawler.Crawler) error {
			page, err := o.page()
			if err != nil {
				return err
			}
			if c.Authenticator != nil {
				return errors.New("login: a crawl can sign in to only one site")
			}
			c.Authenticator = newKeeper(&signer{url: page, fields: o.Fields, settings: c})
			return nil
		},
	}
}
