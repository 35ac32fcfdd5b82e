package transport

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"
)

var (
	errNotHTTP = errors.New("it does not start with an HTTP status line")
	errLengths = errors.New("its Content-Length headers disagree")
)

// statusLine takes what browsers do: a few stray bytes first, any case, and no version or no code.
var statusLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)^\s*.{0,4}?http(\S*)[ \t]*(\d*)([^\r\n]*)(.*)`)
})

// A field is one line of a head.
type field struct{ name, value string }

// hasPaddedName spots "Name : value", which net/http files under a name that nothing looks for.
func hasPaddedName(header http.Header) bool {
	for name := range header {
		if strings.HasSuffix(name, " ") {
			return true
		}
	}
	return false
}

func isInterim(resp *http.Response) bool {
	return resp.StatusCode < http.StatusOK && resp.StatusCode != http.StatusSwitchingProtocols
}

// readSloppy reads a response whose head breaks the grammar in ways that browsers
// let pass. Where such a response ends is in doubt, so it closes its connection.
func readSloppy(source io.Reader, req *http.Request) (*http.Response, error) {
	wire := bufio.NewReader(source)
	for {
		raw, err := readHead(wire)
		if err != nil {
			return nil, err
		}
		head, least, err := cleanHead(raw)
		if err != nil {
			return nil, err
		}
		resp, err := readResponse(bufio.NewReader(io.MultiReader(bytes.NewReader(head), wire)), req)
		if err != nil {
			return nil, err
		}
		if isInterim(resp) {
			continue
		}
		if resp.Close = true; least > 0 && resp.Body != http.NoBody {
			resp.Body = &atLeast{resp.Body, least}
		}
		return resp, nil
	}
}

// readHead returns the lines up to the first empty one after the status line.
func readHead(wire *bufio.Reader) (string, error) {
	var head strings.Builder
	for {
		line, err := wire.ReadString('\n')
		switch {
		case err != nil:
			return "", unexpected(err)
		case head.Len() == 0 && strings.Trim(line, " \t\r\n\x00\ufeff") == "":
			continue
		case head.Len() == 0 && !statusLine().MatchString(line):
			return "", errNotHTTP
		case line == "\n", line == "\r\n":
			return head.String(), nil
		}
		head.WriteString(line)
	}
}

// cleanHead rewrites a head as browsers understand it. Least is the length that an unusable Content-Length hints at.
func cleanHead(raw string) (head []byte, least int64, err error) {
	parts := statusLine().FindStringSubmatch(raw)
	if parts == nil {
		return nil, 0, errNotHTTP
	}
	version, code, reason := "1.1", cmp.Or(parts[2], "200"), strings.TrimSpace(withoutControls(parts[3]))
	if parts[1] == "/1.0" {
		version = "1.0"
	}
	fields, least, err := cleanFraming(splitFields(parts[4]))
	head = fmt.Appendf(nil, "HTTP/%s %s %s\r\n", version, code, reason)
	for _, f := range fields {
		switch {
		case !strings.ContainsFunc(f.value, isControl):
		case f.name == "Set-Cookie":
			continue // it could not be sent back
		case f.name == "Location":
			f.value = replaceControls(f.value, func(c byte) string { return fmt.Sprintf("%%%02X", c) })
		default:
			f.value = withoutControls(f.value)
		}
		head = fmt.Appendf(head, "%s: %s\r\n", f.name, f.value)
	}
	return append(head, "\r\n"...), least, err
}

// splitFields joins folded lines, and leaves out those that have no valid name.
func splitFields(lines string) (fields []field) {
	var names []string
	var values [][]string
	inField := false
	for line := range strings.FieldsFuncSeq(lines, func(c rune) bool { return c == '\r' || c == '\n' }) {
		if inField && (line[0] == ' ' || line[0] == '\t') {
			values[len(values)-1] = append(values[len(values)-1], trimBlanks(line))
			continue
		}
		name, value, named := strings.Cut(line, ":")
		name = strings.TrimRight(name, " \t")
		if inField = named && httpguts.ValidHeaderFieldName(name); inField {
			names, values = append(names, http.CanonicalHeaderKey(name)), append(values, []string{trimBlanks(value)})
		}
	}
	for i, name := range names {
		fields = append(fields, field{name, trimBlanks(strings.Join(values[i], " "))})
	}
	return fields
}

// cleanFraming leaves at most one field that says where the body ends. With none, it ends with the connection.
func cleanFraming(fields []field) (_ []field, least int64, _ error) {
	codings, lengths := listOf(fields, "Transfer-Encoding"), slices.Compact(listOf(fields, "Content-Length"))
	fields = slices.DeleteFunc(fields, func(f field) bool {
		return f.name == "Transfer-Encoding" || f.name == "Content-Length" || f.name == "Trailer"
	})
	switch {
	case slices.Contains(codings, "chunked"):
		return append(fields, field{"Transfer-Encoding", "chunked"}), 0, nil
	case len(lengths) == 0:
		return fields, 0, nil
	case len(lengths) > 1:
		return nil, 0, errLengths
	}
	if _, err := strconv.ParseUint(lengths[0], 10, 63); err == nil {
		return append(fields, field{"Content-Length", lengths[0]}), 0, nil
	}
	number := strings.TrimLeft(lengths[0], `+"`)
	rest := strings.TrimLeft(number, "0123456789")
	if least, err := strconv.ParseInt(strings.TrimSuffix(number, rest), 10, 64); err == nil {
		return fields, least, nil
	}
	return fields, 0, nil
}

// listOf returns the items, in lower case, of all the fields that have a name.
func listOf(fields []field, name string) (items []string) {
	for _, f := range fields {
		if f.name != name {
			continue
		}
		for item := range strings.SplitSeq(strings.ToLower(f.value), ",") {
			if item = trimBlanks(withoutControls(item)); item != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

func trimBlanks(s string) string { return strings.Trim(s, " \t") }

func isControl(c rune) bool { return c < ' ' && c != '\t' || c == 0x7f }

func withoutControls(s string) string { return replaceControls(s, func(byte) string { return " " }) }

// replaceControls works on bytes, since a header need not be UTF-8.
func replaceControls(s string, with func(byte) string) string {
	var replaced strings.Builder
	for _, c := range []byte(s) {
		if isControl(rune(c)) {
			replaced.WriteString(with(c))
		} else {
			replaced.WriteByte(c)
		}
	}
	return replaced.String()
}

// atLeast fails a body that ends before it has given some number of bytes.
type atLeast struct {
	io.ReadCloser
	missing int64
}

func (a *atLeast) Read(p []byte) (int, error) {
	n, err := a.ReadCloser.Read(p)
	if a.missing -= int64(n); a.missing > 0 && errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
