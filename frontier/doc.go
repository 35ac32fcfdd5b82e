// Package frontier remembers a crawl: which URLs have been seen, which are
// queued, and when each host may next be asked. It knows nothing of HTTP.
//
// A frontier hands out hosts, not URLs. A host comes into being with its first
// entry and is then ready. [Frontier.Acquire] leases it to one holder, who takes
// its entries with [Lease.Next], reports on each with [Lease.Commit], and gives
// the host back with [Lease.Release]. The host then waits until it is due, or
// rests until it gains an entry.
//
// Every backend keeps these invariants, which package frontiertest checks:
//
//   - A host has at most one live lease, and a stale lease cannot write.
//   - An entry stays queued until it is committed. One that was handed out and
//     never committed is handed out again under the next lease.
//   - A [Change] is applied whole or not at all, so a page is never done without
//     its links and its records.
//   - A host's entries come by priority, then by depth, then first in first out.
//   - [ErrDrained] is reported only when no lease is live and no entry could
//     ever be handed out. Work that waits for its time is not drained.
//
// [Memory] is the default. Package diskfrontier survives a crash and holds more
// than fits in memory; package redisfrontier is shared by many processes.
package frontier
