package crawler

import (
	"sync"
	"time"

	"github.com/crawl/crawl/internal/admit"
)

// Stats describe a run.
type Stats struct {
	// Pages counts the pages that this run finished, Failed those of them with
	// an Err, and Fetched those that got the site's own response.
	Pages, Failed, Fetched int64
	// Bytes adds up the bodies that were read, decoded.
	Bytes int64
	// Statuses and Errors count pages by status code and by kind of error.
	Statuses map[int]int64
	Errors   map[ErrorKind]int64
	// FirstError is the first failed page's URL and error.
	FirstError string
	// Skipped counts links that were not followed, each time that they occur.
	Skipped map[SkipReason]int64
	// Actions is the first few links that were skipped as [SkipAction] or [SkipLogout], without their tokens.
	Actions []string
	// Traps is the first hundred families of URLs that were found to have no end, largest first.
	Traps []Trap
	// Outside is the ten hosts most linked to outside the scope, commonest first.
	Outside []HostCount

	// Done counts finished pages over all runs on the frontier, and Queued those not yet finished.
	Done, Queued int64
	// EverFetched says that some page, in this run or another, did not fail or got a response.
	EverFetched bool
	// HostsDown counts hosts that were given up and keep their queues. See [ErrUnfinished].
	HostsDown int
	// HostsLost names the first few hosts in scope that had worked, and were given up along with their URLs.
	HostsLost []string
	// Slowed is the hosts that refused requests and were asked less often, slowest first and at most ten.
	// SlowedHosts counts them all.
	Slowed      []HostRate
	SlowedHosts int

	// Workers is the size of the pool now, and Hosts how many hosts are leased.
	Workers, Hosts int
	// Waiting says in a few words what holds the crawl up, if anything does.
	Waiting string

	Elapsed time.Duration
	End     End
}

// A HostCount is how often a host was linked to.
type HostCount struct {
	Host  string
	Links int64
}

// A HostRate is how many requests a second a host has been slowed to.
type HostRate struct {
	Host      string
	PerSecond float64
}

// An End says why a run ended. It is zero while the run goes on, and if it ended with an error.
type End uint8

const (
	// Finished means that nothing is left.
	Finished End = iota + 1
	// PageLimit means that MaxPages or MaxPagesPerHost left URLs queued.
	PageLimit
	// TimeLimit means that MaxTime passed.
	TimeLimit
	// Stopped means that the processor returned [ErrStop].
	Stopped
	// HostLost means that nothing is left, but that some URLs got [ErrHostDown]. See [Stats.HostsLost].
	HostLost
)

// A SkipReason says why a link was not followed. It has a String method.
type SkipReason = admit.Reason

// The reasons. A link to a URL that is already queued or done is not counted.
const (
	SkipScope     SkipReason = admit.OutOfScope
	SkipExcluded  SkipReason = admit.Excluded
	SkipDepth     SkipReason = admit.TooDeep
	SkipNoFollow  SkipReason = admit.NoFollow
	SkipProcessor SkipReason = admit.Declined
	SkipScheme    SkipReason = admit.NotHTTP
	SkipInvalid   SkipReason = admit.NotAURL
	// SkipAction is a link that may change something for the user who is signed in, and SkipLogout one that logs out.
	SkipAction SkipReason = admit.Action
	SkipLogout SkipReason = admit.Logout
)

// A Monitor gives the stats of the run whose [Crawler.Monitor] it is. The zero value is ready.
type Monitor struct {
	mu    sync.Mutex
	run   *run
	final Stats
}

// Stats returns the stats so far, or the last ones once the run has ended. Any goroutine may call it.
func (m *Monitor) Stats() Stats {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.run == nil {
		return m.final
	}
	s, _ := m.run.stats(statsTimeout) // Waiting tells of a failure
	return s
}

func (m *Monitor) watch(r *run) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.run = r
}

func (m *Monitor) freeze(r *run) (_ Stats, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.run = nil
	m.final, err = r.stats(r.Timeout)
	m.final.Workers, m.final.Waiting = 0, ""
	return m.final, err
}
