// Package check finds the broken links and anchors of a crawl.
//
// A [Checker] is shown every page. It keeps a target for each URL: the outcome,
// where it redirects, and the hashes of its anchors. A link whose target is
// known to be fine is only counted. Any other becomes an occurrence of a
// reference, which waits at the first URL along its redirects that has no
// outcome yet, and is dropped as soon as it proves fine. What is left when the
// crawl ends is broken, or was never checked.
//
// Redirects are followed here, over the stored targets, so that a link's
// verdict does not depend on which link made the crawl request a URL first.
package check
