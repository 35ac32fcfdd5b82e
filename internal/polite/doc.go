// Package polite decides when a request may go.
//
// A [Limiter] gives each host one work group, of concurrency 1 unless a run asks
// for more. Every request to the host is a task in that group, whichever run makes
// it and whether it is for a page, for robots.txt or for a browser. The group's limit
// is therefore the only bound on open requests, and its pause the only wait.
//
// A [Crawl] is one run's settings, and a [Host] that run's view of one host: its
// robots.txt rules, and whether it has been given up. A Host is told what came of each
// request. It turns that into the next wait with the pure functions of pace.go, and into
// state for the frontier to keep, so that politeness holds across restarts and machines.
//
// # Invariants
//
//   - A request's outcome is reported before its task returns, so the group is paused before the next can start.
//   - A wait is only ever lengthened.
//   - A host that several runs use gets the longest of their delays and the least of their widths.
package polite
