package mirror

import (
	"fmt"
	"io"
	"io/fs"
	"path"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/sprite"
)

const (
	largestSprite = 8 << 20
	keptSprites   = 16
)

// sprites reads the copy's SVG files, and keeps the last few.
type sprites struct {
	files fs.FS
	kept  *lru.Cache[string, *sprite.Sheet]
}

func newSprites(files fs.FS) *sprites {
	kept, _ := lru.New[string, *sprite.Sheet](keptSprites) // it fails only on a bad size
	return &sprites{files, kept}
}

// named returns nil for a file that cannot be used.
func (s *sprites) named(name string) *sprite.Sheet {
	sheet, ok := s.kept.Get(name)
	if ok {
		return sheet
	}
	if file, err := s.files.Open(name); err == nil {
		defer file.Close()
		sheet, _ = sprite.Read(io.LimitReader(file, largestSprite))
	}
	s.kept.Add(name, sheet)
	return sheet
}

// inlineSprite puts the drawing that a use element names right before it, since a page
// at file:// may use no other file. It reports whether the file has that drawing.
func (r *rewriter) inlineSprite(link *scan.Link, name string, id []byte) bool {
	if link.Tag != "use" || link.Syntax != scan.Attribute || path.Ext(name) != ".svg" {
		return false
	}
	sheet := r.sprites.named(name)
	if sheet == nil {
		return false
	}
	// Each use has its own copy, which nothing that hides or removes another can take from it.
	defs, ownID := sheet.Extract(string(id), fmt.Sprintf("sprite%d-", link.TagStart))
	if defs == "" {
		return false
	}
	r.spent += len(defs)
	r.replace(link.TagStart, link.TagStart, escapeBeyondASCII(defs, escapeForMarkup))
	r.replace(link.Start, link.End, "#"+ownID)
	return true
}
