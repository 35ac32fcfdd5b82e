// Package spool keeps a sequence of records that may be too long for memory. A
// short one stays there, and a long one goes compressed to a temporary file.
package spool

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/klauspost/compress/snappy"
)

const (
	blockBytes = 64 << 10
	// heldBytes is how much stays in memory once it is compressed.
	heldBytes = 2 << 20
)

// A Spool is empty at its zero value. It is for one goroutine at a time.
type Spool struct {
	open   []byte // the records that are in no block yet
	packed []byte // reused
	blocks []block
	held   int

	file *os.File
	size int64
	err  error
}

// A block is compressed records, either in data or in the file.
type block struct {
	data         []byte
	offset, size int64
}

// Add copies a record to the end. A failure shows in [Spool.Err].
func (s *Spool) Add(r Record) {
	s.open = append(binary.AppendUvarint(s.open, uint64(len(r))), r...)
	if len(s.open) < blockBytes {
		return
	}
	s.packed = snappy.Encode(s.packed[:cap(s.packed)], s.open)
	data := s.packed
	if s.open = s.open[:0]; s.held < heldBytes {
		s.held += len(data)
		s.blocks = append(s.blocks, block{data: append([]byte(nil), data...)})
	} else if s.err == nil {
		s.err = s.write(data)
	}
}

func (s *Spool) write(data []byte) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "crawl-spool-"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // so that a killed run leaves nothing; Windows refuses until Close
	}
	if _, err = s.file.Write(data); err == nil {
		s.blocks = append(s.blocks, block{offset: s.size, size: int64(len(data))})
		s.size += int64(len(data))
	}
	return err
}

// All yields a reader for each record in order, which is valid until the next.
func (s *Spool) All() iter.Seq[*Reader] {
	return func(yield func(*Reader) bool) {
		var records []byte
		for _, b := range s.blocks {
			var err error
			if records, err = s.read(b, records); err != nil {
				s.err = err
				return
			}
			if !each(records, yield) {
				return
			}
		}
		each(s.open, yield)
	}
}

func (s *Spool) read(b block, buffer []byte) ([]byte, error) {
	if b.data == nil {
		b.data = make([]byte, b.size)
		if _, err := s.file.ReadAt(b.data, b.offset); err != nil {
			return nil, err
		}
	}
	return snappy.Decode(buffer[:cap(buffer)], b.data)
}

func each(records []byte, yield func(*Reader) bool) bool {
	var record Reader
	for rest := (Reader{records}); rest.More(); {
		if record.rest = rest.Bytes(); !yield(&record) {
			return false
		}
	}
	return true
}

// Err reports that records were lost in writing or in reading.
func (s *Spool) Err() error {
	if s.err == nil {
		return nil
	}
	return fmt.Errorf("keeping results in a temporary file: %w", s.err)
}

// Close empties the spool and removes its file.
func (s *Spool) Close() (err error) {
	if s.file != nil {
		err = s.file.Close()
		if removeErr := os.Remove(s.file.Name()); !errors.Is(removeErr, os.ErrNotExist) {
			err = errors.Join(err, removeErr)
		}
	}
	*s = Spool{}
	return err
}
