package workpool

import "time"

// delay is a group's pause until a time. Its timer runs only while it holds a
// task back, so it keeps no idle group alive.
type delay struct {
	until time.Time // zero once passed
	timer *time.Timer
	armed *Group // nil unless the timer runs: the runtime holds on to stopped timers for a while
}

// Pause starts none of the group's tasks until Resume. Running tasks finish
// and new ones are accepted. Pause a new group to have it start suspended.
func (g *Group) Pause() {
	defer g.lock().unlock()
	g.paused = true
	g.reschedule()
}

// PauseUntil starts none of the group's tasks before t, and occupies no worker
// meanwhile. It can lengthen such a pause but not shorten it, so a time in the
// past does nothing. It does not undo Pause.
func (g *Group) PauseUntil(t time.Time) {
	if t.IsZero() || time.Until(t) <= 0 {
		return
	}
	defer g.lock().unlock()
	if g.delay == nil {
		g.delay = &delay{}
	}
	if t.After(g.delay.until) {
		g.delay.until = t
		g.reschedule()
	}
}

// Resume undoes Pause and PauseUntil.
func (g *Group) Resume() {
	defer g.lock().unlock()
	g.paused = false
	g.delay.disarm()
	g.delay = nil
	g.reschedule()
}

// delayed reports whether the group must wait, and if so sees that it is woken.
func (g *Group) delayed() bool {
	d := g.delay
	if d.armed != nil || d.until.IsZero() {
		return d.armed != nil
	}
	left := time.Until(d.until)
	switch {
	case left <= 0:
		d.until = time.Time{}
		return false
	case d.timer == nil:
		p := g.pool
		d.timer = time.AfterFunc(left, func() { d.ring(p) })
	default:
		d.timer.Reset(left)
	}
	d.armed = g
	return true
}

func (d *delay) ring(p *Pool) {
	p.mu.Lock()
	defer p.unlock()
	if g := d.armed; g != nil {
		d.disarm()
		g.refresh()
		g.reschedule()
	}
}

func (d *delay) disarm() {
	if d != nil && d.armed != nil {
		d.timer.Stop()
		d.armed = nil
	}
}
