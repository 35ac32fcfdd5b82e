package sprite

import (
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"
)

// An excerpt is the part of a sheet that one drawing needs.
type excerpt struct {
	sheet  *Sheet
	prefix string

	needed  []*node // in the order that they were first referred to
	ids     map[*node]string
	classes map[string]bool
	written map[*node]bool
}

// idOf returns an element's new id, and sees that the element is in the excerpt.
func (e *excerpt) idOf(n *node) string {
	if e.ids[n] == "" {
		e.ids[n], e.needed = e.prefix+strconv.Itoa(len(e.needed)), append(e.needed, n)
	}
	return e.ids[n]
}

// styleRounds bounds a chain of rules that each name an element with a class of its own.
const styleRounds = 4

func (e *excerpt) markup() string {
	// Writing finds what else is needed, so a first draft is thrown away.
	var out strings.Builder
	for done, round := 0, 0; done < len(e.needed) && round < styleRounds; round++ {
		for ; done < len(e.needed); done++ {
			e.write(&out, e.needed[done])
		}
		e.writeStyle(&out)
	}
	out.Reset()
	clear(e.written)
	out.WriteString("<defs>")
	e.writeStyle(&out)
	for _, n := range e.needed {
		if !e.withinAnother(n) {
			e.write(&out, n)
		}
	}
	return out.String() + "</defs>"
}

func (e *excerpt) withinAnother(n *node) bool {
	for n = n.parent; n != nil && e.ids[n] == ""; n = n.parent {
	}
	return n != nil
}

func (e *excerpt) write(out *strings.Builder, n *node) {
	if e.written[n] {
		return
	}
	if e.written[n] = true; n.name == "" {
		out.WriteString(html.EscapeString(n.text))
		return
	}
	out.WriteString("<" + n.name)
	if id := e.ids[n]; id != "" {
		fmt.Fprintf(out, ` id="%s"`, id)
	}
	for _, a := range n.attributes {
		if name := a.Name.Local; name != "id" {
			fmt.Fprintf(out, ` %s="%s"`, name, html.EscapeString(e.renamed(name, a.Value)))
		}
	}
	out.WriteString(">")
	for _, child := range n.children {
		e.write(out, child)
	}
	out.WriteString("</" + n.name + ">")
}

func (e *excerpt) renamed(attribute, value string) string {
	switch id, local := strings.CutPrefix(value, "#"); {
	case attribute == "href" && local && e.sheet.byID[id] != nil:
		return "#" + e.idOf(e.sheet.byID[id])
	case attribute == "class":
		classes := strings.Fields(value)
		for i, class := range classes {
			e.classes[class], classes[i] = true, e.prefix+class
		}
		return strings.Join(classes, " ")
	}
	return e.renameURLs(value)
}

var localURL = regexp.MustCompile(`url\(\s*["']?#([^"')\s]+)["']?\s*\)`)

func (e *excerpt) renameURLs(value string) string {
	if !strings.Contains(value, "url(") {
		return value
	}
	return localURL.ReplaceAllStringFunc(value, func(url string) string {
		if n := e.sheet.byID[localURL.FindStringSubmatch(url)[1]]; n != nil {
			return "url(#" + e.idOf(n) + ")"
		}
		return url
	})
}
