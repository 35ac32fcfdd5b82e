package sitemap

import (
	"bytes"
	"slices"
)

// A format names the elements that hold a document's URLs.
type format struct {
	entries []string
	// loc is the child of an entry whose text is its URL. In Atom the URL is an attribute.
	loc    string
	isFeed bool
}

var (
	sitemapFormat = &format{entries: []string{"url", "sitemap"}, loc: "loc"}
	rssFormat     = &format{entries: []string{"item"}, loc: "link", isFeed: true}
	atomFormat    = &format{entries: []string{"entry"}, isFeed: true}

	formatsByRoot = map[string]*format{"urlset": sitemapFormat, "sitemapindex": sitemapFormat, "rss": rssFormat, "RDF": rssFormat, "feed": atomFormat}
)

// A startTag has the attributes that matter, without their quotes.
type startTag struct{ name, href, rel, isPermaLink []byte }

func (t *startTag) set(name, value []byte) {
	if len(value) >= 2 && (value[0] == '"' || value[0] == '\'') {
		value = value[1 : len(value)-1]
	}
	switch string(name) {
	case "href":
		t.href = value
	case "rel":
		t.rel = value
	case "isPermaLink":
		t.isPermaLink = value
	}
}

func (t *startTag) target() []byte { return bytes.TrimSpace(appendUnescaped(nil, t.href)) }

// document follows the little structure that matters: the elements directly
// within each entry. Each entry starts afresh, so bad nesting costs one entry at most.
type document struct {
	out    *output
	format *format
	root   []byte // the root's name, once it is seen
	closed bool
	entry  []byte // the open entry's name, or empty
	depth  int    // of elements within the entry
	inLoc  bool
	loc    []byte

	// An RSS item that has no link is at its guid.
	inGUID, hasLoc bool
	guid           []byte
}

func (d *document) open(tag *startTag) error {
	prefix, local := splitName(tag.name)
	d.inLoc = false
	switch {
	case d.root == nil:
		if d.format = formatsByRoot[string(local)]; d.format == nil {
			return ErrNotSitemap
		}
		d.root = bytes.Clone(tag.name)
	case len(d.entry) == 0 || bytes.Equal(tag.name, d.entry):
		if slices.Contains(d.format.entries, string(local)) {
			d.entry, d.depth, d.closed, d.hasLoc, d.guid = append(d.entry[:0], tag.name...), 0, false, false, nil
		} else if d.format.isFeed && string(local) == "link" && string(tag.rel) == "next" {
			return d.out.deliver(tag.target(), true) // a feed's older entries
		}
	default:
		if d.depth++; d.depth == 1 {
			return d.openChild(tag, prefix, local)
		}
	}
	return nil
}

func (d *document) openChild(tag *startTag, prefix, local []byte) error {
	entryPrefix, _ := splitName(d.entry)
	own := len(prefix) == 0 || bytes.Equal(prefix, entryPrefix)
	isLink := string(local) == "link" && len(tag.href) > 0
	d.inGUID = d.format == rssFormat && string(local) == "guid" && string(tag.isPermaLink) != "false"
	switch alternate := string(tag.rel) == "alternate"; {
	case isLink && d.format.isFeed && (alternate || len(tag.rel) == 0):
		return d.out.deliver(tag.target(), false)
	case isLink && alternate: // a translation, which the limit on entries does not count
		if target := tag.target(); len(target) > 0 {
			d.out.each(target, false)
		}
	case own && (string(local) == d.format.loc || d.inGUID):
		d.inLoc, d.loc = true, d.loc[:0]
	}
	return nil
}

func (d *document) close(name []byte) error {
	d.depth--
	switch loc := bytes.TrimSpace(d.loc); {
	case d.inLoc && d.inGUID:
		d.inLoc, d.guid = false, bytes.Clone(loc)
	case d.inLoc:
		d.inLoc, d.hasLoc = false, d.hasLoc || len(loc) > 0
		return d.out.deliver(loc, bytes.HasSuffix(d.entry, []byte("sitemap")))
	case len(d.entry) > 0 && bytes.Equal(name, d.entry):
		if d.entry = d.entry[:0]; !d.hasLoc && isAbsolute(d.guid) {
			return d.out.deliver(d.guid, false)
		}
	case bytes.Equal(name, d.root):
		d.closed = true
	}
	return nil
}
