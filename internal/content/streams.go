package content

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// streams finds what React sends late. It leaves a template with an id such as B:1 or P:1
// where the content belongs, and sends the content in a hidden element whose id is S:1.
type streams struct {
	doc      *html.Node
	segments map[string]*html.Node // nil for one that has been placed
}

func isSegment(id string) bool { return strings.Contains(id, "S:") }

// take returns the segment for a template, or nil. It returns each only once.
func (s *streams) take(template *html.Node) *html.Node {
	id := attr(template, "id")
	colon := strings.LastIndexByte(id, ':')
	if colon < 1 || id[colon-1] != 'B' && id[colon-1] != 'P' {
		return nil
	}
	if s.segments == nil {
		s.segments = map[string]*html.Node{}
		for d := range s.doc.Descendants() {
			if id := attr(d, "id"); isSegment(id) {
				s.segments[id] = d
			}
		}
	}
	id = id[:colon-1] + "S" + id[colon:]
	segment := s.segments[id]
	if segment != nil {
		s.segments[id] = nil
	}
	return segment
}

// admit reports false for a hidden element that is a segment already placed. It reveals one that has no place.
func (s *streams) admit(e *element) bool {
	id := attr(e.Node, "id")
	if e.DataAtom == atom.Table && e.FirstChild != nil { // rows come wrapped
		id += attr(e.FirstChild, "id")
	}
	if !isSegment(id) {
		return true
	}
	e.traits &^= hidden
	segment, known := s.segments[id]
	return !known || segment != nil
}

// fillStreamed adds the content that a template stands for, and returns the last node that it replaces.
func (b *builder) fillStreamed(at *cursor, template *html.Node) *html.Node {
	if b.depth >= maxDepth {
		return template
	}
	segment := b.streams.take(template)
	if segment == nil {
		return template
	}
	b.fill(at, segment)
	if before := template.PrevSibling; before == nil || before.Type != html.CommentNode || before.Data != "$?" {
		return template
	}
	// Comments bracket what is shown meanwhile, such as a spinner.
	last := template
	for open := 1; open > 0 && last.NextSibling != nil; {
		if last = last.NextSibling; last.Type == html.CommentNode && last.Data == "/$" {
			open--
		} else if last.Type == html.CommentNode && strings.HasPrefix(last.Data, "$") {
			open++
		}
	}
	return last
}
