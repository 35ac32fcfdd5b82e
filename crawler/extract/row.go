package extract

import "github.com/crawl/crawl/internal/jsontext"

// A Row has a value for each of a query's fields, in order.
type Row []Value

// A Value is what one field matched.
type Value struct {
	Name string
	// List says that the field asked for every match. If not, there is one at most.
	List    bool
	Matches []string
}

// All returns the named field's matches.
func (r Row) All(name string) []string {
	for _, v := range r {
		if v.Name == name {
			return v.Matches
		}
	}
	return nil
}

// Get returns the named field's first match, or "".
func (r Row) Get(name string) string {
	if matches := r.All(name); len(matches) > 0 {
		return matches[0]
	}
	return ""
}

// MarshalJSON gives an object whose values are a string, null, or an array for a list. It never fails.
func (r Row) MarshalJSON() ([]byte, error) {
	b := append(make([]byte, 0, 128), '{')
	for i, v := range r {
		if i > 0 {
			b = append(b, ',')
		}
		switch b = append(jsontext.AppendString(b, v.Name), ':'); {
		case v.List:
			b = jsontext.AppendStrings(b, v.Matches)
		case len(v.Matches) == 0:
			b = append(b, "null"...)
		default:
			b = jsontext.AppendString(b, v.Matches[0])
		}
	}
	return append(b, '}'), nil
}
