package trap

import "slices"

const (
	// A class is in doubt after doubtAfter stale pages in a row, and a trap after trapAfter.
	doubtAfter, trapAfter = 50, 300
	// Behind a fence, news takes setback pages off a streak, and does not end it.
	setback = 4
)

// A Source says what is known of the page that led to a URL.
type Source uint8

// The sources. Most pages are not read.
const (
	Unread Source = iota
	Stale
	News
	// Fenced is a page that says nofollow, on a site that does not say so everywhere.
	Fenced
)

// A class is a part of a family that has a verdict of its own.
type class int

const (
	// familiarFromStale is the usual trap: a link that only recombines known words.
	familiarFromStale class = iota
	novelFromStale
	// familiarFromNews counts only once the family has proved to hold a trap.
	familiarFromNews
	// behindFence holds the URLs that the site has asked crawlers to leave, whatever their words.
	behindFence
	novelFromNews
)

func classOf(familiar bool, from Source) class {
	switch {
	case from == Fenced:
		return behindFence
	case familiar && from != News:
		return familiarFromStale
	case from == Stale:
		return novelFromStale
	case familiar:
		return familiarFromNews
	}
	return novelFromNews
}

type family struct {
	Name    string             `json:"name"`
	Watched int                `json:"watched"`
	Streaks [novelFromNews]int `json:"streaks"`
}

func (f *family) longest() int { return slices.Max(f.Streaks[:]) }

func (f *family) isTrap(c class) bool { return c != novelFromNews && f.Streaks[c] >= trapAfter }

// A reading is what a page has shown.
type reading struct{ familiar, stale, feeds, fenced bool }

// step returns what the page adds to its class's streak.
func (r reading) step(c class) int {
	switch {
	case c == behindFence && !r.fenced && r.stale && r.familiar: // the site does not disown it, but it is only a copy
		return 0
	case c == behindFence && r.fenced && !r.stale:
		return -setback
	case c == behindFence && !r.fenced, !r.stale:
		return -trapAfter
	case r.feeds:
		return 1
	}
	return 0 // pages that are alike and lead nowhere new are only many
}
