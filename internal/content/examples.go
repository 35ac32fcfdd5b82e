package content

import (
	"slices"

	"golang.org/x/net/html"
)

// An Example is a block of a page as the model sees it.
type Example struct {
	Text     string    `json:"text"`
	Features []float32 `json:"-"`
	// Bags has the block's terms for each of the model's vocabularies.
	Bags [bagCount][]term `json:"bags"`
}

// Examples describes a page's blocks for training.
func Examples(doc *html.Node, title string) []Example {
	b, s := builder{nodes: new(arena[node])}, new(survey)
	s.take(b.outline(doc, nil), collapsed(title))
	examples := make([]Example, len(s.blocks))
	var r featureRow
	for i := range examples {
		s.describe(&r, i)
		examples[i] = Example{Text: s.blocks[i].text(), Features: slices.Clone(r.values[:r.length])}
		for which := range bagCount {
			examples[i].Bags[which] = append([]term{}, s.gather(which, &s.blocks[i])...)
		}
	}
	return examples
}
