package record

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// typesShown bounds the media types that a reading names.
const typesShown = 4

// A reading notes whether an option has met a page that it can read, and until then what it met instead.
type reading struct {
	// reads names what the option can read, and accepts tests a record for that.
	reads   string
	accepts func(*Record) bool

	any    atomic.Bool
	mu     sync.Mutex
	others []string
}

func readingsFor(o Options) readings {
	all := readings{}
	for name, r := range map[string]*reading{
		"text":     {reads: "HTML, plain text and Markdown", accepts: hasText},
		"markdown": {reads: "HTML and Markdown", accepts: hasMarkdown},
		"metadata": {reads: "HTML", accepts: (*Record).IsHTML},
	} {
		if slices.Contains(o.With, name) {
			all["--with "+name] = r
		}
	}
	if o.Markdown != nil {
		all["--markdown-dir"] = &reading{reads: "HTML and Markdown", accepts: hasMarkdown}
	}
	if len(o.Select) > 0 {
		all["--select"] = &reading{reads: "HTML and XML", accepts: func(r *Record) bool { return isMarkup(r) || r.Data != nil }}
	}
	return all
}

func (g *reading) add(r *Record) {
	switch {
	case g.any.Load(), !r.Succeeded():
	case g.accepts(r):
		g.any.Store(true)
	default:
		g.mu.Lock()
		defer g.mu.Unlock()
		if kind := cmp.Or(r.ContentType, "empty pages"); len(g.others) < typesShown && !slices.Contains(g.others, kind) {
			g.others = append(g.others, kind)
		}
	}
}

// readings are by the flag of an option that reads only some types of page.
type readings map[string]*reading

func (all readings) add(r *Record) {
	for _, g := range all {
		g.add(r)
	}
}

func (all readings) unread() (notes []string) {
	for _, flag := range slices.Sorted(maps.Keys(all)) {
		if g := all[flag]; !g.any.Load() && len(g.others) > 0 {
			slices.Sort(g.others)
			notes = append(notes, fmt.Sprintf("%s found nothing: it reads %s, and met only %s.", flag, g.reads, strings.Join(g.others, ", ")))
		}
	}
	return notes
}
