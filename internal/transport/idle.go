package transport

import (
	"slices"
	"sync"
	"time"
)

// maxIdle is about how long servers keep a connection. After that, a firewall
// on the way may drop it in silence, and a request on it would only time out.
const maxIdle = 60 * time.Second

// An idlePool holds connections between requests, by origin and by age.
type idlePool struct {
	mu             sync.Mutex
	byOrigin       map[origin]*[]*conn // newest last; an origin stays while a connection is out
	oldest, newest *conn
}

func (p *idlePool) take(to origin) *conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	kept := p.byOrigin[to]
	if kept == nil || len(*kept) == 0 {
		return nil
	}
	c := (*kept)[len(*kept)-1]
	*kept = slices.Delete(*kept, len(*kept)-1, len(*kept))
	p.unlink(c)
	if time.Since(c.idleSince) > maxIdle {
		c.close()
		return nil
	}
	return c
}

func (p *idlePool) put(c *conn) {
	c.idleSince = time.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	kept := p.byOrigin[c.to]
	if kept == nil {
		kept = p.addOrigin(c)
	}
	*kept = append(*kept, c)
	if c.older = p.newest; c.older != nil {
		c.older.newer = c
	} else {
		p.oldest = c
	}
	p.newest = c
	if c.idleSince.Sub(p.oldest.idleSince) > maxIdle {
		p.dropOldest()
	}
}

func (p *idlePool) addOrigin(c *conn) *[]*conn {
	if p.byOrigin == nil {
		p.byOrigin = map[origin]*[]*conn{}
	}
	// Emptied origins are swept in bulk, so that a request costs no map write.
	if int64(len(p.byOrigin)) > 2*c.t.maxOpen {
		for to, kept := range p.byOrigin {
			if len(*kept) == 0 {
				delete(p.byOrigin, to)
			}
		}
	}
	kept := new([]*conn)
	p.byOrigin[c.to] = kept
	return kept
}

// closeOldest reports whether there was a connection to close.
func (p *idlePool) closeOldest() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.oldest == nil {
		return false
	}
	p.dropOldest()
	return true
}

func (p *idlePool) dropOldest() {
	c := p.oldest
	kept := p.byOrigin[c.to]
	*kept = slices.Delete(*kept, 0, 1)
	p.unlink(c)
	c.close()
}

func (p *idlePool) unlink(c *conn) {
	if c.older != nil {
		c.older.newer = c.newer
	} else {
		p.oldest = c.newer
	}
	if c.newer != nil {
		c.newer.older = c.older
	} else {
		p.newest = c.older
	}
	c.older, c.newer = nil, nil
}
