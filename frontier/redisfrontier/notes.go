package redisfrontier

import "sync/atomic"

// A notebook is the worker's copy of the crawl's notes. It only grows, because
// readers remember their place, whereas the server's list can lose its end.
// One goroutine writes it, and any may read.
type notebook struct {
	list atomic.Pointer[[]string]
	// earlier holds the notes from before the last rewind.
	earlier map[string]bool
}

func (n *notebook) all() []string {
	if list := n.list.Load(); list != nil {
		return *list
	}
	return nil
}

func (n *notebook) add(notes []string) {
	if len(notes) == 0 {
		return
	}
	list := n.all()
	for _, note := range notes {
		if !n.earlier[note] {
			list = append(list, note)
		}
	}
	n.list.Store(&list)
}

// rewind prepares to be told every note again, and returns those learnt since the last rewind.
func (n *notebook) rewind() (learnt []string) {
	if n.earlier == nil {
		n.earlier = map[string]bool{}
	}
	learnt = n.all()[len(n.earlier):]
	for _, note := range learnt {
		n.earlier[note] = true
	}
	return learnt
}
