// Package mirror saves a crawl as files that work from file://.
//
// While the crawl runs, a body that holds no links goes straight to its file.
// Pages, style sheets and modules go, as they came, into the manifest: an output that
// commits with the crawl, and that also lists the files and the redirects.
//
// Only at the end is it known which links have a file to lead to. The last pass,
// [Mirror.Finish], then writes each of those with its links rewritten. It reads only
// the manifest and SVG sprites, and changes neither, so it can be killed,
// repeated, or run again once the crawl has gone further.
//
// # What changes in a file
//
// Links change in HTML attributes (lazy ones too), srcset, srcdoc, meta refresh, CSS and the imports of
// scripts. Every other byte stays as it was served, in its own encoding, except for these:
//
//   - A base element points at the file itself, since links are now relative to the file.
//   - A saved asset loses integrity and crossorigin. A file cannot pass a CORS check, and a rewritten
//     sheet has a new hash.
//   - A Content-Security-Policy meta tag in the first 32 KiB loses its http-equiv. It names hosts that
//     the assets no longer come from.
//   - Files have no headers. So an encoding that the body does not declare is declared, and a Refresh
//     header becomes a meta element.
//   - A drawing that a use element takes from a sprite is copied in, since a page at file:// may use no
//     other file. A sprite over 8 MiB is not, and of its style rules only those for single classes are.
//   - An import map is written anew, without integrity.
//
// A file such as a.tar.gz stays packed, even if its server calls that a Content-Encoding.
//
// # URLs that scripts compute
//
// Those cannot be rewritten. So such a page first loads its host's crawl~locator.js, which leads fetch,
// XMLHttpRequest, import(), workers and new elements to the saved files. Until a second after the page
// has loaded, it also shows the page's path on the site as the address, which is how a router such as
// VitePress's finds its page.
//
// A page gets the locator if a renderer saw it load more than its markup names, or if it has a module
// and some saved script computes an import. What a renderer saw is requested once more, to be saved.
// The locator does not lead import() on a page that has an import map of its own.
//
// # Durability
//
// Pages wait in the manifest, so for a while they take their space twice. In a resumable mirror each
// asset is synced before it counts as saved. Pages and sheets are not: after a power cut the last pass
// writes them anew. That pass holds every saved URL and its name in memory.
package mirror
