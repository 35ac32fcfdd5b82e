package fetch

import (
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"

	"github.com/crawl/crawl/internal/body"
)

// A Need says whether a body is kept in memory.
type Need uint8

const (
	// Unwanted is not kept.
	Unwanted Need = iota
	// Welcome is kept if it fits, and is no error if it does not.
	Welcome
	// Required is an error if it does not fit.
	Required
)

// A Plan says what is done with a body.
type Plan struct {
	Need Need
	// Stream, if set, is given the decoded body if that is not kept.
	Stream func(io.Reader) error
}

// A Body is a page's content, from the wire until it is released. It is received
// while the host waits, and decoded later.
type Body struct {
	// Streamed counts the bytes that the plan's Stream was given, if DidStream.
	Streamed  int64
	DidStream bool

	plan  Plan
	limit int64
	resp  *Response
	raw   body.Body
}

// Receive reads as much of an open response as the plan needs, keeping at most limit bytes.
func (b *Body) Receive(resp *Response, room *body.Room, plan Plan, limit int64) error {
	b.plan, b.limit, b.resp = plan, limit, resp
	switch {
	case plan.Need == Unwanted && plan.Stream != nil:
		return b.stream(resp.Body)
	case plan.Need == Unwanted:
		resp.Discard()
		return nil
	}
	if err := b.raw.Receive(room, resp.Body, resp.raw.ContentLength, limit, resp.Codings()); err != nil {
		return b.drop(err, resp.Body)
	}
	return nil
}

// Decode returns the content, which is nil if it was not kept.
func (b *Body) Decode() ([]byte, error) {
	if b.plan.Need == Unwanted {
		return nil, nil
	}
	content, err := b.raw.Decode()
	if err != nil {
		return nil, b.drop(err, http.NoBody)
	}
	return content, nil
}

// Size is how much has been received and is held.
func (b *Body) Size() int64 { return b.raw.Size() }

// Release gives back all that the body holds.
func (b *Body) Release() { b.raw.Release() }

// drop lets go of a body that could not be received or decoded, and returns the
// error if it is one. The rest is what has yet to be received.
func (b *Body) drop(err error, rest io.Reader) error {
	tooLarge, need := errors.Is(err, body.ErrTooLarge), b.plan.Need
	if tooLarge && b.plan.Stream != nil {
		if streamErr := b.stream(io.MultiReader(b.raw.Received(), rest)); streamErr != nil {
			tooLarge, err = false, streamErr
		}
	}
	b.raw.Release()
	b.plan.Need = Unwanted
	switch {
	case tooLarge && need == Welcome:
		return nil
	case tooLarge:
		return fmt.Errorf("%w of %d bytes", err, b.limit)
	}
	return err
}

// A streamError comes from a plan's Stream, and not from the server.
type streamError struct{ error }

func (e streamError) Unwrap() error { return e.error }

func (b *Body) stream(source io.Reader) error {
	alive := readerFunc(func(buf []byte) (int, error) {
		b.resp.ExtendTimeout()
		return source.Read(buf)
	})
	return b.resp.Codings().Decode(alive, math.MaxInt64, func(decoded io.Reader) error {
		var readErr error
		b.Streamed, b.DidStream = 0, true
		err := b.plan.Stream(readerFunc(func(buf []byte) (int, error) {
			n, err := decoded.Read(buf)
			if b.Streamed += int64(n); err != nil && !errors.Is(err, io.EOF) {
				readErr = err
			}
			return n, err
		}))
		if readErr == nil && err != nil {
			return streamError{err}
		}
		return readErr
	})
}

type readerFunc func([]byte) (int, error)

func (r readerFunc) Read(buf []byte) (int, error) { return r(buf) }
