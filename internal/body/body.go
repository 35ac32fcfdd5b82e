// Package body receives and decodes response bodies within a memory bound that
// holds across all workers.
//
// Receiving never waits for memory, since the server sets its pace: what does
// not fit goes to a temporary file. Decoding comes later, away from the host's
// connection, and learns a body's size before it allocates, so a compression
// bomb costs no more memory than a page within the limit.
package body

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

const (
	allowance     = 256 << 10 // what any body may take without asking
	receivingRoom = 32 << 20  // shared by the bodies that are larger
	decodedRoom   = 64 << 20
	firstBuffer   = 32 << 10
)

var (
	// ErrTooLarge means that a body is over its limit.
	ErrTooLarge = errors.New("the body is over the size limit")
	// ErrSpill marks trouble with a temporary file, which is not the server's fault.
	ErrSpill = errors.New("keeping a large body in a temporary file")
)

// A Room is the memory that one crawl gives to bodies.
type Room struct {
	reuse     bool
	receiving atomic.Int64
	decoded   *semaphore.Weighted
	capacity  int64
	decoders  chan struct{} // bounds the windows that are open at once
}

// NewRoom returns a room for bodies of up to maxBody bytes. With reuse, a body's
// content is valid only until its release.
func NewRoom(maxBody int64, reuse bool) *Room {
	r := &Room{reuse: reuse, capacity: max(decodedRoom, maxBody), decoders: make(chan struct{}, runtime.GOMAXPROCS(0))}
	r.decoded = semaphore.NewWeighted(r.capacity)
	return r
}

// bufferToLend returns a buffer for size bytes that lend need not copy. A tiny one is
// pooled all the same, since a body that understates its size is measured through it.
func (r *Room) bufferToLend(size int64) buffer {
	if r.reuse || size < 1<<smallestShift {
		return newBuffer(size)
	}
	return buffer{data: make([]byte, 0, size)}
}

// lend returns a buffer's bytes, for as long as the room's bodies are to stay valid.
func (r *Room) lend(b *buffer) []byte { return b.lend(r.reuse) }

// A Body is one response's content, from arrival until its page is done with.
type Body struct {
	room              *Room
	codings           Codings
	limit             int64
	received, content buffer
	file              *os.File
	size              int64
	claimed           int64 // of room.receiving
	held              int64 // of room.decoded
}

// Receive reads r to its end. Length is what the server announced, or -1.
// Whatever it returns, the body must be released.
func (b *Body) Receive(room *Room, r io.Reader, length, limit int64, c Codings) error {
	*b = Body{room: room, codings: c, limit: limit}
	// A byte to spare lets the last read meet the end.
	switch {
	case length > limit:
		return ErrTooLarge
	case length < 0 || !b.claim(length+1):
		b.received = newBuffer(firstBuffer)
	case len(c) == 0:
		b.received = room.bufferToLend(length + 1)
	default:
		b.received = newBuffer(length + 1)
	}
	for {
		err := b.received.readFrom(r)
		switch b.size = b.received.size(); {
		case b.size > limit:
			return ErrTooLarge
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case !b.received.full():
		case b.claim(2 * b.size):
			b.received.double()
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
	_, err = b.file.Write(b.received.data)
	b.dropReceived()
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
	return bytes.NewReader(b.received.data)
}

// Size returns the body's length as received.
func (b *Body) Size() int64 { return b.size }

// Release gives back all that the body holds. It may be called on the zero Body.
func (b *Body) Release() {
	b.dropReceived()
	b.content.free()
	if b.file != nil {
		_ = b.file.Close()
		_ = os.Remove(b.file.Name())
	}
	b.unhold()
	*b = Body{}
}

func (b *Body) dropReceived() {
	b.received.free()
	if b.claimed > 0 {
		b.room.receiving.Add(-b.claimed)
	}
	b.claimed = 0
}
