package audit

import (
	"strings"
	"time"

	"github.com/crawl/crawl/internal/display"
)

const (
	certificateNotice = 14 * 24 * time.Hour
	slowestPage       = time.Second
	largestPage       = 2_000_000
	heaviestImage     = 500_000
)

var serverRules = []Rule{{
	Name: "certificate_expiring", Title: "Certificates about to expire", Severity: Error,
	Why: "Within 14 days browsers will refuse the whole site.",
	Fix: "Renew the certificate, and find out why that did not happen by itself.",
	Site: func(s *Site, report Report) {
		for origin, h := range s.hosts {
			if end, soon := s.certificates.endOf(origin); soon {
				report(Finding{Page: h.page, Message: "The host's certificate is valid only until " + end.UTC().Format("2 January 2006, 15:04 UTC") + "."})
			}
		}
	},
}, {
	Name: "not_https", Title: "Hosts that serve plain http", Severity: Warning,
	Why: `Browsers mark the pages "not secure", and anyone on the way can read or change them.`,
	Fix: "Serve the site over https, and redirect http to it.",
	Site: func(s *Site, report Report) {
		for origin, h := range s.hosts {
			if strings.HasPrefix(origin, "http:") && !s.Local {
				report(Finding{Page: h.page, Message: "The host serves pages over plain http."})
			}
		}
	},
}, {
	Name: "slow_page", Title: "Slow pages", Severity: Warning,
	Why: "The HTML alone took over a second to arrive, and nothing can be shown before it does.",
	Fix: "Cache the page, or find what the server waits for.",
	Content: func(p *Page, report Report) {
		if p.Elapsed > slowestPage && p.File == "" {
			report.Say("The page took %.1f s to arrive.", p.Elapsed.Seconds())
		}
	},
}, {
	Name: "large_page", Title: "Large pages", Severity: Warning,
	Why: "Over 2 MB of HTML is slow to load on a phone, and search engines may not read to the end.",
	Fix: "Split the page, and move inline images, scripts and data to files.",
	Content: func(p *Page, report Report) {
		if p.Size > largestPage {
			report.Say("The page has %s of HTML.", display.Size(p.Size))
		}
	},
}, {
	Name: "heavy_image", Title: "Heavy images", Severity: Notice,
	Why: "An image of over 500 kB slows the page, above all on a phone.",
	Fix: "Scale it to the size at which it is shown, and save it as WebP or AVIF.",
	Summary: func(s *Site, p *Summary, report Report) {
		for _, image := range p.images {
			if size := s.heavy[s.final(image.id)]; size > 0 && p.Indexable {
				report(Finding{Line: image.line, URL: s.Target(image.id).URL, Message: "The image has " + display.Size(size) + "."})
			}
		}
	},
}, {
	Name: "security_headers", Title: "Missing security headers", Severity: Notice,
	Why: "These headers have browsers insist on https, trust the stated types and refuse to show the site in a stranger's frame.",
	Fix: "Send Strict-Transport-Security, X-Content-Type-Options: nosniff, and Content-Security-Policy or X-Frame-Options.",
	Site: func(s *Site, report Report) {
		for origin, h := range s.hosts {
			var missing []string
			if h.header.Get("Strict-Transport-Security") == "" && strings.HasPrefix(origin, "https:") {
				missing = append(missing, "Strict-Transport-Security")
			}
			if h.header.Get("X-Content-Type-Options") == "" {
				missing = append(missing, "X-Content-Type-Options")
			}
			if h.header.Get("Content-Security-Policy") == "" && h.header.Get("X-Frame-Options") == "" {
				missing = append(missing, "Content-Security-Policy or X-Frame-Options")
			}
			if len(missing) > 0 && !s.Local {
				report(Finding{Page: h.page, Message: "The host does not send " + strings.Join(missing, ", ") + "."})
			}
		}
	},
}}
