package content

import (
	"cmp"
	"iter"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// claims are what a page says of itself to search engines: what it is, and what it is about.
type claims struct {
	title, description wordSet

	isArticle, isProduct, isList bool
}

// readClaims looks among the children of head and body, which is where they are made.
func readClaims(doc *html.Node, title string) (c claims) {
	c.title.addAll(title)
	for root := range doc.ChildNodes() {
		for part := range root.ChildNodes() {
			for n := range part.ChildNodes() {
				c.read(n)
			}
		}
	}
	return c
}

func (c *claims) read(n *html.Node) {
	switch {
	case n.DataAtom == atom.Meta:
		switch value := attr(n, "content"); cmp.Or(attr(n, "property"), attr(n, "name")) {
		case "description", "og:description":
			c.description.addAll(value)
		case "og:type":
			c.isArticle, c.isProduct = c.isArticle || value == "article", c.isProduct || strings.HasSuffix(value, "product")
		}
	case n.DataAtom == atom.Script && n.FirstChild != nil && attr(n, "type") == "application/ld+json":
		data := n.FirstChild.Data
		c.isArticle = c.isArticle || strings.Contains(data, `Article"`) || strings.Contains(data, `"BlogPosting"`)
		c.isProduct = c.isProduct || strings.Contains(data, `"Product"`) || strings.Contains(data, `"ProductGroup"`)
		c.isList = c.isList || strings.Contains(data, `"ItemList"`) || strings.Contains(data, `"CollectionPage"`)
	}
}

// A wordSet holds a few dozen words as bits, and so now and then seems to have one that it was not given.
type wordSet [32]uint64

func (s *wordSet) has(word uint32) bool { return s[word>>27]&(1<<(word>>21&63)) != 0 }

func (s *wordSet) addAll(text string) {
	for word, topical := range words(text[:min(len(text), 2*shortText)]) {
		if topical {
			s[word>>27] |= 1 << (word >> 21 & 63)
		}
	}
}

const hashFactor = 0x9e3779b1

func hashLetter(hash uint32, c byte) uint32 { return (hash ^ uint32(c|0x20)) * hashFactor }

// words yields a hash of each word, whatever its case, and whether the word is long enough to tell of a topic.
func words(text string) iter.Seq2[uint32, bool] {
	return func(yield func(uint32, bool) bool) {
		var hash uint32
		length := 0
		for i := 0; i <= len(text); i++ {
			if i < len(text) && text[i] >= 'A' {
				hash, length = hashLetter(hash, text[i]), length+1
				continue
			}
			if length > 0 && !yield(hash, length > 3) {
				return
			}
			hash, length = 0, 0
		}
	}
}
