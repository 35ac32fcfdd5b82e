package workpool

import (
	"slices"
	"time"
)

// ticksPerTimeout is the resolution of the idle clock.
const ticksPerTimeout = 8

// idleStack holds parked workers, the longest parked first. One coarse clock
// times them all, so parking neither reads the time nor touches a timer.
type idleStack struct {
	workers []*worker
	clock   *time.Timer
	ticks   int64
	ticking bool
}

// unlock releases the mutex, having summoned a worker if a task needs one.
// Every change ends here, so none can strand a task.
func (p *Pool) unlock() {
	if p.summoning || !p.hasRunnable() {
		p.mu.Unlock()
		return
	}
	switch top := len(p.idle.workers) - 1; {
	case top >= 0:
		w := p.idle.workers[top]
		p.idle.workers[top] = nil
		p.idle.workers = p.idle.workers[:top]
		w.summoned, p.summoning = true, true
		p.mu.Unlock()
		w.wake <- struct{}{}
	case p.hasRoom():
		w := p.newWorker()
		w.summoned, p.summoning = true, true
		p.mu.Unlock()
		go w.run()
	default:
		p.mu.Unlock()
	}
}

// hasRoom counts leaving workers too, so that what the hooks acquire is never
// held more than MaxWorkers times.
func (p *Pool) hasRoom() bool {
	return !p.closed && p.stats.Workers+p.leaving < p.stats.MaxWorkers
}

func (p *Pool) newWorker() *worker {
	p.stats.Workers++
	return &worker{pool: p, wake: make(chan struct{}, 1), started: p.opts.OnWorkerStart == nil}
}

// fitWorkers brings the number of workers within its bounds, as far as that
// can be done without interrupting one.
func (p *Pool) fitWorkers() {
	p.dismissIdle(min(len(p.idle.workers), p.stats.Workers-p.stats.MaxWorkers))
	for p.stats.Workers < p.stats.MinWorkers && p.hasRoom() {
		w := p.newWorker()
		if !w.started {
			go w.run()
			continue
		}
		// With no hook to run it is idle from birth, and the next task starts no other.
		p.park(w)
		go func() {
			<-w.wake
			w.run()
		}()
	}
	p.startClock()
}

func (p *Pool) park(w *worker) {
	w.parkedAt = p.idle.ticks
	if p.idle.ticking {
		w.parkedAt++ // the tick under way counts only in part
	}
	p.idle.workers = append(p.idle.workers, w)
	p.startClock()
}

func (p *Pool) dismiss(w *worker) {
	w.dismissed = true
	p.stats.Workers--
	p.leaving++
}

// dismissIdle sends away the n workers that have been parked longest.
func (p *Pool) dismissIdle(n int) {
	if n <= 0 {
		return
	}
	for _, w := range p.idle.workers[:n] {
		p.dismiss(w)
		w.wake <- struct{}{}
	}
	p.idle.workers = slices.Delete(p.idle.workers, 0, n)
}

// startClock keeps the idle clock running while some worker could time out.
func (p *Pool) startClock() {
	s := &p.idle
	if s.ticking || len(s.workers) == 0 || p.stats.Workers <= p.stats.MinWorkers {
		return
	}
	s.ticking = true
	period := (p.opts.IdleTimeout-1)/ticksPerTimeout + 1
	if s.clock == nil {
		s.clock = time.AfterFunc(period, p.tick)
	} else {
		s.clock.Reset(period)
	}
}

func (s *idleStack) stopClock() {
	if s.ticking {
		s.clock.Stop()
	}
}

func (p *Pool) tick() {
	p.mu.Lock()
	defer p.unlock()
	s := &p.idle
	s.ticking = false
	s.ticks++
	expired := 0
	for expired < len(s.workers) && s.ticks-s.workers[expired].parkedAt >= ticksPerTimeout {
		expired++
	}
	p.dismissIdle(min(expired, p.stats.Workers-p.stats.MinWorkers))
	p.startClock()
}
