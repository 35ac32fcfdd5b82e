package workpool

import (
	"context"
	"slices"
)

// maxSpareWatches bounds the registrations that are kept for reuse, so that a
// group that is idle between any two tasks does not register for each.
const maxSpareWatches = 8

// watch is a pool's single registration with a context, on behalf of the busy
// groups that share that context's Done channel.
type watch struct {
	done     <-chan struct{}
	groups   []*Group
	stop     func() bool // nil for contexts that never end
	released bool
}

// watchSet holds every busy group of a pool.
type watchSet struct {
	byDone map[<-chan struct{}]*watch
	spares []*watch // without groups, the longest unused first
}

func (s *watchSet) add(g *Group) {
	if g.watch == nil || g.watch.released {
		g.watch = s.watchFor(g)
	}
	w := g.watch
	if len(w.groups) == 0 {
		if i := slices.Index(s.spares, w); i >= 0 {
			s.spares = slices.Delete(s.spares, i, i+1)
		}
	}
	g.watchIndex = int32(len(w.groups))
	w.groups = append(w.groups, g)
}

func (s *watchSet) watchFor(g *Group) *watch {
	if w := s.byDone[g.done]; w != nil {
		return w
	}
	w, p := &watch{done: g.done}, g.pool
	if g.done != nil {
		w.stop = context.AfterFunc(g.ctx, func() {
			p.mu.Lock()
			defer p.unlock()
			for _, busy := range w.groups {
				busy.refresh()
			}
		})
	}
	if s.byDone == nil {
		s.byDone = map[<-chan struct{}]*watch{}
	}
	s.byDone[g.done] = w
	return w
}

func (s *watchSet) remove(g *Group) {
	w := g.watch
	end := len(w.groups) - 1
	last := w.groups[end]
	w.groups[g.watchIndex], last.watchIndex = last, g.watchIndex
	w.groups[end] = nil
	w.groups = w.groups[:end]
	if end > 0 {
		return
	}
	if len(s.spares) == maxSpareWatches {
		s.releaseOldest()
	}
	s.spares = append(s.spares, w)
}

func (s *watchSet) releaseOldest() {
	w := s.spares[0]
	s.spares = slices.Delete(s.spares, 0, 1)
	delete(s.byDone, w.done)
	if w.stop != nil {
		w.stop()
	}
	*w = watch{released: true}
}

func (s *watchSet) releaseSpares() {
	for len(s.spares) > 0 {
		s.releaseOldest()
	}
}

func (s *watchSet) eachGroup(visit func(*Group)) {
	for _, w := range s.byDone {
		for _, g := range w.groups {
			visit(g)
		}
	}
}
