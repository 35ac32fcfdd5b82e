package audit

import (
	"fmt"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/urls"
)

var indexingRules = []Rule{{
	Name: "canonical_broken", Title: "Canonical links that lead nowhere useful", Severity: Error,
	Why: "The canonical URL fails, redirects or is noindex, so search engines may list neither page.",
	Fix: "Name a URL that answers 200 and may be indexed, usually the page's own.",
	Page: func(p *Page, report Report) {
		if p.badCanonical != "" && !p.NoIndex {
			report(Finding{URL: p.badCanonical, Message: "The canonical link is not an http or https URL."})
		}
	},
	Summary: func(s *Site, p *Summary, report Report) {
		if p.Canonical != 0 && !p.NoIndex {
			if why, severity := s.unfit(p.Canonical); why != "" {
				report(Finding{Severity: severity, Line: p.canonicalLine, URL: s.Target(p.Canonical).URL, Message: "The canonical URL " + why + "."})
			}
		}
	},
}, {
	Name: "canonical_conflict", Title: "Conflicting canonical links", Severity: Error, OncePerPage: true,
	Why: "Two tags, or a tag and the Link header, name different URLs, and search engines then ignore both.",
	Fix: "Keep one. Often a theme and a plugin each add their own.",
	Page: func(p *Page, report Report) {
		if len(p.Canonicals) > 1 {
			report(Finding{URL: p.Canonicals[1], Message: "The page names more than one canonical URL: " + strings.Join(p.Canonicals, " and ") + "."})
		}
	},
}, {
	Name: "metadata_outside_head", Title: "Metadata outside the head", Severity: Error,
	Why: "Search engines read canonical links, hreflang and their kin only in the head, which ends at the first element that may not stand there.",
	Fix: "Move the tags into the head, above any div, img or iframe that has strayed into it.",
	Page: func(p *Page, report Report) {
		if misplaced := p.markup.misplaced; len(misplaced) > 0 {
			report.Say("The head has ended before the page's %s.", strings.Join(misplaced, " and "))
		}
	},
}, {
	Name: "site_noindex", Title: "Nearly the whole site is noindex", Severity: Error,
	Why: "Four fifths of ten or more pages ask not to be listed, which is how a site that was copied from staging vanishes from search.",
	Fix: "Turn off the setting that discourages search engines, or remove the X-Robots-Tag header from the server.",
	Site: func(s *Site, report Report) {
		if s.hidden() {
			report.Say("%d of %d pages are noindex.", s.all.noIndex, s.all.pages)
		}
	},
}, {
	Name: "soft_404", Title: "Error pages that answer 200", Severity: Warning,
	Why: "The page looks like the site's answer to a URL that cannot exist, so links to it are broken and no tool can tell.",
	Fix: "Answer 404 or 410 for what is missing, and correct the links to it.",
	Summary: func(_ *Site, p *Summary, report Report) {
		if p.Soft404 {
			report(Finding{Text: p.Title, Message: "The page answers 200, but looks like the answer to a URL that cannot exist."})
		}
	},
}, {
	Name: "canonical_chain", Title: "Chains of canonical links", Severity: Warning,
	Why: "The canonical page itself names another, so search engines may choose for themselves.",
	Fix: "Name the last page of the chain directly.",
	Summary: func(s *Site, p *Summary, report Report) {
		if why, _ := s.unfit(p.Canonical); p.Canonical != 0 && !p.NoIndex && why == "" {
			if next := s.node(s.same(p.Canonical)).canonical; next != 0 {
				report(Finding{Line: p.canonicalLine, URL: s.Target(p.Canonical).URL, Message: "The canonical page names another in turn: " + s.Target(next).URL + "."})
			}
		}
	},
}, {
	Name: "canonical_relative", Title: "Relative canonical links", Severity: Warning,
	Why: "A relative canonical link also vouches for every copy of the site, such as a staging host or plain http.",
	Fix: "Write the whole URL, with its scheme and host.",
	Page: func(p *Page, report Report) {
		for _, link := range p.markup.canonicals {
			if f := p.At(link); f.URL != "" && !isAbsolute(attr(link, "href")) && !p.NoIndex && p.Refresh == "" {
				f.Text, f.Message = attr(link, "href"), "The canonical link is relative."
				report(f)
			}
		}
	},
}, {
	Name: "sitemap_not_indexable", Title: "Sitemap entries that cannot be indexed", Severity: Warning,
	Why: "A sitemap should list only the pages to be found. One that fails, redirects, is noindex or names another as canonical contradicts it.",
	Fix: "Take the URL out of the sitemap, or make the page indexable.",
	Site: func(s *Site, report Report) {
		for id, sitemap := range s.sitemapEntries() {
			t, n := s.Target(id), s.node(s.same(id))
			why, _ := s.unfit(id)
			switch canonicalFault, _ := s.unfit(n.canonical); {
			case t.Outside, n.is(noIndex) && s.hidden():
				continue
			case t.Fault != nil && t.Fault.Kind == crawler.ErrRobots:
				why = "is barred by robots.txt"
			case why == "" && n.canonical != 0 && canonicalFault == "":
				why = "names " + s.Target(n.canonical).URL + " as canonical"
			}
			if why != "" {
				report(Finding{Page: t.URL, URL: sitemap, Message: fmt.Sprintf("The URL is in a sitemap, but %s.", why)})
			}
		}
	},
}, {
	Name: "sitemap_invalid", Title: "Sitemaps that cannot be read", Severity: Warning,
	Why: "The sitemap is missing, malformed, over the limits or lists what is not a whole URL, so search engines pass over its pages.",
	Fix: "Serve well-formed XML of at most 50,000 absolute URLs and 50 MB, or remove the mention of it.",
	Site: func(s *Site, report Report) {
		for _, f := range s.sitemaps.faults {
			// The usual address is only a guess.
			if !f.absent || f.listed || s.robots.names(f.url) {
				report(Finding{Page: f.url, Message: f.message})
			}
		}
	},
}, {
	Name: "robots_invalid", Title: "Faults in robots.txt", Severity: Warning,
	Why: "Crawlers skip a line that they do not understand, so a rule that you rely on may have no effect.",
	Fix: "Write each line as Name: value, put rules under a User-agent line, and start their paths with /.",
	Site: func(s *Site, report Report) {
		for url, faults := range s.robots.faults {
			if s.hosts[originOf(url)] != nil {
				for _, f := range faults {
					report(f)
				}
			}
		}
	},
}, {
	Name: "noindex", Title: "Pages kept out of search", Severity: Notice,
	Why: "The page asks not to be listed. That is often meant, and costly when it is not.",
	Fix: "If the page should be found, remove noindex from its robots tag or its X-Robots-Tag header.",
	Summary: func(s *Site, p *Summary, report Report) {
		// Software marks its own views of a page so: forms to reply or edit, old revisions, sorted lists.
		isView := strings.ContainsAny(urls.Target(p.URL), "&:") || looksGenerated(p.URL) && p.Canonical != 0
		if p.NoIndex && !isView && !p.InSitemap && !s.hidden() && s.Target(p.ID).Refresh == 0 {
			report.Say("The page is noindex.")
		}
	},
}, {
	Name: "meta_refresh", Title: "Pages that redirect by refresh", Severity: Notice,
	Why: "A refresh is slower than a redirect by the server, and a weaker signal to search engines.",
	Fix: "Answer 301 if the host allows it, and link to the new address.",
	Page: func(p *Page, report Report) {
		if p.Refresh != "" {
			report(Finding{URL: p.Refresh, Message: "The page sends its reader on by a refresh."})
		}
	},
}, {
	Name: "canonical_missing", Title: "Pages with no canonical link", Severity: Notice,
	Why: "Without one, copies of the page under other addresses compete with it.",
	Fix: `Add <link rel="canonical"> with the page's own whole URL.`,
	Content: func(p *Page, report Report) {
		if len(p.Canonicals) == 0 && p.badCanonical == "" && !p.markup.isMisplaced(canonicalLink) {
			report.Say("The page has no canonical link.")
		}
	},
}, {
	Name: "not_in_sitemap", Title: "Pages missing from the sitemap", Severity: Notice,
	Why: "The site has a sitemap, and search engines will find this page later than those in it.",
	Fix: "Add the page to the sitemap, or mark it noindex if it need not be found.",
	Summary: func(s *Site, p *Summary, report Report) {
		if p.Indexable && !p.InSitemap && s.hasSitemap && !s.Partial {
			report.Say("The page is in no sitemap.")
		}
	},
}}

func isAbsolute(href string) bool {
	scheme, _, _ := strings.Cut(strings.TrimSpace(href), "://")
	return strings.EqualFold(scheme, "https") || strings.EqualFold(scheme, "http")
}
