package dom

import (
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/net/html"
)

const (
	slabLength      = 256
	usualAttributes = 8
	textLength      = 16 << 10
)

// A slabList hands out zeroed values from slabs.
type slabList[T html.Node | html.Attribute] struct {
	slabs   []*[slabLength]T
	current []T // as long as what has been handed out of the last slab
}

func (s *slabList[T]) grow(pool *sync.Pool) {
	slab, ok := pool.Get().(*[slabLength]T)
	if !ok {
		slab = new([slabLength]T)
	}
	s.slabs, s.current = append(s.slabs, slab), slab[:0]
}

func (s *slabList[T]) release(pool *sync.Pool) {
	for _, slab := range s.slabs {
		clear(slab[:])
		pool.Put(slab)
	}
	clear(s.slabs)
	s.slabs, s.current = s.slabs[:0], nil
}

// An arena is the memory of one tree.
type arena struct {
	nodes      slabList[html.Node]
	attributes slabList[html.Attribute]
	text       []byte // for strings that had to be decoded
}

var (
	arenas                    = sync.Pool{New: func() any { return new(arena) }}
	nodeSlabs, attributeSlabs sync.Pool
)

func (a *arena) newNode() *html.Node {
	s := &a.nodes
	if len(s.current) == cap(s.current) {
		s.grow(&nodeSlabs)
	}
	s.current = s.current[:len(s.current)+1]
	return &s.current[len(s.current)-1]
}

// attributeRoom returns an empty list with room for most tags. Pass it to keepAttributes once it is filled.
func (a *arena) attributeRoom() []html.Attribute {
	s := &a.attributes
	if cap(s.current)-len(s.current) < usualAttributes {
		s.grow(&attributeSlabs)
	}
	return s.current[len(s.current):]
}

// keepAttributes returns the list with no spare capacity, so that appending to it harms no other.
func (a *arena) keepAttributes(list []html.Attribute) []html.Attribute {
	if len(list) == 0 {
		return nil
	}
	a.attributes.current = extend(a.attributes.current, len(list))
	return slices.Clip(list)
}

// extend adds to a buffer the n values that were appended after it, unless they outgrew it and moved.
func extend[T any](buffer []T, n int) []T {
	if n > cap(buffer)-len(buffer) {
		return buffer
	}
	return buffer[:len(buffer)+n]
}

// textRoom returns an empty buffer with room for n bytes. Pass it to keepText once it is filled.
func (a *arena) textRoom(n int) []byte {
	if n > cap(a.text)-len(a.text) {
		a.text = make([]byte, 0, max(n, textLength, min(2*cap(a.text), 16*textLength)))
	}
	return a.text[len(a.text):]
}

func (a *arena) keepText(text []byte) string {
	a.text = extend(a.text, len(text))
	return asString(text)
}

func (a *arena) release() {
	a.nodes.release(&nodeSlabs)
	a.attributes.release(&attributeSlabs)
	if a.text = a.text[:0]; cap(a.text) > 16*textLength {
		a.text = nil
	}
	arenas.Put(a)
}

// asString does not copy b, which must stay as it is while the string is in use.
func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
