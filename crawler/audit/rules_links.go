package audit

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/crawler/check"
	"github.com/crawl/crawl/internal/urls"
)

const maxClicks = 4

var linkRules = []Rule{{
	Name: "broken_link", Title: "Broken links", Severity: Error,
	Why: "A link, image, script or style sheet fails, so readers meet an error or a page with parts missing.",
	Fix: "Correct or remove the link, or redirect the old address to the new one.",
	Link: func(_ *Site, l *check.Link, report Report) {
		if f := l.Fault; f != nil && (f.Severity == Error || l.Softened) && f.Kind != check.MissingAnchor && f.Kind != crawler.ErrRedirectLoop {
			report(Finding{Severity: f.Severity, Message: "The link fails: " + f.String() + "."})
		}
	},
}, {
	Name: "missing_anchor", Title: "Links to missing anchors", Severity: Error,
	Why:  "The part after # names nothing, so readers land at the top of the page.",
	Fix:  "Correct the fragment, or give the intended element that id.",
	Link: faultOfKind(check.MissingAnchor),
}, {
	Name: "redirect_loop", Title: "Redirect loops", Severity: Error,
	Why:  "The redirects never reach a page, and browsers give up.",
	Fix:  "Find the redirect rules that undo each other, and remove one.",
	Link: faultOfKind(crawler.ErrRedirectLoop),
}, {
	Name: "blocked_link", Title: "Links that could not be verified", Severity: Warning,
	Why: "A sign-in, a bot wall, robots.txt or a limit kept the link from being checked. It may work in a browser.",
	Fix: "Open it yourself. If it works, silence it with --accept or --exclude.",
	Link: func(s *Site, l *check.Link, report Report) {
		// The owner has chosen to keep crawlers out of what the site's own robots.txt bars.
		if f := l.Fault; f != nil && f.Severity == Warning && !l.Softened && (f.Kind != crawler.ErrRobots || s.Target(l.End).Outside) && !s.isBetweenViews(l) {
			report.Say("The link could not be verified: %s.", f)
		}
	},
}, {
	Name: "redirect_chain", Title: "Redirect chains", Severity: Warning,
	Why: "The link passes through two or more redirects. Each costs a round trip, and crawlers follow only so many.",
	Fix: "Link to the final address, and point the first redirect straight at it.",
	Link: func(s *Site, l *check.Link, report Report) {
		if n := ownRedirects(s, l); n > 1 {
			report.Say("The link passes through %d redirects, to %s.", n, s.Target(l.End).URL)
		}
	},
}, {
	Name: "link_to_redirect", Title: "Links to redirects", Severity: Notice,
	Why: "The address has moved for good, and the link costs one more request.",
	Fix: "Link to the final address.",
	Link: func(s *Site, l *check.Link, report Report) {
		// After a temporary redirect, the link is still the right one.
		if status := s.Target(l.To).Status; ownRedirects(s, l) == 1 && (status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect) {
			report.Say("The link redirects to %s.", s.Target(l.End).URL)
		}
	},
}, {
	Name: "orphan", Title: "Orphan pages", Severity: Warning,
	Why: "Only a sitemap names the page. Readers cannot get to it, and search engines take it to be unimportant.",
	Fix: "Link to it from a related page, or take it out of the sitemap.",
	Summary: func(s *Site, p *Summary, report Report) {
		if p.Indexable && p.InSitemap && !p.Linked && !p.Start && !s.Partial {
			report.Say("The page is in a sitemap, but no other page links to it.")
		}
	},
}, {
	Name: "deep_page", Title: "Pages many clicks deep", Severity: Notice,
	Why: "A page more than 4 clicks from the start is seldom found, and less often crawled.",
	Fix: "Link to it from a section page or an index.",
	Summary: func(s *Site, p *Summary, report Report) {
		if p.Indexable && p.Linked && p.Deep && !s.Partial {
			report.Say("The page cannot be reached from the start in %d clicks.", maxClicks)
		}
	},
}, {
	Name: "internal_nofollow", Title: "Internal links marked nofollow", Severity: Notice,
	Why: "It asks search engines to disregard a link to one of your own pages.",
	Fix: "Remove nofollow. To keep the target out of search, give that page noindex.",
	Content: func(p *Page, report Report) {
		for _, a := range p.markup.noFollow {
			// Software marks its links to reply, edit and sort this way.
			if f := p.At(a); f.URL != "" && urls.Host(f.URL) == urls.Host(p.URL) && f.URL != p.URL && !looksGenerated(f.URL) {
				f.Message = "The link to one of the site's own pages is marked nofollow."
				report(f)
			}
		}
	},
}}

func faultOfKind(kind crawler.ErrorKind) func(*Site, *check.Link, Report) {
	return func(_ *Site, l *check.Link, report Report) {
		if l.Fault != nil && l.Fault.Kind == kind {
			report(Finding{Severity: l.Fault.Severity, Message: fmt.Sprintf("The link fails: %s.", l.Fault)})
		}
	}
}

// ownRedirects counts the redirects that the site itself gives a sound link.
func ownRedirects(s *Site, l *check.Link) (n int) {
	if l.Fault != nil || s.isView(l.URL) {
		return 0
	}
	for t := s.Target(l.To); n < l.Redirects && !t.Outside; t = s.Target(t.Redirect) {
		n++
	}
	return n
}

// isOwnersLink leaves out the links that have rules of their own, and those that software adds to every page.
func isOwnersLink(l *check.Link) bool {
	if l.InSitemap || l.Tag == "" && !l.Asset && l.Link != l.URL { // or in a header
		return false
	}
	if hasWord(l.Rel, "stylesheet") || hasWord(l.Rel, "icon") {
		return true
	}
	for rel := range strings.FieldsSeq(l.Rel) {
		switch rel {
		case "canonical", "alternate", "shortlink", "wlwmanifest", "https://api.w.org/":
			return false
		}
	}
	return true
}
