package scan

import "bytes"

func (s *Scanner) readMeta() {
	pragma := trimSpace(s.text(attrHTTPEquiv))
	if s.declared.name == "" {
		if s.tokens.tag.has(attrCharset) {
			s.declared = declaredAs(s.text(attrCharset))
		} else if equalFold(pragma, "content-type") {
			s.declared = declaredAs(parameter(s.text(attrContent), "charset"))
		}
	}
	if equalFold(pragma, "refresh") {
		content := s.attribute(attrContent)
		target := refreshTarget(content.text)
		s.addPart(&content, target, target.of(content.text), Page, Refresh)
	}
	name := trimSpace(s.text(attrName))
	if s.options.Assets && (namesPreview(name) || namesPreview(trimSpace(s.text(attrProperty)))) {
		s.addAttribute(attrContent, Asset)
	}
	if equalFold(name, "robots") || len(name) > 0 && equalFold(name, s.options.Agent) {
		s.result.NoFollow = s.result.NoFollow || forbidsFollowing(s.text(attrContent))
	}
}

// previews are the names under which a page gives the picture to show with a link to it.
var previews = []string{"og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src"}

func namesPreview(name []byte) bool { return isOneOf(name, previews) }

// refreshTarget finds the URL in a value such as "5; url='/next'". It is empty if there is none.
func refreshTarget(b []byte) span {
	start := skip(b, 0, space)
	i := start
	for is(b, i, digit) || isByte(b, i, '.') {
		i++
	}
	afterTime := i
	if i = skip(b, i, space); isByte(b, i, ';') || isByte(b, i, ',') {
		i = skip(b, i+1, space)
	}
	if afterTime == start || i == afterTime {
		return span{}
	}
	if hasPrefixFold(b[i:], "url") {
		if sign := skip(b, i+len("url"), space); isByte(b, sign, '=') {
			i = skip(b, sign+1, space)
		}
	}
	if isByte(b, i, '"') || isByte(b, i, '\'') {
		return span{i + 1, find(b, i+1, b[i])}
	}
	return span{i, i + len(trimSpace(b[i:]))}
}

// forbidsFollowing reads a robots meta tag's directives.
func forbidsFollowing(b []byte) bool {
	isArgument := false // as in "max-image-preview: none"
	for i := 0; i < len(b); {
		end := len(b)
		if n := bytes.IndexAny(b[i:], ",;:"+whiteSpace); n >= 0 {
			end = i + n
		}
		word := b[i:end]
		if equalFold(word, "nofollow") || equalFold(word, "none") && !isArgument {
			return true
		}
		isArgument = isByte(b, end, ':') || isArgument && len(word) == 0 && is(b, end, space)
		i = end + 1
	}
	return false
}

// parameter returns the value after "name=" in a content type or an XML declaration.
func parameter(b []byte, name string) []byte {
	for i := range b {
		if !hasPrefixFold(b[i:], name) {
			continue
		}
		sign := skip(b, i+len(name), space)
		if !isByte(b, sign, '=') {
			continue
		}
		start := skip(b, sign+1, space)
		if isByte(b, start, '"') || isByte(b, start, '\'') {
			return b[start+1 : find(b, start+1, b[start])]
		}
		return b[start:min(until(b, start, space), find(b, start, ';'))]
	}
	return nil
}
