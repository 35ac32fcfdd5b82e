// Package config fills a command's flags in from a TOML file. The keys, their types and
// which of them are paths all come from the flags, so a new option needs nothing here.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxBytes = 8 << 20

// A File is a settings file that is valid TOML.
type File struct {
	name    string
	text    []byte
	entries []entry
	applied []setting
}

// An entry is a key with its value, or the head of a table.
type entry struct {
	path   []word        // the tables' names, and then the key
	kind   unstable.Kind // Table for any table, whose keys are entries of their own
	values []word        // an array's items, or the one value
}

// A word is a key or a value. It keeps an offset, since lines are counted only for an error.
type word struct {
	kind   unstable.Kind
	text   string
	offset uint32
}

// Read reads a file as UTF-8, or as its byte order mark says.
func Read(name string) (*File, error) {
	source, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("--config: %w", err)
	}
	defer source.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("--config: %w", err)
	case len(text) > maxBytes:
		return nil, fmt.Errorf("%s is larger than %d MiB: put a long list of seeds in a file that input names", name, maxBytes>>20)
	}
	f := &File{name: name, text: text}
	if err := f.checkSyntax(); err != nil {
		return nil, err
	}
	var parser unstable.Parser
	var table []word
	for parser.Reset(text); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			f.add(table, node)
		} else {
			table = pathOf(nil, node)
			f.entries = append(f.entries, entry{path: table, kind: node.Kind})
		}
	}
	return f, parser.Error()
}

// checkSyntax decodes the whole file, as the parser alone lets a repeated key pass.
func (f *File) checkSyntax() error {
	err := toml.Unmarshal(f.text, new(map[string]any))
	if err == nil {
		return nil
	}
	place, problem := f.name, strings.TrimPrefix(err.Error(), "toml: ")
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := located.Position()
		place += ":" + strconv.Itoa(line)
		// The parser would name only the first byte of a no-break space or a curly quote.
		if c := f.characterAt(line, column); c >= utf8.RuneSelf && c != utf8.RuneError {
			problem = fmt.Sprintf("%#U cannot stand here: type a plain space or quote in its place", c)
		}
	}
	if strings.Contains(problem, "escape") {
		problem += `; a pattern or a Windows path goes in single quotes, as in '\.pdf$'`
	}
	return fmt.Errorf("%s: not valid TOML: %s", place, problem)
}

func (f *File) characterAt(line, column int) rune {
	lines := bytes.SplitN(f.text, []byte("\n"), line+1)
	text := lines[min(line, len(lines))-1]
	c, _ := utf8.DecodeRune(text[min(column-1, len(text)):])
	return c
}

func (f *File) add(table []word, pair *unstable.Node) {
	value := pair.Value()
	e := entry{path: pathOf(table, pair), kind: value.Kind}
	switch value.Kind {
	case unstable.InlineTable:
		f.entries = append(f.entries, entry{path: e.path, kind: unstable.Table})
		for pairs := value.Children(); pairs.Next(); {
			f.add(e.path, pairs.Node())
		}
		return
	case unstable.Array:
		for items := value.Children(); items.Next(); {
			e.values = append(e.values, wordOf(items.Node(), e.key().offset))
		}
	default:
		e.values = []word{wordOf(value, e.key().offset)}
	}
	f.entries = append(f.entries, e)
}

func (e entry) key() word { return e.path[len(e.path)-1] }

func pathOf(table []word, node *unstable.Node) []word {
	path := slices.Clone(table)
	for keys := node.Key(); keys.Next(); {
		path = append(path, wordOf(keys.Node(), 0))
	}
	return path
}

// wordOf takes the offset of its key for a node that the parser gives none.
func wordOf(node *unstable.Node, keyOffset uint32) word {
	w := word{node.Kind, string(node.Data), max(node.Raw.Offset, keyOffset)}
	if n, err := strconv.ParseInt(w.text, 0, 64); err == nil && w.kind == unstable.Integer {
		w.text = strconv.FormatInt(n, 10) // from 10_000 or 0xff
	}
	return w
}

// errorAt starts an error with FILE:LINE.
func (f *File) errorAt(w word, err error) error {
	return fmt.Errorf("%s:%d: %w", f.name, 1+bytes.Count(f.text[:w.offset], []byte("\n")), err)
}
