package content

import (
	"strconv"

	readability "codeberg.org/readeck/go-readability/v2"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// readabilityWork bounds the sum of the depths of the nodes that readability is
// given, since it reads each node's text again for each of its ancestors.
const readabilityWork = 50_000

// shortestArticle is readability's own threshold.
const shortestArticle = 500

// choose prunes the outline, and returns the node that holds the main content.
func choose(page *node) *node {
	page.prune(page.prose(), false)
	if main := declaredMain(page); main != nil {
		return main
	}
	for c := page.soleBlock(); c != nil; c = c.soleBlock() {
		page = c
	}
	// On a stub or an index, readability would only pick some line at random.
	if page.isDocument() || page.chars < shortestArticle || page.linked > page.prose() {
		return page
	}
	best := readable(page)
	if best == nil {
		return page
	}
	// Readability looks for one article, and takes a manual's longest section for it.
	for n := best.parent; n != page.parent; n = n.parent {
		if n.isDocument() || !best.isContainer() || best.prose() < page.prose()/3 {
			best = n
		}
	}
	return best
}

// declaredMain returns the page's main element, or else the article that stands out.
func declaredMain(page *node) *node {
	main := longest(page.outermost(func(n *node) bool { return n.tag == atom.Main }, holdsMain))
	if main != nil && (main.chars > 0 || main.holds&holdsImage != 0) {
		return main
	}
	articles := page.outermost(func(n *node) bool { return n.tag == atom.Article }, holdsArticle)
	article, titled, rest := longest(articles), 0, 0
	if article == nil {
		return nil
	}
	for _, other := range articles {
		if other != article {
			rest += other.chars
			titled += int(other.holds & holdsH1)
		}
	}
	// Several of a kind are a list of posts or products.
	if article.holds&holdsH1 != 0 && titled == 0 || article.chars > page.chars/2 && article.chars > 4*rest {
		return article
	}
	return nil
}

func longest(nodes []*node) (best *node) {
	for _, n := range nodes {
		if best == nil || n.chars > best.chars {
			best = n
		}
	}
	return best
}

func (n *node) isContainer() bool {
	return n.tag == atom.Div || n.tag == atom.Article || n.tag == atom.Td
}

// soleBlock returns the child that a mere wrapper holds. An h1 may precede it, which headingFor finds again.
func (n *node) soleBlock() (sole *node) {
	headed := false
	for c := range n.children() {
		switch {
		case c.chars == 0 && c.holds&holdsImage == 0:
		case c.tag == atom.H1 && c.prose() > 0 && sole == nil && !headed:
			headed = true
		case sole != nil || c.tag != atom.Div || headed && c.holds&holdsH1 != 0:
			return nil
		default:
			sole = c
		}
	}
	return sole
}

// isDocument reports whether n's children read as one text, not as the panes of
// a layout: paragraphs of some length or under a heading, or a series of sections.
func (n *node) isDocument() bool {
	var prose int
	var headed bool
	var section *node
	for c := range n.children() {
		opening := c.opening()
		titled := opening != nil && opening.isHeading()
		switch {
		case titled && opening.chars == c.chars:
			headed = true
		case titled && c.tag == atom.Div && c.prose() > c.linked:
			if section != nil && section.src.DataAtom == c.src.DataAtom && attr(section.src, "class") == attr(c.src, "class") {
				return true
			}
			section = c
		case c.tag != atom.Div && c.holds&holdsH1 == 0 && (c.tag != atom.Table || headed) && c.tag != atom.Td && c.tag != atom.Tr:
			prose += c.prose()
		}
		if prose >= shortText || headed && prose > 0 {
			return true
		}
	}
	return false
}

// readable returns the smallest node that holds all that readability keeps, or nil.
func readable(page *node) *node {
	c := domCopy{budget: readabilityWork}
	doc, root, body := &html.Node{Type: html.DocumentNode}, element(atom.Html), element(atom.Body)
	doc.AppendChild(root)
	root.AppendChild(body)
	if c.add(body, page, 1); c.budget < 0 {
		return nil
	}
	parser := readability.NewParser()
	parser.DisableJSONLD = true
	article, err := parser.ParseAndMutate(doc, nil)
	if err != nil || article.Node == nil {
		return nil
	}
	first, last := len(c.nodes), -1
	for kept := range article.Node.Descendants() {
		if i, err := strconv.Atoi(attr(kept, indexAttribute)); err == nil {
			first, last = min(first, i), max(last, i)
		}
	}
	if last < 0 {
		return nil
	}
	common := c.nodes[last]
	for common.order > c.nodes[first].order {
		common = common.parent
	}
	return common
}

// indexAttribute leads from an element that readability has kept back to its node.
const indexAttribute = "data-node"

// A domCopy turns an outline into a tree that readability may take apart.
type domCopy struct {
	nodes  []*node
	budget int
}

func element(tag atom.Atom) *html.Node {
	return &html.Node{Type: html.ElementNode, DataAtom: tag, Data: tag.String()}
}

func (c *domCopy) add(parent *html.Node, n *node, depth int) {
	if n.chars == 0 {
		return
	}
	if n.first == nil {
		c.budget -= depth * (n.chars / 64)
	}
	if c.budget -= depth; c.budget < 0 {
		return
	}
	if n.tag == 0 {
		parent.AppendChild(&html.Node{Type: html.TextNode, Data: n.src.Data})
		return
	}
	e := element(n.tag)
	e.Attr = []html.Attribute{{Key: indexAttribute, Val: strconv.Itoa(len(c.nodes))}}
	for _, name := range [...]string{"class", "id"} {
		if value := attr(n.src, name); value != "" && n.holds&holdsBlock != 0 {
			e.Attr = append(e.Attr, html.Attribute{Key: name, Val: value[:min(len(value), shortText)]})
		}
	}
	c.nodes = append(c.nodes, n)
	parent.AppendChild(e)
	if n.tag == atom.Pre {
		e.AppendChild(&html.Node{Type: html.TextNode, Data: Text(n.src)})
	}
	for child := range n.children() {
		c.add(e, child, depth+1)
	}
}
