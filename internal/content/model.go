package content

import (
	_ "embed"
	"encoding/json"
	"math"
	"slices"
	"sync"
)

// treeDepth is that of every tree. The training script pads shallower branches.
const treeDepth = 5

// modelJSON is written by scripts/train-content, and credits the data that it was trained on.
//
//go:embed model.json
var modelJSON []byte

// A model is boosted trees, whose leaves add up to the log odds that a block is content.
type model struct {
	Features int    `json:"features"`
	Trees    []tree `json:"trees"`
	// Vocabularies give the trees a further feature for each bag.
	Vocabularies [bagCount]vocabulary `json:"vocabularies"`
}

// A tree is complete, and laid out as a heap: the children of split i are 2i and 2i+1, from 1.
type tree struct {
	Feature   [1 << treeDepth]uint8   `json:"feature"`
	Threshold [1 << treeDepth]float32 `json:"threshold"`
	Leaf      [1 << treeDepth]float32 `json:"leaf"`
}

var trained = sync.OnceValue(func() *model {
	m := new(model)
	if err := json.Unmarshal(modelJSON, m); err != nil {
		panic("content: the embedded model is damaged: " + err.Error())
	}
	return m
})

// judge sets each block's chance of being content.
func (m *model) judge(s *survey) {
	trees := m.Trees
	if s.codeShare > 0.2 { // a manual is kept nearly whole, so a rough judgement will do
		trees = trees[:len(trees)/6]
	}
	var r featureRow
	for i := range s.blocks {
		s.describe(&r, i)
		for which := range bagCount {
			r.add(m.Vocabularies[which].weigh(s.gather(which, &s.blocks[i])))
		}
		s.blocks[i].chance = predict(trees, &r)
	}
}

// predict stops early once the first trees leave no doubt, as they do for most blocks.
func predict(trees []tree, r *featureRow) float32 {
	const batch, sure = 10, 2.5
	var odds float32
	for some := range slices.Chunk(trees, batch) {
		if odds += sumLeaves(some, r); max(odds, -odds) > sure {
			break
		}
	}
	return float32(1 / (1 + math.Exp(float64(-odds))))
}

func sumLeaves(trees []tree, r *featureRow) (odds float32) {
	const mask = 1<<treeDepth - 1
	for i := range trees {
		t, at := &trees[i], 1
		for range treeDepth {
			right := 0
			if r.values[t.Feature[at&mask]] > t.Threshold[at&mask] {
				right = 1
			}
			at = 2*at + right
		}
		odds += t.Leaf[at&mask]
	}
	return odds
}
