// Package check finds the broken links and anchors of a crawl.
//
// A [Checker] is shown every page. It numbers each URL when it first sees it, and
// keeps a target for it: the outcome, where it redirects, and the hashes of its
// anchors. A link whose target is known to be fine is only counted. Any other is
// open: it is written to a spool, and judged when the crawl has ended. Memory
// therefore grows with the URLs, and not with the links.
//
// Redirects are followed here, over the stored targets, so that a link's
// verdict does not depend on which link made the crawl request a URL first.
package check
