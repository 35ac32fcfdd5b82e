package hashset

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHashSetAgreesWithAMap(t *testing.T) {
	var set Set
	model, random := map[uint64]bool{}, rand.New(rand.NewPCG(1, 1))
	for range 40_000 {
		hash := random.Uint64N(30_000)
		require.Equal(t, !model[hash], set.Add(hash))
		model[hash] = true
	}
	require.NotEmpty(t, set.sorted)
}
