package warc

import (
	"bytes"
	"crypto/sha1"
	"encoding/base32"
	"errors"
	"fmt"
	"hash"
	"io"
	"time"
	"uuid"

	"github.com/klauspost/compress/gzip"
)

const (
	gzipLevel  = 2
	dateLayout = "2006-01-02T15:04:05.000000Z"
	endOfBlock = "\r\n\r\n"
)

// A record is what is to be written. Its block is head and then the payload, if it has one.
type record struct {
	kind, id, contentType string
	date                  time.Time
	// Fields that are left out if empty.
	target, concurrentTo, truncated string

	head    []byte
	payload *spool
}

func newID() string { return "<urn:uuid:" + uuid.NewV4().String() + ">" }

// A packer turns records into the bytes of a file, reusing its memory.
type packer struct {
	compress      bool
	gzip          *gzip.Writer
	block, body   hash.Hash
	head, written bytes.Buffer
}

// packers lends a fixed number of packers, since each holds about a megabyte.
type packers chan *packer

func newPackers(n int, compress bool) packers {
	all := make(packers, n)
	for range n {
		all <- &packer{compress: compress, block: sha1.New(), body: sha1.New()}
	}
	return all
}

// write adds a record to out, as a gzip member of its own if the file is compressed.
func (p *packer) write(out io.Writer, r record) error {
	if err := p.describe(r); err != nil {
		return err
	}
	if p.compress {
		if p.gzip == nil {
			p.gzip, _ = gzip.NewWriterLevel(out, gzipLevel) // it fails only on a bad level
		}
		p.gzip.Reset(out)
		out = p.gzip
	}
	p.written.Write(r.head)
	_, err := out.Write(p.written.Bytes())
	if err == nil && r.payload != nil {
		err = r.payload.copyTo(out)
	}
	if err == nil {
		_, err = io.WriteString(out, endOfBlock)
	}
	if p.compress {
		err = errors.Join(err, p.gzip.Close())
	}
	return err
}

// describe puts the record's WARC header in p.written.
func (p *packer) describe(r record) error {
	length, payloadDigest := int64(len(r.head)), ""
	p.block.Reset()
	p.block.Write(r.head)
	if r.payload != nil {
		p.body.Reset()
		if err := r.payload.copyTo(io.MultiWriter(p.block, p.body)); err != nil {
			return err
		}
		length, payloadDigest = length+r.payload.size, digest(p.body)
	}
	p.written.Reset()
	p.written.WriteString("WARC/1.1\r\n")
	writeFields(&p.written,
		field{"WARC-Type", r.kind},
		field{"WARC-Record-ID", r.id},
		field{"WARC-Date", r.date.UTC().Format(dateLayout)},
		field{"WARC-Target-URI", r.target},
		field{"WARC-Concurrent-To", r.concurrentTo},
		field{"WARC-Truncated", r.truncated},
		field{"WARC-Block-Digest", digest(p.block)},
		field{"WARC-Payload-Digest", payloadDigest},
		field{"Content-Type", r.contentType},
		field{"Content-Length", fmt.Sprint(length)})
	p.written.WriteString("\r\n")
	return nil
}

// digest is spelt as the indexes of web archives expect.
func digest(h hash.Hash) string { return "sha1:" + base32.StdEncoding.EncodeToString(h.Sum(nil)) }

type field struct{ name, value string }

func writeFields(to *bytes.Buffer, fields ...field) {
	for _, f := range fields {
		if f.value != "" {
			writeLine(to, f.name, ": ", f.value)
		}
	}
}

// writeLine ends the line itself, and lets no part do so.
func writeLine(to *bytes.Buffer, parts ...string) {
	start := to.Len()
	for _, part := range parts {
		to.WriteString(part)
	}
	line := to.Bytes()[start:]
	for i, c := range line {
		if c == '\r' || c == '\n' {
			line[i] = ' '
		}
	}
	to.WriteString("\r\n")
}
