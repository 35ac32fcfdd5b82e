package dom

import "errors"

const (
	// MaxSize bounds a tree, counted in nodes and attributes. That is about 100 MB.
	MaxSize = 1_000_000
	// maxDepth bounds the open elements, and so the recursion of whatever walks the tree.
	maxDepth = 512
	// maxSteps bounds the work that is not linear in the page. A step is one look at an entry
	// in a list: a nanosecond or two.
	maxSteps = 200_000_000
	// stepsPerCopiedByte charges for the attributes of an element that is reopened. The copies
	// share their strings, but whatever reads the tree meets each in full.
	stepsPerCopiedByte = 8
	// bytesPerStep is how much of two strings one step compares.
	bytesPerStep = 16
)

// The errors of [Parse].
var (
	ErrTooLarge = errors.New("it has over a million elements, attributes and pieces of text")
	ErrTooDeep  = errors.New("it has over 512 elements open at once")
	ErrTooSlow  = errors.New("it would take too long: its tags have thousands of attributes, or too many elements are left open")
)

// A budget is what a page has cost so far. It is checked between tokens, since none can do more than double it.
type budget struct {
	size, maxSize int
	steps         int
	tooDeep       bool
}

func (b *budget) spent() bool { return b.size > b.maxSize || b.steps > maxSteps || b.tooDeep }

func (b *budget) err() error {
	switch {
	case b.tooDeep:
		return ErrTooDeep
	case b.steps > maxSteps:
		return ErrTooSlow
	case b.size > b.maxSize:
		return ErrTooLarge
	}
	return nil
}
