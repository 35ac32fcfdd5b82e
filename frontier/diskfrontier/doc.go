// Package diskfrontier keeps a crawl in a folder, so that it survives kill -9
// and may be larger than memory.
//
//	state, err := diskfrontier.Open("state")
//	...
//	defer state.Close()
//	c := crawler.Crawler{Frontier: state}
//
// Run the same crawl again and it carries on. The processor is called at least
// once for each URL: pages that a crash caught before their commit are fetched
// again. What the processor passes to Page.Append is written exactly once.
//
// # Group commit
//
// Changes take effect at once, in memory, so no request waits for the disk. One
// goroutine makes them durable, starting each round as soon as the last has
// ended: it syncs the outputs, then writes in one synced batch every change
// since the last round together with each output's length and tail checksum.
// On opening, an output is checked against that mark and cut back to it.
//
// # Memory
//
// Only leased hosts, a bounded cache of others and the heads of their queues are
// held in memory. The seen set is keyed by host and a 64-bit hash of the URL, so
// two URLs can be confused only within a host: for one of n URLs the odds that
// any are is n²/2⁶⁵, which is 1 in 370,000 for ten million.
//
// A cache in front of it mistakes a new URL for a seen one with odds of 1 in 2⁴³. The seeds stay in
// memory, with about 20 bytes for each of their hosts.
package diskfrontier
