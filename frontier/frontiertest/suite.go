// Package frontiertest is the suite that every frontier backend must pass.
package frontiertest

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/frontier"
	"github.com/crawl/crawl/frontier/internal/drive"
)

// A Backend is what the suite tests.
type Backend struct {
	// New returns an empty frontier that lasts until the test ends.
	New func(t *testing.T) frontier.Frontier
	// RealClock is for backends that keep time outside the process. The rest
	// run on a fake clock.
	RealClock bool
}

// Run tests a backend against the contract of package frontier.
func Run(t *testing.T, b Backend) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			play := func(t *testing.T) {
				d := &drive.Driver{T: t, Frontier: b.New(t)}
				require.NoError(t, d.Start(t.Context(), c.options))
				c.play(d)
				require.NoError(t, d.Finish())
			}
			if b.RealClock {
				play(t)
			} else {
				synctest.Test(t, play)
			}
		})
	}
}
