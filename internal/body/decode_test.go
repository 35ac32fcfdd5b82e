package body

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func zipped(t *testing.T, content []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(content)
	require.NoError(t, errors.Join(err, w.Close()))
	return packed.Bytes()
}

func receiveZipped(t *testing.T, room *Room, packed []byte, limit int64) *Body {
	b := new(Body)
	require.NoError(t, b.Receive(room, bytes.NewReader(packed), -1, limit, justGzip))
	return b
}

func TestAWronglyStatedSizeChangesNothing(t *testing.T) {
	t.Run("reused", func(t *testing.T) { decodeWronglyStatedSizes(t, true) })
	t.Run("kept", func(t *testing.T) { decodeWronglyStatedSizes(t, false) })
}

func decodeWronglyStatedSizes(t *testing.T, reuse bool) {
	const limit = 3 << 20
	for _, size := range []int{0, 1, 4 << 10, 100_000, largestBuffer, limit, limit + 1} {
		content := bytes.Repeat([]byte("0123456789"), size/10+1)[:size]
		whole := zipped(t, content)
		forms := [][]byte{whole, slices.Concat(zipped(t, content[:size-size/50]), zipped(t, content[size-size/50:]))}
		for _, lie := range []int{0, size - 1, size + 1, limit, limit + 1} {
			forms = append(forms, binary.LittleEndian.AppendUint32(slices.Clone(whole), uint32(lie)))
		}
		for form, packed := range forms {
			room := NewRoom(limit, reuse)
			b := receiveZipped(t, room, packed, limit)
			got, err := b.Decode()
			assert.GreaterOrEqual(t, cap(b.content.data), 4<<10, "a smaller buffer makes measuring slow")
			if size > limit {
				require.ErrorIs(t, err, ErrTooLarge, "form %d", form)
			} else {
				require.NoError(t, err, "%d bytes in form %d", size, form)
				assert.True(t, bytes.Equal(content, got), "%d bytes in form %d", size, form)
				assert.GreaterOrEqual(t, b.held, int64(size))
			}
			b.Release()
			assert.True(t, room.decoded.TryAcquire(room.capacity))
		}
	}
}

func TestAKeptGzipBodyIsNotCopied(t *testing.T) {
	b := receiveZipped(t, NewRoom(1<<20, false), zipped(t, make([]byte, 30_000)), 1<<20)
	defer b.Release()
	got, err := b.Decode()
	require.NoError(t, err)
	assert.Same(t, &b.content.data[0], &got[0])
}

func TestABombGetsNoBufferOfItsSize(t *testing.T) {
	const limit = 8 << 20
	bomb := zipped(t, make([]byte, limit+1))
	for _, packed := range [][]byte{bomb, append(slices.Clone(bomb), 1, 0, 0, 0)} {
		b := receiveZipped(t, NewRoom(limit, true), packed, limit)
		_, err := b.Decode()
		require.ErrorIs(t, err, ErrTooLarge)
		assert.LessOrEqual(t, cap(b.content.data), largestBuffer)
		b.Release()
	}
}

func TestGzipDoesNotQueueBehindOtherDecoders(t *testing.T) {
	room := NewRoom(1<<20, true)
	for range cap(room.decoders) {
		room.decoders <- struct{}{}
	}
	b := receiveZipped(t, room, zipped(t, []byte("page")), 1<<20)
	defer b.Release()
	got, err := b.Decode()
	require.NoError(t, err)
	assert.Equal(t, "page", string(got))
}
