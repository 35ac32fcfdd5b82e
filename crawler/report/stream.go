package report

import (
	"bufio"
	"encoding/json"
	"iter"
	"strconv"
)

// A stream writes the members of one JSON object as they are made. Package json escapes '<', so no
// title can close the element that holds them. The writer keeps its own first error.
type stream struct {
	*bufio.Writer
	members int
	err     error
}

func (w *stream) name(name string) {
	if w.members++; w.members > 1 {
		_ = w.WriteByte(',')
	}
	_, _ = w.WriteString(strconv.Quote(name) + ":")
}

func (w *stream) writeJSON[T any](value T) {
	text, err := json.Marshal(value)
	if err != nil {
		w.err = err
	}
	_, _ = w.Write(text)
}

func (w *stream) writeMember[T any](name string, value T) {
	w.name(name)
	w.writeJSON(value)
}

func (w *stream) writeList[T any](name string, items iter.Seq[T]) {
	w.name(name)
	_ = w.WriteByte('[')
	separator := ""
	for item := range items {
		_, _ = w.WriteString(separator)
		w.writeJSON(item)
		separator = ","
	}
	_ = w.WriteByte(']')
}

func (w *stream) writeColumn[From, To any](name string, items []From, value func(From) To) {
	w.writeList(name, func(yield func(To) bool) {
		for _, item := range items {
			if !yield(value(item)) {
				return
			}
		}
	})
}
