package seeds

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMovesAreReadAsPeopleSaveThem(t *testing.T) {
	for table, line := range map[string]int{
		"/a,/b":                    1,
		"/a   /b   301\n":          1,
		"a.example/a\t/b\r":        1,
		"\ufeffAlt;Neu\r\n/a;/b":   2,
		"New URL,Old URL\n/b,/a\n": 2,
		"Migration,,\n,,\n#,From,To,Ticket\n1,\"/a\", /b ,https://t.example/1\n,,\n": 4,
	} {
		moves, err := ReadMoves(strings.NewReader(table), "https://a.example/")
		require.NoError(t, err, table)
		assert.Equal(t, []Move{{Line: line, Old: "https://a.example/a", New: "https://a.example/b"}}, moves, table)
	}
}

func TestATableOfMovesThatIsUnclearIsRefused(t *testing.T) {
	for table, want := range map[string]string{"": "no row", "https://a.example/\n": "no row", "/a,/b,/c": "which columns", "/a,/b": `line 1: "/a" is a path`} {
		_, err := ReadMoves(strings.NewReader(table), "")
		assert.Contains(t, fmt.Sprint(err), want)
	}
}
