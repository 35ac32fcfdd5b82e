package content

import (
	"slices"

	"golang.org/x/net/html"
)

// An Example is a block of a page as the model sees it.
type Example struct {
	Text     string
	Features []float32
}

// Examples describes a page's blocks for training.
func Examples(doc *html.Node, title string) []Example {
	b, s := builder{nodes: new(arena[node])}, new(survey)
	s.take(b.outline(doc, nil), collapsed(title))
	examples := make([]Example, len(s.blocks))
	var r featureRow
	for i := range examples {
		s.describe(&r, i)
		examples[i] = Example{s.blocks[i].text(), slices.Clone(r.values[:r.length])}
	}
	return examples
}
