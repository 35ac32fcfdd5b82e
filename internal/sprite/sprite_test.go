package sprite

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sample = `<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE svg>
<svg xmlns="http://www.w3.org/2000/svg" xmlns:l="http://www.w3.org/1999/xlink" xmlns:i="http://inkscape/" style="display:none">
<style>svg{display:none} .a,.b{fill:url(#shade)} @media print{.a{fill:red}} .unused{fill:red}</style>
<linearGradient id="shade"><stop offset="1"/></linearGradient>
<symbol id="cup" viewBox="0 0 9 9" i:label="x" onload="no()"><title>Cup</title><script>no()</script><path id="rim" class="a"/><use l:href="#rim"/></symbol>
<g id="caf` + "\xe9" + `"><use href="#caf` + "\xe9" + `"/><text>a &lt; b</text></g></svg>`

func TestExtract(t *testing.T) {
	sheet, err := Read(strings.NewReader(sample))
	require.NoError(t, err)
	for fragment, want := range map[string]string{
		"cup": `<defs><style>.p-a,.p-b{fill:url(#p-2)}</style><symbol id="p-0" viewBox="0 0 9 9"><path id="p-1" class="p-a"></path><use href="#p-1"></use></symbol>` +
			`<linearGradient id="p-2"><stop offset="1"></stop></linearGradient></defs>`,
		"caf%C3%A9": `<defs><g id="p-0"><use href="#p-0"></use><text>a &lt; b</text></g></defs>`,
		"none":      "",
	} {
		defs, _ := sheet.Extract(fragment, "p-")
		assert.Equal(t, want, defs)
	}
}

func FuzzExtract(f *testing.F) {
	f.Add(sample, "cup")
	f.Add(sample, "")
	f.Fuzz(func(t *testing.T, file, fragment string) {
		sheet, err := Read(strings.NewReader(file))
		if err != nil {
			return
		}
		if defs, id := sheet.Extract(fragment, "p-"); defs != "" {
			require.NoError(t, xml.Unmarshal([]byte(defs), new(struct{})), defs)
			require.Contains(t, defs, ` id="`+id+`"`)
			require.NotContains(t, defs, "<script")
		}
	})
}
