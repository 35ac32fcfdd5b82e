package main

import (
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
)

const checkout = "../.."

// A manualPage is a Markdown file of the project, parsed.
type manualPage struct {
	links, anchors []string
	blocks         []codeBlock
}

// A codeBlock's info is its language, and then its name if it shows a file.
type codeBlock struct{ info, code string }

// manualPages returns the paths of the pages, from the top of the checkout.
func manualPages(t *testing.T) []string {
	paths := []string{"README.md", "CHANGELOG.md"}
	for _, pattern := range []string{"docs/*.md", "docs/*/*.md"} {
		matches, err := fs.Glob(os.DirFS(checkout), pattern)
		require.NoError(t, err)
		require.NotEmpty(t, matches)
		paths = append(paths, matches...)
	}
	return paths
}

func readManualPage(t *testing.T, path string) (page manualPage) {
	source := []byte(contentsOf(t, filepath.Join(checkout, path)))
	markdown := parser.New(parser.WithExtensions(extension.NewTableParser()), parser.WithAutoHeadingID())
	require.NoError(t, ast.Walk(markdown.Parse(source), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			page.links = append(page.links, node.Destination.Value(source))
		case *ast.Image:
			page.links = append(page.links, node.Destination.Value(source))
		case *ast.Heading:
			id, _ := node.Attribute("id")
			page.anchors = append(page.anchors, id.Value(source))
		case *ast.CodeBlock:
			if info := node.Info.Value(source); info != "" {
				page.blocks = append(page.blocks, codeBlock{info, node.Value.Str(source)})
			}
		}
		return ast.WalkContinue, nil
	}))
	return page
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	for _, from := range manualPages(t) {
		for _, link := range readManualPage(t, from).links {
			target, err := (&url.URL{Path: "/" + from}).Parse(link)
			require.NoError(t, err, from)
			if target.IsAbs() {
				continue
			}
			_, err = os.Stat(filepath.Join(checkout, target.Path))
			if assert.NoError(t, err, "%s links to %s", from, link) && target.Fragment != "" {
				assert.Contains(t, readManualPage(t, target.Path).anchors, target.Fragment, "%s links to %s", from, link)
			}
		}
	}
}
