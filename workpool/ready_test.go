package workpool

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReadySetGivesTheLeastOrder(t *testing.T) {
	var set readySet
	groups, model, random := make([]Group, 40), map[*Group]uint64{}, rand.New(rand.NewPCG(1, 1))
	for i := range groups {
		groups[i].readyIndex = notReady
	}
	for serial := range uint64(20_000) {
		g := &groups[random.IntN(len(groups))]
		if len(model) > 0 && random.IntN(2) == 0 {
			g = set.first()
		}
		if random.IntN(3) == 0 {
			set.remove(g)
			delete(model, g)
		} else {
			model[g] = (serial+random.Uint64N(4))<<20 | serial // mostly in order
			set.set(g, model[g])
		}
		require.Equal(t, len(model) == 0, set.empty())
		for _, order := range model {
			if model[set.first()] > order {
				t.Fatalf("step %d: order %d came before %d", serial, model[set.first()], order)
			}
		}
	}
}
