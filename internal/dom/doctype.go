package dom

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/crawl/crawl/internal/scan"
)

type documentType struct {
	name        string
	identifiers []html.Attribute // "public" and "system", where they are given
	// irregular is as strict as html.Parse, which also counts a name in capitals, and a public identifier alone.
	irregular bool
}

// parseDoctype reads what follows "<!DOCTYPE".
func parseDoctype(s string) documentType {
	end := strings.IndexAny(s, scan.WhiteSpace)
	if end < 0 {
		end = len(s)
	}
	d := documentType{name: strings.ToLower(s[:end]), irregular: s[:end] != "html"}
	s = trimLeadingSpace(s[end:])

	var keys []string
	switch keyword := s[:min(len(s), len("public"))]; lowerASCII(keyword) {
	case "public":
		keys, s = []string{"public", "system"}, s[len(keyword):]
	case "system":
		keys, s = []string{"system"}, s[len(keyword):]
	}
	for _, key := range keys {
		if s = trimLeadingSpace(s); s == "" || s[0] != '"' && s[0] != '\'' {
			break
		}
		value, rest, _ := strings.Cut(s[1:], s[:1])
		d.identifiers, s = append(d.identifiers, html.Attribute{Key: key, Val: value}), rest
	}
	d.irregular = d.irregular || s != "" || len(d.identifiers) < len(keys)
	return d
}

// isQuirky reports whether the doctype asks for quirks mode, in which a paragraph may hold a table.
func (d documentType) isQuirky() bool {
	return d.irregular || slices.ContainsFunc(d.identifiers, func(id html.Attribute) bool {
		value := lowerASCII(id.Val)
		if id.Key == "system" {
			return value == "http://www.ibm.com/data/dtd/v11/ibmxhtml1-transitional.dtd"
		}
		return value == "-//w3o//dtd w3 html strict 3.0//en//" || value == "-/w3c/dtd html 4.0 transitional/en" || value == "html" ||
			slices.ContainsFunc(quirkyPrefixes, func(prefix string) bool { return strings.HasPrefix(value, prefix) })
	})
}

// quirkyPrefixes are the standard's, for public identifiers.
var quirkyPrefixes = strings.Split(strings.ToLower(`+//Silmaril//dtd html Pro v0r11 19970101//
-//AS//DTD HTML 3.0 asWedit + extensions//
-//AdvaSoft Ltd//DTD HTML 3.0 asWedit + extensions//
-//IETF//DTD HTML 2.0 Level 1//
-//IETF//DTD HTML 2.0 Level 2//
-//IETF//DTD HTML 2.0 Strict Level 1//
-//IETF//DTD HTML 2.0 Strict Level 2//
-//IETF//DTD HTML 2.0 Strict//
-//IETF//DTD HTML 2.0//
-//IETF//DTD HTML 2.1E//
-//IETF//DTD HTML 3.0//
-//IETF//DTD HTML 3.2 Final//
-//IETF//DTD HTML 3.2//
-//IETF//DTD HTML 3//
-//IETF//DTD HTML Level 0//
-//IETF//DTD HTML Level 1//
-//IETF//DTD HTML Level 2//
-//IETF//DTD HTML Level 3//
-//IETF//DTD HTML Strict Level 0//
-//IETF//DTD HTML Strict Level 1//
-//IETF//DTD HTML Strict Level 2//
-//IETF//DTD HTML Strict Level 3//
-//IETF//DTD HTML Strict//
-//IETF//DTD HTML//
-//Metrius//DTD Metrius Presentational//
-//Microsoft//DTD Internet Explorer 2.0 HTML Strict//
-//Microsoft//DTD Internet Explorer 2.0 HTML//
-//Microsoft//DTD Internet Explorer 2.0 Tables//
-//Microsoft//DTD Internet Explorer 3.0 HTML Strict//
-//Microsoft//DTD Internet Explorer 3.0 HTML//
-//Microsoft//DTD Internet Explorer 3.0 Tables//
-//Netscape Comm. Corp.//DTD HTML//
-//Netscape Comm. Corp.//DTD Strict HTML//
-//O'Reilly and Associates//DTD HTML 2.0//
-//O'Reilly and Associates//DTD HTML Extended 1.0//
-//O'Reilly and Associates//DTD HTML Extended Relaxed 1.0//
-//SQ//DTD HTML 2.0 HoTMetaL + extensions//
-//SoftQuad Software//DTD HoTMetaL PRO 6.0::19990601::extensions to HTML 4.0//
-//SoftQuad//DTD HoTMetaL PRO 4.0::19971010::extensions to HTML 4.0//
-//Spyglass//DTD HTML 2.0 Extended//
-//Sun Microsystems Corp.//DTD HotJava HTML//
-//Sun Microsystems Corp.//DTD HotJava Strict HTML//
-//W3C//DTD HTML 3 1995-03-24//
-//W3C//DTD HTML 3.2 Draft//
-//W3C//DTD HTML 3.2 Final//
-//W3C//DTD HTML 3.2//
-//W3C//DTD HTML 3.2S Draft//
-//W3C//DTD HTML 4.0 Frameset//
-//W3C//DTD HTML 4.0 Transitional//
-//W3C//DTD HTML Experimental 19960712//
-//W3C//DTD HTML Experimental 970421//
-//W3C//DTD W3 HTML//
-//W3O//DTD W3 HTML 3.0//
-//WebTechs//DTD Mozilla HTML 2.0//
-//WebTechs//DTD Mozilla HTML//`), "\n")
