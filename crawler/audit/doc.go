// Package audit tells a site's owner what to fix: broken links, and what keeps pages
// from being found, indexed or read.
//
// A [Rule] is one value with its texts and its test. [Rules] returns the standard
// ones, to which a program may add its own.
//
// An [Auditor] runs a check, and reads each HTML page of the site once. Rules about one
// page are tested then, while its tree exists. What is kept of a page is a small
// fixed node in memory, and a record in a spool with its title, links and findings.
// When the crawl has ended, the nodes are joined up into a [Site], and the rules that
// compare pages are tested. Findings go to spools too, so memory grows only with the URLs.
//
// One fault gives one finding, from its most exact rule.
//
// # How pages are judged
//
//   - Depth is clicks from a seed. Sitemaps, redirects and link elements other than hreflang are not
//     clicks.
//   - Text is the page's one main element, or else its body without header, footer and aside.
//     Navigation and scripts never count. A Chinese, Japanese or Thai character is a word, and an East
//     Asian one counts twice in a length.
//   - Near duplicates are found by a MinHash of three-word runs outside links, on pages with at least
//     50 such words. Versions that name each other with hreflang are not duplicates.
//   - hreflang counts in tags, Link headers and sitemaps. An outside version must answer, but is not
//     read for a return link.
//   - In a folder, /a and /a.html are one page, depth counts from the root page, and 404.html is
//     checked only for its links.
//
// # What is no finding
//
// Links that software adds are none: pingback and API endpoints, feeds, oEmbed, short links and Link
// headers. Nor is a link that the site's own robots.txt bars, or another site's redirects.
//
// A view is a page that may not be indexed and that has a query, or a wiki's namespace such as
// Special:. A broken link on a view is reported only if no other page has it. Views count towards
// site_noindex only if the start page is noindex too.
//
// # Order
//
// Findings come rule by rule, worst first, and then by page. A rule with over 100,000 keeps the order
// of the crawl. A finding about a host names its shortest page, and duplicates all give the first URL
// of their group.
package audit
