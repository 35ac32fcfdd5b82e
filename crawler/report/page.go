package report

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io"
	"strings"
)

//go:embed page
var files embed.FS

// scripts are in the order in which they run.
var scripts = []string{"format", "rows", "links", "findings", "address", "widgets", "csv", "list",
	"view-fix", "view-findings", "view-urls", "view-structure", "view-charts", "panel", "main"}

// WriteTo writes the report as HTML. The Site must not be used afterwards.
func (s *Site) WriteTo(w io.Writer) (int64, error) {
	style, script := embedded("report.css"), "\"use strict\";\n"
	for _, name := range scripts {
		script += embedded(name + ".js")
	}
	// Whatever the data holds, the browser runs only our script and fetches nothing.
	policy := fmt.Sprintf("default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; style-src '%s'; script-src '%s'", digest(style), digest(script))
	before, after, _ := strings.Cut(strings.NewReplacer("{{policy}}", policy, "/*style*/", style, "/*script*/", script).Replace(embedded("report.html")), "{{data}}")

	counted := &counter{Writer: w}
	out := &stream{Writer: bufio.NewWriterSize(counted, 64<<10)}
	_, _ = out.WriteString(before)
	s.writeColumns(out)
	_, _ = out.WriteString(after)
	err := cmp.Or(out.Flush(), out.err)
	return counted.n, err
}

// Page returns what [Site.WriteTo] writes.
func (s *Site) Page() ([]byte, error) {
	var page bytes.Buffer
	_, err := s.WriteTo(&page)
	return page.Bytes(), err
}

type counter struct {
	io.Writer
	n int64
}

func (c *counter) Write(data []byte) (int, error) {
	n, err := c.Writer.Write(data)
	c.n += int64(n)
	return n, err
}

// embedded returns a file with the line endings that a browser would hash, whatever a checkout has made of them.
func embedded(name string) string {
	text, _ := files.ReadFile("page/" + name) // it is compiled in
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
