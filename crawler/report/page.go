package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"strings"
)

//go:embed page
var files embed.FS

// WriteTo writes the report as HTML. The Site must not be used afterwards.
func (s *Site) WriteTo(w io.Writer) (int64, error) {
	page, err := s.Page()
	if err != nil {
		return 0, err
	}
	n, err := w.Write(page)
	return int64(n), err
}

// Page returns the report as HTML. The Site must not be used afterwards.
func (s *Site) Page() ([]byte, error) {
	data, err := json.Marshal(s.columns()) // it escapes '<', so no title can close the element that holds it
	if err != nil {
		return nil, err
	}
	style := embedded("page/report.css")
	script := "\"use strict\";\n" + embedded("page/rows.js", "page/widgets.js", "page/charts.js", "page/table.js", "page/tree.js", "page/main.js")
	// Whatever the data holds, the browser runs only our script and fetches nothing.
	policy := fmt.Sprintf("default-src 'none'; img-src data:; base-uri 'none'; style-src '%s'; script-src '%s'", digest(style), digest(script))
	return []byte(strings.NewReplacer("{{policy}}", policy, "/*style*/", style, "/*script*/", script, "{{data}}", string(data)).
		Replace(embedded("page/report.html"))), nil
}

// embedded joins files, with the line endings that a browser would hash whatever a checkout has made of them.
func embedded(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		text, _ := fs.ReadFile(files, name) // it is compiled in
		all.Write(text)
	}
	return strings.ReplaceAll(all.String(), "\r\n", "\n")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
