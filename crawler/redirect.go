package crawler

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"unicode/utf8"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/internal/urls"
)

const maxRedirects = 10

func redirectStatus(status int) bool {
	switch status {
	case http.StatusMultipleChoices, http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
		http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return true
	}
	return false
}

func (p *Page) readLocation() {
	location := p.Header.Get("Location")
	if location == "" {
		return
	}
	var resolver urls.Resolver
	resolver.Reset(p.URL, nil)
	switch target, err := resolver.Resolve(escapeHighBytes(location)); {
	case err == nil:
		p.Location = string(target.URL)
	case !errors.Is(err, urls.ErrScheme): // a redirect to mailto: or an app is sound, and ends here
		p.badLocation = true
	}
}

// escapeHighBytes sends a header's bytes back as they came, whatever their charset, as browsers do.
func escapeHighBytes(location string) (escaped []byte) {
	for _, c := range []byte(location) {
		if c >= utf8.RuneSelf {
			escaped = urls.AppendEscape(escaped, c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return escaped
}

func (p *Page) setsCookie() bool { return len(p.Header["Set-Cookie"]) > 0 }

// redirectsToItselfWithCookie spots a site that checks for cookies. It is asked once more.
func (p *Page) redirectsToItselfWithCookie() bool {
	return p.Location != "" && p.entry.Flags&cameBack == 0 && p.setsCookie() && urls.Key(p.Location) == p.entry.Key
}

// redirect returns the entry for the page's Location. If the chain must end here, it sets Err.
func (p *Page) redirect() (frontier.Entry, bool) {
	if p.badLocation {
		p.Err = failure(ErrBadResponse, fmt.Errorf("the redirect's target %.200q is not a URL", p.Header.Get("Location")))
	}
	if p.Location == "" {
		return frontier.Entry{}, false
	}
	from := &p.entry
	e := newEntry(p.Location, p.Kind)
	e.Depth, e.Priority, e.Data, e.Flags, e.Referrer = from.Depth, from.Priority, from.Data, from.Flags, p.URL
	e.Chain = append(slices.Clip(from.Chain), from.Key)
	if p.setsCookie() {
		e.Flags |= cookieSet
	}
	if p.run.MaxDepth != 0 || p.IsSeed() {
		e.IfSeen = frontier.Promote // a link may have queued the target deeper, and as no seed
	}

	switch loops := slices.Contains(e.Chain, e.Key); {
	case len(e.Chain) > maxRedirects:
		p.Err = failure(ErrRedirectLoop, fmt.Errorf("more than %d redirects in a row", maxRedirects))
	case loops && e.Flags&(cookieSet|cameBack) == cookieSet:
		e.Flags |= cameBack
		e.IfSeen = frontier.Repeat
	case loops:
		p.Err = failure(ErrRedirectLoop, fmt.Errorf("the redirects lead back to %s", p.Location))
	}
	return e, p.Err == nil
}
