package record

import (
	"fmt"
	"strconv"

	"github.com/crawl/crawl/internal/display"
)

func (r *Record) appendURL(b []byte) []byte { return append(append(b, r.URL...), '\n') }

// AppendText appends a line for people: status, any change, URL, and the title, redirect or error.
func (r *Record) AppendText(b []byte) []byte {
	if r.Status == 0 {
		b = append(b, "---"...)
	} else {
		b = strconv.AppendInt(b, int64(r.Status), 10)
	}
	if r.Change != "" {
		b = fmt.Appendf(b, " %-9s", r.Change)
	}
	if r.Method != "" {
		b = append(append(b, ' '), display.Plain(r.Method)...)
	}
	b = append(append(b, ' '), r.URL...)
	detail := r.Title
	switch {
	case r.Error != "":
		detail = r.ErrorKind + ": " + r.Error
	case r.Location != "":
		detail = "-> " + r.Location
	}
	if detail != "" {
		b = append(append(b, "  "...), display.Plain(detail)...)
	}
	return append(b, '\n')
}
