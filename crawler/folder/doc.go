// Package folder serves a local folder as a site, in process and confined to itself.
// As static hosts do, it serves a.html at /a, and obeys a _redirects file.
//
// The path /a is the file a, or else a.html, or else a redirect to the folder /a/. There are no
// listings, and a symbolic link that leaves the folder answers 404.
//
// A _redirects file may have statuses, *, :placeholders and query parameters. A file hides a rule for
// its path unless the status ends in !. Rules with a condition on the visitor, such as Country=, are
// skipped.
package folder
