// Package polite decides when a request may go.
//
// A [Limiter] gives each host one work group, of concurrency 1 unless a run asks
// for more. Every request to the host is a task in that group, whichever run makes
// it and whether it is for a page, for robots.txt or for a browser. The group's limit
// is therefore the only bound on open requests, and its pause the only wait.
//
// A [Crawl] is one run's settings, and a [Host] that run's view of one host: its
// robots.txt rules, and whether it has been given up. A Host is told what came of each
// request. It turns that into the next wait with the pure functions of pace.go, gap.go and blame.go, and into
// state for the frontier to keep, so that politeness holds across restarts and machines.
//
// # Whose fault
//
// A failure is the host's or its URL's. The host's spends no tries: it starts a back-off, which
// the next success ends, and that episode grows a learned gap between requests. Where the
// response does not say which it is, a probe of a URL that has worked decides. A URL is given up
// only when it has failed after the host had rested, and a probe has then passed.
//
// # Invariants
//
//   - A request's outcome is reported before its task returns, so the group is paused before the next can start.
//   - A wait is only ever lengthened.
//   - A host that several runs use gets the longest of their delays and the least of their widths.
package polite
