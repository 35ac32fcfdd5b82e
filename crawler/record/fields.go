package record

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/crawl/crawl/crawler/extract"
	"github.com/crawl/crawl/internal/jsontext"
)

// A field is one of Record's, or of its metadata, as its tags describe it. The formats are made from these.
type field struct {
	index     int
	name, key string
	omitEmpty bool
	csv       string
}

var fields, metadataFields = fieldsOf[Record](), fieldsOf[extract.Metadata]()

func fieldsOf[T Record | extract.Metadata]() (all []field) {
	for f := range reflect.TypeFor[T]().Fields() {
		name, omit, _ := strings.Cut(f.Tag.Get("json"), ",")
		all = append(all, field{f.Index[0], name, `,"` + name + `":`, omit != "", f.Tag.Get("csv")})
	}
	return all
}

// AppendJSON appends the record as one line. It writes what encoding/json
// would read back, at a fraction of the cost, since it runs for every page.
func (r *Record) AppendJSON(b []byte) []byte {
	return append(appendObject(b, reflect.ValueOf(r).Elem(), fields), '\n')
}

func appendObject(b []byte, object reflect.Value, fields []field) []byte {
	start := len(b)
	for i := range fields {
		f := &fields[i]
		if value := object.Field(f.index); !f.omitEmpty || !isEmpty(value) {
			b = appendValue(append(b, f.key...), value)
		}
	}
	if len(b) == start {
		return append(b, "{}"...)
	}
	b[start] = '{'
	return append(b, '}')
}

func isEmpty(value reflect.Value) bool {
	if kind := value.Kind(); kind == reflect.String || kind == reflect.Slice || kind == reflect.Map {
		return value.Len() == 0
	}
	return value.IsZero()
}

func appendValue(b []byte, value reflect.Value) []byte {
	switch {
	case value.Kind() == reflect.String:
		return jsontext.AppendString(b, value.String())
	case value.CanInt():
		return strconv.AppendInt(b, value.Int(), 10)
	case value.CanFloat():
		return strconv.AppendFloat(b, value.Float(), 'f', -1, 64)
	}
	switch v := value.Addr().Interface().(type) {
	case *time.Time:
		return append(v.AppendFormat(append(b, '"'), time.RFC3339Nano), '"')
	case *[]string:
		return jsontext.AppendStrings(b, *v)
	case *json.RawMessage:
		return append(b, *v...)
	case *[]json.RawMessage:
		b = append(b, '[')
		for _, item := range *v {
			b = append(append(b, item...), ',')
		}
		return append(b[:len(b)-1], ']')
	case **extract.Metadata:
		return appendObject(b, value.Elem(), metadataFields)
	case *map[string]string:
		b = append(b, '{')
		for _, name := range slices.Sorted(maps.Keys(*v)) {
			b = append(jsontext.AppendString(append(jsontext.AppendString(b, name), ':'), (*v)[name]), ',')
		}
		return append(b[:len(b)-1], '}')
	default:
		encoded, _ := json.Marshal(v) // a record holds nothing that could fail
		return append(b, encoded...)
	}
}

// cell returns the field of what object points to, as a spreadsheet shows it. A list has a line for each item.
func (f *field) cell(object reflect.Value) string {
	if object.IsNil() {
		return ""
	}
	value := object.Elem().Field(f.index)
	if f.omitEmpty && isEmpty(value) {
		return ""
	}
	switch v := value.Addr().Interface().(type) {
	case *string:
		return *v
	case *time.Time:
		return v.Format(time.RFC3339Nano)
	case *[]string:
		return strings.Join(*v, "\n")
	case *map[string]string:
		var all []string
		for _, name := range slices.Sorted(maps.Keys(*v)) {
			for line := range strings.SplitSeq((*v)[name], "\n") {
				all = append(all, name+": "+line)
			}
		}
		return strings.Join(all, "\n")
	}
	return string(appendValue(nil, value))
}

// clear empties the fields with these names.
func (r *Record) clear(names []string) {
	for i := range fields {
		if slices.Contains(names, fields[i].name) {
			reflect.ValueOf(r).Elem().Field(i).SetZero()
		}
	}
}
