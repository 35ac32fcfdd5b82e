// Package redisfrontier is a frontier that many processes share through a Valkey
// or Redis 7 server. Give one to crawler.Crawler in each process, and they work
// through one crawl.
//
// Between Start and Finish a process is a worker. It gathers its commits for a
// few milliseconds, flushes its outputs, and sends all in one exchange: a script
// that applies them, renews its leases, and replies with hosts and their first
// entries. Entries stay queued on the server until their commit arrives.
//
//   - All of a worker's leases carry one fencing token and run out together, by
//     the server's clock. By its own clock the worker gives them up earlier.
//   - Exchanges are numbered, and the server keeps each token's last number. A
//     repeated exchange is therefore applied once, and a server that has lost
//     writes is found out by the first exchange that follows.
//   - A worker whose token is refused, for either reason, trusts nothing that
//     the server told it. It drops its leases, unsent commits and cache of seen
//     keys, sends its seeds and notes again, and goes on under a new token.
//
// So no URL is lost, and a page's records are written at least once.
//
// Three things are looser than in [frontier.Memory]. An entry that another
// worker adds can overtake a held host's entries only when these are next read
// from the server, at most 64 entries later. [frontier.Promote] does not apply
// to a host that another worker holds. A note that is added twice is kept once.
//
// # Failures
//
//   - A killed worker loses the commits that the server had not confirmed: about 20 ms of work, and at
//     most 16 for a host. Records are synced first, so a power cut costs no more.
//   - A worker that is frozen or cut off starts no request after four fifths of the lease. A request
//     that is already open may overlap the next holder's.
//   - After the server has lost writes, no host is handed out for one lease, since it may have
//     forgotten who held them.
//   - A worker that finds itself on a replica connects again.
//
// # Keys
//
// A crawl is at most ten keys, named crawl:{NAME}: and then meta, hosts, states, seen, queue, ready,
// leases, parked, workers or notes. The format field of meta is the version of their layout.
package redisfrontier
