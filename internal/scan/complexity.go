package scan

import (
	"errors"
	"fmt"

	"golang.org/x/net/html/atom"
)

// ErrTooComplex is wrapped by every error from Complexity.
var ErrTooComplex = errors.New("page is too costly to parse")

// MaxTree bounds a page's tree, counted in nodes and attributes.
const MaxTree = 1_000_000

// These allowances grow with the page.
const (
	maxAttributes = 10_000

	// A copy is an element or attribute that the parser allocates again: about 100 bytes.
	freeCopies   = 200_000
	bytesPerCopy = 2

	// A step is one look at an entry in a list: some nanoseconds.
	freeSteps    = 20_000_000
	stepsPerByte = 32
)

// Complexity returns about how many nodes and attributes a page's tree would have. It fails if they
// are over MaxTree, or if html.Parse would spend time or memory out of all proportion to the page's length.
// Give it the text that the parser will get, after charset decoding.
func Complexity(body []byte) (size int64, err error) {
	cost := measure(body, false)
	if cost.sawNoscript && !cost.exceeded() {
		// The parser has an option for reading noscript as text, and either reading can hide markup.
		size, cost = cost.size(), measure(body, true)
	}
	return max(size, cost.size()), cost.err()
}

func (c *parseCost) err() error {
	switch {
	case !c.exceeded():
		return nil
	case c.root.copies > c.maxCopies:
		return fmt.Errorf("%w: repeated <html> or <body> tags keep adding attributes", ErrTooComplex)
	case c.tree.copies > c.maxCopies:
		return fmt.Errorf("%w: unclosed formatting elements, such as <b> or <font>, are reopened over and over", ErrTooComplex)
	case c.tree.steps > c.maxSteps:
		return fmt.Errorf("%w: too many tags come while too many elements are left open", ErrTooComplex)
	case c.size() > MaxTree:
		return fmt.Errorf("%w: it has over a million elements, attributes and pieces of text", ErrTooComplex)
	default:
		return fmt.Errorf("%w: one tag has %d attributes", ErrTooComplex, c.widestTag)
	}
}

// parseCost is what the parser would spend on a page, and what it may.
type parseCost struct {
	tree treeModel
	root rootModel
	// The parser's table of attribute names never shrinks, and is wiped for each tag.
	widestTag, wipeSteps int64
	sawNoscript          bool
	written              int64 // nodes and attributes that stand in the markup

	maxCopies, maxSteps int64
}

func (c *parseCost) size() int64 { return c.written + c.tree.copies }

func (c *parseCost) exceeded() bool {
	return c.size() > MaxTree || c.widestTag > maxAttributes || max(c.wipeSteps, c.tree.steps) > c.maxSteps ||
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
			c.written++
		}
		switch {
		case token == startTag && z.content.end > z.content.start:
			c.written += 2 + int64(z.tag.attributes)
		case token == startTag:
			c.written += 1 + int64(z.tag.attributes)
		case token != endTag, z.element == atom.Br, z.element == atom.P && c.tree.paragraphs == 0: // these end tags make an element
			c.written++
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
