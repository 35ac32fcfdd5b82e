package sitemap

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"slices"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"
)

// maxToken bounds one tag, comment or run of text, and so the memory in use.
const maxToken = 4 << 20

var (
	errLongToken = fmt.Errorf("%w: the limit for one tag, comment or text is %d MB", ErrLimit, maxToken>>20)
	errCutShort  = errors.New("the sitemap ends before its closing tag")
	errZeroByte  = errors.New("the sitemap is corrupt: it has a zero byte")
)

// readXML lexes one window of the text at a time, as the lexer needs all its
// input in memory. A token that a window cuts starts the next one.
func readXML(text io.Reader, out *output) error {
	doc := document{out: out}
	window := make([]byte, 0, maxLine)
	for {
		var readErr error
		// The lexer wants one spare byte.
		for n := 0; readErr == nil && len(window) < cap(window)-1; window = window[:len(window)+n] {
			n, readErr = text.Read(window[len(window) : cap(window)-1])
		}
		if zero := bytes.IndexByte(window, 0); zero >= 0 {
			window, readErr = window[:zero], errZeroByte
		}
		used, err := doc.lex(window)
		switch {
		case err != nil:
			return err
		case readErr != nil:
			return doc.end(readErr)
		case used > 0:
			window = window[:copy(window, window[used:])]
		case len(window) >= maxToken:
			return doc.end(errLongToken)
		default:
			window = slices.Grow(window, len(window))
		}
	}
}

// lex handles the whole tokens in window, and returns their length.
func (d *document) lex(window []byte) (used int, err error) {
	input := parse.NewInputBytes(window)
	lexer := xml.NewLexer(input)
	var tag startTag
	for err == nil {
		kind, token := lexer.Next()
		last := input.Offset() >= len(window)
		switch kind {
		case xml.ErrorToken:
			return used, nil
		case xml.StartTagToken, xml.StartTagPIToken:
			if tag = (startTag{}); kind == xml.StartTagToken {
				tag.name = lexer.Text()
			}
			continue
		case xml.AttributeToken:
			tag.set(lexer.Text(), lexer.AttrVal())
			continue
		case xml.StartTagCloseToken:
			err = d.open(&tag)
		case xml.StartTagCloseVoidToken:
			if err = d.open(&tag); err == nil {
				err = d.close(tag.name)
			}
		case xml.EndTagToken:
			if last && !bytes.HasSuffix(token, []byte(">")) {
				return used, nil
			}
			err = d.close(lexer.Text())
		default:
			if last {
				return used, nil
			}
			if d.inLoc && kind == xml.TextToken {
				d.loc = appendUnescaped(d.loc, token)
			} else if d.inLoc && kind == xml.CDATAToken {
				d.loc = append(d.loc, lexer.Text()...)
			}
			if len(d.loc) > maxToken {
				err = errLongToken
			}
		}
		used = input.Offset()
	}
	return used, err
}

// end judges a document whose text stopped for the given cause.
func (d *document) end(cause error) error {
	ended := errors.Is(cause, io.EOF)
	switch {
	case d.root == nil && (ended || errors.Is(cause, errZeroByte) || errors.Is(cause, errLongToken)):
		return ErrNotSitemap
	case d.closed && (ended || errors.Is(cause, errZeroByte)):
		return nil
	case ended:
		return errCutShort
	}
	return cause
}

func splitName(name []byte) (prefix, local []byte) {
	n := bytes.IndexByte(name, ':') + 1
	return name[:n], name[n:]
}

// appendUnescaped decodes XML's references. Any other '&' is taken as meant,
// since many sitemaps do not escape their queries.
func appendUnescaped(buf, text []byte) []byte {
	const longestReference = len("&#x0010FFFF;")
	for {
		i := bytes.IndexByte(text, '&')
		if i < 0 {
			return append(buf, text...)
		}
		buf, text = append(buf, text[:i]...), text[i:]
		reference := text[:bytes.IndexByte(text[:min(len(text), longestReference)], ';')+1]
		if char, ok := entities[string(reference)]; ok {
			buf, text = append(buf, char), text[len(reference):]
		} else if bytes.HasPrefix(reference, []byte("&#")) {
			buf, text = append(buf, html.UnescapeString(string(reference))...), text[len(reference):]
		} else {
			buf, text = append(buf, '&'), text[1:]
		}
	}
}

var entities = map[string]byte{"&amp;": '&', "&lt;": '<', "&gt;": '>', "&quot;": '"', "&apos;": '\''}
