package content

import (
	"cmp"
	"strings"

	"golang.org/x/net/html/atom"
)

// folds gathers the parts of a page that are out of view, and the controls that
// open them. What a click would show is content; the rest is dropped.
type folds struct {
	hidden   []*node
	dialogs  []*node
	tabs     []*node // and their panels, in order
	controls map[string]*node
}

func (f *folds) note(n *node, controls string) {
	if n.traits&hidden != 0 {
		f.hidden = append(f.hidden, n)
	}
	if n.traits&dialog != 0 {
		f.dialogs = append(f.dialogs, n)
	}
	if n.traits&(tab|panel) != 0 {
		f.tabs = append(f.tabs, n)
	}
	if controls == "" && n.traits&(tab|toggle) != 0 {
		_, controls, _ = strings.Cut(attr(n.src, "href"), "#")
	}
	for id := range strings.FieldsSeq(controls) {
		if f.controls == nil {
			f.controls = map[string]*node{}
		}
		f.controls[id] = n
	}
}

// settle drops dialogs and what stays hidden, and moves each tab's label to its panel.
func (f *folds) settle(root *node) {
	f.dropHidden(root)
	f.dropDialogs(root)
}

func (f *folds) dropHidden(root *node) {
	if len(f.hidden)+len(f.tabs) == 0 {
		return
	}
	f.labelPanels()
	for _, n := range f.hidden {
		n.dropped = !f.opens(n)
	}
	// Some pages hide everything until a script has run, or say it only to browsers without scripts.
	shown := root.proseInView()
	for _, n := range f.hidden {
		isPage := n.holds&(holdsH1|holdsMain) != 0 || n.src.DataAtom == atom.Noscript
		if n.dropped && (shown == 0 || n.holds&holdsBlock != 0 && (isPage && n.chars > shown || shown < shortText && n.prose() > 2*shortText)) {
			n.dropped = false
		}
	}
	root.sweep()
}

// dropDialogs spares one that may be the page itself, since it has the only heading, or there is little else.
// It also spares one that is headed "Description" or the like, as a shop's drawers are.
func (f *folds) dropDialogs(root *node) {
	if len(f.dialogs) == 0 {
		return
	}
	prose, holds := root.outsideDialogs()
	for _, n := range f.dialogs {
		says := n.openingKinds()
		mayBePage := n.holds&(holdsH1|holdsMain)&^holds != 0 && says&(1<<popup|1<<footer) == 0
		n.dropped = n.dropped || prose > 2*shortText && !mayBePage && !says.has(details)
	}
	root.sweep()
}

// openingKinds returns what a node's first line says that it is, if that is brief.
func (n *node) openingKinds() kinds {
	if heading := n.opening(); heading != nil && heading.chars < fewWords {
		return lookUp(wordKinds, Text(heading.src))
	}
	return 0
}

func (n *node) outsideDialogs() (prose int32, holds holding) {
	switch {
	case n.traits&dialog != 0 || n.chars == 0:
		return 0, 0
	case n.isOpaque() || n.tag == atom.A:
		return n.prose(), n.holds
	}
	holds = n.own()
	for c := range n.children() {
		more, held := c.outsideDialogs()
		prose, holds = prose+more, holds|held
	}
	return prose, holds
}

func (n *node) proseInView() (prose int32) {
	switch {
	case n.dropped || n.prose() == 0:
		return 0
	case n.isOpaque():
		return n.chars
	}
	for c := range n.children() {
		prose += c.proseInView()
	}
	return prose
}

// opens reports whether a hidden node is a tab's panel or an accordion's, or an image that needs no script.
func (f *folds) opens(n *node) bool {
	if n.src.DataAtom == atom.Noscript {
		return n.chars == 0 && n.parent.images() == 0
	}
	if n.traits&panel != 0 || f.controls[attr(n.src, "id")] != nil || attr(n.src, "role") == "region" {
		return true
	}
	if before := previousElement(n.src); before != nil && attr(before, "aria-expanded") != "" {
		return true
	}
	return isBlock(n.tag) && (kindsOf(n.src) | kindsOf(n.src.Parent)).has(accordion)
}

// images counts those in view among a node's first few children, where the lazy twin of one in noscript would be.
func (n *node) images() (count int) {
	c := n.first
	for range 16 {
		if c == nil {
			return count
		}
		if c.holds&holdsImage != 0 && c.traits&hidden == 0 {
			count++
		}
		c = c.next
	}
	return count + 1
}

// labelPanels pairs tabs and panels by their ids, or else in order.
func (f *folds) labelPanels() {
	byID := map[string]*node{}
	var waiting [][]*node // a set of tabs within a panel is served before the rest of the outer set
	afterPanel := true
	for _, n := range f.tabs {
		if n.traits&panel == 0 {
			if afterPanel {
				waiting = append(waiting, nil)
			}
			waiting[len(waiting)-1] = append(waiting[len(waiting)-1], n)
			byID[attr(n.src, "id")], afterPanel = n, false
			delete(byID, "")
			continue
		}
		afterPanel = true
		label := cmp.Or(byID[attr(n.src, "aria-labelledby")], f.controls[attr(n.src, "id")])
		for label == nil && len(waiting) > 0 {
			if set := &waiting[len(waiting)-1]; len(*set) == 0 {
				waiting = waiting[:len(waiting)-1]
			} else if label, *set = (*set)[0], (*set)[1:]; label.dropped {
				label = nil
			}
		}
		if label != nil && label.traits&tab != 0 && !label.dropped && label.chars < shortText && !n.isOpaque() && !label.contains(n) {
			n.adopt(label)
		}
	}
}

func (n *node) contains(other *node) bool {
	for other != nil && other != n {
		other = other.parent
	}
	return other == n
}

// adopt moves a tab's text to the top of its panel.
func (n *node) adopt(label *node) {
	moved := &node{tag: atom.Summary, src: label.src, parent: n, first: label.first, next: n.first}
	for c := range moved.children() {
		if c.parent = moved; c.tag == atom.A { // it leads only to the panel
			c.tag = atom.Span
		}
	}
	n.first, label.first, label.dropped = moved, nil, true
}
