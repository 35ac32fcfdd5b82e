package body

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyLargeCrawlsThatKeepBodiesHoldTheOneBallast(t *testing.T) {
	page := buffer{data: make([]byte, 1<<20)}
	after := func(megabytes int, reuse bool) *Room {
		room := NewRoom(1, reuse)
		for range megabytes {
			room.lend(&page)
		}
		return room
	}
	assert.Nil(t, after(10, false).ballast.held.Load())
	assert.Nil(t, after(100, true).ballast.held.Load())

	first, second := after(12, false), after(100, false)
	require.NotNil(t, first.ballast.held.Load())
	assert.Same(t, first.ballast.held.Load(), second.ballast.held.Load())
	first.Close()
	second.Close()
	runtime.GC()
	assert.True(t, processBallast.Value() == nil, "it outlived the crawls") //nolint:testifylint // Nil would print it
	runtime.KeepAlive(first)
}
