package extract

import (
	"fmt"
	"os"
	"strings"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/filename"
)

// A Folder holds a Markdown file for each page. A file's name depends on its
// URL alone, so it holds from run to run. It may be used concurrently.
type Folder struct {
	// Durable syncs each file before Save returns. Set it for a crawl that can be
	// resumed, which does not come back to a page whose file a power cut has lost.
	Durable bool

	root *os.Root
}

// OpenFolder makes the folder if need be.
func OpenFolder(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &Folder{root: root}, nil
}

// Close releases the folder.
func (f *Folder) Close() error { return f.root.Close() }

// Sweep removes what a killed process left half written. Nothing else may be writing to the folder.
func (f *Folder) Sweep() error { return filename.Sweep(f.root) }

// Save writes a page's Markdown behind front matter with its URL and title, and
// returns the file's slash-separated name. The file appears whole or not at all.
func (f *Folder) Save(p *crawler.Page, markdown string) (name string, err error) {
	return f.SaveWith(p, markdown, nil)
}

// SaveWith is [Folder.Save] with the page's metadata, all but its JSON-LD, in the front matter.
func (f *Folder) SaveWith(p *crawler.Page, markdown string, m *Metadata) (name string, err error) {
	name = filename.For(p.URL, ".md")
	text := "---\n" + string(frontMatterOf(p, m)) + "---\n\n" + strings.TrimSuffix(markdown, "\n") + "\n"
	if err := filename.Write(f.root, name, strings.NewReader(text), f.Durable); err != nil {
		return "", fmt.Errorf("saving the Markdown of %s: %w", p.URL, err)
	}
	return name, nil
}

// Has reports whether a URL's file is there.
func (f *Folder) Has(url string) bool {
	info, err := f.root.Stat(filename.For(url, ".md"))
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}
