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

func poolFor(size int) (*sync.Pool, int) {
	shift := max(smallestShift, bits.Len(uint(size-1)))
	return &buffers[shift-smallestShift], 1 << shift
}

// newBuffer returns an empty buffer with room for at least size bytes.
func newBuffer(size int64) buffer {
	if size > largestBuffer {
		return buffer{data: make([]byte, 0, size)}
	}
	pool, capacity := poolFor(int(size))
	pooled, ok := pool.Get().(*[]byte)
	if !ok {
		pooled = new(make([]byte, 0, capacity))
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
		pool, _ := poolFor(cap(b.data))
		pool.Put(b.pooled)
	}
	*b = buffer{}
}
