package scan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var sheets = map[string]struct{ body, values, sources string }{
	"imports":       {`@IMPORT /**/ "a" screen; @import url(b); c{content:"no"}`, "a|b", "a|b"},
	"white space":   {"a{b:url( c );d:url(\n'e f' )}", "c|e f", "c|e f"},
	"escapes":       {"a{b:url(c\\)\\20 d);e:url('\\'f\\\r\ng\\0')}", "c) d|'fg\uFFFD", "c\\)\\20 d|\\'f\\\r\ng\\0"},
	"escaped names": {`@\69mport "a"; b{c:u\rl(d);e:\75rl("f")}`, "a|d|f", "a|d|f"},
	"image sets":    {`a{b:-webkit-image-set("c" 1x type("no"), url(d) 2x, 'e');f:g("no")}`, "c|d|e", "c|d|e"},
	"not links":     {`@namespace svg url(no); /* url(no) */ a{b:"url(no)";c:url();d:myurl(no);e:url(n o);f:url(g)}`, "g", "g"},
	"cut off":       {`a{b:url("c`, "c", "c"},
}

func TestSheets(t *testing.T) {
	for name, c := range sheets {
		t.Run(name, func(t *testing.T) {
			r := new(Scanner).CSS([]byte(c.body), Options{Assets: true})
			assert.Equal(t, c.values, strings.Join(values(r), "|"))
			assert.Equal(t, c.sources, strings.Join(sources(c.body, r), "|"))
		})
	}
}

func FuzzCSS(f *testing.F) {
	for _, c := range sheets {
		f.Add([]byte(c.body), uint8(0))
		f.Add([]byte(c.body+"url(\x83\x5c)"), uint8(3))
	}
	f.Fuzz(func(t *testing.T, body []byte, label uint8) {
		before := string(body)
		r := new(Scanner).CSS(body, Options{Assets: true, Charset: labels[int(label)%len(labels)]})
		require.Equal(t, before, string(body))
		checkRanges(t, body, r)
		if r.Encoding != nil {
			return
		}
		// Replacing every link, as a mirror does, leaves a sheet with just the replacements.
		var rewritten []byte
		var want []string
		end := 0
		for _, link := range r.Links {
			rewritten = append(append(rewritten, body[end:link.Start]...), "new"...)
			want, end = append(want, "new"), link.End
		}
		rewritten = append(rewritten, body[end:]...)
		require.Equal(t, want, values(new(Scanner).CSS(rewritten, Options{Assets: true, Charset: "utf-8"})))
	})
}
