package workpool

import (
	"bytes"
	"runtime"
	"strconv"
)

// goroutineID reads the number in "goroutine 7 [running]:". A context could not
// tell a wait from inside a task, since the task may pass any context it likes.
// This is slow, so it is read once for a worker and before a wait that would block.
func goroutineID() uint64 {
	header := make([]byte, 40)
	header = header[:runtime.Stack(header, false)]
	id, _ := strconv.ParseUint(string(bytes.Fields(header)[1]), 10, 64)
	return id
}

// register takes the mutex and records the calling goroutine as w's.
func (w *worker) register() {
	id := goroutineID()
	w.pool.mu.Lock()
	delete(w.pool.inside, w.goroutine)
	w.goroutine = id
	w.pool.inside[id] = w
}

// caller reports whether the calling goroutine is one of the pool's, and the
// group of the task or callback that it is running. It takes the mutex.
func (p *Pool) caller() (g *Group, inside bool) {
	id := goroutineID()
	p.mu.Lock()
	defer p.mu.Unlock()
	if w := p.inside[id]; w != nil {
		return w.group, true
	}
	return nil, false
}

// holdsCaller reports whether the caller is one of g's tasks or their callbacks.
func (g *Group) holdsCaller() bool {
	held, _ := g.pool.caller()
	return held == g
}
