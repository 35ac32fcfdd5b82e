package polite

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/crawl/crawl/workpool"
)

// leastSweep is the fewest queues at which the unused ones are looked through.
const leastSweep = 1024

// A Limiter holds a queue for each host that is in use or has a pace to keep. A host and its
// www twin have one between them. Runs may share a limiter.
type Limiter struct {
	pool *workpool.Pool

	addresses addresses

	mu      sync.Mutex
	queues  map[string]*queue
	sweepAt int
}

// NewLimiter returns a limiter whose requests run on pool.
func NewLimiter(pool *workpool.Pool) *Limiter {
	return &Limiter{pool: pool, queues: map[string]*queue{}, sweepAt: leastSweep}
}

// A queue is a host's work group, with all that decides when its next task starts.
type queue struct {
	group *workpool.Group

	mu sync.Mutex
	// users is changed under the limiter's mutex as well, so either is enough to count them.
	users        []user
	delay        time.Duration
	width, limit int
	due          time.Time
	pace         pace
	// away is set while the host has asked to be left alone for longer than a run would wait.
	away verdict
}

// A user is what one [Host] asks of the queue.
type user struct {
	host  *Host
	delay time.Duration
	width int
}

// join returns a host's queue, and whether nobody else is using it.
func (l *Limiter) join(name string, u user) (q *queue, alone bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if q = l.queues[name]; q == nil || q.unneeded(now) {
		l.sweep(now)
		q = &queue{group: l.pool.Group(context.Background(), 1), limit: 1}
		l.queues[name] = q
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.users = append(q.users, u)
	return q, len(q.users) == 1
}

func (l *Limiter) leave(name string, h *Host) {
	l.mu.Lock()
	defer l.mu.Unlock()
	q := h.queue
	q.mu.Lock()
	if q.users = slices.DeleteFunc(q.users, func(u user) bool { return u.host == h }); len(q.users) > 0 {
		q.adjust()
	}
	q.mu.Unlock()
	if q.unneeded(time.Now()) {
		delete(l.queues, name)
	}
}

func (l *Limiter) sweep(now time.Time) {
	if len(l.queues) < l.sweepAt {
		return
	}
	for name, q := range l.queues {
		if q.unneeded(now) {
			delete(l.queues, name)
		}
	}
	l.sweepAt = max(leastSweep, 2*len(l.queues))
}

// unneeded is called under the limiter's mutex. With no users, nothing else can touch the queue.
func (q *queue) unneeded(now time.Time) bool {
	return len(q.users) == 0 && !q.due.After(now) && !q.away.holds(now) && !q.pace.remembers(now)
}

// setDelay changes the delay that a host asks for.
func (q *queue) setDelay(h *Host, delay time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.users[slices.IndexFunc(q.users, func(u user) bool { return u.host == h })].delay = delay
	q.adjust()
}

// adjust gives the group the limit that its users and its pace allow.
func (q *queue) adjust() {
	delay, width := time.Duration(0), q.users[0].width
	for _, u := range q.users {
		delay, width = max(delay, u.delay), min(width, u.width)
	}
	q.delay, q.width = delay, width
	if limit := q.pace.width(policy{delay: delay, width: width}); limit != q.limit {
		q.limit = limit
		q.group.SetLimit(limit)
	}
}

// observe applies an event, and returns the verdict to give the host up if it has come to that.
func (q *queue) observe(e *event, p policy) (down verdict) {
	q.mu.Lock()
	defer q.mu.Unlock()
	p.delay, p.width = q.delay, q.width
	var wait time.Duration
	q.pace, wait, down = q.pace.after(e, p)
	if due := e.at.Add(wait); wait > 0 && due.After(q.due) {
		q.due = due
		q.group.PauseUntil(due)
	}
	if down.Asked {
		q.away = down
	}
	q.adjust()
	return down
}

// A status is a copy of what a queue knows.
type status struct {
	delay time.Duration
	due   time.Time
	pace  storedPace
	away  verdict
}

func (q *queue) status() status {
	q.mu.Lock()
	defer q.mu.Unlock()
	return status{q.delay, q.due, q.pace.storedPace, q.away}
}

func (q *queue) restore(p storedPace) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.pace.equal(p) { // another process has had the host
		q.pace = pace{storedPace: p}
	}
}

func (q *queue) doubtsLastTry(status int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.pace.doubtsLastTry(status)
}

// suspect judges a failure. Trusted says that it is one more of a section that is known to be closed.
func (q *queue) suspect(e *event, p policy) (_ suspicion, trusted bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.pace.suspect(e, p), q.pace.trusts(e)
}
