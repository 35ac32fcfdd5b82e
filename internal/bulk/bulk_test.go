package bulk

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestMeter(t *testing.T) {
	for name, c := range map[string]struct {
		announced     int64
		chunk, chunks int // one chunk a second
		want          error
	}{
		"a body of exactly the limit":         {-1, 100_000, 10, nil},
		"a body past the limit":               {-1, 200_001, 5, ErrTooLarge},
		"a body that announces too much":      {1_000_001, 1, 1, ErrTooLarge},
		"a stream that goes on":               {-1, 2000, 11, ErrTooSlow},
		"a slow download of announced length": {1_000_000, 2000, 500, nil},
		"a trickle of announced length":       {1_000_000, 1, 11, ErrTooSlow},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				meter := Limits{Bytes: 1_000_000, Timeout: time.Second}.Start(c.announced)
				var err error
				for range c.chunks {
					assert.NoError(t, err, "it failed early")
					time.Sleep(time.Second)
					err = meter.Add(c.chunk)
				}
				assert.Equal(t, c.want, err)
			})
		})
	}
}
