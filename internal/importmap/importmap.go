// Package importmap reads a page's import maps, and resolves the specifiers of modules as a browser does.
package importmap

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/crawl/crawl/internal/urls"
)

// Entries lead from a name, a URL, or a prefix of either that ends in a slash, to a URL.
type Entries map[string]string

// A Map holds canonical URLs, and has the form in JSON that a page gives it.
type Map struct {
	Imports Entries `json:"imports,omitempty"`
	// Scopes are entries for the modules at or under a URL.
	Scopes map[string]Entries `json:"scopes,omitempty"`

	size int
}

// MaxBytes bounds a map's text, and its resolved URLs, which a long base could multiply.
const MaxBytes = 4 << 20

// Cut reports that the map passed [MaxBytes], and lacks entries.
func (m *Map) Cut() bool { return m.size > MaxBytes }

// IsURL tells a specifier that is a URL from a bare one, which only a map gives a meaning.
func IsURL(specifier string) bool {
	return slices.ContainsFunc([]string{"/", "./", "../", "https://", "http://"}, func(start string) bool {
		return strings.HasPrefix(specifier, start)
	})
}

// Add reads the text of a script element. As in a browser, an earlier entry wins, and a bad one is left out.
// An address that is no http URL, such as a data: one, stays as it is.
func (m *Map) Add(text []byte, base *urls.Resolver) {
	if m.size += len(text); m.Cut() {
		return
	}
	var written Map
	_ = json.Unmarshal(text, &written) // which goes on after a value of the wrong type
	m.Imports = m.merge(m.Imports, written.Imports, base)
	for scope, entries := range written.Scopes {
		if m.Scopes == nil {
			m.Scopes = map[string]Entries{}
		}
		url := resolve(scope, base)
		if m.size += len(url); !m.Cut() {
			m.Scopes[url] = m.merge(m.Scopes[url], entries, base)
		}
	}
}

func (m *Map) merge(e, written Entries, base *urls.Resolver) Entries {
	if e == nil {
		e = Entries{}
	}
	for name, address := range written {
		if name = canonical(name, base); !m.Cut() && e[name] == "" && (IsURL(address) || strings.Contains(address, ":")) {
			e[name] = resolve(address, base)
			m.size += len(name) + len(e[name])
		}
	}
	return e
}

func canonical(specifier string, base *urls.Resolver) string {
	if IsURL(specifier) {
		return resolve(specifier, base)
	}
	return specifier
}

func resolve(link string, base *urls.Resolver) string {
	if ref, err := base.Resolve([]byte(link)); err == nil {
		return string(ref.URL)
	}
	return link
}

// Resolve returns the URL that the module or page at importer means by a specifier, or "" if there is none.
func (m *Map) Resolve(specifier, importer string, base *urls.Resolver) string {
	specifier = canonical(specifier, base)
	for scope := range prefixes(importer) {
		if url := m.Scopes[scope].match(specifier); url != "" {
			return url
		}
	}
	if url := m.Imports.match(specifier); url != "" || !IsURL(specifier) {
		return url
	}
	return specifier
}

func (e Entries) match(specifier string) string {
	for prefix := range prefixes(specifier) {
		if url := e[prefix]; url != "" {
			return url + specifier[len(prefix):]
		}
	}
	return ""
}

// prefixes yields s, and then each start of it that ends in a slash, the longest first.
func prefixes(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := s; rest != "" && len(rest) <= urls.MaxLength && yield(rest); {
			rest = rest[:strings.LastIndexByte(rest[:len(rest)-1], '/')+1]
		}
	}
}

// Modules returns the URLs that the map names in full, in order.
func (m *Map) Modules() (modules []string) {
	for _, entries := range append(slices.Collect(maps.Values(m.Scopes)), m.Imports) {
		for name, url := range entries {
			if !strings.HasSuffix(name, "/") {
				modules = append(modules, url)
			}
		}
	}
	slices.Sort(modules)
	return slices.Compact(modules)
}

// Redirects reports whether a module's imports cannot be followed without the map. Plain names all lead to its Modules.
func (m *Map) Redirects() bool {
	for name := range m.Imports {
		if strings.HasSuffix(name, "/") || IsURL(name) {
			return true
		}
	}
	return len(m.Scopes) > 0
}

// WithoutPlainNames returns the part of the map that leads to more than its Modules. A plain
// name stays only if a prefix would otherwise take it to another URL.
func (m *Map) WithoutPlainNames() *Map {
	isPrefix := map[string]bool{}
	for _, entries := range append(slices.Collect(maps.Values(m.Scopes)), m.Imports) {
		for name := range entries {
			isPrefix[name] = strings.HasSuffix(name, "/")
		}
	}
	trim := func(all Entries) Entries {
		kept := Entries{}
		for name, url := range all {
			if IsURL(name) || slices.ContainsFunc(slices.Collect(prefixes(name)), func(start string) bool { return isPrefix[start] }) {
				kept[name] = url
			}
		}
		return kept
	}
	trimmed := &Map{Imports: trim(m.Imports), Scopes: map[string]Entries{}}
	for scope, entries := range m.Scopes {
		if kept := trim(entries); len(kept) > 0 {
			trimmed.Scopes[scope] = kept
		}
	}
	return trimmed
}
