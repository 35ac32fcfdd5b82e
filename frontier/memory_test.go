package frontier_test

import (
	"math/rand/v2"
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
