package frontier_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/frontier/frontiertest"
	"github.com/crawl/crawl/frontier/internal/drive"
)

func TestMemory(t *testing.T) {
	frontiertest.Run(t, frontiertest.Backend{New: func(*testing.T) frontier.Frontier { return new(frontier.Memory) }})
}

func TestALongQueueKeepsItsOrder(t *testing.T) {
	d := &drive.Driver{T: t, Frontier: new(frontier.Memory)}
	require.NoError(t, d.Start(t.Context(), frontier.Options{}))
	var byDepth [3][]string
	for n := range 20_000 {
		e := drive.Entry("a", fmt.Sprint("/", n), 2-n%3)
		byDepth[e.Depth] = append(byDepth[e.Depth], e.URL)
		d.Seed(e)
	}
	l := d.Lease()
	d.Take(l)
	d.Take(l)
	d.Give(l) // which puts them back in front
	assert.Equal(t, slices.Concat(byDepth[:]...), d.Drain())
}

func TestACutEntryIsAnError(t *testing.T) {
	e := drive.Entry("a", "/page", 1)
	e.Referrer, e.Chain, e.Data = "http://a/", []uint64{7}, []byte("data")
	stored := frontier.AppendEntry(nil, &e)
	for n := range stored {
		_, _, err := frontier.ReadEntry(stored[:n], "a")
		require.Error(t, err, "cut to %d bytes", n)
	}
	got, size, err := frontier.ReadEntry(stored, "a")
	require.NoError(t, err)
	assert.Equal(t, e, got)
	assert.Len(t, stored, size)
}

func TestRecentForgetsButNeverInvents(t *testing.T) {
	recent, random := frontier.NewRecent(10), rand.New(rand.NewPCG(1, 1))
	for range 10_000 {
		key := random.Uint64()
		require.False(t, recent.Has(key))
		recent.Add(key)
		require.True(t, recent.Has(key))
	}
	assert.False(t, recent.Has(0))
}
