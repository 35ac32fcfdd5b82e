package fetch

import "io"

// Peek returns a copy of the content's start, as far as it can be decoded, or nil if it was not kept.
// Unlike Decode it never waits for room, and so may be called while the host waits.
func (b *Body) Peek(limit int64) (content []byte) {
	if b.plan.Need == Unwanted {
		return nil
	}
	content, _ = b.resp.decodeAll(b.raw.Received(), limit) // Decode tells of any fault
	return content
}

// decodeAll returns up to limit bytes of what a body with the response's codings holds.
func (r *Response) decodeAll(encoded io.Reader, limit int64) (content []byte, err error) {
	err = r.Codings().Decode(encoded, 2*limit, func(decoded io.Reader) (err error) {
		content, err = io.ReadAll(io.LimitReader(decoded, limit))
		return err
	})
	return content, err
}
