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
	cost := measure(body, false)
	if cost.sawNoscript && !cost.exceeded() {
		// The parser has an option for reading noscript as text, and either reading can hide markup.
		cost = measure(body, true)
	}
	switch {
	case !cost.exceeded():
		return nil
	case cost.root.copies > cost.maxCopies:
		return fmt.Errorf("%w: repeated <html> or <body> tags keep adding attributes", ErrTooComplex)
	case cost.tree.copies > cost.maxCopies:
		return fmt.Errorf("%w: unclosed formatting elements, such as <b> or <font>, are reopened over and over", ErrTooComplex)
	case cost.tree.steps > cost.maxSteps:
		return fmt.Errorf("%w: too many tags come while too many elements are left open", ErrTooComplex)
	default:
		return fmt.Errorf("%w: one tag has %d attributes", ErrTooComplex, cost.widestTag)
	}
}

// parseCost is what the parser would spend on a page, and what it may.
type parseCost struct {
	tree treeModel
	root rootModel
	// The parser's table of attribute names never shrinks, and is wiped for each tag.
	widestTag, wipeSteps int64
	sawNoscript          bool

	maxCopies, maxSteps int64
}

func (c *parseCost) exceeded() bool {
	return c.widestTag > maxAttributes || max(c.wipeSteps, c.tree.steps) > c.maxSteps ||
		max(c.root.copies, c.tree.copies) > c.maxCopies
}

// measure stops as soon as an allowance is spent, which bounds its own work too.
func measure(body []byte, rawNoscript bool) parseCost {
	size := int64(len(body))
	c := parseCost{maxCopies: freeCopies + size/bytesPerCopy, maxSteps: freeSteps + size*stepsPerByte}
	z := tokenizer{b: body, everyElement: true}
	for !c.exceeded() {
		textStart := z.pos
		token := z.next()
		if z.start > textStart {
			c.tree.reopenFormatting()
		}
		switch {
		case token == endOfInput:
			return c
		case token == endTag:
			c.tree.end(&z)
		case token != startTag:
		case z.element == atom.Html || z.element == atom.Body:
			c.root.merge(&z)
		default:
			c.tree.start(&z)
			if z.element == atom.Noscript && z.tag.namespace == inHTML {
				if c.sawNoscript = true; rawNoscript {
					z.pos = rawTextEnd(body, z.pos, "noscript")
				}
			}
		}
		c.widestTag = max(c.widestTag, int64(z.tag.attributes))
		c.wipeSteps += c.widestTag / 2
	}
	return c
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
