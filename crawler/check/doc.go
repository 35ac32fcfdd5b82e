// Package check finds the broken links and anchors of a crawl.
//
// A [Checker] is shown every page. It numbers each URL when it first sees it, and
// keeps a target for it: the outcome, where it redirects, and the hashes of its
// anchors. A link whose target is known to be fine is only counted. Any other is
// open: it is written to a spool, and judged when the crawl has ended. Memory
// therefore grows with the URLs, and not with the links.
//
// A link is known by its key in the page's [crawler.Survey], so as a rule only the first
// one to a URL is resolved. Lines and text are read only for open links. In a folder, a link
// to a page that is yet to come is spared even that, and is looked up again if it breaks.
//
// Redirects are followed here, over the stored targets, so that a link's
// verdict does not depend on which link made the crawl request a URL first.
//
// # Requests
//
// Each URL is requested once, with GET. An outside host gets one request at a time. HTML, CSS and
// sitemaps in scope are read. Outside HTML is read if a link names an anchor in it, or if it is at most
// 256 KiB and arrives within 2 s, since a later link may. Other bodies are not read. An anchor in a
// page that was not read is counted as not checked.
//
// Other schemes than http and https are ignored. So are the links by which Cloudflare hides a mail
// address, and a link element that has no rel or that names an endpoint, such as pingback. Form actions
// are not checked, because they need not answer a plain GET.
//
// # Anchors
//
// A fragment is matched against every id and every a element's name, first as written and then
// percent-decoded. It passes through a redirect whose Location has none of its own, and through a
// refresh. These are never errors:
//
//   - #, #top, text fragments, #/routes and #!routes.
//   - A fragment of an asset, or of a file that is not HTML.
//   - #name on an outside page that has id="user-content-name", as READMEs on GitHub do.
//   - A fragment that an outside page's script reads: lines (#L12-L30), settings (#gid=7), routes
//     (#inbox/42) and a code host's comments. Any other is counted as not checked if the page is an
//     empty frame for a script.
//   - A fragment that a redirect to an outside page adds to a link that had none.
//
// # Beside lychee
//
// These are four manuals from Debian 12, checked with "crawl check --offline DIR" and with lychee
// 0.23.0's --offline --include-fragments --root-dir DIR. A finding is a distinct file and link.
//
//	Manual          Both  Only lychee  Only crawl
//	PostgreSQL 15      0            0           0
//	Python 3.11    1,940            0       1,060
//	SQLite         7,002          763           0
//	cppreference  13,528            0      13,201
//
// Both find the same 157 missing anchors. Only crawl finds missing scripts, which lychee skips without
// --include-verbatim, and one nofollow link. Only lychee finds 762 form actions, and one href of a
// backslash, which browsers read as a slash. Python's 530 file: links are warnings here and errors
// there. A link that climbs out of the folder stops at the site's root here, as on a server.
package check
