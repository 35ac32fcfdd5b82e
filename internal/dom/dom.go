package dom

import (
	"bytes"
	"cmp"
	"strings"
	"sync"

	"golang.org/x/net/html"
)

// Options say how to parse a page.
type Options struct {
	// Scripting makes noscript elements hold text, as they do in a browser.
	Scripting bool
	// Borrow lets the tree point into the page, which must not change while the tree is in
	// use, and lets [Tree.Release] recycle its memory.
	Borrow bool
	// MaxSize is the most nodes and attributes that the tree may have. Zero is [MaxSize].
	MaxSize int
}

// A Tree is a parsed page.
type Tree struct {
	// Root is the document node.
	Root *html.Node
	// Size counts the nodes and attributes.
	Size int

	borrowed *arena
}

var builders = sync.Pool{New: func() any { return new(builder) }}

// Parse builds the tree of a page in UTF-8. It fails only if the page is over a budget.
func Parse(page []byte, o Options) (Tree, error) {
	if !o.Borrow {
		page = bytes.Clone(page)
	}
	memory := arenas.Get().(*arena)
	b := builders.Get().(*builder)
	defer builders.Put(b)
	defer b.reset()

	b.start(page, memory, cmp.Or(o.MaxSize, MaxSize), o.Scripting)
	if err := b.build(); err != nil {
		memory.release()
		return Tree{}, err
	}
	tree := Tree{Root: b.document, Size: b.budget.size}
	if o.Borrow {
		tree.borrowed = memory
	} else {
		detachValues(tree.Root)
	}
	return tree, nil
}

// detachValues copies attribute values. They are what scrapers collect, and each would keep its whole page alive.
func detachValues(root *html.Node) {
	for n := range root.Descendants() {
		for i := range n.Attr {
			n.Attr[i].Val = strings.Clone(n.Attr[i].Val)
		}
	}
}

// Release recycles a borrowed tree, whose nodes and strings must not be used again. It leaves any other alone.
func (t *Tree) Release() {
	if t.borrowed != nil {
		t.borrowed.release()
		*t = Tree{}
	}
}
