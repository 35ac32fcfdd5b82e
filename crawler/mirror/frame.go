package mirror

import (
	"bytes"
	"html"

	"github.com/crawl/crawl/internal/scan"
)

// rewriteFrame rewrites the document in a srcdoc attribute, which has its page's address and base.
func (r *rewriter) rewriteFrame(frame *scan.Link) {
	start, end, ok := scan.Attr(r.body, frame.TagStart, "srcdoc")
	if !ok || r.depth == scan.MaxFrameDepth || r.spent > maxLinkBytes {
		return
	}
	if r.inner == nil {
		r.inner = &rewriter{catalogue: r.catalogue, sprites: r.sprites, depth: r.depth + 1}
	}
	doc := entry{kind: htmlPage, url: r.base, to: r.entry.to, charset: "utf-8"}
	content, _ := r.inner.rewrite(&doc, frame.Value) // what it has spent tells of an error
	if r.spent += r.inner.spent; !bytes.Equal(content, frame.Value) {
		r.replace(start, end, `srcdoc="`+escapeBeyondASCII(html.EscapeString(string(content)), escapeForMarkup)+`"`)
	}
}
