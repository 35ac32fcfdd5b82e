package render

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNoHostHoldsEveryTab(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		all := newTabs(3)
		take := func(host string) error {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			return all.take(ctx, host)
		}
		require.NoError(t, take("a"))
		require.NoError(t, take("a"))
		assert.Error(t, take("a"))
		require.NoError(t, take("b"))
		assert.Error(t, take("c"))
		all.giveBack("b")
		assert.NoError(t, take("c"))
	})
}
