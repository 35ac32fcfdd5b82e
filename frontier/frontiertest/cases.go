package frontiertest

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/frontier/internal/drive"
	"github.com/crawl/crawl/journal"
)

var cases = []struct {
	name    string
	play    func(*drive.Driver)
	options frontier.Options
}{
	{name: "an empty frontier is drained", play: func(d *drive.Driver) { assert.Empty(d.T, d.Drain()) }},
	{name: "a URL is queued once", play: queuedOnce},
	{name: "an entry comes back whole", play: comesBackWhole},
	{name: "order is priority, depth, arrival", play: order},
	{name: "a better entry overtakes during a lease", play: overtakes},
	{name: "a host has one lease, and a live lease is not drained", play: oneLease},
	{name: "an uncommitted entry returns to its place", play: returnsToPlace},
	{name: "a retry goes to the back", play: retryGoesBack},
	{name: "a retry may change its priority", play: retryLater},
	{name: "a packed entry comes back whole, after a synced change", play: packed},
	{name: "a waiting host is not drained and lets others pass", play: waits},
	{name: "a released lease cannot write", play: staleLease},
	{name: "Next stops at a depth", play: stopsAtDepth},
	{name: "a shorter way promotes a queued entry", play: promotes},
	{name: "Repeat passes the seen set", play: repeats},
	{name: "the limit is exact and can be raised", play: limit, options: frontier.Options{Limit: 2}},
	{name: "a parked host waits for the next run", play: parks},
	{name: "notes keep their order", play: notes},
	{name: "changed settings are refused by name", play: settings, options: frontier.Options{Settings: map[string]string{"depth": "2"}}},
	{name: "records reach their output", play: records},
	{name: "concurrent holders finish a random web exactly once", play: wholeWeb},
	{name: "concurrent holders stop at the limit", play: partOfWeb, options: frontier.Options{Limit: limitInWeb}},
}

func done(e frontier.Entry, found ...frontier.Entry) frontier.Change {
	return frontier.Change{Outcome: frontier.Done, Entry: e, Found: found}
}

func queuedOnce(d *drive.Driver) {
	d.Seed(drive.Entry("a", "/1", 0), drive.Entry("a", "/1", 0))
	d.Seed(drive.Entry("a", "/1", 0))
	assert.False(d.T, d.Seen(drive.Entry("a", "/2", 0).Key))
	assert.Equal(d.T, []string{"http://a/1"}, d.Drain())
	assert.True(d.T, d.Seen(drive.Entry("a", "/1", 0).Key))
	d.Seed(drive.Entry("a", "/1", 0))
	assert.Empty(d.T, d.Drain())

	twin := drive.Entry("b", "/1", 0)
	twin.Key = drive.Entry("a", "/1", 0).Key
	d.Seed(twin)
	assert.Len(d.T, d.Drain(), 1, "keys are compared within a host")
}

func comesBackWhole(d *drive.Driver) {
	want := drive.Entry("a:8080", "/é", 70000)
	want.Referrer, want.Chain, want.Data = "http://a:8080/from", []uint64{1, math.MaxUint64}, []byte{0, 255, '\n'}
	want.Attempts, want.Priority, want.Kind, want.Flags = 2, -300, 3, 0x81
	d.Seed(want)
	l := d.Lease()
	got := d.Take(l)
	want.Ticket = got.Ticket
	assert.Equal(d.T, want, got)
	assert.Equal(d.T, "a:8080", l.Host().Name)
	d.Give(l)
}

func packed(d *drive.Driver) {
	want := drive.Entry("a", "/", 0)
	want.Data, want.Packed, want.Attempts = []byte("POST"), true, 1
	d.Seed(want)
	l := d.Lease()
	d.Apply(l, frontier.Change{Outcome: frontier.Retry, Entry: d.Take(l), Sync: true})
	got := d.Take(l)
	want.Ticket = got.Ticket
	assert.Equal(d.T, want, got)
	d.Give(l)
}

func retryLater(d *drive.Driver) {
	d.Seed(drive.Entry("a", "/failing", 0), drive.Entry("a", "/deep", 5))
	l := d.Lease()
	e := d.Take(l)
	e.Priority = math.MinInt16
	d.Apply(l, frontier.Change{Outcome: frontier.Retry, Entry: e})
	d.Give(l)
	assert.Equal(d.T, []string{"http://a/deep", "http://a/failing"}, d.Drain())
}

func order(d *drive.Driver) {
	high, low := drive.Entry("a", "/high", 9), drive.Entry("a", "/low", 0)
	high.Priority, low.Priority = math.MaxInt16, math.MinInt16
	d.Seed(low, drive.Entry("a", "/deep", 300), drive.Entry("a", "/z", 1), drive.Entry("a", "/y", 1), high)
	assert.Equal(d.T, []string{"http://a/high", "http://a/z", "http://a/y", "http://a/deep", "http://a/low"}, d.Drain())
}

func overtakes(d *drive.Driver) {
	d.Seed(drive.Entry("a", "/1", 1), drive.Entry("a", "/2", 1), drive.Entry("a", "/3", 1))
	l := d.Lease()
	urgent := drive.Entry("a", "/urgent", 2)
	urgent.Priority = 1
	d.Apply(l, done(d.Take(l), drive.Entry("a", "/later", 2), urgent))
	for _, want := range []string{"/urgent", "/2", "/3", "/later"} {
		assert.Equal(d.T, "http://a"+want, d.Take(l).URL)
	}
	d.YieldsNothing(l, math.MaxInt)
	d.Give(l)
}

func oneLease(d *drive.Driver) {
	d.Seed(drive.Entry("a", "/1", 0))
	l := d.Lease()
	e := d.Take(l)
	d.Seed(drive.Entry("a", "/2", 0))
	d.Blocks()
	d.Apply(l, frontier.Change{Outcome: frontier.Failed, Entry: e, Found: []frontier.Entry{drive.Entry("b", "/", 1)}})
	other := d.Lease()
	assert.Equal(d.T, "b", other.Host().Name)
	d.Give(other)
	d.Give(l)
	assert.Equal(d.T, frontier.Stats{Done: 1, Failed: 1, Queued: 2}, d.Counts())

	hosts := map[string]frontier.Stats{}
	require.NoError(d.T, d.Hosts(d.T.Context(), func(host string, s frontier.Stats) { hosts[host] = s }))
	assert.Equal(d.T, map[string]frontier.Stats{"a": {Done: 1, Failed: 1, Queued: 1}, "b": {Queued: 1}}, hosts)
	assert.ElementsMatch(d.T, []string{"http://a/2", "http://b/"}, d.Drain())
}

func returnsToPlace(d *drive.Driver) {
	d.Seed(drive.Entry("a", "/1", 0), drive.Entry("a", "/2", 0), drive.Entry("a", "/3", 0), drive.Entry("a", "/4", 0))
	l := d.Lease()
	d.Take(l)
	second := d.Take(l)
	d.Take(l)
	d.Apply(l, done(second))
	d.Give(l)
	assert.Equal(d.T, []string{"http://a/1", "http://a/3", "http://a/4"}, d.Drain())
}

func retryGoesBack(d *drive.Driver) {
	d.Seed(drive.Entry("a", "/1", 0), drive.Entry("a", "/2", 0))
	l := d.Lease()
	e := d.Take(l)
	e.Attempts++
	d.Apply(l, frontier.Change{Outcome: frontier.Retry, Entry: e})
	assert.Equal(d.T, "http://a/2", d.Take(l).URL)
	assert.Equal(d.T, 1, d.Take(l).Attempts)
	d.Give(l)
	assert.Equal(d.T, frontier.Stats{Queued: 2}, d.Counts())
}

func waits(d *drive.Driver) {
	const wait = 300 * time.Millisecond
	d.Seed(drive.Entry("a", "/1", 0))
	l := d.Lease()
	began := time.Now()
	d.Apply(l, frontier.Change{Wait: wait, State: []byte("slow")})
	d.Apply(l, done(d.Take(l)))
	d.Give(l)

	d.Seed(drive.Entry("a", "/2", 0), drive.Entry("b", "/", 0)) // the wait outlasts an empty queue
	l = d.Lease()
	assert.Equal(d.T, "b", l.Host().Name)
	d.Apply(l, done(d.Take(l)))
	d.Give(l)

	l = d.Lease()
	assert.GreaterOrEqual(d.T, time.Since(began), wait)
	assert.Equal(d.T, frontier.HostInfo{Name: "a", State: []byte("slow"), Done: 1}, l.Host())
	d.Give(l)
}

func staleLease(d *drive.Driver) {
	d.Seed(drive.Entry("a", "/1", 0))
	l := d.Lease()
	e := d.Take(l)
	require.NoError(d.T, l.Err())
	d.Give(l)
	require.ErrorIs(d.T, l.Err(), frontier.ErrStale)
	require.ErrorIs(d.T, l.Commit(done(e, drive.Entry("a", "/2", 1))), frontier.ErrStale)
	_, _, err := l.Next(math.MaxInt)
	require.ErrorIs(d.T, err, frontier.ErrStale)
	assert.Equal(d.T, []string{"http://a/1"}, d.Drain())
}

func stopsAtDepth(d *drive.Driver) {
	d.Seed(drive.Entry("a", "/1", 1), drive.Entry("a", "/2", 2))
	l := d.Lease()
	first := d.Take(l)
	d.YieldsNothing(l, 1)
	d.Apply(l, done(first, drive.Entry("a", "/moved", 1)))
	assert.Equal(d.T, "http://a/moved", d.Take(l).URL)
	assert.Equal(d.T, "http://a/2", d.Take(l).URL)
	d.Give(l)
}

func promotes(d *drive.Driver) {
	promoted := func(path string, depth int) frontier.Entry {
		e := drive.Entry("a", path, depth)
		e.IfSeen = frontier.Promote
		return e
	}
	d.Seed(drive.Entry("a", "/done", 1), drive.Entry("a", "/out", 1), drive.Entry("a", "/1", 2), drive.Entry("a", "/2", 2), drive.Entry("a", "/3", 2))
	l := d.Lease()
	first, out := d.Take(l), d.Take(l)
	d.Apply(l, done(first))
	d.Apply(l, frontier.Change{Found: []frontier.Entry{
		promoted("/done", 0), promoted("/out", 0), promoted("/2", 1), promoted("/3", 2), promoted("/new", 3),
	}})
	d.Apply(l, done(out))
	e := d.Take(l)
	assert.Equal(d.T, "http://a/2", e.URL)
	assert.Equal(d.T, 1, e.Depth)
	d.Apply(l, done(e))
	d.Give(l)
	assert.Equal(d.T, []string{"http://a/1", "http://a/3", "http://a/new"}, d.Drain())
	assert.Equal(d.T, frontier.Stats{Done: 6}, d.Counts())
}

func repeats(d *drive.Driver) {
	again := drive.Entry("a", "/", 0)
	d.Seed(again)
	again.IfSeen = frontier.Repeat
	l := d.Lease()
	first := d.Take(l)
	d.Apply(l, frontier.Change{Found: []frontier.Entry{again}})
	second := d.Take(l)
	d.Apply(l, done(first))
	d.Apply(l, done(second))
	d.Give(l)
	assert.Equal(d.T, frontier.Stats{Done: 2}, d.Counts())
}

func limit(d *drive.Driver) {
	d.Seed(drive.Entry("a", "/1", 0), drive.Entry("a", "/2", 0), drive.Entry("a", "/3", 0), drive.Entry("a", "/4", 0))
	l := d.Lease()
	first, second := d.Take(l), d.Take(l)
	d.YieldsNothing(l, math.MaxInt)
	d.Apply(l, done(first))
	d.YieldsNothing(l, math.MaxInt)
	d.Apply(l, frontier.Change{Outcome: frontier.Retry, Entry: second})
	d.Give(l)
	assert.Equal(d.T, []string{"http://a/3"}, d.Drain())

	d.Restart(frontier.Options{Limit: 3})
	assert.Equal(d.T, []string{"http://a/4"}, d.Drain())
	assert.Equal(d.T, frontier.Stats{Done: 3, Queued: 1}, d.Counts())
}

func parks(d *drive.Driver) {
	d.Seed(drive.Entry("a", "/1", 0))
	l := d.Lease()
	d.Take(l)
	require.NoError(d.T, l.Release(true))
	d.Seed(drive.Entry("a", "/2", 0))
	assert.Empty(d.T, d.Drain())
	d.Restart(frontier.Options{})
	assert.Equal(d.T, []string{"http://a/1", "http://a/2"}, d.Drain())
}

func notes(d *drive.Driver) {
	require.NoError(d.T, d.Add(d.T.Context(), []frontier.Entry{drive.Entry("a", "/", 0)}, []string{"one", "two"}))
	l := d.Lease()
	d.Apply(l, frontier.Change{Notes: []string{"three"}})
	d.Give(l)
	for skip, want := range [][]string{{"one", "two", "three"}, {"two", "three"}, {"three"}, nil} {
		var got []string
		require.NoError(d.T, d.Notes(skip, func(note string) { got = append(got, note) }))
		assert.Equal(d.T, want, got)
	}
}

func settings(d *drive.Driver) {
	require.NoError(d.T, d.Finish())
	var refusal *frontier.SettingError
	require.ErrorAs(d.T, d.Start(d.T.Context(), frontier.Options{Settings: map[string]string{"depth": "3"}}), &refusal)
	assert.Equal(d.T, frontier.SettingError{Name: "depth", Stored: "2", Given: "3", Others: []string{}}, *refusal)
	require.NoError(d.T, d.Start(d.T.Context(), frontier.Options{Settings: map[string]string{"depth": "2", "new": ""}}))
}

func records(d *drive.Driver) {
	path := filepath.Join(d.T.TempDir(), "out")
	out := journal.New("records", path)
	d.Restart(frontier.Options{Outputs: []*journal.File{out}})
	d.Seed(drive.Entry("a", "/", 0))
	l := d.Lease()
	c := done(d.Take(l))
	c.Records = []journal.Record{{File: out, Data: []byte("kept\n")}}
	d.Apply(l, c)
	d.Give(l)
	require.ErrorIs(d.T, l.Commit(c), frontier.ErrStale)
	require.NoError(d.T, d.Finish())
	written, err := os.ReadFile(path)
	require.NoError(d.T, err)
	assert.Equal(d.T, "kept\n", string(written))
	require.NoError(d.T, out.Close())
	require.NoError(d.T, d.Start(d.T.Context(), frontier.Options{Outputs: []*journal.File{out}}))
	d.T.Cleanup(func() { assert.NoError(d.T, out.Close()) })
}

const pagesInWeb, limitInWeb = 600, 250

func wholeWeb(d *drive.Driver) {
	walkRandomWeb(d)
	assert.Equal(d.T, frontier.Stats{Done: pagesInWeb}, d.Counts())
}

func partOfWeb(d *drive.Driver) {
	walkRandomWeb(d)
	assert.EqualValues(d.T, limitInWeb, d.Counts().Done)
	d.Restart(frontier.Options{})
	left := d.Counts().Queued
	assert.Len(d.T, d.Drain(), int(left))
}

func walkRandomWeb(d *drive.Driver) {
	const pages, hosts = pagesInWeb, 7
	page := func(n int) frontier.Entry {
		e := drive.Entry(fmt.Sprint("h", n%hosts), fmt.Sprint("/", n), n%3)
		e.Data = []byte{byte(n >> 8), byte(n)}
		return e
	}
	var finished, leased sync.Map
	visit := func(l frontier.Lease, random *rand.Rand) error {
		_, twice := leased.LoadOrStore(l.Host().Name, true)
		assert.False(d.T, twice, "two leases on %s", l.Host().Name)
		defer leased.Delete(l.Host().Name)
		for {
			e, ok, err := l.Next(math.MaxInt)
			if err != nil || !ok || random.IntN(20) == 0 {
				return err
			}
			n := int(e.Data[0])<<8 | int(e.Data[1])
			c := done(e, page((2*n+1)%pages), page((2*n+2)%pages), page(random.IntN(pages)))
			if random.IntN(10) == 0 {
				c = frontier.Change{Outcome: frontier.Retry, Entry: e}
			} else if _, twice := finished.LoadOrStore(n, true); twice {
				return fmt.Errorf("%s was finished twice", e.URL)
			}
			if err := l.Commit(c); err != nil {
				return err
			}
		}
	}

	d.Seed(page(0))
	var holders sync.WaitGroup
	for seed := range uint64(4) {
		holders.Go(func() {
			random := rand.New(rand.NewPCG(seed, 1))
			for {
				l, err := d.Acquire(d.T.Context())
				if err != nil {
					assert.ErrorIs(d.T, err, frontier.ErrDrained)
					return
				}
				assert.NoError(d.T, errors.Join(visit(l, random), l.Release(false)))
			}
		})
	}
	holders.Wait()
}
