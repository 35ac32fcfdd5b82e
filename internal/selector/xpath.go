package selector

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// An xpathSelector pools its compiled forms, since one holds the state of its evaluation.
type xpathSelector struct{ compiled sync.Pool }

func compileXPath(text string) (Selector, error) {
	// The library stops at what it does not understand, unless a bracket is still open.
	_, err := xpath.Compile("(" + text + ")")
	if err == nil {
		_, err = xpath.Compile(text)
	}
	x := &xpathSelector{sync.Pool{New: func() any { return xpath.MustCompile(text) }}}
	if err == nil { // some mistakes show only when it is run
		err = x.Select(&html.Node{Type: html.DocumentNode}, new(Limit), func(Match) bool { return true })
	}
	if err != nil {
		return nil, fmt.Errorf("%q is not XPath: %w", text, err)
	}
	return x, nil
}

func (x *xpathSelector) Select(scope *html.Node, limit *Limit, found func(Match) bool) (err error) {
	defer func() {
		if failure := recover(); failure != nil { // the library's way to refuse a function's arguments
			err = fmt.Errorf("the XPath failed: %v", failure)
		}
	}()
	expression := x.compiled.Get().(*xpath.Expr)
	switch result := expression.Evaluate(newNavigator(scope, limit)).(type) {
	case *xpath.NodeIterator:
		for _, m := range inDocumentOrder(result, limit) {
			if !found(m) {
				break
			}
		}
	case float64:
		found(Match{Value: strconv.FormatFloat(result, 'f', -1, 64)})
	default:
		found(Match{Value: fmt.Sprint(result)})
	}
	x.compiled.Put(expression)
	return limit.err()
}

// inDocumentOrder sorts a result, which the library gives in the order that it walked.
func inDocumentOrder(nodes *xpath.NodeIterator, limit *Limit) (matches []Match) {
	for nodes.MoveNext() {
		if m := nodes.Current().(*navigator).match(); !isBlank(m.Node) {
			matches = append(matches, m)
		}
	}
	order := func(a, b Match) int { return compareNodes(a.Node, b.Node, limit) }
	if !slices.IsSortedFunc(matches, order) {
		slices.SortStableFunc(matches, order)
	}
	return matches
}

func compareNodes(a, b *html.Node, limit *Limit) int {
	depthA, depthB := depthOf(a), depthOf(b)
	for range depthA - depthB {
		a = a.Parent
	}
	for range depthB - depthA {
		b = b.Parent
	}
	if a == b {
		return depthA - depthB
	}
	for a.Parent != b.Parent {
		a, b = a.Parent, b.Parent
	}
	// Walking on from both takes only as long as they are apart.
	for afterA, afterB := a, b; limit.step(); afterA, afterB = afterA.NextSibling, afterB.NextSibling {
		switch {
		case afterA == b, afterB == nil:
			return -1
		case afterB == a, afterA == nil:
			return 1
		}
	}
	return 0
}

func depthOf(n *html.Node) (depth int) {
	for range n.Ancestors() {
		depth++
	}
	return depth
}

// isBlank is for the white space between tags, which is never the text() that was meant.
func isBlank(n *html.Node) bool { return n.Type == html.TextNode && strings.TrimSpace(n.Data) == "" }
