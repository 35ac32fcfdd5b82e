package workpool

import "context"

// gate counts unfinished work and wakes its waiters when none is left.
type gate struct {
	count int
	open  chan struct{} // exists only while somebody waits
}

// alreadyOpen is made outside any synctest bubble, so every bubble may read it.
var alreadyOpen = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

// remove reports whether those were the last n pieces of work.
func (g *gate) remove(n int) bool {
	g.count -= n
	if g.count == 0 && g.open != nil {
		close(g.open)
		g.open = nil
	}
	return g.count == 0
}

// opened returns a channel that is closed when the count is next zero.
func (g *gate) opened() <-chan struct{} {
	if g.count == 0 {
		return alreadyOpen
	}
	if g.open == nil {
		g.open = make(chan struct{})
	}
	return g.open
}

// await blocks until done is closed or ctx ends. If both hold, done wins.
func await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
	case <-ctx.Done():
		if !isClosed(done) {
			return ctx.Err()
		}
	}
	return nil
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
