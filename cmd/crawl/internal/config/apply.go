package config

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A Command is the command that is about to run, with what its command line has given.
type Command struct {
	*kong.Node
	parsed *kong.Context
	given  []*kong.Value
}

// CommandOf returns the command that a command line has chosen.
func CommandOf(parsed *kong.Context) Command {
	c := Command{Node: parsed.Selected(), parsed: parsed}
	for _, step := range parsed.Path {
		if step.Flag != nil {
			c.given = append(c.given, step.Flag.Value)
		} else if step.Positional != nil {
			c.given = append(c.given, step.Positional)
		}
	}
	return c
}

// Takes reports whether a command has a use for a flag that it shares with others.
func Takes(command *kong.Node, flag *kong.Value) bool {
	return !slices.Contains(strings.Split(flag.Tag.Get("except"), ","), command.Name)
}

// options are a command's flags and arguments, by their keys.
type options map[string]*kong.Value

func optionsOf(command *kong.Node) options {
	o := options{}
	for _, flag := range command.Flags {
		if Takes(command, flag.Value) {
			o[flag.Name] = flag.Value
		}
	}
	for _, argument := range command.Positional {
		if argument.IsSlice() {
			o[strings.TrimSuffix(argument.Name, "s")+"s"] = argument
		}
	}
	return o
}

// A setting is an entry that has been given to an option.
type setting struct {
	entry
	option *kong.Value
}

// Apply sets the options that the command line has left open. Keys in a table that is named for the
// command come before those at the top. It returns the keys at the top that only other commands take.
func (f *File) Apply(command Command) (unused []string, err error) {
	commands := map[string]options{}
	for _, node := range command.Parent.Children {
		commands[node.Name] = optionsOf(node)
	}
	var own, shared []setting
	for _, e := range f.entries {
		first := e.path[0].text
		table, inTable := commands[first]
		switch {
		case first == hostTable:
		case inTable && len(e.path) == 1 && e.kind == unstable.Table:
		case inTable && len(e.path) > 1:
			option, err := f.find(e.path[1], "in ["+first+"]", table)
			if err != nil {
				return nil, err
			}
			if e.path = e.path[1:]; first == command.Name {
				own = append(own, setting{e, option})
			}
		case commands[command.Name][first] != nil:
			shared = append(shared, setting{e, commands[command.Name][first]})
		default:
			if _, err := f.find(e.path[0], "", allOf(commands)); err != nil {
				return nil, err
			}
			unused = append(unused, first)
		}
	}
	taken := command.given
	for _, settings := range [][]setting{own, shared} {
		if err := f.setAll(settings, taken); err != nil {
			return nil, err
		}
		for _, s := range settings {
			taken = append(slices.Clip(taken), s.option)
		}
	}
	return slices.Compact(unused), nil
}

func allOf(commands map[string]options) options {
	all := options{}
	for _, o := range commands {
		maps.Copy(all, o)
	}
	return all
}

// find returns a key's option, or an error with the key that may have been meant.
func (f *File) find(key word, where string, known options) (*kong.Value, error) {
	if option := known[key.text]; option != nil {
		return option, nil
	}
	problem := strings.TrimSpace(fmt.Sprintf("unknown key %q %s", key.text, where))
	for _, name := range slices.Sorted(maps.Keys(known)) {
		if roughly(name) == roughly(key.text) {
			return nil, f.errorAt(key, fmt.Errorf("%s: did you mean %s?", problem, name))
		}
	}
	if where != "" {
		problem += ": a key for the whole crawl goes above the first table"
	}
	return nil, f.errorAt(key, errors.New(problem))
}

// roughly forgets how a name's words are joined, and its plural.
func roughly(name string) string {
	return strings.TrimSuffix(strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)), "s")
}

// setAll checks every setting, and applies those that no option in taken overrides.
func (f *File) setAll(settings []setting, taken []*kong.Value) error {
	var set []*kong.Value
	for _, s := range settings {
		value, err := f.parse(s)
		if err != nil {
			return err
		}
		excludes := func(other *kong.Value) bool {
			return other == s.option || slices.ContainsFunc(other.Tag.Xor, func(group string) bool { return slices.Contains(s.option.Tag.Xor, group) })
		}
		if slices.ContainsFunc(taken, excludes) {
			continue
		}
		if !value.IsZero() {
			if i := slices.IndexFunc(set, excludes); i >= 0 {
				return f.errorAt(s.key(), fmt.Errorf("%s and %s cannot be used together", set[i].Name, s.option.Name))
			}
			set = append(set, s.option)
		}
		s.option.Target.Set(value)
		s.option.Required = false // kong would look for it on the command line
		f.applied = append(f.applied, s)
	}
	return nil
}

// parse reads a setting's values as the flag would, one at a time so that an error has its line.
func (f *File) parse(s setting) (reflect.Value, error) {
	option, key := s.option, s.path[0]
	value := reflect.New(option.Target.Type()).Elem()
	if value.Kind() == reflect.Pointer {
		value.Set(reflect.New(value.Type().Elem()))
	}
	kinds, wanted := typeOf(option)
	wrongType := fmt.Errorf("%s takes %s", key.text, wanted)
	if len(s.path) > 1 || s.kind == unstable.Table || s.kind == unstable.ArrayTable || s.kind == unstable.Array && !option.IsSlice() {
		return value, f.errorAt(key, wrongType)
	}
	for _, w := range s.values {
		if !slices.Contains(kinds, w.kind) {
			return value, f.errorAt(w, wrongType)
		}
		token := kong.Token{Type: kong.FlagValueToken, Value: f.resolve(option, w.text)}
		if err := option.Mapper.Decode(&kong.DecodeContext{Value: option, Scan: kong.ScanFromTokens(token)}, value); err != nil {
			return value, f.errorAt(w, fmt.Errorf("%s: %w", key.text, err))
		}
	}
	return value, nil
}

// typeOf returns the kinds of TOML value that an option takes, and their description.
func typeOf(option *kong.Value) (kinds []unstable.Kind, wanted string) {
	t := option.Target.Type()
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	switch t {
	case reflect.TypeFor[bool]():
		kinds, wanted = []unstable.Kind{unstable.Bool}, "true or false, without quotes"
	case reflect.TypeFor[int]():
		kinds, wanted = []unstable.Kind{unstable.Integer}, "a whole number, without quotes"
	case reflect.TypeFor[time.Duration]():
		kinds, wanted = []unstable.Kind{unstable.String, unstable.Integer}, `a time in quotes, such as "500ms" or "2h"`
	case reflect.TypeFor[string](), reflect.TypeFor[regexp.Regexp]():
		kinds, wanted = []unstable.Kind{unstable.String}, "text in quotes"
	default: // such as a size or a status
		kinds, wanted = []unstable.Kind{unstable.String, unstable.Integer}, "text in quotes"
	}
	if option.IsSlice() {
		wanted += ", or a list of such"
	}
	if option.IsSlice() && option.Flag != nil {
		wanted += fmt.Sprintf(", as in [%q]", strings.Trim(option.Flag.PlaceHolder, "'"))
	}
	return kinds, wanted
}
