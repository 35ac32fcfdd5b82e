package spool

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func fill(s *Spool) (texts []string) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 150_000 {
		texts = append(texts, fmt.Sprintf("%x%x", random.Uint64(), random.Uint64()))
		s.Add(Record{}.Int(-i).Text(texts[i]).Bool(i%2 == 0))
	}
	return texts
}

func TestRecordsComeBackInOrderFromMemoryAndDisk(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	var s Spool
	texts := fill(&s)
	require.NotNil(t, s.file)
	for range 2 {
		i := 0
		for r := range s.All() {
			if r.Int() != -i || r.Text() != texts[i] || r.Bool() != (i%2 == 0) || r.More() {
				t.Fatal("record", i, "has changed")
			}
			i++
		}
		require.Len(t, texts, i)
	}
	require.NoError(t, s.Err())
	require.NoError(t, s.Close())
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestLostRecordsAreAnError(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	var s Spool
	fill(&s)
	require.ErrorContains(t, s.Err(), "temporary file")
}
