package dom

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A mode is one of the standard's insertion modes: the rules for the current token. The standard's
// "text" and "in table text" are not needed, since the tokenizer gives a run of text at once.
type mode uint8

const (
	initial mode = iota
	beforeHTML
	beforeHead
	inHead
	inHeadNoscript
	afterHead
	inBody
	inTable
	inCaption
	inColumnGroup
	inTableBody
	inRow
	inCell
	inTemplate
	afterBody
	inFrameset
	afterFrameset
	afterAfterBody
	afterAfterFrameset
)

// A builder is the state of the standard's tree construction stage.
type builder struct {
	tokenizer
	budget budget

	mode          mode
	templateModes []mode
	open          stack
	active        formattingList

	document, head, form *html.Node
	scripting, quirks    bool
	framesetOK           bool
	fosterParenting      bool
	// joined holds the text nodes that have been added to, so that adding again takes linear time.
	joined map[*html.Node]*strings.Builder
}

func (b *builder) start(page []byte, memory *arena, maxSize int, scripting bool) {
	b.budget = budget{maxSize: maxSize}
	b.tokenizer.budget, b.open.budget, b.active.budget = &b.budget, &b.budget, &b.budget
	b.source.start(page, memory)
	b.pos, b.mode, b.scripting, b.quirks, b.framesetOK = 0, initial, scripting, false, true
	b.document = b.newNode(html.DocumentNode, "")
}

// reset drops every reference to the page and its tree.
func (b *builder) reset() {
	b.page, b.memory, b.token, b.joined = nil, nil, token{}, nil
	b.document, b.head, b.form = nil, nil, nil
	b.templateModes = b.templateModes[:0]
	b.open.elements, b.active.entries = emptied(b.open.elements), emptied(b.active.entries)
}

func emptied[T any](list []T) []T {
	if cap(list) > 2*maxDepth {
		return nil
	}
	clear(list[:cap(list)])
	return list[:0]
}

func (b *builder) build() error {
	for !b.budget.spent() {
		if b.isSimple() {
			b.readSimple()
		}
		inForeign := len(b.open.elements) > 0 && b.open.top().is(foreign)
		b.next(inForeign)
		last := b.token.kind == endOfInput
		if inForeign && !b.followsHTMLRules() {
			b.inForeignContent()
		} else {
			b.process()
		}
		if last {
			break
		}
	}
	return b.budget.err()
}

// process applies the current mode to the current token.
func (b *builder) process() {
	switch b.mode {
	case initial:
		b.initial()
	case beforeHTML:
		b.beforeHTML()
	case beforeHead:
		b.beforeHead()
	case inHead:
		b.inHead()
	case inHeadNoscript:
		b.inHeadNoscript()
	case afterHead:
		b.afterHead()
	case inBody:
		b.inBody()
	case inTable:
		b.inTable()
	case inCaption:
		b.inCaption()
	case inColumnGroup:
		b.inColumnGroup()
	case inTableBody:
		b.inTableBody()
	case inRow:
		b.inRow()
	case inCell:
		b.inCell()
	case inTemplate:
		b.inTemplate()
	case afterBody, afterAfterBody:
		b.afterBody()
	case inFrameset, afterFrameset, afterAfterFrameset:
		b.inOrAfterFrameset()
	}
}

func (b *builder) reprocessIn(m mode) {
	b.mode = m
	b.process()
}

// resetMode finds the mode that suits the open elements.
func (b *builder) resetMode() {
	for i := len(b.open.elements) - 1; i >= 0; i-- {
		b.budget.steps++
		switch b.open.elements[i].atom {
		case atom.Td, atom.Th:
			b.mode = inCell
		case atom.Tr:
			b.mode = inRow
		case atom.Tbody, atom.Thead, atom.Tfoot:
			b.mode = inTableBody
		case atom.Caption:
			b.mode = inCaption
		case atom.Colgroup:
			b.mode = inColumnGroup
		case atom.Table:
			b.mode = inTable
		case atom.Template:
			b.mode = b.templateModes[len(b.templateModes)-1]
		case atom.Head:
			b.mode = inHead
		case atom.Body:
			b.mode = inBody
		case atom.Frameset:
			b.mode = inFrameset
		case atom.Html:
			b.mode = afterHead
		default:
			continue
		}
		return
	}
}

func (t *token) starts(element atom.Atom) bool { return t.kind == startTag && t.atom == element }
func (t *token) ends(element atom.Atom) bool   { return t.kind == endTag && t.atom == element }
