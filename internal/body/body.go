// Package body receives and decodes response bodies within a memory bound that
// holds across all workers.
//
// Receiving never waits for memory, since the server sets its pace: what does
// not fit goes to a temporary file. Decoding comes later, away from the host's
// connection, and learns a body's size before it allocates, so a compression
// bomb costs no memory at all.
package body

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

const (
	allowance     = 256 << 10 // what any body may take without asking
	receivingRoom = 32 << 20  // shared by the bodies that are larger
	decodedRoom   = 64 << 20
	scratchBytes  = 2 << 20
	firstBuffer   = 32 << 10
)

var (
	// ErrTooLarge means that a body is over its limit.
	ErrTooLarge = errors.New("the body is over the size limit")
	// ErrSpill marks trouble with a temporary file, which is not the server's fault.
	ErrSpill = errors.New("keeping a large body in a temporary file")
)

var buffers = sync.Pool{New: func() any { b := make([]byte, 0, firstBuffer); return &b }}

// A Room is the memory that one crawl gives to bodies.
type Room struct {
	receiving atomic.Int64
	decoded   *semaphore.Weighted
	capacity  int64
	// decoders bounds the windows that are open at once, and lends each a scratch buffer.
	decoders chan []byte
}

// NewRoom returns a room for bodies of up to maxBody bytes.
func NewRoom(maxBody int64) *Room {
	r := &Room{capacity: max(decodedRoom, maxBody), decoders: make(chan []byte, runtime.GOMAXPROCS(0))}
	r.decoded = semaphore.NewWeighted(r.capacity)
	for range cap(r.decoders) {
		r.decoders <- nil
	}
	return r
}

// A Body is one response's content, from arrival until its page is done with.
type Body struct {
	room    *Room
	codings Codings
	limit   int64
	data    []byte
	pooled  *[]byte
	file    *os.File
	size    int64
	claimed int64 // of room.receiving
	held    int64 // of room.decoded
}

// Receive reads r to its end. Length is what the server announced, or -1.
// Whatever it returns, the body must be released.
func (b *Body) Receive(room *Room, r io.Reader, length, limit int64, c Codings) error {
	*b = Body{room: room, codings: c, limit: limit}
	switch {
	case length > limit:
		return ErrTooLarge
	case length >= 0 && len(c) == 0 && b.claim(length+1):
		b.data = make([]byte, 0, length+1) // read in place, with a byte to spare for meeting the end
	default:
		b.pooled = buffers.Get().(*[]byte)
		b.data = (*b.pooled)[:0]
	}
	for {
		n, err := r.Read(b.data[len(b.data):cap(b.data)])
		b.data = b.data[:len(b.data)+n]
		b.size = int64(len(b.data))
		switch {
		case b.size > limit:
			return ErrTooLarge
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case len(b.data) < cap(b.data):
		case b.claim(2 * b.size):
			b.data = append(make([]byte, 0, 2*b.size), b.data...)
		default:
			return b.spill(r)
		}
	}
}

func (b *Body) claim(total int64) bool {
	if total <= allowance {
		return true
	}
	if more := total - b.claimed; b.room.receiving.Add(more) > receivingRoom {
		b.room.receiving.Add(-more)
		return false
	}
	b.claimed = total
	return true
}

func (b *Body) spill(rest io.Reader) (err error) {
	if b.file, err = os.CreateTemp("", "crawl-body-"); err != nil {
		return fmt.Errorf("%w: %w", ErrSpill, err)
	}
	_ = os.Remove(b.file.Name()) // where an open file can be removed, not even a kill leaves it behind
	_, err = b.file.Write(b.data)
	b.dropData()
	if err == nil {
		var n int64
		n, err = io.Copy(b.file, &bounded{rest, b.limit - b.size})
		b.size += n
	}
	if _, ours := errors.AsType[*os.PathError](err); ours {
		return fmt.Errorf("%w: %w", ErrSpill, err)
	}
	return err
}

// Received returns all that Receive took from its reader, even if it failed with [ErrTooLarge].
func (b *Body) Received() io.Reader {
	if b.file != nil {
		return io.NewSectionReader(b.file, 0, b.size)
	}
	return bytes.NewReader(b.data)
}

// Size returns the body's length as received.
func (b *Body) Size() int64 { return b.size }

// Decode returns the content, which stays valid after Release. It may wait for
// other decoded bodies to be released.
func (b *Body) Decode() ([]byte, error) {
	if b.file == nil && (len(b.codings) == 0 || b.size == 0) {
		if b.pooled != nil {
			return append([]byte{}, b.data...), nil
		}
		return b.data, nil
	}

	scratch := <-b.room.decoders
	if scratch == nil {
		scratch = make([]byte, scratchBytes)
	}
	defer func() { b.room.decoders <- scratch }()
	size, err := b.decodeOver(scratch)
	if err != nil {
		return nil, err
	}
	b.held = min(size, b.room.capacity)
	if err := b.room.decoded.Acquire(context.Background(), b.held); err != nil {
		return nil, err
	}
	if size < scratchBytes {
		return append([]byte{}, scratch[:size]...), nil
	}
	content := make([]byte, size+1)
	_, err = b.decodeOver(content)
	return content[:size], err
}

// decodeOver decodes into buf, starting over at its beginning whenever it is full, and returns the size.
func (b *Body) decodeOver(buf []byte) (size int64, err error) {
	err = b.codings.Decode(b.Received(), b.limit, func(r io.Reader) error {
		for {
			n, err := r.Read(buf[size%int64(len(buf)):])
			switch size += int64(n); {
			case size > b.limit:
				return ErrTooLarge
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return err
			}
		}
	})
	return size, err
}

// Release gives back all that the body holds. It may be called on the zero Body.
func (b *Body) Release() {
	b.dropData()
	if b.file != nil {
		_ = b.file.Close()
		_ = os.Remove(b.file.Name())
	}
	if b.held > 0 {
		b.room.decoded.Release(b.held)
	}
	*b = Body{}
}

func (b *Body) dropData() {
	if b.pooled != nil {
		if cap(b.data) <= allowance {
			*b.pooled = b.data
		}
		buffers.Put(b.pooled)
	}
	if b.claimed > 0 {
		b.room.receiving.Add(-b.claimed)
	}
	b.data, b.pooled, b.claimed = nil, nil, 0
}
