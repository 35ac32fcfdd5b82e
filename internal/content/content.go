// Package content finds what a reader came to a page for, and writes it as
// Markdown or plain text.
//
// The DOM is read once into an outline, and is never changed or kept. The outline
// has what a browser would show, or would after a click: streamed content and
// shadow roots are in their places, and tabs are beside their panels.
//
// The outline is cut into blocks, and a small model gives each its chance of being
// content: boosted trees, over a block's measures and what learned vocabularies make
// of its words and its markup. The likeliest are kept, with a few rules for what
// must not be lost, and the rest are pruned before the outline is written.
// scripts/train-content makes the model from the same features, through [Examples].
//
// Work is linear in the page.
package content

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// DefaultMaxBytes bounds a result, which long links and deep indents can make far larger than the page.
const DefaultMaxBytes = 40 << 20

// maxJudged is the size of outline past which a page is kept whole, since its blocks would take too much memory.
const maxJudged = 300_000

// ErrTooLarge reports a result of more than [Page.MaxBytes].
var ErrTooLarge = errors.New("the page's content is too large")

// A Page is a document whose main content is wanted.
type Page struct {
	Document *html.Node
	// Title heads a page that has no heading.
	Title string
	Rules Rules
	// MaxBytes bounds the result, if it is more than [DefaultMaxBytes].
	MaxBytes int
}

// Markdown returns the main content as CommonMark with GitHub's tables. Resolve
// makes a link absolute, and returns "" for one that is to be left out.
func (p Page) Markdown(resolve func(link string) string) (string, error) {
	c := p.Choose()
	defer c.Release()
	return c.Markdown(resolve)
}

// Text returns the main content with a blank line between blocks, and tabs between a table's cells.
func (p Page) Text() (string, error) { return p.Markdown(nil) }

// A Choice is a page's main content, ready to be written in any number of forms.
type Choice struct {
	page          Page
	space         *workspace
	heading, root *node
}

// Choose finds the main content. The caller releases it.
func (p Page) Choose() Choice {
	c := Choice{page: p, space: workspaces.Get().(*workspace)}
	c.heading, c.root = p.find(trained(), c.space)
	return c
}

// Release lets another page use the choice's memory.
func (c Choice) Release() { c.space.release() }

// Text is like [Page.Text].
func (c Choice) Text() (string, error) { return c.Markdown(nil) }

// Markdown is like [Page.Markdown]. It gives plain text if there is nothing to resolve links with.
func (c Choice) Markdown(resolve func(link string) string) (string, error) {
	w := &c.space.writer
	w.reset()
	w.plain, w.resolve, w.rules, w.limit = resolve == nil, resolve, c.page.Rules, max(c.page.MaxBytes, DefaultMaxBytes)
	if c.heading != nil {
		w.node(c.heading)
	}
	w.node(c.root)
	if w.endBlock(); w.full() {
		return "", fmt.Errorf("%w: it comes to more than %d MiB", ErrTooLarge, w.limit>>20)
	}
	if !w.plain {
		w.out = bytes.TrimSuffix(w.out, []byte(rule)) // what it set apart has gone
	}
	if !utf8.Valid(w.out) {
		return string(bytes.ToValidUTF8(w.out, []byte("\ufffd"))), nil
	}
	return string(w.out), nil
}

// find returns the outline of the main content, and a heading if it lacks one.
func (p Page) find(m *model, space *workspace) (heading, root *node) {
	b := builder{rules: p.Rules, nodes: &space.nodes}
	if named := p.Rules.appendKept(nil, p.Document); named != nil {
		return nil, b.outline(p.Document, named)
	}
	if root = b.outline(p.Document, nil); root.chars == 0 {
		b = builder{rules: p.Rules, nodes: &space.nodes, lenient: true}
		return nil, b.outline(p.Document, nil)
	}
	if space.nodes.used > maxJudged {
		return nil, root
	}
	title, s := collapsed(p.Title), &space.survey
	s.take(root, title)
	m.judge(s)
	s.choose(title)
	s.prune()
	return headingFor(root, title), root
}

// headingFor returns the heading that root lacks. A first line that repeats the title becomes one in place.
func headingFor(root *node, title string) *node {
	opening := root.opening()
	switch {
	case opening == nil || opening.isHeading() || title == "":
		return nil
	case (opening.tag == atom.Div || opening.tag == atom.P) && opening.reads(title):
		opening.tag = atom.H1
		return nil
	case root.holds&holdsH1 != 0:
		return nil
	}
	return &node{tag: atom.H1, first: &node{src: &html.Node{Type: html.TextNode, Data: title}}}
}

// reads allows for no-break spaces, which count towards chars.
func (n *node) reads(text string) bool { return int(n.chars) <= 2*len(text) && Text(n.src) == text }
