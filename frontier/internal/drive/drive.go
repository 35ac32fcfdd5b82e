// Package drive works a frontier in tests.
package drive

import (
	"context"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/crawl/crawl/frontier"
)

// Entry returns the entry for a path on a host.
func Entry(host, path string, depth int) frontier.Entry {
	url := fmt.Sprintf("http://%s%s", host, path)
	return frontier.Entry{URL: url, Host: host, Key: xxh3.HashString(url), Depth: depth}
}

// A Driver works a frontier and fails the test on any error.
type Driver struct {
	T *testing.T
	frontier.Frontier
}

// Seed adds entries.
func (d *Driver) Seed(entries ...frontier.Entry) {
	d.T.Helper()
	require.NoError(d.T, d.Add(d.T.Context(), entries, nil))
}

// Lease acquires the next host.
func (d *Driver) Lease() frontier.Lease {
	d.T.Helper()
	ctx, cancel := context.WithTimeout(d.T.Context(), time.Minute)
	defer cancel()
	l, err := d.Acquire(ctx)
	require.NoError(d.T, err)
	return l
}

// Take returns the lease's next entry, which must exist.
func (d *Driver) Take(l frontier.Lease) frontier.Entry {
	d.T.Helper()
	e, ok, err := l.Next(math.MaxInt)
	require.NoError(d.T, err)
	require.True(d.T, ok, "no entry")
	return e
}

// Apply commits a change.
func (d *Driver) Apply(l frontier.Lease, c frontier.Change) {
	d.T.Helper()
	require.NoError(d.T, l.Commit(c))
}

// Give releases a lease.
func (d *Driver) Give(l frontier.Lease) {
	d.T.Helper()
	require.NoError(d.T, l.Release(false))
}

// Drain finishes every entry and returns the URLs in the order that they came.
func (d *Driver) Drain() (urls []string) {
	d.T.Helper()
	for {
		l, err := d.Acquire(d.T.Context())
		if err != nil {
			require.ErrorIs(d.T, err, frontier.ErrDrained)
			return urls
		}
		for {
			e, ok, err := l.Next(math.MaxInt)
			require.NoError(d.T, err)
			if !ok {
				break
			}
			urls = append(urls, e.URL)
			d.Apply(l, frontier.Change{Outcome: frontier.Done, Entry: e})
		}
		d.Give(l)
	}
}

// Counts returns the frontier's stats.
func (d *Driver) Counts() frontier.Stats {
	d.T.Helper()
	stats, err := d.Stats(d.T.Context())
	require.NoError(d.T, err)
	return stats
}

// Blocks checks that Acquire neither leases a host nor reports the end.
func (d *Driver) Blocks() {
	d.T.Helper()
	ctx, cancel := context.WithTimeout(d.T.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := d.Acquire(ctx)
	require.ErrorIs(d.T, err, context.DeadlineExceeded)
}

// YieldsNothing checks that a lease has no entry down to a depth.
func (d *Driver) YieldsNothing(l frontier.Lease, maxDepth int) {
	d.T.Helper()
	e, ok, err := l.Next(maxDepth)
	require.NoError(d.T, err)
	require.False(d.T, ok, "got %s", e.URL)
}

// Restart ends the run and starts another.
func (d *Driver) Restart(o frontier.Options) {
	d.T.Helper()
	require.NoError(d.T, d.Finish())
	require.NoError(d.T, d.Start(d.T.Context(), o))
}
