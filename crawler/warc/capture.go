package warc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/bulk"
	"github.com/crawl/crawl/journal"
)

// sampleBytes is what is kept of a body that is too large, so that endless ones cannot fill the disk.
const sampleBytes = 1 << 20

// A capture stands in for a response's body, and archives the exchange when it is closed.
type capture struct {
	archive *Archive
	req     *http.Request
	page    *crawler.Page // nil for a request that a rendered page makes
	began   time.Time
	resp    http.Response // with the real body

	meter   bulk.Meter
	payload spool
	end     error // why copying has ended: io.EOF if the body is whole
	closed  bool
}

// Read goes on serving the crawler after the archive has had enough.
func (c *capture) Read(p []byte) (int, error) {
	n, err := c.resp.Body.Read(p)
	if c.end != nil {
		return n, err
	}
	_, spoolErr := c.payload.Write(p[:n])
	switch limitErr := c.meter.Add(n); {
	case spoolErr != nil:
		c.end = spoolErr
	case errors.Is(limitErr, bulk.ErrTooLarge) && (err != nil || c.payload.size >= c.archive.sample):
		c.end = limitErr
	case err != nil:
		c.end = err
	case errors.Is(limitErr, bulk.ErrTooSlow):
		c.end = limitErr
	case c.page != nil:
		c.page.ExtendTimeout()
	}
	return n, err
}

// Close finishes the body. It fails, and archives nothing, if the end of the crawl cut that short.
func (c *capture) Close() error {
	if c.closed {
		return nil
	}
	c.closed = true
	defer c.payload.Close()
	c.drain()
	closeErr := c.resp.Body.Close()

	truncated := c.truncation()
	if cause := context.Cause(c.req.Context()); truncated != "" && cause != nil && !errors.Is(cause, context.DeadlineExceeded) {
		return cause
	}
	if errors.Is(c.end, bulk.ErrTooLarge) {
		c.payload.size = min(c.payload.size, c.archive.sample)
	}
	records, err := c.archive.pack(c, truncated)
	if err == nil && truncated != "" {
		c.archive.logger.Warn("archived only the start of a body", "url", c.target(), "cause", c.end)
	}
	return errors.Join(closeErr, c.commit(records, err))
}

func (c *capture) drain() {
	if c.end != nil {
		return
	}
	buf := copyBuffers.Get().(*copyBuffer)
	defer copyBuffers.Put(buf)
	for c.end == nil {
		_, _ = c.Read(buf[:]) // which keeps the error
	}
}

// truncation returns the value of WARC-Truncated, or "" for a whole body.
func (c *capture) truncation() string {
	netErr, _ := errors.AsType[net.Error](c.end)
	switch {
	case errors.Is(c.end, io.EOF):
		return ""
	case errors.Is(c.end, bulk.ErrTooLarge):
		return "length"
	case errors.Is(c.end, bulk.ErrTooSlow), netErr != nil && netErr.Timeout(),
		errors.Is(context.Cause(c.req.Context()), context.DeadlineExceeded):
		return "time"
	}
	return "disconnect"
}

// commit hands the records over, or the failure to make them. That fails the
// file and with it the crawl, which must not go on and leave holes in the archive.
func (c *capture) commit(records *spool, failure error) error {
	var data []byte
	var rest io.ReadCloser
	switch {
	case failure != nil:
		records.Close()
		rest = failed{fmt.Errorf("keeping %s in a temporary file: %w", c.target(), failure)}
	case records.file != nil:
		rest = records.handOver()
	default:
		data = bytes.Clone(records.bytes())
		records.Close()
	}
	if c.page != nil {
		c.page.AppendFrom(c.archive.out, data, rest)
		return nil
	}
	if rest != nil {
		defer rest.Close()
	}
	return journal.Append(journal.Record{File: c.archive.out, Data: data, Rest: rest})
}

type failed struct{ err error }

func (f failed) Read([]byte) (int, error) { return 0, f.err }
func (failed) Close() error               { return nil }
