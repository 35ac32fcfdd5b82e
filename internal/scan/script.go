package scan

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// maxScriptErrors ends the reading of what is no JavaScript. The lexer reads all before an error again to describe it.
const maxScriptErrors = 8

// IsScript reports whether a media type is JavaScript.
func IsScript(mediaType string) bool {
	return strings.HasSuffix(mediaType, "javascript") || strings.HasSuffix(mediaType, "ecmascript")
}

// MayImport spares most scripts the lexer, and most pages a search for their scripts.
func MayImport(text []byte) bool {
	return bytes.Contains(text, []byte("import")) || bytes.Contains(text, []byte("export"))
}

// readScript scans a UTF-8 script.
func (s *Scanner) readScript(text []byte) namedEncoding {
	s.tokens.reset(text, false)
	s.addImports(verbatim(text, span{0, len(text)}))
	return namedEncoding{}
}

func (s *Scanner) readScriptElement() {
	z := &s.tokens
	kind := trimSpace(s.text(attrType))
	isModule := equalFold(kind, "module")
	s.result.HasModule = s.result.HasModule || isModule
	switch {
	case z.tag.has(attrSrc):
	case equalFold(kind, "importmap"):
		s.result.ImportMaps = s.appendWhole(s.result.ImportMaps, z.content.of(z.b), z.content)
	case isModule, len(kind) == 0, hasSuffixFold(kind, "javascript"):
		s.addImports(verbatim(z.b, z.content))
	}
}

// A scriptToken is one that is neither space nor a comment.
type scriptToken struct {
	kind js.TokenType
	at   span
}

// A scriptReader steps through a script, and remembers the last few tokens.
type scriptReader struct {
	text   []byte
	input  *parse.Input
	lexer  *js.Lexer
	errors int
	last   [10]scriptToken // the newest first
	// conditions says of each open parenthesis whether it follows if, for, while or with.
	conditions     []bool
	afterCondition bool
}

func (r *scriptReader) next() bool {
	for r.errors < maxScriptErrors && r.input.Offset() < len(r.text) { // after a last "#" the lexer would read past the end
		start := r.input.Offset()
		kind, _ := r.lexer.Next()
		if (kind == js.DivToken || kind == js.DivEqToken) && r.expectsValue() {
			kind, _ = r.lexer.RegExp()
		}
		switch kind {
		case js.WhitespaceToken, js.LineTerminatorToken, js.CommentToken, js.CommentLineTerminatorToken:
			continue
		case js.ErrorToken:
			r.errors++
			r.input.Skip()
		case js.OpenParenToken:
			r.conditions = append(r.conditions, r.isKeyword(0, js.IfToken, js.ForToken, js.WhileToken, js.WithToken))
		case js.CloseParenToken:
			if n := len(r.conditions); n > 0 {
				r.afterCondition, r.conditions = r.conditions[n-1], r.conditions[:n-1]
			}
		}
		copy(r.last[1:], r.last[:])
		r.last[0] = scriptToken{kind, span{start, min(r.input.Offset(), len(r.text))}}
		return true
	}
	return false
}

// expectsValue reports whether a slash after the last token starts a regular expression, which a lexer cannot know.
func (r *scriptReader) expectsValue() bool {
	switch kind := r.last[0].kind; kind {
	case js.CloseParenToken:
		return r.afterCondition
	case js.CloseBracketToken, js.IncrToken, js.DecrToken, js.ThisToken, js.NullToken, js.TrueToken, js.FalseToken:
		return false
	case js.ErrorToken, js.TemplateStartToken, js.TemplateMiddleToken:
		return true
	default:
		return js.IsPunctuator(kind) || js.IsOperator(kind) || js.IsReservedWord(kind) && r.isKeyword(0, kind)
	}
}

// isKeyword reports whether the token n back is one of the kinds, and not a property of that name.
func (r *scriptReader) isKeyword(n int, kinds ...js.TokenType) bool {
	before := r.last[n+1].kind
	return slices.Contains(kinds, r.last[n].kind) && before != js.DotToken && before != js.OptChainToken
}

func (r *scriptReader) isString(n int) bool {
	return r.last[n].kind == js.StringToken || r.last[n].kind == js.TemplateToken
}

// spells reports whether the tokens up to the one n back have the given texts.
func (r *scriptReader) spells(n int, texts ...string) bool {
	for i, text := range texts {
		if string(r.last[n+len(texts)-1-i].at.of(r.text)) != text {
			return false
		}
	}
	return true
}

// opensImport reports whether the token n back is the parenthesis of an import().
func (r *scriptReader) opensImport(n int) bool {
	return r.last[n].kind == js.OpenParenToken && r.isKeyword(n+1, js.ImportToken)
}

// addImports adds the string of each import and export, and of each new URL("…", import.meta.url).
func (s *Scanner) addImports(in decoded) {
	if !MayImport(in.text) {
		return
	}
	// The lexer writes a terminator after its input, so it gets a copy.
	s.scratch = append(slices.Grow(s.scratch[:0], len(in.text)+1), in.text...)
	r := scriptReader{text: in.text, input: parse.NewInputBytes(s.scratch)}
	r.lexer = js.NewLexer(r.input)
	for r.next() {
		switch kind := r.last[0].kind; {
		case kind == js.StringToken && r.isKeyword(1, js.ImportToken, js.FromToken):
			s.addString(&in, r.last[0].at, Specifier)
		case r.opensImport(2) && r.isString(1) && (kind == js.CloseParenToken || kind == js.CommaToken):
			s.addString(&in, r.last[1].at, Specifier)
		case r.opensImport(2):
			s.result.ComputesImport = true
		case kind == js.IdentifierToken && r.isString(6) && r.spells(0, ",", "import", ".", "meta", ".", "url") && r.spells(7, "new", "URL", "("):
			s.addString(&in, r.last[6].at, ScriptURL)
		}
	}
}

// addString adds the inside of a string literal. JSON has all the escapes that a URL is written with.
func (s *Scanner) addString(in *decoded, literal span, syntax Syntax) {
	if literal.end-literal.start <= len(`""`) {
		return
	}
	inside := span{literal.start + 1, literal.end - 1}
	value := inside.of(in.text)
	if bytes.IndexByte(value, '\\') >= 0 {
		var text string
		if json.Unmarshal(slices.Concat([]byte(`"`), bytes.ReplaceAll(value, []byte(`\'`), []byte("'")), []byte(`"`)), &text) != nil {
			return
		}
		value = []byte(text)
	}
	// A folder's URL is a base for others, which would not be found beside the folder's page.
	if syntax == Specifier || !bytes.HasSuffix(value, []byte("/")) && !bytes.HasSuffix(value, []byte(".")) {
		s.addPart(in, inside, value, Asset, syntax)
	}
}
