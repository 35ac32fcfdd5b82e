package selector

import (
	"cmp"
	"strings"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// A navigator is XPath's cursor on a tree. Once its limit has passed, it cannot move.
type navigator struct {
	*evaluation
	node      *html.Node
	attribute int // -1 on the node itself
}

// An evaluation is what the copies of a navigator share.
type evaluation struct {
	*Limit
	numbers map[*html.Node]uint64
}

func newNavigator(n *html.Node, limit *Limit) *navigator {
	return &navigator{&evaluation{Limit: limit}, n, -1}
}

func (c *navigator) match() Match {
	if c.attribute < 0 {
		return Match{Node: c.node}
	}
	return Match{Node: c.node, Attribute: c.LocalName(), Value: c.Value()}
}

func (c *navigator) NodeType() xpath.NodeType {
	switch {
	case c.attribute >= 0:
		return xpath.AttributeNode
	case c.node.Type == html.ElementNode:
		return xpath.ElementNode
	case c.node.Type == html.TextNode:
		return xpath.TextNode
	case c.node.Type == html.DocumentNode:
		return xpath.RootNode
	}
	return xpath.CommentNode
}

// name gives a prefix as the document wrote it, so an expression need not declare namespaces.
func (c *navigator) name() (prefix, local string) {
	switch {
	case c.attribute >= 0:
		prefix, local = c.node.Attr[c.attribute].Namespace, c.node.Attr[c.attribute].Key
	case c.node.Type == html.ElementNode:
		local = c.node.Data
	}
	if before, after, found := strings.Cut(local, ":"); found {
		return cmp.Or(prefix, before), after
	}
	return prefix, local
}

func (c *navigator) Prefix() string {
	prefix, _ := c.name()
	return prefix
}

func (c *navigator) LocalName() string {
	_, local := c.name()
	return local
}

func (c *navigator) Value() string {
	switch {
	case c.attribute >= 0:
		return c.node.Attr[c.attribute].Val
	case c.node.Type != html.ElementNode && c.node.Type != html.DocumentNode:
		return c.node.Data
	}
	var text strings.Builder
	for n := range c.node.Descendants() {
		if !c.step() {
			break
		}
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
	}
	return text.String()
}

// Identity spares the library counting a node's siblings to tell it from others.
func (c *navigator) Identity() uint64 {
	number, ok := c.numbers[c.node]
	if !ok {
		if number = uint64(len(c.numbers)); number == 0 {
			c.numbers = map[*html.Node]uint64{}
		}
		c.numbers[c.node] = number
	}
	return number<<32 | uint64(c.attribute+1)
}

func (c *navigator) Copy() xpath.NodeNavigator { return new(*c) }

func (c *navigator) MoveTo(other xpath.NodeNavigator) bool {
	*c = *other.(*navigator)
	return true
}

func (c *navigator) MoveToRoot() {
	for c.attribute = -1; c.node.Parent != nil; {
		c.node = c.node.Parent
	}
}

func (c *navigator) MoveToParent() bool {
	if c.attribute < 0 && c.node.Parent == nil {
		return false
	}
	if c.attribute < 0 {
		c.node = c.node.Parent
	}
	c.attribute = -1
	return true
}

func (c *navigator) MoveToNextAttribute() bool {
	if c.node.Type != html.ElementNode || c.attribute+1 >= len(c.node.Attr) || !c.step() {
		return false
	}
	c.attribute++
	return true
}

func (c *navigator) MoveToChild() bool    { return c.move(c.node.FirstChild) }
func (c *navigator) MoveToNext() bool     { return c.move(c.node.NextSibling) }
func (c *navigator) MoveToPrevious() bool { return c.move(c.node.PrevSibling) }

func (c *navigator) MoveToFirst() bool {
	return c.node.PrevSibling != nil && c.move(c.node.Parent.FirstChild)
}

func (c *navigator) move(to *html.Node) bool {
	if to == nil || c.attribute >= 0 || !c.step() {
		return false
	}
	c.node = to
	return true
}
