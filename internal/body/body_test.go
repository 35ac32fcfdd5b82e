package body

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBodiesBeyondTheSharedRoomGoToDiskAndComeBackWhole(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	content, room := bytes.Repeat([]byte("0123456789"), 1<<20), NewRoom(16<<20, true)
	bodies := make([]Body, 10)
	var inMemory int64
	for i := range bodies {
		length := []int64{-1, int64(len(content))}[i%2]
		require.NoError(t, bodies[i].Receive(room, bytes.NewReader(content), length, 16<<20, nil))
		inMemory += bodies[i].received.size()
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
			assert.Equal(t, want, b.Receive(NewRoom(limit, false), bytes.NewReader(make([]byte, limit+int64(over))), -1, limit, nil))
			b.Release()
		}
	}
}

func TestContentOutlivesReleaseUnlessItIsReused(t *testing.T) {
	room := NewRoom(8<<20, false)
	var kept, want [][]byte
	for i, size := range []int{0, 1, firstBuffer, largestBuffer - 1, largestBuffer, largestBuffer + 1, 2 * largestBuffer, 1, firstBuffer} {
		content := bytes.Repeat([]byte{byte(i)}, size)
		for source, codings := range map[*bytes.Buffer]Codings{bytes.NewBuffer(zipped(t, content)): justGzip, bytes.NewBuffer(content): nil} {
			var b Body
			require.NoError(t, b.Receive(room, source, -1, 8<<20, codings))
			got, err := b.Decode()
			require.NoError(t, err)
			require.NotNil(t, got)
			b.Release()
			kept, want = append(kept, got), append(want, content)
		}
	}
	assert.True(t, slices.EqualFunc(want, kept, bytes.Equal))
}
