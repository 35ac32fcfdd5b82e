package mcpserver

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/crawl/crawl/job"
)

// A Target is the arguments of every tool. "default", "least" and "most" go into the schema, which the SDK enforces.
type Target struct {
	URL      string `json:"url" jsonschema:"The http or https address to start from."`
	Cursor   string `json:"cursor,omitempty" jsonschema:"Gives the next part of an earlier answer, with no new requests."`
	MaxChars int    `json:"max_chars,omitempty" default:"20000" least:"1000" most:"200000" jsonschema:"The most text in one part of the answer."`
}

func (t Target) target() Target { return t }

// A Reach says which links a tool follows.
type Reach struct {
	Scope   string   `json:"scope,omitempty" default:"\"host\"" values:"host,domain,path" jsonschema:"What to follow: the URL's host, its whole domain, or only the paths in its folder."`
	Depth   *int     `json:"depth,omitempty" least:"0" jsonschema:"Go at most this many links from the URL."`
	Include []string `json:"include,omitempty" jsonschema:"Follow only URLs that match one of these regular expressions."`
	Exclude []string `json:"exclude,omitempty" jsonschema:"Never follow URLs that match one of these regular expressions."`
}

type mapArguments struct {
	Target
	Reach
	MaxPages int `json:"max_pages,omitempty" default:"200" least:"1" most:"10000" jsonschema:"Stop after this many URLs."`
}

type crawlArguments struct {
	Target
	Reach
	MaxPages int `json:"max_pages,omitempty" default:"20" least:"1" most:"1000" jsonschema:"Stop after this many URLs."`
}

type checkArguments struct {
	Target
	Reach
	MaxPages int  `json:"max_pages,omitempty" default:"500" least:"1" most:"10000" jsonschema:"Stop after this many URLs, counting images and outside links."`
	Offline  bool `json:"offline,omitempty" jsonschema:"Skip links that leave the site."`
}

func schemaFor[A arguments]() *jsonschema.Schema {
	schema, err := jsonschema.For[A](nil)
	if err != nil {
		panic(err) // only a mistake in the types above can cause it
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[A]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := schema.Properties[name]
		if property == nil {
			continue
		}
		if len(property.Types) > 0 { // several models' APIs refuse a type that may also be null
			property.Type, property.Types = property.Types[len(property.Types)-1], nil
		}
		property.Minimum, property.Maximum = numberIn(field, "least"), numberIn(field, "most")
		if value := field.Tag.Get("default"); value != "" {
			property.Default = json.RawMessage(value)
		}
		for value := range strings.FieldsFuncSeq(field.Tag.Get("values"), func(c rune) bool { return c == ',' }) {
			property.Enum = append(property.Enum, value)
		}
	}
	return schema
}

func numberIn(field reflect.StructField, tag string) *float64 {
	if n, err := strconv.ParseFloat(field.Tag.Get(tag), 64); err == nil {
		return &n
	}
	return nil
}

// siteSpec is the Spec of a tool that follows links.
func (s *Server) siteSpec(t Target, r Reach, maxPages int) (spec job.Spec, err error) {
	if spec, err = s.specFor(t); err != nil {
		return spec, err
	}
	if spec.Include, err = compile("include", r.Include); err != nil {
		return spec, err
	}
	if spec.Exclude, err = compile("exclude", r.Exclude); err != nil {
		return spec, err
	}
	spec.Depth, spec.MaxPages = r.Depth, &maxPages
	return spec, spec.Scope.UnmarshalText([]byte(r.Scope))
}

func compile(name string, patterns []string) (compiled []*regexp.Regexp, err error) {
	for _, text := range patterns {
		pattern, err := regexp.Compile(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		compiled = append(compiled, pattern)
	}
	return compiled, nil
}
