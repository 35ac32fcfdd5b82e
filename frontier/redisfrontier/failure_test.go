package redisfrontier

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/frontier/internal/drive"
	"github.com/crawl/crawl/internal/redistest"
	"github.com/crawl/crawl/journal"
)

func TestADeadWorkersHostsAndClaimsReturn(t *testing.T) {
	t.Parallel()
	server, run := redistest.Start(t), frontier.Options{Limit: 3}
	dead := join(t, server.URL, Options{Lease: shortLease}, run)
	dead.Seed(pages("a", 5)...)
	l := dead.Lease()
	dead.Apply(l, done(dead.Take(l)))
	dead.Take(l)
	dead.Take(l)
	dead.Counts()
	die(dead)

	heir := join(t, server.URL, Options{}, run)
	l = heir.Lease()
	assert.Equal(t, frontier.HostInfo{Name: "a", Done: 1, Interrupted: true}, l.Host())
	heir.Give(l)
	l = heir.Lease()
	assert.False(t, l.Host().Interrupted)
	heir.Give(l)
	assert.Equal(t, []string{"http://a/1", "http://a/2"}, heir.Drain())
}

func TestAnIdleLeaseIsRenewed(t *testing.T) {
	t.Parallel()
	const lease = 1500 * time.Millisecond
	server := redistest.Start(t)
	holder, rival := join(t, server.URL, Options{Lease: lease}, frontier.Options{}), joinPlain(t, server.URL)
	holder.Seed(entry("a", "/", 0))
	l := holder.Lease()
	ctx, cancel := context.WithTimeout(t.Context(), lease*3/2)
	defer cancel()
	_, err := rival.Acquire(ctx)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.NoError(t, l.Err())
}

func TestACutOffWorkerStopsIsFencedAndCarriesOn(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	network := newLink(t, server)
	cutOff, heir := join(t, network.URL, Options{Lease: shortLease}, frontier.Options{}), joinPlain(t, server.URL)
	cutOff.Seed(pages("a", 2)...)
	old := cutOff.Lease()
	first, second := cutOff.Take(old), cutOff.Take(old)
	network.down.Store(true)
	late := entry("a", "/late", 1)
	cutOff.Apply(old, done(first, late))

	l := heir.Lease()
	require.ErrorIs(t, old.Err(), frontier.ErrStale, "it must stop before the host moves")
	require.ErrorIs(t, old.Commit(done(second)), frontier.ErrStale)
	network.down.Store(false)
	assert.Equal(t, frontier.Stats{Queued: 2}, cutOff.Counts(), "the commit that was on its way is refused")
	assert.False(t, cutOff.Seen(late.Key))
	require.ErrorIs(t, old.Release(false), frontier.ErrStale)
	cutOff.Blocks()

	heir.Give(l)
	assert.Equal(t, []string{"http://a/0", "http://a/1"}, cutOff.Drain())
}

func TestAWorkerWithoutAServerRunsOnlyAFewPagesAhead(t *testing.T) {
	t.Parallel()
	network := newLink(t, redistest.Start(t))
	d := join(t, network.URL, Options{Lease: 2 * shortLease}, frontier.Options{})
	d.Seed(pages("a", 500)...)
	l := d.Lease()
	for range 30 {
		d.Apply(l, done(d.Take(l)))
	}
	d.Counts()
	network.down.Store(true)
	for ahead := 0; ; ahead++ {
		e, _, err := l.Next(math.MaxInt)
		if err != nil {
			require.ErrorIs(t, err, frontier.ErrStale)
			assert.LessOrEqual(t, ahead, mostUnconfirmed)
			return
		}
		d.Apply(l, done(e))
	}
}

func TestALostReplyChangesNothing(t *testing.T) {
	t.Parallel()
	network := newLink(t, redistest.Start(t))
	d := join(t, network.URL, Options{}, frontier.Options{Limit: 3})
	again := entry("a", "/again", 0)
	again.IfSeen = frontier.Repeat
	losing := func(step func()) {
		network.loseReplies.Store(2)
		step()
		require.Zero(t, network.loseReplies.Load())
	}

	var l frontier.Lease
	losing(func() { d.Seed(again, entry("b", "/", 0)) })
	losing(func() { l = d.Lease() })
	assert.Equal(t, "a", l.Host().Name)
	losing(func() {
		d.Apply(l, done(d.Take(l), again))
		assert.Equal(t, frontier.Stats{Done: 1, Queued: 2}, d.Counts())
	})
	d.Give(l)
	assert.ElementsMatch(t, []string{"http://a/again", "http://b/"}, d.Drain())
	losing(func() { require.NoError(t, d.Finish()) })
}

func TestARestartThatLosesNothingKeepsTheLeases(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	d := joinPlain(t, server.URL)
	d.Seed(pages("a", 2)...)
	l := d.Lease()
	server.Kill()
	d.Apply(l, done(d.Take(l), entry("b", "/", 1)))
	server.Revive()
	assert.Equal(t, frontier.Stats{Done: 1, Queued: 2}, d.Counts())
	d.Apply(l, done(d.Take(l)))
	d.Give(l)
	assert.Equal(t, []string{"http://b/"}, d.Drain())
}

func TestARestartThatLosesWritesLosesNoURL(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	d := join(t, server.URL, Options{Lease: 2 * shortLease}, frontier.Options{})
	require.NoError(t, d.Add(t.Context(), pages("a", 1), []string{"kept"}))
	rollBack := server.Checkpoint()

	old, link := d.Lease(), entry("a", "/link", 1)
	c := done(d.Take(old), link)
	c.Notes = []string{"lost"}
	d.Apply(old, c)
	d.Seed(entry("b", "/lost-seed", 0))
	require.True(t, d.Seen(link.Key))
	rollBack()

	l := d.Lease()
	require.ErrorIs(t, old.Err(), frontier.ErrStale)
	assert.False(t, d.Seen(link.Key), "the page will be fetched again, and its link must get through")
	d.Give(l)
	assert.ElementsMatch(t, []string{"http://a/0", "http://b/lost-seed"}, d.Drain())
	assert.Equal(t, []string{"kept", "lost"}, notesOf(d))
	assert.Equal(t, []string{"kept", "lost"}, notesOf(joinPlain(t, server.URL)))
}

func TestAForgottenLeaseIsNotGrantedTwice(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	network := newLink(t, server)
	holder := join(t, network.URL, Options{Lease: 2 * shortLease}, frontier.Options{})
	holder.Seed(entry("a", "/", 0))
	rollBack := server.Checkpoint()
	forgotten := holder.Lease()
	network.down.Store(true)
	rollBack()

	assert.Equal(t, "a", joinPlain(t, server.URL).Lease().Host().Name)
	assert.ErrorIs(t, forgotten.Err(), frontier.ErrStale)
}

func TestARestartThatLosesTheCrawlIsAnError(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, "--appendonly", "no")
	d := joinPlain(t, server.URL)
	d.Seed(entry("a", "/", 0))
	server.Kill()
	server.Revive()
	_, err := d.Acquire(t.Context())
	require.ErrorContains(t, err, "appendonly yes")
	require.ErrorContains(t, d.Finish(), "are gone")
}

func TestPatienceEnds(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	brief := join(t, server.URL, Options{Patience: 100 * time.Millisecond}, frontier.Options{})
	interrupted := open(t, server.URL, Options{})
	ctx, interrupt := context.WithCancel(t.Context())
	require.NoError(t, interrupted.Start(ctx, frontier.Options{}))
	server.Kill()

	_, err := brief.Acquire(t.Context())
	require.ErrorContains(t, err, server.URL+" cannot be reached")
	interrupt()
	require.ErrorIs(t, interrupted.Finish(), context.Canceled)
}

func TestAFailedOutputLeavesItsPageQueuedAndItsHostFree(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	reader, writer := io.Pipe()
	full := errors.New("the disk is full")
	reader.CloseWithError(full)
	out := journal.Stream("records", writer)
	d := join(t, server.URL, Options{Lease: time.Hour}, frontier.Options{Outputs: []*journal.File{out}})
	d.Seed(entry("a", "/", 0))
	l := d.Lease()
	c := done(d.Take(l))
	c.Records = []journal.Record{{File: out, Data: []byte("lost\n")}}
	d.Apply(l, c)
	require.ErrorIs(t, d.Finish(), full)
	assert.Equal(t, []string{"http://a/"}, joinPlain(t, server.URL).Drain())
}

func TestAMissingKeyIsAnErrorAndNotAShortCrawl(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	for _, key := range keyNames {
		d := join(t, server.URL, Options{Name: key}, frontier.Options{})
		require.NoError(t, d.Add(t.Context(), []frontier.Entry{entry("a", "/", 0), entry("b", "/", 0), entry("c", "/", 0)}, []string{"note"}))
		require.NoError(t, d.Lease().Release(true))
		l := d.Lease()
		d.Apply(l, frontier.Change{State: []byte("state")})
		d.Counts()
		server.Do("DEL", fmt.Sprintf("crawl:{%s}:%[1]s", key))
		d.Give(l)
		require.ErrorContains(t, d.Finish(), "are gone", key)
		require.ErrorContains(t, d.Start(t.Context(), frontier.Options{}), "are gone", key)
	}
}

func TestAFullServerIsAnErrorAndLosesNothing(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	d := join(t, server.URL, Options{Lease: shortLease}, frontier.Options{})
	d.Seed(entry("a", "/", 0))
	l := d.Lease()
	e := d.Take(l)
	server.Do("CONFIG", "SET", "maxmemory", "1")
	_ = l.Commit(done(e, entry("a", "/link", 1))) // a renewal may have failed already
	eventually(t, func() bool { return l.Err() != nil })
	require.ErrorContains(t, d.Finish(), "out of memory")
	require.ErrorContains(t, d.Start(t.Context(), frontier.Options{}), "out of memory")
	watcher := &drive.Driver{T: t, Frontier: open(t, server.URL, Options{})}
	assert.Equal(t, frontier.Stats{Queued: 1}, watcher.Counts())

	server.Do("CONFIG", "SET", "maxmemory", "0")
	assert.Equal(t, []string{"http://a/"}, joinPlain(t, server.URL).Drain())
}
