// Package sprite takes one drawing out of an SVG file, as markup that can stand in a page.
package sprite

import (
	"encoding/xml"
	"errors"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
)

const (
	svgSpace   = "http://www.w3.org/2000/svg"
	xlinkSpace = "http://www.w3.org/1999/xlink"
	maxDepth   = 100
)

var errTooDeep = errors.New("the elements are nested too deeply")

// drawn are the elements that are kept, besides a filter's fe* ones. Any other may act on a page, or end its svg element.
var drawn = strings.Fields(`svg symbol defs g a use switch path rect circle ellipse line polyline polygon image text tspan textPath
	linearGradient radialGradient stop pattern clipPath mask marker filter animate animateTransform animateMotion mpath set`)

// A node is an element or, with no name, text.
type node struct {
	name, text string
	attributes []xml.Attr
	children   []*node
	parent     *node
}

// A Sheet is a file of drawings. It may be used concurrently.
type Sheet struct {
	root  *node
	byID  map[string]*node
	rules []rule
	// rulesFor has the indexes of each class's rules.
	rulesFor map[string][]int
}

// Read parses an SVG file.
func Read(r io.Reader) (*Sheet, error) {
	s := &Sheet{byID: map[string]*node{}, rulesFor: map[string][]int{}}
	d := xml.NewDecoder(r)
	d.Strict, d.Entity, d.CharsetReader = false, xml.HTMLEntity, charset.NewReaderLabel
	for s.root == nil {
		token, err := d.Token()
		if start, ok := token.(xml.StartElement); ok {
			s.root, err = s.readElement(d, start, 0)
		}
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

// readElement returns nil for an element that is left out.
func (s *Sheet) readElement(d *xml.Decoder, start xml.StartElement, depth int) (*node, error) {
	name, space := start.Name.Local, start.Name.Space
	switch {
	case depth > maxDepth:
		return nil, errTooDeep
	case name == "style":
		var text string
		err := d.DecodeElement(&text, &start)
		s.addRules(text)
		return nil, err
	case !slices.Contains(drawn, name) && !filterPrimitive.MatchString(name), space != svgSpace && strings.Contains(space, "/"):
		return nil, d.Skip()
	}
	n := &node{name: name}
	s.setAttributes(n, start.Attr)
	for {
		token, err := d.Token()
		var child *node
		switch token := token.(type) {
		case xml.StartElement:
			child, err = s.readElement(d, token, depth+1)
		case xml.CharData:
			if name == "text" || name == "tspan" || name == "textPath" {
				child = &node{text: string(token)}
			}
		case xml.EndElement:
			return n, nil
		}
		if err != nil {
			return nil, err
		}
		if child != nil {
			child.parent, n.children = n, append(n.children, child)
		}
	}
}

var (
	filterPrimitive = regexp.MustCompile(`^fe[A-Z][A-Za-z]*$`)
	plainName       = regexp.MustCompile(`^[a-zA-Z][\w-]*$`)
)

func (s *Sheet) setAttributes(n *node, attributes []xml.Attr) {
	seen := map[string]bool{"xmlns": true}
	for _, a := range attributes {
		name := a.Name.Local
		own := a.Name.Space == "" || name == "href" && (a.Name.Space == xlinkSpace || a.Name.Space == "xlink")
		if !own || seen[name] || !plainName.MatchString(name) || strings.HasPrefix(strings.ToLower(name), "on") {
			continue
		}
		seen[name], n.attributes = true, append(n.attributes, a)
		if name == "id" && s.byID[a.Value] == nil {
			s.byID[a.Value] = n
		}
	}
}

// Extract returns a defs element with the drawing that a URL's fragment names, or the whole file for none, and with
// all that it refers to. Its ids and classes get the prefix, which keeps them apart from a page's. The drawing's
// new id needs no escaping. If there is no such drawing, defs is "".
func (s *Sheet) Extract(fragment, prefix string) (defs, id string) {
	drawing := s.root
	if fragment != "" {
		name, _ := url.PathUnescape(fragment)
		if drawing = s.byID[name]; drawing == nil {
			return "", ""
		}
	}
	e := excerpt{sheet: s, prefix: prefix, ids: map[*node]string{}, classes: map[string]bool{}, written: map[*node]bool{}}
	id = e.idOf(drawing)
	return e.markup(), id
}
