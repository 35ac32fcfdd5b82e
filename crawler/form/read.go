package form

import (
	"slices"
	"strconv"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/crawl/crawl/crawler"
)

// inputTypes are those that HTML knows. An input of any other is a text field.
var inputTypes = strings.Fields(`hidden text search tel url email password date month week time datetime-local
	number range color checkbox radio file submit image reset button`)

// A control is an input, a button, a select or a textarea, with its state.
type control struct {
	Field
	disabled bool
	value    string
	// choices is a select's options, or the one of a checkbox or a radio button. It is nil for the rest.
	choices  []choice
	multiple bool
}

type choice struct {
	value            string
	chosen, disabled bool
}

func (c *control) submits() bool { return c.Type == "submit" || c.Type == "image" }

// A reader walks a document, and gives each control to the form that owns it.
type reader struct {
	page  *crawler.Page
	none  *goquery.Selection
	forms []*Form
	// byID holds the first element of each id, which is nil unless that is a form.
	byID  map[string]*Form
	found []ownedControl
	// stranded is a form that was opened between a table's rows. The parser
	// leaves such a form empty, yet the rest of the table's controls are its own.
	stranded *Form
}

type ownedControl struct {
	*control
	around *Form
}

func read(p *crawler.Page, doc *goquery.Document) []*Form {
	r := reader{page: p, none: doc.Slice(0, 0), byID: map[string]*Form{}}
	r.walk(doc.Get(0), nil, false)
	for _, c := range r.found {
		owner := c.around
		if id, named := c.Element.Attr("form"); named {
			owner = r.byID[id]
		}
		if owner != nil {
			owner.controls = append(owner.controls, c.control)
		}
	}
	for _, f := range r.forms {
		keepLastRadio(f.controls)
	}
	return r.forms
}

func (r *reader) walk(parent *html.Node, around *Form, disabled bool) {
	_, fieldsetOff := attr(parent, "disabled")
	fieldsetOff = fieldsetOff && parent.DataAtom == atom.Fieldset
	sawLegend := false
	for n := range parent.ChildNodes() {
		if n.Type != html.ElementNode || n.DataAtom == atom.Template || n.DataAtom == atom.Datalist {
			continue
		}
		firstLegend := n.DataAtom == atom.Legend && !sawLegend
		sawLegend = sawLegend || firstLegend
		r.visit(n, around, disabled || fieldsetOff && !firstLegend)
	}
}

func (r *reader) visit(n *html.Node, around *Form, disabled bool) {
	var form *Form
	switch {
	case n.Namespace != "":
	case n.DataAtom == atom.Form:
		form = &Form{Element: r.selection(n), page: r.page}
		r.forms, around, r.stranded = append(r.forms, form), form, nil
		if slices.Contains([]atom.Atom{atom.Table, atom.Tbody, atom.Thead, atom.Tfoot, atom.Tr}, n.Parent.DataAtom) {
			r.stranded = form
		}
	case n.DataAtom == atom.Input, n.DataAtom == atom.Button, n.DataAtom == atom.Select, n.DataAtom == atom.Textarea:
		if around == nil {
			around = r.stranded
		}
		if c := newControl(r.selection(n), disabled); c.Type != "reset" && c.Type != "button" {
			r.found = append(r.found, ownedControl{c, around})
		}
	}
	if id, _ := attr(n, "id"); id != "" {
		if _, taken := r.byID[id]; !taken {
			r.byID[id] = form
		}
	}
	before := r.stranded
	r.walk(n, around, disabled)
	if n.DataAtom == atom.Table && r.stranded != before {
		r.stranded = nil
	}
}

func (r *reader) selection(n *html.Node) *goquery.Selection {
	s := *r.none
	s.Nodes = []*html.Node{n}
	return &s
}

func newControl(s *goquery.Selection, inDisabled bool) *control {
	n := s.Get(0)
	c := &control{Name: s.AttrOr("name", ""), Type: strings.ToLower(s.AttrOr("type", "")), Element: s,
		disabled: inDisabled || has(n, "disabled"), value: s.AttrOr("value", "")}
	switch n.DataAtom {
	case atom.Select:
		c.Type, c.multiple = "select", has(n, "multiple")
		c.choices = optionsOf(s, c.multiple)
	case atom.Textarea:
		c.Type, c.value = "textarea", s.Text()
	case atom.Button:
		if c.Type != "reset" && c.Type != "button" {
			c.Type = "submit"
		}
	default:
		readInput(c)
	}
	return c
}

func readInput(c *control) {
	if !slices.Contains(inputTypes, c.Type) {
		c.Type = "text"
	}
	switch c.Type {
	case "checkbox", "radio":
		c.choices = []choice{{value: c.Element.AttrOr("value", "on"), chosen: has(c.Element.Get(0), "checked")}}
	case "submit":
		c.value = c.Element.AttrOr("value", "Submit")
	case "email", "url":
		c.value = strings.TrimFunc(oneLine.Replace(c.value), isSpace)
	case "text", "search", "tel", "password":
		c.value = oneLine.Replace(c.value)
	}
}

var oneLine = strings.NewReplacer("\r", "", "\n", "")

func isSpace(c rune) bool { return strings.ContainsRune(" \t\n\f\r", c) }

// optionsOf chooses as a browser does: a drop-down list always shows an option, and never two.
func optionsOf(list *goquery.Selection, multiple bool) []choice {
	choices, last := []choice{}, -1
	for i, option := range list.Find("option").EachIter() {
		n := option.Get(0)
		value, given := option.Attr("value")
		if !given {
			value = strings.Join(strings.FieldsFunc(option.Text(), isSpace), " ")
		}
		if has(n, "selected") {
			last = i
		}
		choices = append(choices, choice{value, multiple && last == i, has(n, "disabled") || n.Parent.DataAtom == atom.Optgroup && has(n.Parent, "disabled")})
	}
	if rows, _ := strconv.Atoi(list.AttrOr("size", "")); last < 0 && !multiple && rows <= 1 {
		last = slices.IndexFunc(choices, func(c choice) bool { return !c.disabled })
	}
	if last >= 0 {
		choices[last].chosen = true
	}
	return choices
}

// keepLastRadio leaves one button of each group checked.
func keepLastRadio(controls []*control) {
	checked := map[string]bool{}
	for _, c := range slices.Backward(controls) {
		if c.Type == "radio" && c.choices[0].chosen {
			c.choices[0].chosen, checked[c.Name] = !checked[c.Name], true
		}
	}
}

func attr(n *html.Node, name string) (value string, ok bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func has(n *html.Node, name string) bool {
	_, ok := attr(n, name)
	return ok
}
