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
package audit
