package robots

import (
	"strings"
	"sync/atomic"

	"github.com/temoto/robotstxt"
)

const (
	// anchor goes before both pattern and target, because the library lets a
	// pattern match anywhere. No canonical URL has a control character.
	anchor = "/\x01"

	// regexpRoom is how many bytes of compiled patterns one file may keep.
	// Patterns past it are compiled each time that they are needed.
	regexpRoom = 2 << 20

	// maxWork bounds the effort spent on one target, counted in bytes searched.
	maxWork = 100_000_000
	// Compiling costs this much work for a byte of memory, and matching this
	// much for each pair of a byte in the pattern and a byte in the target.
	compileWork, matchWork = 16, 16
)

// wildcard is a normalised pattern that has a '*' or ends in '$'.
type wildcard struct {
	pattern  string
	keep     bool // there is room for it once compiled
	compiled atomic.Pointer[robotstxt.Group]
}

// newWildcard takes the memory that the pattern may need out of room.
func newWildcard(pattern string, room *int) *wildcard {
	w := &wildcard{pattern: pattern}
	if w.keep = w.compiledSize() <= *room; w.keep {
		*room -= w.compiledSize()
	}
	return w
}

func (w *wildcard) compiledSize() int { return 1024 + 128*len(w.pattern) }

// matches takes its cost out of work, and gives up once that is negative.
func (w *wildcard) matches(target string, work *int) bool {
	if !w.mayMatch(target, work) {
		return false
	}
	// The cost is the same compiled or not, so that answers never depend on earlier calls.
	cost := int64(compileWork*w.compiledSize()) + matchWork*int64(len(w.pattern))*int64(len(target))
	if *work -= int(min(cost, maxWork+1)); *work < 0 {
		return false
	}
	group := w.compiled.Load()
	if group == nil {
		data, err := robotstxt.FromString("User-agent: *\nDisallow: " + anchor + w.pattern + "\n")
		if err != nil {
			*work = -1
			return false
		}
		if group = data.FindGroup("*"); w.keep {
			w.compiled.Store(group)
		}
	}
	return !group.Test(anchor + target)
}

// mayMatch spares nearly every target the regexp: one that matches must hold
// all of the pattern's literal text.
func (w *wildcard) mayMatch(target string, work *int) bool {
	rest, anchored := strings.CutSuffix(w.pattern, "$")
	if anchored && !strings.HasSuffix(target, rest[strings.LastIndexByte(rest, '*')+1:]) {
		return false
	}
	// From the end, where patterns differ most. The caller has checked the prefix.
	for star := strings.LastIndexByte(rest, '*'); star >= 0; star = strings.LastIndexByte(rest, '*') {
		at := strings.Index(target, rest[star+1:])
		if at < 0 {
			*work -= len(target)
			return false
		}
		if *work -= at + 1; *work < 0 {
			return false
		}
		rest = rest[:star]
	}
	return true
}
