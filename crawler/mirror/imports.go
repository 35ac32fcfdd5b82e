package mirror

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/crawl/crawl/internal/filename"
	"github.com/crawl/crawl/internal/importmap"
	"github.com/crawl/crawl/internal/scan"
)

// rewriteImportMap writes a map anew, without its hashes, which rewritten modules no longer have.
func (r *rewriter) rewriteImportMap(text *scan.Link) {
	var site importmap.Map
	if r.spent > maxLinkBytes || !json.Valid(text.Value) {
		return
	}
	if site.Add(text.Value, &r.resolver); site.Cut() {
		r.spent += maxLinkBytes
		return
	}
	local := importmap.Map{Imports: r.localEntries(site.Imports), Scopes: map[string]importmap.Entries{}}
	for scope, entries := range site.Scopes {
		local.Scopes[r.localSpecifier(scope)] = r.localEntries(entries)
	}
	if rewritten, err := json.Marshal(local); err == nil { // which escapes what would end the element
		r.spent += len(rewritten)
		r.replace(text.Start, text.End, escapeBeyondASCII(string(rewritten), escapeForScript))
	}
}

func (r *rewriter) localEntries(site importmap.Entries) importmap.Entries {
	local := importmap.Entries{}
	for name, url := range site {
		if strings.HasSuffix(name, "/") {
			r.addRenamed(local, name, url)
		}
	}
	for name, url := range site {
		if importmap.IsURL(name) {
			name = r.localSpecifier(name)
		}
		local[name] = r.localSpecifier(url)
	}
	return local
}

// addRenamed gives an entry to each module under a prefix whose file is not named as its URL is.
func (r *rewriter) addRenamed(local importmap.Entries, prefix, url string) {
	folder := folderFor(url)
	for _, e := range r.catalogue.modulesUnder(url) {
		if r.spent += len(prefix) + len(e.url); r.spent > maxLinkBytes {
			return
		}
		rest := e.url[len(url):]
		if name, _ := r.catalogue.findLink([]byte(e.url)); name != "" && name != folder+rest {
			local[prefix+rest] = r.specifierFor(name)
		}
	}
}

func folderFor(url string) string { return path.Dir(filename.For(url, ".html")) + "/" }

// localSpecifier is what a URL becomes in the copy, in a map as in a module. One that ends in a slash stands for all under it.
func (r *rewriter) localSpecifier(url string) string {
	name, _ := r.catalogue.findLink([]byte(url))
	if strings.HasSuffix(url, "/") {
		if name = ""; len(r.catalogue.modulesUnder(url)) > 0 {
			name = folderFor(url)
		}
	}
	if name == "" {
		return url
	}
	return r.specifierFor(name)
}

// specifierFor is a relative link that cannot be taken for a bare name.
func (r *rewriter) specifierFor(name string) string {
	link := string(appendRelative(nil, r.entry.to, name))
	if strings.HasPrefix(link, "../") {
		return link
	}
	return "./" + link
}
