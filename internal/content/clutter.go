package content

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// shortText is about two sentences.
const shortText = 200

// A hint is what an element's markup suggests that it is. Names mislead, so
// each hint but the surest needs the element's text to agree. Later ones are surer.
type hint uint8

const (
	// linkList is clutter if it is mostly links. A restaurant has a menu too.
	linkList hint = iota + 1
	// pointer is clutter if it is mostly links, or is short and has one.
	pointer
	// branding is clutter outside the main content, if it is short or mostly links.
	branding
	// margin is clutter outside the main content, unless it is most of the page. Inside, it is a linkList.
	margin
	// unwanted is clutter unless it holds the main content.
	unwanted
	// note is never clutter, though a footnote is often an aside that is all link.
	note
)

func hintOf(n *html.Node, role atom.Atom) (h hint) {
	switch {
	case role == atom.Img && hasClass(n, "logo"):
		return branding
	case !isBlock(role) || n.DataAtom == atom.Body:
		return 0
	case isHidden(n):
		return unwanted
	case role != atom.Div && role != atom.Ul && role != atom.Ol && role != atom.Table && role != atom.P:
		return 0
	}
	switch n.DataAtom {
	case atom.Nav, atom.Dialog:
		return unwanted
	case atom.Footer:
		if n.Parent.DataAtom != atom.Blockquote && n.Parent.DataAtom != atom.Figure {
			h = margin
		}
	case atom.Aside:
		h = margin
	case atom.Header:
		h = branding
	}
	switch attr(n, "role") {
	case "navigation", "search", "menu", "menubar", "dialog", "contentinfo":
		return unwanted
	case "banner", "complementary":
		return margin
	case "note", "doc-footnote":
		return note
	}
	// A long id is usually made from a section's heading, and says nothing of its part in the page.
	if id := attr(n, "id"); strings.Count(id, "-") <= 1 && n.DataAtom != atom.Section {
		h = max(h, hintOfNames(id))
	}
	return max(h, hintOfNames(attr(n, "class")))
}

func hintOfNames(names string) (h hint) {
	for word := range strings.FieldsFuncSeq(names, func(c rune) bool { return c|0x20 < 'a' || c|0x20 > 'z' }) {
		switch word = strings.ToLower(word); word {
		case "footnote", "footnotes":
			return note
		case "sidebar", "comments", "cookie", "consent", "newsletter", "advert", "advertisement":
			h = max(h, margin)
		case "header", "masthead", "logo", "tagline", "sitesub":
			h = max(h, branding)
		case "nav", "navbar", "navbox", "navigation", "navheader", "navfooter", "breadcrumb", "breadcrumbs",
			"contentsub", "pagination", "pager":
			h = max(h, pointer)
		case "share", "social", "related", "toolbar":
			h = max(h, linkList)
		default:
			if strings.HasSuffix(word, "footer") {
				h = max(h, margin)
			} else if strings.HasSuffix(word, "menu") || strings.HasSuffix(word, "nav") || strings.HasSuffix(word, "sidebar") {
				h = max(h, linkList)
			}
		}
	}
	return h
}

// prune removes the clutter below n, from a page that has the given amount of prose.
func (n *node) prune(pageProse int, inMain bool) {
	inMain = inMain || n.tag == atom.Main || n.tag == atom.Article
	for link := &n.first; *link != nil; {
		c := *link
		if c.hint != 0 && c.isClutter(pageProse, inMain) {
			*link = c.next
			continue
		}
		if c.first != nil {
			c.prune(pageProse, inMain)
		}
		link = &c.next
	}
	n.total()
}

func (n *node) isClutter(pageProse int, inMain bool) bool {
	mostlyLinks, short := n.linked > 0 && n.linked >= n.prose(), n.chars < shortText
	switch {
	case n.hint == note, n.tag != atom.Main && n.holds&holdsMain != 0:
		return false
	case n.hint == unwanted:
		return true
	case n.holds&holdsPre != 0, n.holds&holdsH1 != 0 && (inMain || !short):
		return false
	case n.hint == pointer:
		return mostlyLinks || n.linked > 0 && n.chars < 2*shortText
	case n.hint == branding:
		return !inMain && (mostlyLinks || short && !n.isTitleBlock())
	case n.hint == margin && !inMain:
		return short || n.prose() < pageProse/2 && n.holds&holdsArticle == 0 || mostlyLinks
	case n.hint == margin && n.src.DataAtom == atom.Footer:
		return short || mostlyLinks
	}
	return mostlyLinks
}

// isTitleBlock tells the header of a section or a card from that of the site.
func (n *node) isTitleBlock() bool { return n.holds&holdsHeading != 0 && n.linked == 0 }
