package journal_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/journal"
)

const twoLines, sealedLines = "{\"a\":1}\n{\"a\":2}\n", "{\"a\":1}\n{\"a\":2,\"end\":{}}\n"

func TestResumeTakesASealOffHoweverMuchOfItWasWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	out := journal.New("out", path)
	require.NoError(t, out.Replace())
	require.NoError(t, journal.Append(journal.Record{File: out, Data: []byte(twoLines)}))
	mark := out.Mark()
	mark.Final = true
	for range 2 {
		require.NoError(t, out.Seal("end", []byte("{}")))
	}
	require.NoError(t, out.Close())
	sealed, _ := os.ReadFile(path)
	require.Equal(t, sealedLines, string(sealed))

	for size := len(twoLines); size <= len(sealed); size++ {
		require.NoError(t, os.WriteFile(path, sealed[:size], 0o644))
		out := journal.New("out", path)
		require.NoError(t, out.Resume(mark, nil))
		require.NoError(t, out.Close())
		got, _ := os.ReadFile(path)
		assert.Equal(t, twoLines, string(got))
	}
	require.NoError(t, os.WriteFile(path, append(sealed, "{}\n"...), 0o644))
	assert.ErrorIs(t, journal.New("out", path).Resume(mark, nil), journal.ErrForeign)
}

func TestAStreamIsSealedOnlyWhileItHoldsItsLastLine(t *testing.T) {
	for wait, want := range map[time.Duration]string{0: sealedLines, 50 * time.Millisecond: twoLines} {
		synctest.Test(t, func(t *testing.T) {
			var written strings.Builder
			out := journal.Stream("out", &written)
			out.Sealable = true
			require.NoError(t, journal.Append(journal.Record{File: out, Data: []byte(twoLines)}))
			require.NoError(t, out.Flush())
			<-time.After(wait)
			require.NoError(t, out.Seal("end", []byte("{}")))
			assert.Equal(t, want, written.String())
		})
	}
}
