package selector

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// maxNesting bounds the parentheses within parentheses.
const maxNesting = 32

// CompileCSS reads a list of selectors. One that starts with a combinator is relative to the scope.
func CompileCSS(text string) (*CSS, error) {
	p := parser{rest: text}
	l, err := p.list(true)
	if err == nil && p.rest != "" {
		err = p.unexpected()
	}
	if err != nil {
		return nil, fmt.Errorf("%q is not a CSS selector: %w%s", text, err, hintFor(text))
	}
	css := new(CSS)
	for _, c := range l {
		if c[0].combinator != ' ' {
			c = slices.Insert(c, 0, compound{isScope: true})
		}
		if c[0].isScope {
			css.siblings = max(css.siblings, siblingsReached(c[1:]))
		}
		css.list, css.self = append(css.list, c), css.self || c[len(c)-1].isScope
	}
	return css, nil
}

var prefixedName = regexp.MustCompile(`\b(dc|content|media|atom|itunes|image|news|g):\w`)

// hintFor knows the habits that people bring from other tools.
func hintFor(text string) string {
	switch text = strings.TrimSpace(text); {
	case strings.HasPrefix(text, "/"), strings.HasPrefix(text, "./"), strings.HasPrefix(text, "(/"):
		return "; XPath goes after " + XPathPrefix
	case strings.Contains(text, "::text"), strings.Contains(text, "::attr"):
		return "; a match gives its text, or with @NAME after it an attribute"
	case prefixedName.MatchString(text):
		return "; write a name with a prefix as dc|creator"
	}
	return ""
}

// siblingsReached is how many siblings after the scope a relative chain can come to.
func siblingsReached(c chain) (count int) {
	for ; count < len(c) && !c[count].goesDown(); count++ {
		if c[count].combinator == '~' {
			return math.MaxInt
		}
	}
	return count
}

const (
	escapeSyntax = `\\(?:([[:xdigit:]]{1,6})\s?|([^\n]))`
	nameSyntax   = `(?:[\w-]|[^\x00-\x7f]|` + escapeSyntax + `)+`
)

var (
	escape       = regexp.MustCompile(escapeSyntax)
	space        = regexp.MustCompile(`^(?:\s|(?s:/\*.*?\*/))+`)
	combinator   = regexp.MustCompile(`^[>+~]`)
	universal    = regexp.MustCompile(`^\*(?:\|\*)?`)
	elementName  = regexp.MustCompile(`^` + nameSyntax + `(?:\|` + nameSyntax + `)?`)
	simpleStart  = regexp.MustCompile(`^(?:[.#]|::?)` + nameSyntax)
	holdingStart = regexp.MustCompile(`^(?i):(?:is|where|not|has|haschild)\(`)
	// attributeName is the start of an attribute selector whose name has a capital.
	attributeName = regexp.MustCompile(`^\[\s*[\w\\:-]*[A-Z]`)
)

type parser struct {
	rest  string
	depth int
}

func (p *parser) take(token *regexp.Regexp) string {
	text := token.FindString(p.rest)
	p.rest = p.rest[len(text):]
	return text
}

func (p *parser) takePrefix(prefix string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, prefix)
	return found
}

func (p *parser) unexpected() error {
	if p.rest == "" {
		return errors.New("it ends too soon")
	}
	return fmt.Errorf("unexpected %q", p.rest)
}

// list reads up to the end, or a closing parenthesis.
func (p *parser) list(mayBeRelative bool) (l list, err error) {
	for more := true; more; more = p.takePrefix(",") {
		if p.take(space); !mayBeRelative && combinator.MatchString(p.rest) {
			return nil, p.unexpected()
		}
		c, err := p.chain()
		if err != nil {
			return nil, err
		}
		l = append(l, c)
	}
	return l, nil
}

func (p *parser) chain() (c chain, err error) {
	for {
		next := compound{combinator: (p.take(combinator) + " ")[0]}
		p.take(space)
		if err := p.compound(&next); err != nil {
			return nil, err
		}
		c = append(c, next)
		switch spaced := p.take(space) != ""; {
		case p.rest == "", p.rest[0] == ',', p.rest[0] == ')':
			return c, nil
		case !spaced && !combinator.MatchString(p.rest):
			return nil, p.unexpected()
		}
	}
}

func (p *parser) compound(c *compound) error {
	before := p.rest
	if p.take(universal) == "" {
		c.name = unescape(strings.Replace(p.take(elementName), "|", ":", 1))
	}
	for strings.IndexAny(p.rest, ".#:[") == 0 {
		if err := p.addTest(c); err != nil {
			return err
		}
	}
	if p.rest == before {
		return p.unexpected()
	}
	return nil
}

func (p *parser) addTest(c *compound) error {
	if start := p.take(holdingStart); start != "" {
		next, err := p.holding(strings.ToLower(start))
		c.tests = append(c.tests, next)
		return err
	}
	text := p.simple()
	switch {
	case text == "":
		return p.unexpected()
	case strings.EqualFold(text, ":scope"):
		c.isScope = true
		return nil
	}
	next, err := simpleTest(text)
	c.tests = append(c.tests, next)
	return err
}

// holding reads the rest of a pseudo-class that holds selectors.
func (p *parser) holding(start string) (test, error) {
	if p.depth++; p.depth > maxNesting {
		return nil, errors.New("it is nested too deeply")
	}
	l, err := p.list(start == ":has(")
	if p.depth--; err != nil {
		return nil, err
	}
	if !p.takePrefix(")") {
		return nil, p.unexpected()
	}
	switch start {
	case ":not(":
		return func(s *search, n *html.Node) bool { return !l.matches(s, n) }, nil
	case ":haschild(":
		return chain{{combinator: '>', tests: []test{l.matches}}}.leadsFrom, nil
	case ":has(":
		for i, c := range l {
			if c[0].isScope && len(c) > 1 { // an older way to write :has(> x)
				l[i] = c[1:]
			}
		}
		return l.leadsFrom, nil
	}
	return l.matches, nil
}

// simple takes the text of one id, class, attribute selector or pseudo-class, if one is next.
func (p *parser) simple() string {
	before := p.rest
	start := p.take(simpleStart)
	if start == "" && strings.HasPrefix(p.rest, "[") || strings.HasPrefix(start, ":") && strings.HasPrefix(p.rest, "(") {
		p.rest = p.rest[bracketed(p.rest, strings.HasPrefix(strings.ToLower(start), ":matches")):]
	}
	return before[:len(before)-len(p.rest)]
}

// bracketed returns the length of text up to the bracket that closes its first.
// A regular expression, which follows :matches or #=, has no strings or escapes.
func bracketed(text string, isRegexp bool) int {
	depth, quote := 0, byte(0)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && !isRegexp:
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case (c == '"' || c == '\'') && !isRegexp:
			quote = c
		case strings.HasPrefix(text[i:], "#="):
			isRegexp = true
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func simpleTest(text string) (test, error) {
	simple, err := cascadia.Parse(text)
	switch {
	case err != nil:
		return nil, err
	case attributeName.MatchString(text): // cascadia wants names in lower case, which those of SVG and XML are not
		return func(_ *search, n *html.Node) bool { return simple.Match(withLowerAttributes(n)) }, nil
	}
	return func(_ *search, n *html.Node) bool { return simple.Match(n) }, nil
}

func withLowerAttributes(n *html.Node) *html.Node {
	lower := &html.Node{Type: n.Type, Attr: slices.Clone(n.Attr)}
	for i, a := range n.Attr {
		lower.Attr[i].Key = strings.ToLower(a.Key)
	}
	return lower
}

func unescape(name string) string {
	return escape.ReplaceAllStringFunc(name, func(text string) string {
		parts := escape.FindStringSubmatch(text)
		if code, err := strconv.ParseInt(parts[1], 16, 32); err == nil {
			return string(rune(code))
		}
		return parts[2]
	})
}
