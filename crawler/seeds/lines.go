package seeds

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine is where a line is cut. That is far past the limit for a URL, so a
// seed that is cut is still refused.
const maxLine = 256 << 10

var errNotText = errors.New("not a text file: save the list as CSV or plain text, in UTF-8")

// lines is a queue of a file's lines, read as far as someone looks.
type lines struct {
	scanner *bufio.Scanner
	queue   []string
	number  int // of the first line in the queue
	err     error

	afterCR bool // a '\n' now belongs to the line before
	cutting bool // within the rest of a line that was cut
}

func newLines(r io.Reader) *lines {
	l := &lines{number: 1, scanner: bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))}
	l.scanner.Buffer(make([]byte, 64<<10), 2*maxLine)
	l.scanner.Split(l.split)
	return l
}

// peek returns the line that is i lines ahead.
func (l *lines) peek(i int) (line string, ok bool) {
	for len(l.queue) <= i {
		if l.err != nil {
			return "", false
		}
		if !l.scanner.Scan() {
			l.err = l.scanner.Err()
			return "", false
		}
		// A workbook, an archive or UTF-16 without its mark shows at once.
		if l.number+len(l.queue) == 1 && bytes.IndexByte(l.scanner.Bytes(), 0) >= 0 {
			l.err = errNotText
			return "", false
		}
		l.queue = append(l.queue, l.scanner.Text())
	}
	return l.queue[i], true
}

// skip drops n lines that have been peeked at.
func (l *lines) skip(n int) {
	if l.number += n; n == len(l.queue) {
		l.queue = l.queue[:0]
	} else {
		l.queue = l.queue[n:]
	}
}

// split ends a line at LF, CRLF or CR.
func (l *lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for advance < len(data) && line == nil {
		rest := data[advance:]
		if l.afterCR && rest[0] == '\n' {
			l.afterCR, advance = false, advance+1
			continue
		}
		end := bytes.IndexAny(rest, "\r\n")
		switch {
		case end >= 0:
			if !l.cutting {
				line = rest[:end]
			}
			l.afterCR, l.cutting, advance = rest[end] == '\r', false, advance+end+1
		case l.cutting:
			advance = len(data)
		case len(rest) >= maxLine || atEOF && l.scanner.Err() == nil: // a failed read leaves half a URL
			line, l.afterCR, l.cutting, advance = rest, false, true, len(data)
		default:
			return advance, nil, nil
		}
	}
	return advance, line, nil
}
