package journal

import (
	"bytes"
	"io"
	"slices"
	"time"

	"github.com/zeebo/xxh3"
)

const (
	lineEnd = "}\n"
	// sealBytes is more than any seal takes.
	sealBytes = 256
	// lineWait is how long a stream's newest line is held back, in case it is the last.
	lineWait = 40 * time.Millisecond
)

// Seal adds a field to the last line of a file of JSON Lines, once the crawl has
// ended. The value must be a short JSON object. [File.Resume] takes the field off
// again. On a stream whose last line has been passed on, Seal does nothing.
func (f *File) Seal(name string, value []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.flush(); err != nil || f.stale {
		return err
	}
	field := []byte(`,"` + name + `":`)
	seal := slices.Concat(field, value, []byte(lineEnd))
	if f.file == nil {
		if line, ok := bytes.CutSuffix(f.lastLine, []byte(lineEnd)); ok {
			f.lastLine = append(line, seal...)
		}
		return f.passLastLine()
	}
	line, ok := bytes.CutSuffix(f.tail, []byte(lineEnd))
	if !ok || bytes.Contains(line[bytes.LastIndexByte(line, '\n')+1:], append(field, '{')) {
		return nil
	}
	end := f.written - int64(len(lineEnd))
	if _, err := f.file.WriteAt(seal, end); err != nil {
		return err
	}
	return f.cut(end + int64(len(seal)))
}

// unseal restores the last line that the mark knows, if all that differs is a seal, whole or torn.
// It returns the size that the file then has.
func (f *File) unseal(m Mark, size int64) (int64, error) {
	if m.Length < int64(len(lineEnd)) || size < m.Length || size > m.Length+sealBytes {
		return size, nil
	}
	tail, err := f.readBefore(m.Length)
	if err != nil {
		return 0, err
	}
	line, sealed := bytes.CutSuffix(tail, []byte(`,"`))
	rest, err := io.ReadAll(io.NewSectionReader(f.file, m.Length, size-m.Length))
	if err != nil || !sealed || xxh3.Hash(append(line, lineEnd...)) != m.Tail || bytes.Contains(bytes.TrimSuffix(rest, []byte("\n")), []byte("\n")) {
		return size, err
	}
	if err := f.file.Truncate(m.Length); err != nil {
		return 0, err
	}
	_, err = f.file.WriteAt([]byte(lineEnd), m.Length-int64(len(lineEnd)))
	return m.Length, err
}

// writeHoldingLastLine writes to a stream that is going to be sealed.
func (f *File) writeHoldingLastLine(data []byte) (int, error) {
	start := bytes.LastIndexByte(data[:max(0, len(data)-1)], '\n') + 1
	if earlier := append(f.lastLine, data[:start]...); len(earlier) > 0 {
		if _, err := f.w.Write(earlier); err != nil {
			f.lastLine = nil
			return 0, err
		}
		f.lastLine = earlier[:0]
	}
	f.lastLine = append(f.lastLine, data[start:]...)
	if f.lineTimer != nil {
		f.lineTimer.Stop()
	}
	f.lineTimer = time.AfterFunc(lineWait, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		_ = f.passLastLine() // the failure is kept for the next call to report
	})
	return len(data), nil
}

func (f *File) passLastLine() error {
	if f.lineTimer != nil {
		f.lineTimer.Stop()
	}
	if len(f.lastLine) > 0 && f.err == nil {
		if _, err := f.w.Write(f.lastLine); err != nil {
			f.fail(err, 0)
		}
	}
	f.lastLine = f.lastLine[:0]
	return f.err
}
