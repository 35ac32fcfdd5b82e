package body

import (
	"io"
	"math/bits"
	"slices"
	"sync"
)

// Buffers come in powers of two from 4 KiB to largestBuffer. Reusing them keeps
// bodies in the processor's cache and away from the collector.
const (
	smallestShift = 12
	largestShift  = 21
	largestBuffer = 1 << largestShift
)

var buffers [largestShift - smallestShift + 1]sync.Pool

// A buffer is bytes that may have come from a pool. The zero value is empty.
type buffer struct {
	data   []byte
	pooled *[]byte
}

func shiftFor(size int64) int { return max(smallestShift, bits.Len64(uint64(size-1))) }

func poolFor(size int64) *sync.Pool { return &buffers[shiftFor(size)-smallestShift] }

// capacityFor returns how much memory a buffer for size bytes takes.
func capacityFor(size int64) int64 {
	if size > largestBuffer {
		return size
	}
	return 1 << shiftFor(size)
}

// newBuffer returns an empty buffer with room for at least size bytes.
func newBuffer(size int64) buffer {
	if size > largestBuffer {
		return buffer{data: make([]byte, 0, size)}
	}
	pooled, ok := poolFor(size).Get().(*[]byte)
	if !ok {
		pooled = new(make([]byte, 0, capacityFor(size)))
	}
	return buffer{*pooled, pooled}
}

func (b *buffer) size() int64 { return int64(len(b.data)) }
func (b *buffer) full() bool  { return len(b.data) == cap(b.data) }

func (b *buffer) readFrom(r io.Reader) error {
	n, err := r.Read(b.data[len(b.data):cap(b.data)])
	b.data = b.data[:len(b.data)+n]
	return err
}

func (b *buffer) double() {
	larger := newBuffer(2 * b.size())
	larger.data = append(larger.data, b.data...)
	b.free()
	*b = larger
}

// lend returns the bytes. Unless they are only borrowed, they stay valid after free.
func (b *buffer) lend(borrowed bool) []byte {
	if b.pooled != nil && !borrowed {
		return append([]byte{}, b.data...)
	}
	return slices.Clip(b.data)
}

func (b *buffer) free() {
	if b.pooled != nil {
		poolFor(int64(cap(b.data))).Put(b.pooled)
	}
	*b = buffer{}
}
