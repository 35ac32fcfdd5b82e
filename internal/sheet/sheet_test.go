package sheet_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crawl/crawl/internal/sheet"
)

func TestNoCellBecomesAFormula(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "+x": "'+x", "-2+3": "'-2+3", "@a": "'@a", "\t=1": "'\t=1", "＝1": "'＝1", "-Inf": "'-Inf",
		"-1.5": "-1.5", "a=b": "a=b", "": "", `a,"b"`: `"a,""b"""`, "\x1b[2J": "\ufffd[2J",
	} {
		assert.Equal(t, "x,"+want+"\n", string(sheet.AppendRow(nil, "x", cell)))
	}
}
