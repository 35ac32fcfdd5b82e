// Package report turns a crawl's records, and an audit's findings, into one HTML page that needs no network.
//
// A [Site] packs what it keeps of each record, and streams it into the page as columns of JSON. The
// page's script groups the findings and builds only the rows that are on show, and only ever as
// text, so neither the size of a site nor what its titles say can harm the reader.
//
// # Grouping
//
// A finding goes with those of its rule that have the same cause, such as one dead URL, or with those
// on the same page, whichever are more. A cause is put down to a template if it is on half of the
// site's pages (and at least 3), or is one link on 20 pages or more. It then counts against no page
// under "Pages to edit first". A link to a redirect also counts for the URL at its end.
//
// # Findings from records
//
// With metadata, a page that is noindex or names another as canonical is left out of the checks on
// titles and content. Without it, so is a page with the same title as its URL without the query, such
// as ?replytocom=4. A 405 that is not HTML, such as a pingback endpoint's, is no finding.
//
// Of a page's several rows, the table shows the first, and the panel and the CSV have them all.
// Headers, bodies, text and Markdown are left out. A saved list's referrers are cut to a spreadsheet's
// 32,767 characters; a URL's panel saves them all.
//
// # Size and safety
//
// The browser holds under 2,000 elements for 100,000 records. A million generated records with 20 links
// each (1.6 GB) took 430 MB of memory, by /usr/bin/time, and made a page of 203 MB.
//
// A content security policy lets the page run its own script and load nothing. Only http and https URLs
// become links, and they send no referrer.
package report
