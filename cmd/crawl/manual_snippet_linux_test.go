package main

import (
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// programAround gives statements the ctx and seed that the manual takes for granted.
const programAround = `package main

import (
	"context"
	"log"
	"os"
%s)

func main() {
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, seed string) error {
%s
	return nil
}
`

var snippetImports = []string{"fmt", "time", "github.com/crawl/crawl/crawler"}

// runSnippet runs a whole program, or statements, and returns what they print.
func runSnippet(t *testing.T, code, seed string) string {
	if !strings.HasPrefix(code, "package ") {
		var imports strings.Builder
		for _, imported := range snippetImports {
			if regexp.MustCompile(`\b` + path.Base(imported) + `\.[A-Z]`).MatchString(code) {
				fmt.Fprintf(&imports, "%q\n", imported)
			}
		}
		code = fmt.Sprintf(programAround, &imports, code)
	}
	program := filepath.Join(folderOf(t, map[string]string{"main.go": code}), "main.go")
	output, err := exec.CommandContext(t.Context(), "go", "run", program, seed).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}
