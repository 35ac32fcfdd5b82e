package record

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/crawl/crawl/internal/jsontext"
)

// A field is one of Record's, as its tags describe it. The formats are made from these.
type field struct {
	index     int
	name, key string
	omitEmpty bool
	csv       string
}

var fields = func() (all []field) {
	for f := range reflect.TypeFor[Record]().Fields() {
		name, omit, _ := strings.Cut(f.Tag.Get("json"), ",")
		all = append(all, field{f.Index[0], name, `,"` + name + `":`, omit != "", f.Tag.Get("csv")})
	}
	return all
}()

// AppendJSON appends the record as one line. It writes what encoding/json
// would read back, at a fraction of the cost, since it runs for every page.
func (r *Record) AppendJSON(b []byte) []byte {
	start, record := len(b), reflect.ValueOf(r).Elem()
	for i := range fields {
		f := &fields[i]
		if value := record.Field(f.index); !f.omitEmpty || !isEmpty(value) {
			b = appendValue(append(b, f.key...), value)
		}
	}
	b[start] = '{'
	return append(b, "}\n"...)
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

// cell returns the field as a spreadsheet shows it. A list has a line for each item.
func (f *field) cell(r *Record) string {
	value := reflect.ValueOf(r).Elem().Field(f.index)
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
