package scan

import (
	"errors"
	"fmt"

	"golang.org/x/net/html/atom"
)

// ErrTooComplex is wrapped by every error from Complexity.
var ErrTooComplex = errors.New("page is too costly to parse")

// The allowances grow with the page, so that size alone is never a reason to refuse it.
const (
	maxAttributes = 10_000

	// A copy is an element or attribute that the parser allocates again: about 100 bytes.
	freeCopies   = 200_000
	bytesPerCopy = 2

	// A step is one look at an entry in a list: some nanoseconds.
	freeSteps    = 20_000_000
	stepsPerByte = 32
)

// Complexity returns an error for a page on which html.Parse would spend time or memory out of
// all proportion to its length. Give it the text that the parser will get, after charset decoding.
func Complexity(body []byte) error {
	var (
		z                      = tokenizer{b: body, everyElement: true}
		tree                   treeModel
		maxCopies              = freeCopies + int64(len(body))/bytesPerCopy
		maxSteps               = freeSteps + int64(len(body))*stepsPerByte
		root                   rootModel
		widestTag, widestSteps int64
	)
	for {
		textStart := z.pos
		token := z.next()
		if z.start > textStart {
			tree.reopenFormatting()
		}
		switch token {
		case startTag:
			if z.element == atom.Html || z.element == atom.Body {
				root.merge(&z)
			} else {
				tree.start(&z)
			}
		case endTag:
			tree.end(&z)
		}
		// The parser keeps one table of attribute names, which never shrinks and is wiped for each tag.
		widestTag = max(widestTag, int64(z.tag.attributes))
		widestSteps += widestTag / 2

		switch {
		case widestTag > maxAttributes || widestSteps > maxSteps:
			return fmt.Errorf("%w: one tag has %d attributes", ErrTooComplex, widestTag)
		case root.copies > maxCopies:
			return fmt.Errorf("%w: repeated <html> or <body> tags keep adding attributes", ErrTooComplex)
		case tree.copies > maxCopies:
			return fmt.Errorf("%w: unclosed formatting elements, such as <b> or <font>, are reopened over and over", ErrTooComplex)
		case tree.steps > maxSteps:
			return fmt.Errorf("%w: too many tags come while too many elements are left open", ErrTooComplex)
		case token == endOfInput:
			return nil
		}
	}
}

// rootModel follows the html and body elements. Each further start tag for one adds its new
// attributes, for which the parser first copies all the old ones.
type rootModel struct {
	names  map[string]struct{}
	copies int64
}

func (m *rootModel) merge(z *tokenizer) {
	if z.tag.attributes == 0 || z.tag.attributes > maxAttributes {
		return
	}
	if m.names == nil {
		m.names = map[string]struct{}{}
	}
	m.copies += int64(len(m.names))
	end := z.tag.name.end
	for range z.tag.attributes {
		start := skip(z.b, end, space|slash)
		var nameEnd int
		nameEnd, _, end = readAttribute(z.b, start)
		m.names[string(z.b[start:nameEnd])] = struct{}{}
	}
}
