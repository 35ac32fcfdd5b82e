package body

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// Accepted is the Accept-Encoding value that names what we decode.
const Accepted = "gzip, deflate, br, zstd"

const (
	maxCodings = 3
	zstdWindow = 8 << 20 // the most that RFC 9659 lets HTTP use
)

// Codings are a body's content codings, in the order that they were applied.
type Codings []*coding

type coding struct {
	// open returns a decoder, and a function that recycles it.
	open func(io.Reader) (io.Reader, func(), error)
}

var (
	gzipCoding = &coding{openGzip}
	justGzip   = Codings{gzipCoding}
	byName     = map[string]*coding{"gzip": gzipCoding, "x-gzip": gzipCoding, "deflate": {openDeflate}, "br": {openBrotli}, "zstd": {openZstd}}
)

// ParseCodings reads Content-Encoding values. An unknown coding counts as none.
func ParseCodings(values []string) (c Codings) {
	if len(values) == 1 && values[0] == "gzip" {
		return justGzip
	}
	for _, value := range values {
		for name := range strings.SplitSeq(value, ",") {
			if known := byName[strings.ToLower(strings.TrimSpace(name))]; known != nil && len(c) <= maxCodings {
				c = append(c, known)
			}
		}
	}
	return c
}

// Decode passes the decoded form of r to use. No inner layer may pass limit
// bytes, or one could expand without end into input that yields nothing.
func (c Codings) Decode(r io.Reader, limit int64, use func(io.Reader) error) error {
	if len(c) > maxCodings {
		return fmt.Errorf("it is compressed more than %d times", maxCodings)
	}
	for i, layer := range slices.Backward(c) {
		decoded, recycle, err := layer.open(r)
		if errors.Is(err, io.EOF) {
			return use(bytes.NewReader(nil)) // servers label empty bodies too
		}
		if err != nil {
			return err
		}
		defer recycle()
		if r = decoded; i > 0 {
			r = &bounded{r, limit}
		}
	}
	return use(r)
}

type bounded struct {
	r    io.Reader
	left int64
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.r.Read(p)
	if b.left -= int64(n); b.left < 0 {
		return n, ErrTooLarge
	}
	return n, err
}

var (
	gzipReaders   = sync.Pool{New: func() any { return new(gzipReader) }}
	brotliReaders = sync.Pool{New: func() any { return new(brotli.Reader) }}
	zstdReaders   sync.Pool
)

// A gzipReader ignores what follows the last member, as browsers do.
type gzipReader struct {
	gzip    gzip.Reader
	source  io.Reader
	recycle func()
}

func openGzip(r io.Reader) (io.Reader, func(), error) {
	z := gzipReaders.Get().(*gzipReader)
	if z.recycle == nil {
		z.recycle = func() { gzipReaders.Put(z) }
	}
	if _, ok := r.(io.ByteReader); !ok {
		r = bufio.NewReader(r) // the next member starts in this buffer
	}
	z.source = r
	return z, z.recycle, z.nextMember()
}

func (z *gzipReader) nextMember() error {
	err := z.gzip.Reset(z.source)
	z.gzip.Multistream(false)
	return err
}

func (z *gzipReader) Read(p []byte) (int, error) {
	n, err := z.gzip.Read(p)
	if errors.Is(err, io.EOF) {
		switch err = z.nextMember(); {
		case errors.Is(err, gzip.ErrHeader), errors.Is(err, io.ErrUnexpectedEOF):
			err = io.EOF
		}
	}
	return n, err
}

// openDeflate takes the zlib wrapping that the standard asks for, and the raw stream that many servers send.
func openDeflate(r io.Reader) (io.Reader, func(), error) {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(2)
	if err != nil {
		return nil, nil, err
	}
	if head[0]&0x0f != 8 || (int(head[0])<<8|int(head[1]))%31 != 0 {
		return flate.NewReader(buffered), func() {}, nil
	}
	z, err := zlib.NewReader(buffered)
	return z, func() {}, err
}

func openBrotli(r io.Reader) (io.Reader, func(), error) {
	z := brotliReaders.Get().(*brotli.Reader)
	return z, func() { brotliReaders.Put(z) }, z.Reset(r)
}

func openZstd(r io.Reader) (io.Reader, func(), error) {
	z, ok := zstdReaders.Get().(*zstd.Decoder)
	if !ok {
		var err error
		// One decoder works on the calling goroutine, and so needs no Close.
		if z, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(zstdWindow)); err != nil {
			return nil, nil, err
		}
	}
	// Given a buffer's own type, the decoder would unpack it whole, bomb or not.
	return z, func() { zstdReaders.Put(z) }, z.Reset(struct{ io.Reader }{r})
}
