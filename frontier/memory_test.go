package frontier_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/frontier/frontiertest"
)

func TestMemory(t *testing.T) {
	frontiertest.Run(t, frontiertest.Backend{New: func(*testing.T) frontier.Frontier { return new(frontier.Memory) }})
}

func TestACutEntryIsAnError(t *testing.T) {
	e := frontiertest.Entry("a", "/page", 1)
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
