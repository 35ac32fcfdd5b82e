package scan

import (
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Kind says what a link is for.
type Kind uint8

const (
	// Page is somewhere that a reader can go.
	Page Kind = iota
	// Asset is something that a page or sheet embeds.
	Asset
	// Related is a page that a link element only names, such as the author's. It is found with the assets.
	Related
)

// Syntax says what surrounds a link, and so how a replacement for it must be escaped.
// A link's range never includes quotes or "url(", and the link may have been unquoted.
type Syntax uint8

const (
	// Attribute is a whole attribute value.
	Attribute Syntax = iota
	// Srcset is the URL of one candidate in a srcset or imagesrcset attribute.
	Srcset
	// Refresh is the target within a meta refresh's content attribute.
	Refresh
	// CSS is a URL or string in a sheet or a style element.
	CSS
	// StyleAttribute is a URL or string in a style attribute: CSS escapes inside HTML ones.
	StyleAttribute
	// Specifier is the inside of a JavaScript string that names a module. It may be no URL, but a name in an import map.
	Specifier
	// ScriptURL is the inside of a JavaScript string that is resolved against its module's URL.
	ScriptURL
)

// Link is one URL as a page or sheet wrote it.
type Link struct {
	// Value is UTF-8 with character references and CSS escapes decoded. It is neither trimmed
	// nor resolved, and is a slice of the body where nothing needed decoding.
	Value  []byte
	Kind   Kind
	Syntax Syntax
	// Tag is the element's lower-case name, or "" in a sheet and for names unknown to HTML.
	Tag string
	// TagStart is the offset of the element's '<'.
	TagStart int
	// Start and End are the link's range in the body, before any decoding.
	Start, End int
}

// MaxLinks bounds the links of one body, each of which takes far more memory than its markup.
const MaxLinks = 500_000

// Options says what is known about a body and what is wanted from it.
type Options struct {
	// Charset is the Content-Type header's charset label, if any.
	Charset string
	// Assets adds links of kind Asset. A sheet has no others.
	Assets bool
	// Anchors collects every id, and the name of every a element.
	Anchors bool
	// Scripts adds what inline scripts import, and finds import maps.
	Scripts bool
	// FramesApart lists each srcdoc in Frames, in place of adding its links to the page's.
	FramesApart bool
	// Agent is the robots name whose meta tag is obeyed, besides "robots".
	Agent string
	// XML reads the page as XHTML, where <script/> is empty and CDATA sections are text.
	XML bool
}

// Result is what a scan found. It is valid until its Scanner is used again or the body changes.
type Result struct {
	// Links are in document order. Empty ones are left out.
	Links   []Link
	Anchors [][]byte
	// Frames are srcdoc attributes, and ImportMaps the texts of script elements. Their values are no URLs.
	Frames, ImportMaps []Link
	// HasModule reports a module script, and ComputesImport an import() of something other than a string.
	HasModule, ComputesImport bool
	// Cut reports that there were more than MaxLinks links, and the rest were left out.
	Cut bool
	// Title is the first HTML title, as valid UTF-8 with white space collapsed.
	Title string
	// Base is the first base element with an href, which may be empty, or nil.
	Base *Link
	// NoFollow reports that a robots meta tag forbids following the links.
	NoFollow bool
	// Encoding is the body's encoding, or nil for UTF-8. Its decoder keeps a byte order mark.
	Encoding encoding.Encoding
	// EncodingName is the encoding's WHATWG name, such as "utf-8" or "shift_jis".
	EncodingName string
	// DeclaresEncoding reports that the body itself names the encoding in use.
	DeclaresEncoding bool
}

// Scanner finds links, reusing its buffers from one body to the next.
// The zero value is ready. It is not safe for concurrent use.
type Scanner struct {
	result   Result
	options  Options
	tokens   tokenizer
	refs     references
	base     Link
	spare    Link // is filled in place of each link past MaxLinks
	hasTitle bool
	declared namedEncoding // by the first meta element that names one
	frame    *Scanner      // reads this page's srcdoc attributes
	depth    int           // of srcdoc attributes around this page

	values    []byte // decoded values, which the result points into
	converted []byte // the body as UTF-8, if it was not
	scratch   []byte
	offsets   []*int
}

// HTML scans a page.
func (s *Scanner) HTML(body []byte, o Options) *Result {
	return s.scan(body, o, (*Scanner).readPage)
}

// CSS scans a style sheet. Its links are all assets, so it finds none without o.Assets.
func (s *Scanner) CSS(body []byte, o Options) *Result {
	return s.scan(body, o, (*Scanner).readSheet)
}

// JS scans a script for the modules and files that it names. They are all assets.
func (s *Scanner) JS(body []byte) *Result {
	return s.scan(body, Options{Charset: utf8Encoding.name}, (*Scanner).readScript)
}

// keptLinks is the most links that a released Scanner keeps room for.
const keptLinks = 32 << 10

// Release lets go of the last body and its result. It is for a large one, which
// would otherwise stay alive for as long as the Scanner is pooled.
func (s *Scanner) Release() {
	links := s.result.Links
	if *s = (Scanner{}); cap(links) <= keptLinks {
		clear(links)
		s.result.Links = links[:0]
	}
}

func (s *Scanner) reset() {
	// Stale values would keep earlier bodies alive for as long as the Scanner is pooled.
	clear(s.result.Links)
	clear(s.result.Anchors)
	s.result = Result{Links: s.result.Links[:0], Anchors: s.result.Anchors[:0]}
	s.values = s.values[:0]
	s.base, s.hasTitle, s.declared = Link{}, false, namedEncoding{}
}

// validUTF8 replaces malformed sequences as a browser's decoder would have.
func validUTF8(b []byte) []byte {
	if utf8.Valid(b) {
		return b
	}
	b, _ = unicode.UTF8.NewDecoder().Bytes(b) // replaces, never fails
	return b
}
