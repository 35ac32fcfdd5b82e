package seeds

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// read returns the seeds and the "name:line" of each bad line, both joined by spaces.
func read(r io.Reader, name string) (seeds, bad string, err error) {
	var found, places []string
	err = Read(r, name, func(url string) { found = append(found, url) }, func(err error) {
		place, _, _ := strings.Cut(err.Error(), ": ")
		places = append(places, place)
	})
	return strings.Join(found, " "), strings.Join(places, " "), err
}

const both = "http://a/1 http://a/2?x=a,b"

var lists = []struct{ why, name, text, seeds, bad string }{
	{"typed", "s", "# my sites\n\n  http://a/1  # home\nhttp://a/2?x=a,b", both, ""},
	{"quoted", "s", "'http://a/1',\n“http://a/2?x=a,b”\n\"\"\n", both, ""},
	{"a header", "s", "URL\nhttp://a/1\n\"http://a/2?x=a,b\"\n\n", both, ""},
	{"a title and a ruled header", "s", "Things to crawl\n\nStart page\n-----\nhttp://a/1\n", "http://a/1", ""},
	{"files joined", "s", "url\nhttp://a/1\n\ufeffurl\nhttp://a/2?x=a,b\n\x1a", both, ""},
	{"bare hosts", "s", "localhost:8080\nexample.com/a\nlocalhost\nN/A\n", "localhost:8080 example.com/a localhost", "s:4"},
	{"bad lines", "s", "oops\nhttp://a/1\nhttp://[oops\nhttp://b/ http://c/\nhttp://d/\xe9\nhttp://a/2?x=a,b", both, "s:1 s:3 s:4 s:5"},
	{"a fence and a zero byte", "s", "```\nhttp://a/1\nhttp://a/\x00x\n```\n", "http://a/1", "s:3"},
	{"only bad lines", "s", "two words\n", "", "s:1"},
	{"pasted cells", "s", "Home\thttp://a/1\nhttp://a/2?x=a,b\t200\n", both, ""},
	{"a table through a pipe", "-", "Export\nname,url\nHome,http://a/1\nTwo,\"http://a/2?x=a,b\"\n", both, ""},
	{"empty", "s.csv", "", "", ""},
	{"only a header", "s.csv", "name,url\n", "", ""},
	{"one column", "s.csv", "URL\nhttp://a/2?x=a,b\n", "http://a/2?x=a,b", ""},
	{"one column, no header", "s.csv", "http://a/1\nhttp://a/2?x=a,b\n", both, ""},
	{"no header", "s.csv", "1,example.com\n2,example.org\n", "example.com example.org", ""},
	{"semicolons, title, empty rows", "S.CSV", "sep=;\nLinks, May;;\n;;\nName;URL;Score\nA;http://a/1;1,5\n;;\nB;http://a/2?x=a,b;2\n", both, ""},
	{"semicolons, no header", "s.csv", "http://a/1;1,5\nhttp://a/2?x=a,b;2,5\n", both, ""},
	{"tabs", "s.tsv", "#\tImage URL\tURL\n1\thttp://i/\thttp://a/1\n2\t\thttp://a/2?x=a,b\n", both, ""},
	{"a header in other words", "s.csv", "Site list\nDatei,Ziel\nindex.html,http://a/1\n", "http://a/1", ""},
	{"a title that has a URL", "s.csv", "Source,example.com,\nname,note,url\nA,,http://a/1\n", "http://a/1", ""},
	{"a dotted header", "-", "user.name,url\nA,http://a/1\n", "http://a/1", ""},
	{"a misleading header", "s.csv", "Address,Where\n1 Main St,http://a/1\n", "http://a/1", ""},
	{"a cell of several lines", "s.csv", "note,url\n\"x\n\ny, \"\"z\"\"\", http://a/1\nB,oops\nC,\n# D,http://d/\n", "http://a/1", "s.csv:5 s.csv:6"},
	{"stray quotes", "s.csv", "note,url\n\"open,http://a/1\n5\" disk,\"http://a/2?x=a,b\"\n", both, ""},
}

func TestListsAsTheyAreSaved(t *testing.T) {
	for _, c := range lists {
		t.Run(c.why, func(t *testing.T) {
			texts := []string{c.text, strings.ReplaceAll(c.text, "\n", "\r\n"), strings.ReplaceAll(c.text, "\n", "\r")}
			if strings.ToValidUTF8(c.text, "") == c.text {
				wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(texts[1])
				require.NoError(t, err)
				texts = append(texts, wide, "\ufeff"+c.text)
			}
			for _, text := range texts {
				seeds, bad, err := read(iotest.OneByteReader(strings.NewReader(text)), c.name)
				require.NoError(t, err)
				assert.Equal(t, c.seeds, seeds)
				assert.Equal(t, c.bad, bad)
			}
		})
	}
}

func TestAHugeLineCostsOnlyItself(t *testing.T) {
	seeds, bad, err := read(strings.NewReader("http://a/"+strings.Repeat("x", 5*maxLine)+"\nhttp://a/1\noops"), "s")
	require.NoError(t, err)
	assert.Equal(t, "http://a/1", seeds)
	assert.Equal(t, "s:1 s:3", bad)
}

func TestWhatIsNoListFailsClearly(t *testing.T) {
	_, _, err := read(strings.NewReader("PK\x03\x04\x14\x00"), "s.xlsx")
	require.ErrorIs(t, err, errNotText)
	_, _, err = read(strings.NewReader("name,age\nA,3\n"), "s.csv")
	require.ErrorIs(t, err, errNoColumn)
}

func TestAFailedReadGivesNoHalfSeed(t *testing.T) {
	errBroken := errors.New("broken")
	seeds, _, err := read(io.MultiReader(strings.NewReader("http://a/1\nhttp://a/hal"), iotest.ErrReader(errBroken)), "s")
	require.ErrorIs(t, err, errBroken)
	assert.Equal(t, "http://a/1", seeds)
}

func TestErrorsKeepPasswordsOut(t *testing.T) {
	var messages []string
	require.NoError(t, Read(strings.NewReader("http://me:s3cret@[oops\nme:s3cret@a\n"), "s", nil, func(err error) {
		messages = append(messages, err.Error())
	}))
	require.Len(t, messages, 2)
	assert.NotContains(t, strings.Join(messages, ""), "s3cret")
}

func FuzzRead(f *testing.F) {
	for _, c := range lists {
		f.Add(c.text, c.name)
	}
	f.Fuzz(func(t *testing.T, text, name string) {
		_ = Read(strings.NewReader(text), name,
			func(url string) { require.NoError(t, check(url)) },
			func(err error) { require.True(t, strings.HasPrefix(err.Error(), name+":")) })
	})
}

func BenchmarkRead(b *testing.B) {
	for name, row := range map[string]string{"s.txt": "https://example.com/p/%d\n", "s.csv": "\"A, b\",https://example.com/p/%d\n"} {
		var text strings.Builder
		for i := range 100_000 {
			fmt.Fprintf(&text, row, i)
		}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				require.NoError(b, Read(strings.NewReader(text.String()), name, func(string) {}, nil))
			}
		})
	}
}
