// Package form fills in a page's forms, and submits them as a browser would.
//
//	f, err := form.Find(p, "#search")
//	...
//	err = f.Set("q", "green tea")
//	...
//	err = f.Follow()
//
// A form starts with the values that the page gives it, hidden ones too. No script is run, and no
// constraint such as required or maxlength is checked. A file input is sent with no file.
package form

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/crawl/crawl/crawler"
)

// ErrNotFound is wrapped by the error for a form, or a field, that is not there.
var ErrNotFound = errors.New("not found")

// A Form is one form element and its controls. Under [crawler.Crawler.ReuseBodies]
// it is valid only until the processor returns.
type Form struct {
	// Element is the form in the page's document.
	Element *goquery.Selection

	page     *crawler.Page
	controls []*control
	pressed  *control
}

// A Field describes one of a form's named controls.
type Field struct {
	Name string
	// Type is an input's or a button's type in lower case, or else "select" or "textarea".
	Type string
	// Element is the control in the page's document.
	Element *goquery.Selection
}

// All returns the page's forms in document order. It fails as [crawler.Page.Document] does.
func All(p *crawler.Page) ([]*Form, error) {
	doc, err := p.Document()
	if err != nil {
		return nil, err
	}
	return read(p, doc), nil
}

// Find returns the first form that a CSS selector matches, or that has a control which it matches.
func Find(p *crawler.Page, selector string) (*Form, error) {
	forms, err := All(p)
	if err != nil {
		return nil, err
	}
	for _, match := range p.Find(selector).Nodes {
		for _, f := range forms {
			if f.Element.Get(0) == match || slices.ContainsFunc(f.controls, func(c *control) bool { return c.Element.Get(0) == match }) {
				return f, nil
			}
		}
	}
	return nil, fmt.Errorf("the form %q was %w on %s", selector, ErrNotFound, p.URL)
}

// Fields lists the form's named controls in document order, but not those that are disabled.
func (f *Form) Fields() (fields []Field) {
	for _, c := range f.controls {
		if c.Name != "" && !c.disabled {
			fields = append(fields, c.Field)
		}
	}
	return fields
}

// Set fills in the fields of a name. Text fields take the values in order. Checkboxes, radio buttons and a
// select's options are chosen by value, and the others cleared. A submit button is chosen as the one to press;
// by default that is the form's first. Set changes nothing if it fails, and its errors never quote a value.
func (f *Form) Set(name string, values ...string) error {
	var texts, choices, buttons []*control
	for _, c := range f.controls {
		switch {
		case c.Name != name || name == "" || c.disabled || c.Type == "file":
		case c.submits():
			buttons = append(buttons, c)
		case c.choices != nil:
			choices = append(choices, c)
		default:
			texts = append(texts, c)
		}
	}
	switch {
	case len(choices) > 0: // a hidden namesake is what the server gets if none is chosen, and stays
		return choose(choices, values)
	case len(texts) > 0:
		return fill(texts, values)
	case len(buttons) > 0:
		return f.press(buttons, values)
	}
	return fmt.Errorf("the field %q was %w in the form, which has %s", name, ErrNotFound, f.describeNames())
}

// Add appends a field that the page does not have, such as one that its script would add.
func (f *Form) Add(name, value string) {
	f.controls = append(f.controls, &control{Name: name, Type: "hidden", Element: f.Element.Slice(0, 0), value: value})
}

func fill(texts []*control, values []string) error {
	if visible := slices.DeleteFunc(slices.Clone(texts), func(c *control) bool { return c.Type == "hidden" }); len(visible) >= max(1, len(values)) {
		texts = visible
	}
	if len(values) > len(texts) {
		return fmt.Errorf("the field %q was given %d values, and takes %d", texts[0].Name, len(values), len(texts))
	}
	for i, c := range texts {
		if c.value = ""; i < len(values) {
			c.value = values[i]
		}
	}
	return nil
}

func choose(controls []*control, values []string) error {
	var offered []string
	for _, c := range controls {
		for _, choice := range c.choices {
			if !choice.disabled {
				offered = append(offered, choice.value)
			}
		}
	}
	first := controls[0]
	if slices.ContainsFunc(values, func(value string) bool { return !slices.Contains(offered, value) }) {
		return fmt.Errorf("the field %q takes only %s", first.Name, quote(offered))
	}
	if len(values) > 1 && len(controls) == 1 && !first.multiple || len(values) > 1 && first.Type == "radio" {
		return fmt.Errorf("the field %q was given %d values, and takes 1", first.Name, len(values))
	}
	wanted := slices.Clone(values)
	for _, c := range controls {
		for i := range c.choices {
			choice := &c.choices[i]
			at := slices.Index(wanted, choice.value)
			if choice.chosen = at >= 0 && !choice.disabled; choice.chosen {
				wanted = slices.Delete(wanted, at, at+1)
			}
		}
	}
	return nil
}

func (f *Form) press(buttons []*control, values []string) error {
	var offered []string
	for _, b := range buttons {
		if len(values) == 0 || len(values) == 1 && values[0] == b.value {
			f.pressed = b
			return nil
		}
		offered = append(offered, b.value)
	}
	return fmt.Errorf("the button %q takes only %s", buttons[0].Name, quote(offered))
}

// Press chooses the submit button that a CSS selector matches, for one that has no name.
func (f *Form) Press(selector string) error {
	for _, c := range f.controls {
		if c.submits() && !c.disabled && c.Element.Is(selector) {
			f.pressed = c
			return nil
		}
	}
	return fmt.Errorf("the button %q was %w in the form", selector, ErrNotFound)
}

func (f *Form) describeNames() string {
	var names []string
	for _, field := range f.Fields() {
		names = append(names, field.Name)
	}
	if len(names) == 0 {
		return "no named field"
	}
	return quote(slices.Compact(names))
}

// quote lists the first few of a page's words for an error.
func quote(words []string) string {
	const shown = 20
	var quoted []string
	for _, word := range words[:min(len(words), shown)] {
		quoted = append(quoted, fmt.Sprintf("%.60q", word))
	}
	if len(words) > shown {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}
