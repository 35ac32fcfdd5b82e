package body

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBodiesBeyondTheSharedRoomGoToDiskAndComeBackWhole(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	content, room := bytes.Repeat([]byte("0123456789"), 1<<20), NewRoom(16<<20)
	bodies := make([]Body, 10)
	var inMemory int64
	for i := range bodies {
		length := []int64{-1, int64(len(content))}[i%2]
		require.NoError(t, bodies[i].Receive(room, bytes.NewReader(content), length, 16<<20, nil))
		inMemory += int64(len(bodies[i].data))
	}
	assert.LessOrEqual(t, inMemory, int64(receivingRoom))
	for i := range bodies {
		got, err := bodies[i].Decode()
		require.NoError(t, err)
		assert.True(t, bytes.Equal(content, got))
		bodies[i].Release()
	}
	assert.Zero(t, room.receiving.Load())
	assert.True(t, room.decoded.TryAcquire(room.capacity))
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestTheLimitIsExact(t *testing.T) {
	for _, limit := range []int64{10, firstBuffer, 3 << 20} {
		for over, want := range []error{nil, ErrTooLarge} {
			var b Body
			assert.Equal(t, want, b.Receive(NewRoom(limit), bytes.NewReader(make([]byte, limit+int64(over))), -1, limit, nil))
			b.Release()
		}
	}
}
