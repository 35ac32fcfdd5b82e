package body

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

const (
	usualRatio   = 8    // of HTML to its compressed size
	highestRatio = 1032 // that deflate can reach
)

// Decode returns the content. It may wait for other decoded bodies to be released.
func (b *Body) Decode() ([]byte, error) {
	if b.file == nil && (len(b.codings) == 0 || b.size == 0) {
		return b.room.lend(&b.received), nil
	}
	size, stated := b.statedSize()
	var err error
	if stated {
		size, err = b.decodeInto(size)
	} else {
		b.room.decoders <- struct{}{}
		defer func() { <-b.room.decoders }()
		b.content = newBuffer(min(max(usualRatio*b.size, firstBuffer), largestBuffer))
		if size, err = b.decodeOrMeasure(largestBuffer); err == nil && size == b.content.size() {
			b.hold(int64(cap(b.content.data)))
		}
	}
	if err == nil && size > b.content.size() {
		_, err = b.decodeInto(size)
	}
	if err != nil {
		return nil, err
	}
	return b.room.lend(&b.content), nil
}

// statedSize returns the size that a gzip body ends with, if it is credible. It may
// still be wrong. Gzip's window is small, so such a body need not queue for a decoder.
func (b *Body) statedSize() (size int64, ok bool) {
	const sizeBytes = 4
	if !slices.Equal(b.codings, justGzip) || b.received.size() < sizeBytes {
		return 0, false
	}
	size = int64(binary.LittleEndian.Uint32(b.received.data[b.size-sizeBytes:]))
	return size, size <= min(b.limit, highestRatio*b.size)
}

// decodeInto is decodeOrMeasure with room for size bytes, which it waits for first.
func (b *Body) decodeInto(size int64) (int64, error) {
	b.content.free()
	b.hold(capacityFor(size + 1))
	b.content = b.room.bufferToLend(size + 1) // a byte to spare lets the last read meet the end
	return b.decodeOrMeasure(0)
}

// hold waits for its share of the room with none held, or two bodies could wait for each other.
func (b *Body) hold(size int64) {
	b.unhold()
	b.held = min(size, b.room.capacity)
	_ = b.room.decoded.Acquire(context.Background(), b.held) // it fails only with its context
}

func (b *Body) unhold() {
	if b.held > 0 {
		b.room.decoded.Release(b.held)
	}
	b.held = 0
}

// decodeOrMeasure returns the content's size. The content buffer holds it all,
// unless that would mean growing past growTo.
func (b *Body) decodeOrMeasure(growTo int64) (size int64, err error) {
	err = b.codings.Decode(b.Received(), b.limit, func(r io.Reader) error {
		for overwritten := int64(0); ; {
			err := b.content.readFrom(r)
			switch size = overwritten + b.content.size(); {
			case size > b.limit:
				return ErrTooLarge
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return err
			case !b.content.full():
			case size < growTo:
				b.content.double()
			default:
				overwritten, b.content.data = size, b.content.data[:0]
			}
		}
	})
	return size, err
}
