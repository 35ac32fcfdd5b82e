package record

import (
	"maps"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"
)

// AppendJSON appends the record as one line. It writes what encoding/json
// would read back, at a fraction of the cost, since it runs for every page.
func (r *Record) AppendJSON(b []byte) []byte {
	b = AppendString(append(b, `{"url":`...), r.URL)
	b = appendNumberField(b, `,"status":`, int64(r.Status))
	b = appendField(b, `,"content_type":`, r.ContentType)
	b = appendNumberField(b, `,"bytes":`, r.Bytes)
	b = strconv.AppendInt(append(b, `,"depth":`...), int64(r.Depth), 10)
	b = appendField(b, `,"referrer":`, r.Referrer)
	b = appendField(b, `,"title":`, r.Title)
	b = appendField(b, `,"location":`, r.Location)
	b = appendField(b, `,"etag":`, r.ETag)
	b = appendField(b, `,"last_modified":`, r.LastModified)
	b = appendField(b, `,"hash":`, r.Hash)
	if !r.FetchedAt.IsZero() {
		b = append(r.FetchedAt.AppendFormat(append(b, `,"fetched_at":"`...), time.RFC3339Nano), '"')
	}
	if r.ElapsedMS != 0 {
		b = strconv.AppendFloat(append(b, `,"elapsed_ms":`...), r.ElapsedMS, 'f', -1, 64)
	}
	b = appendField(b, `,"error":`, r.Error)
	b = appendField(b, `,"error_kind":`, r.ErrorKind)
	if len(r.Links) > 0 {
		b = AppendStrings(append(b, `,"links":`...), r.Links)
	}
	if len(r.Headers) > 0 {
		b = append(b, `,"headers":{`...)
		for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
			b = append(AppendString(append(AppendString(b, name), ':'), r.Headers[name]), ',')
		}
		b[len(b)-1] = '}'
	}
	b = appendField(b, `,"change":`, r.Change)
	b = appendField(b, `,"recipe":`, r.Recipe)
	if len(r.Data) > 0 {
		b = append(append(b, `,"data":`...), r.Data...)
	}
	b = appendField(b, `,"markdown_file":`, r.MarkdownFile)
	b = appendField(b, `,"body":`, r.Body)
	b = appendField(b, `,"text":`, r.Text)
	b = appendField(b, `,"markdown":`, r.Markdown)
	return append(b, "}\n"...)
}

func appendField(b []byte, prefix, value string) []byte {
	if value == "" {
		return b
	}
	return AppendString(append(b, prefix...), value)
}

func appendNumberField(b []byte, prefix string, value int64) []byte {
	if value == 0 {
		return b
	}
	return strconv.AppendInt(append(b, prefix...), value, 10)
}

// AppendStrings appends a JSON array.
func AppendStrings(b []byte, values []string) []byte {
	b = append(b, '[')
	for i, value := range values {
		if i > 0 {
			b = append(b, ',')
		}
		b = AppendString(b, value)
	}
	return append(b, ']')
}

var plain = func() (table [256]bool) {
	for c := ' '; c < 0x7f; c++ {
		table[c] = c != '"' && c != '\\'
	}
	return table
}()

// AppendString appends a JSON string. It also escapes the C1 controls and line separators,
// which JSON allows but which terminals and some readers of lines would act on.
func AppendString(b []byte, s string) []byte {
	const digits = "0123456789abcdef"
	b = append(b, '"')
	start := 0
	for i := 0; i < len(s); {
		if plain[s[i]] {
			i++
			continue
		}
		c, size := utf8.DecodeRuneInString(s[i:])
		if c >= 0xa0 && size > 1 && c != '\u2028' && c != '\u2029' {
			i += size
			continue
		}
		b = append(b, s[start:i]...)
		switch c {
		case '"', '\\':
			b = append(b, '\\', byte(c))
		case '\n':
			b = append(b, `\n`...)
		case '\t':
			b = append(b, `\t`...)
		default:
			b = append(b, '\\', 'u', digits[c>>12], digits[c>>8&15], digits[c>>4&15], digits[c&15])
		}
		i += size
		start = i
	}
	return append(append(b, s[start:]...), '"')
}
