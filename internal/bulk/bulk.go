// Package bulk bounds a body that goes to disk. Such a body is free of the limits
// on memory and total time, so it needs others against a server that never stops.
package bulk

import (
	"cmp"
	"errors"
	"time"
)

const (
	// DefaultBytes is what a zero [Limits.Bytes] means.
	DefaultBytes = 4 << 30
	// timeouts is how many of the crawl's timeouts any body may take.
	timeouts = 10
	// perByte is the further time earned by a body whose length was announced: 1 kB a second will do.
	perByte = time.Millisecond
)

// The reasons to give a body up.
var (
	ErrTooLarge = errors.New("the body is over the size limit for a file")
	ErrTooSlow  = errors.New("the body was still arriving after ten times the timeout")
)

// Limits are a crawl's limits. A zero Bytes means the default.
type Limits struct {
	Bytes int64
	// Timeout is the crawl's limit for one request.
	Timeout time.Duration
}

// A Meter holds one body to the limits.
type Meter struct {
	left      int64
	announced int64
	due       time.Time
}

// Start begins to measure a body of an announced length, which is unknown if it is not positive.
func (l Limits) Start(announced int64) Meter {
	patience := timeouts * min(l.Timeout, 365*24*time.Hour) // without overflow
	return Meter{left: cmp.Or(l.Bytes, DefaultBytes), announced: announced, due: time.Now().Add(patience)}
}

// Add counts n more bytes, and fails once the body is past a limit or bound to pass one.
func (m *Meter) Add(n int) error {
	if m.announced > 0 {
		m.due = m.due.Add(time.Duration(n) * perByte)
	}
	m.left, m.announced = m.left-int64(n), m.announced-int64(n)
	switch {
	case time.Now().After(m.due):
		return ErrTooSlow
	case m.left < max(0, m.announced):
		return ErrTooLarge
	}
	return nil
}
