package scan

import (
	"github.com/crawl/crawl/internal/urls"
)

// Header returns the links of a response's Refresh and Link fields, which stand for
// meta and link elements. They have no tag and no range, and no base but the response's URL.
func Header(header map[string][]string, o Options) (links []Link) {
	if values := header["Refresh"]; len(values) > 0 {
		if _, target := ParseRefresh(values[0]); target != "" {
			links = append(links, Link{Value: []byte(target), Syntax: Refresh})
		}
	}
	for _, value := range header["Link"] {
		links = appendLinkField(links, urls.EscapeHighBytes(value), &o)
	}
	return links
}

// ParseRefresh returns the seconds and the URL in a Refresh field. Both are "" if it names no URL.
func ParseRefresh(value string) (seconds, target string) {
	b := trimSpace(urls.EscapeHighBytes(value))
	if target = string(refreshTarget(b).of(b)); target == "" {
		return "", ""
	}
	return string(b[:skip(b, 0, digit)]), target
}

// appendLinkField reads a list such as `</2>; rel="next", </a.css>; rel=preload` (RFC 8288).
func appendLinkField(links []Link, b []byte, o *Options) []Link {
	for i := find(b, 0, '<'); i < len(b); i = find(b, i, '<') {
		end := find(b, i, '>')
		if end == len(b) {
			break
		}
		target := span{i + 1, end}.of(b)
		var relations []byte
		for i = skip(b, end+1, space); isByte(b, i, ';'); {
			var name, value []byte
			if name, value, i = readLinkParameter(b, i+1); relations == nil && equalFold(name, "rel") {
				relations = value
			}
		}
		if kind, wanted := o.kindFor(relations); wanted && len(target) > 0 && len(relations) > 0 {
			links = append(links, Link{Value: target, Kind: kind})
		}
	}
	return links
}

// readLinkParameter reads the parameter at i, and returns the offset of the ';' or ',' after it.
func readLinkParameter(b []byte, i int) (name, value []byte, end int) {
	start, quoted := i, false
	for ; i < len(b) && (quoted || b[i] != ';' && b[i] != ','); i++ {
		if b[i] == '"' {
			quoted = !quoted
		} else if b[i] == '\\' && quoted && i+1 < len(b) {
			i++
		}
	}
	sign := find(b[:i], start, '=')
	if value = trimSpace(b[min(sign+1, i):i]); isByte(value, 0, '"') {
		value = value[1:find(value, 1, '"')]
	}
	return trimSpace(b[start:sign]), value, i
}
