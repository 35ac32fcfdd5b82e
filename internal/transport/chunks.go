package transport

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"strconv"
)

var errChunk = errors.New("its chunked encoding is broken")

// A chunkReader decodes a chunked body as browsers do. net/http, which also serves
// requests, must refuse a bare LF, a padded size and a stray line in the trailer.
type chunkReader struct {
	wire *bufio.Reader
	resp *http.Response // is told to close its connection after a bare LF

	left    uint64 // in this chunk
	started bool
	err     error
}

// readResponse is [http.ReadResponse] with a [chunkReader].
func readResponse(wire *bufio.Reader, req *http.Request) (*http.Response, error) {
	resp, err := http.ReadResponse(wire, req)
	if err == nil && len(resp.TransferEncoding) > 0 && resp.Body != http.NoBody {
		resp.Body = io.NopCloser(&chunkReader{wire: wire, resp: resp})
	}
	return resp, err
}

func (c *chunkReader) Read(p []byte) (n int, _ error) {
	if c.err == nil && c.left == 0 {
		c.err = c.nextChunk()
	}
	if c.err != nil {
		return 0, c.err
	}
	n, err := c.wire.Read(p[:min(uint64(len(p)), c.left)])
	c.left, c.err = c.left-uint64(n), unexpected(err)
	return n, c.err
}

// nextChunk returns io.EOF after the last.
func (c *chunkReader) nextChunk() error {
	if c.started {
		if rest, err := c.line(); err != nil || len(rest) > 0 {
			return cmp.Or(err, errChunk)
		}
	}
	c.started = true
	line, err := c.line()
	if err != nil {
		return err
	}
	size, _, _ := bytes.Cut(line, []byte(";"))
	if c.left, err = strconv.ParseUint(string(bytes.TrimRight(size, " \t")), 16, 63); err != nil {
		return errChunk
	}
	if c.left == 0 {
		return c.skipTrailer()
	}
	return nil
}

func (c *chunkReader) skipTrailer() error {
	for room := MaxHeaderBytes; room > 0; {
		line, err := c.line()
		if err != nil || len(line) == 0 {
			return cmp.Or(err, io.EOF)
		}
		room -= len(line)
	}
	return ErrHeadersTooLarge
}

func (c *chunkReader) line() ([]byte, error) {
	line, err := c.wire.ReadSlice('\n')
	if err != nil {
		return nil, unexpected(err)
	}
	line, proper := bytes.CutSuffix(line[:len(line)-1], []byte("\r"))
	c.resp.Close = c.resp.Close || !proper
	return line, nil
}

// unexpected is for a read that the stream must not end in.
func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
