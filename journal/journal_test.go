package journal_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crawl/crawl/journal"
)

func fileWith(t *testing.T, contents string) string {
	path := filepath.Join(t.TempDir(), "out")
	require.NoError(t, os.WriteFile(path, []byte(contents), 0o600))
	return path
}

func contents(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func add(t *testing.T, f *journal.File, text string) {
	require.NoError(t, journal.Append(journal.Record{File: f, Data: []byte(text)}))
}

func discard(journal.Mark) error { return nil }

func TestARecordIsWrittenWithinAQuarterSecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := fileWith(t, "old, and longer\n")
		f := journal.New("records", path)
		require.NoError(t, f.Replace())
		for _, want := range []string{"1\n", "1\n1\n"} {
			add(t, f, "1\n")
			<-time.After(250 * time.Millisecond)
			assert.Equal(t, want, contents(t, path))
		}
		require.NoError(t, f.Close())
	})
}

func TestAHeldFileIsReplacedOnlyOnProceed(t *testing.T) {
	for proceed, want := range map[bool]string{false: "old\n", true: "head\nnew\n"} {
		path := fileWith(t, "old\n")
		f := journal.New("records", path)
		f.Header = []byte("head\n")
		f.Hold()
		require.NoError(t, f.Replace())
		add(t, f, "new\n")
		require.NoError(t, f.Flush())
		if proceed {
			f.Proceed()
		}
		require.NoError(t, f.Close())
		assert.Equal(t, want, contents(t, path))
	}
}

func TestResumeCutsBackToTheMarkAndSparesOtherFiles(t *testing.T) {
	path, committed := fileWith(t, ""), "head\n"+strings.Repeat("record\n", 20000)
	f := journal.New("records", path)
	f.Header = []byte("head\n")
	var first journal.Mark
	require.NoError(t, f.Resume(journal.Mark{}, func(m journal.Mark) error {
		first.Head = bytes.Clone(m.Head)
		return nil
	}))
	for range 20000 {
		add(t, f, "record\n")
	}
	mark := f.Mark()
	require.NoError(t, f.Close())
	final := mark
	final.Final = true

	for name, c := range map[string]struct {
		mark       journal.Mark
		file, want string
		foreign    bool
	}{
		"torn end":                       {mark: mark, file: committed + "rec", want: committed},
		"killed before the first commit": {mark: first, file: "head\nrec", want: "head\n"},
		"another file, longer":           {mark: mark, file: strings.Repeat("notes\n", 30000), foreign: true},
		"another file, shorter":          {mark: mark, file: "notes\n", foreign: true},
		"another file at a new crawl":    {file: "notes\n", foreign: true},
		"another file before a commit":   {mark: first, file: "notes\n", foreign: true},
		"added to after a clean end":     {mark: final, file: committed + "notes\n", foreign: true},
	} {
		t.Run(name, func(t *testing.T) {
			path := fileWith(t, c.file)
			f := journal.New("records", path)
			f.Header = []byte("head\n")
			if err := f.Resume(c.mark, discard); c.foreign {
				require.ErrorIs(t, err, journal.ErrForeign)
				c.want = c.file
			} else {
				require.NoError(t, err)
			}
			require.NoError(t, f.Close())
			assert.Equal(t, c.want, contents(t, path))
		})
	}

	missing := filepath.Join(t.TempDir(), "gone")
	require.ErrorContains(t, journal.New("records", missing).Resume(mark, discard), "gone is missing")
	assert.NoFileExists(t, missing)
}

func TestExtendDropsOnlyATornLineOfJSON(t *testing.T) {
	for before, want := range map[string]string{
		"":            "head\nnew\n",
		"{\"a\":1}\n": "{\"a\":1}\nnew\n",
		"{\"a\":1}\n{" + string(make([]byte, 9000)): "{\"a\":1}\nnew\n",
		"notes\nmore": "notes\nmorenew\n",
	} {
		path := fileWith(t, before)
		f := journal.New("records", path)
		f.Header = []byte("head\n")
		require.NoError(t, f.Extend())
		add(t, f, "new\n")
		require.NoError(t, f.Close())
		assert.Equal(t, want, contents(t, path))
	}
}

func TestAFailedWriteLeavesWholeRecords(t *testing.T) {
	path, broken := fileWith(t, ""), errors.New("broken")
	f := journal.New("records", path)
	require.NoError(t, f.Replace())
	require.NoError(t, journal.Append(journal.Record{File: f, Data: []byte("one "), Rest: strings.NewReader("whole\n")}))
	torn := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(broken))
	require.ErrorIs(t, journal.Append(journal.Record{File: f, Data: []byte("two "), Rest: torn}), broken)
	require.ErrorIs(t, f.Close(), broken)
	assert.Equal(t, "one whole\n", contents(t, path))
}

func TestASecondWriterIsRefused(t *testing.T) {
	path := fileWith(t, "")
	first, second := journal.New("records", path), journal.New("records", path)
	require.NoError(t, first.Extend())
	require.ErrorContains(t, second.Extend(), "another crawl")
	require.NoError(t, first.Close())
	require.NoError(t, second.Extend())
	require.NoError(t, second.Close())
}

func TestRecordsAppendedTogetherStayTogether(t *testing.T) {
	var out strings.Builder
	f := journal.Stream("records", &out)
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 5000 {
				assert.NoError(t, journal.Append(journal.Record{File: f, Data: []byte("(")}, journal.Record{File: f, Data: []byte(")")}))
			}
		})
	}
	writers.Wait()
	require.NoError(t, f.Close())
	assert.Equal(t, 20_000, strings.Count(out.String(), "()"))
}
