package sitemap

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/crawl/crawl/internal/filename"
)

// What the protocol allows in one file.
const (
	maxURLs  = 50_000
	maxBytes = 50_000_000
)

// ErrTooLong is returned when all has been written, but as one file that search engines would refuse.
var ErrTooLong = errors.New("the sitemap has more than the 50,000 URLs or 50 MB that one file may hold")

// A Sitemap is pages in the order of their URLs.
type Sitemap struct{ entries [][]byte }

// Len counts the pages.
func (s *Sitemap) Len() int { return len(s.entries) }

// Root returns the address of the root folder on the host that has most pages.
func (s *Sitemap) Root() (root string) {
	counts := map[string]int{}
	for _, entry := range s.entries {
		at := originOf(entry) + "/"
		if counts[at]++; counts[at] > counts[root] {
			root = at
		}
	}
	return root
}

// Write writes the sitemap as one file. It may return [ErrTooLong].
func (s *Sitemap) Write(w io.Writer) error {
	if _, err := io.Copy(w, document("urlset", s.entries)); err != nil {
		return err
	}
	if len(s.parts()) > 1 {
		return ErrTooLong
	}
	return nil
}

// Save writes the sitemap to path. One that is too long for a file goes into parts beside it, such as
// sitemap-1.xml, and path is their index. Base, which ends in a slash, is where the parts will be
// served. Each file appears whole or not at all. Parts that an earlier index at path
// named, and that are no longer needed, are removed. Save returns the number of parts, or zero.
func (s *Sitemap) Save(path, base string) (int, error) {
	folder, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return 0, err
	}
	defer folder.Close()
	name := filepath.Base(path)
	before := partsListed(folder, name)
	count, err := s.writeFiles(folder, name, base)
	for number := count + 1; number <= before && err == nil; number++ {
		if err = folder.Remove(partName(name, number)); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	}
	return count, err
}

func partName(index string, number int) string {
	ending := filepath.Ext(index)
	return fmt.Sprintf("%s-%d%s", strings.TrimSuffix(index, ending), number, ending)
}

// partsListed counts the parts in an index that Save wrote. Any other file has none, so what only has a part's name is left alone.
func partsListed(folder *os.Root, name string) (count int) {
	text, _ := folder.ReadFile(name) // there may be no such file
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(line, []byte(partStart)) && bytes.HasSuffix(line, []byte("/"+partEnd(partName(name, count+1)))) {
			count++
		}
	}
	return count
}

const partStart = "<sitemap><loc>"

func partEnd(name string) string { return escape(url.PathEscape(name)) + "</loc></sitemap>\n" }

func (s *Sitemap) writeFiles(folder *os.Root, name, base string) (int, error) {
	parts := s.parts()
	if len(parts) <= 1 {
		return 0, filename.Write(folder, name, document("urlset", s.entries), true)
	}
	var index [][]byte
	for i, part := range parts {
		file := partName(name, i+1)
		if err := filename.Write(folder, file, document("urlset", part), true); err != nil {
			return 0, err
		}
		index = append(index, []byte(partStart+escape(base)+partEnd(file)))
	}
	return len(parts), filename.Write(folder, name, document("sitemapindex", index), true)
}

func (s *Sitemap) parts() (parts [][][]byte) {
	start, size := 0, 0
	for i, entry := range s.entries {
		if size += len(entry); i-start == maxURLs || size > maxBytes {
			parts, start, size = append(parts, s.entries[start:i]), i, len(entry)
		}
	}
	return append(parts, s.entries[start:])
}

func document(root string, entries [][]byte) io.Reader {
	return io.MultiReader(
		strings.NewReader(`<?xml version="1.0" encoding="UTF-8"?>`+"\n<"+root+` xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`+"\n"),
		bytes.NewReader(bytes.Join(entries, nil)),
		strings.NewReader("</"+root+">\n"))
}
