package content

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

func TestTheModelWasTrainedOnTheseFeatures(t *testing.T) {
	doc, err := html.Parse(strings.NewReader("<p>First<h1>Tea</h1><p>Last"))
	require.NoError(t, err)
	examples := Examples(doc, "Tea")
	require.Len(t, examples, 3)
	for _, e := range examples {
		assert.Len(t, e.Features, trained().Features, "run scripts/train-content")
	}
}
