// Package sitemap streams the URLs out of a sitemap (sitemaps.org): a urlset,
// a sitemap index, an RSS or Atom feed or a text list, gzipped or not. It also reads an llms.txt.
package sitemap

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The protocol's limits on one file.
const (
	MaxBytes = 50 << 20 // once unpacked
	MaxURLs  = 50_000
)

// maxLine bounds a line of a text list, and is the size of the read buffer.
const maxLine = 64 << 10

var (
	// ErrNotSitemap reports some other kind of file, such as an HTML page.
	ErrNotSitemap = errors.New("not a sitemap: expected a urlset, a sitemapindex, a feed or a list of URLs")
	// ErrLimit is wrapped by the error for a sitemap that is past a limit.
	ErrLimit = errors.New("the sitemap is too large")

	errTooManyBytes = fmt.Errorf("%w: the limit is %d MB unpacked", ErrLimit, MaxBytes>>20)
	errTooManyURLs  = fmt.Errorf("%w: the limit is 50,000 URLs", ErrLimit)
	errLongLine     = fmt.Errorf("%w: the limit for a line is %d KiB", ErrLimit, maxLine>>10)
)

// Read calls each with every location in a sitemap, as written but for white
// space around it and XML's escapes. loc is valid only during the call, and
// isSitemap marks an index's entries. What comes before an error is delivered.
func Read(r io.Reader, each func(loc []byte, isSitemap bool)) error {
	return readAny(r, &output{each: each}, false)
}

// ReadWithMarkdown is [Read] for a file that may be an llms.txt: any other text is read for its Markdown links.
func ReadWithMarkdown(r io.Reader, each func(loc []byte, isSitemap bool)) error {
	return readAny(r, &output{each: each}, true)
}

func readAny(r io.Reader, out *output, markdown bool) error {
	unpacked, err := unpack(r)
	if err != nil {
		return err
	}
	text := bufio.NewReaderSize(transform.NewReader(unpacked, unicode.BOMOverride(declaredDecoder(unpacked))), maxLine)
	start, err := skipSpace(text)
	if err != nil {
		return err
	}
	switch {
	case start[0] == '<':
		return readXML(text, out)
	case isAbsolute(start):
		return readList(text, out)
	case markdown:
		return readMarkdown(text, out)
	}
	return ErrNotSitemap
}

// unpack undoes gzip, twice if a server has compressed a .gz file again.
func unpack(r io.Reader) (*bufio.Reader, error) {
	for layers := 0; ; layers++ {
		buffered := bufio.NewReader(&limitReader{r: r, left: MaxBytes})
		magic, _ := buffered.Peek(2) // an error comes again with the next read
		if string(magic) != "\x1f\x8b" || layers == 2 {
			return buffered, nil
		}
		var err error
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, fmt.Errorf("unpacking the sitemap: %w", err)
		}
	}
}

var declaration = regexp.MustCompile(`^\s*<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)

// declaredDecoder returns the decoder that an XML declaration asks for. One
// that can be read as ASCII is not in UTF-16, whatever it says.
func declaredDecoder(r *bufio.Reader) transform.Transformer {
	start, _ := r.Peek(512) // an error comes again with the next read
	if match := declaration.FindSubmatch(start); match != nil {
		if enc, name := charset.Lookup(string(match[1])); enc != nil && !strings.HasPrefix(name, "utf-") {
			return enc.NewDecoder()
		}
	}
	return transform.Nop
}

// skipSpace returns the first few bytes after any white space, and leaves them unread.
func skipSpace(text *bufio.Reader) ([]byte, error) {
	for range maxLine {
		start, err := text.Peek(len("https://"))
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if len(start) == 0 {
			break
		}
		space := len(start) - len(bytes.TrimLeft(start, " \t\r\n\ufeff"))
		if space == 0 {
			return start, nil
		}
		_, _ = text.Discard(space) // already buffered
	}
	return nil, ErrNotSitemap
}

// readList reads one URL a line, and skips lines that hold anything else.
func readList(lines *bufio.Reader, out *output) error {
	for {
		chunk, err := lines.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			return errLongLine
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err // the line is cut short, so it is not the URL that was meant
		}
		for line := range bytes.SplitSeq(chunk, []byte("\r")) {
			if line = bytes.TrimSpace(line); !isAbsolute(line) {
				continue
			}
			if err := out.deliver(line, false); err != nil {
				return err
			}
		}
		if err != nil {
			return nil
		}
	}
}

func isAbsolute(s []byte) bool {
	scheme, _, found := bytes.Cut(s, []byte("://"))
	return found && (bytes.EqualFold(scheme, []byte("https")) || bytes.EqualFold(scheme, []byte("http")))
}

// output passes locations on, up to MaxURLs.
type output struct {
	each  func(loc []byte, isSitemap bool)
	count int
}

func (o *output) deliver(loc []byte, isSitemap bool) error {
	if len(loc) == 0 {
		return nil
	}
	if o.count++; o.count > MaxURLs {
		return errTooManyURLs
	}
	o.each(loc, isSitemap)
	return nil
}

// limitReader fails where io.LimitedReader would pretend that the file had
// ended. It repeats an error for as long as it is read.
type limitReader struct {
	r    io.Reader
	left int
	err  error
}

func (l *limitReader) Read(p []byte) (n int, err error) {
	if l.err == nil {
		n, l.err = l.r.Read(p[:min(len(p), l.left+1)])
		if l.left -= n; l.left < 0 {
			n, l.err = n-1, errTooManyBytes
		}
	}
	return n, l.err
}
