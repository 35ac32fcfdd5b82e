package scan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html/charset"
)

var labels = []string{"utf-8", "", "windows-1251", "shift_jis", "euc-jp", "iso-2022-jp", "gb18030", "big5", "euc-kr", "utf-16le", "utf-16be"}

func encode(t *testing.T, label, text string) string {
	e, _ := charset.Lookup(label)
	encoded, err := e.NewEncoder().String(text)
	require.NoError(t, err)
	return encoded
}

func TestChoiceOfEncoding(t *testing.T) {
	padding := strings.Repeat("<p>text", 400)
	for name, c := range map[string]struct {
		body, header, encoding, title string
		declares                      bool
	}{
		"mark beats header":      {"\uFEFF<title>é", "latin1", "utf-8", "é", true},
		"UTF-16 mark":            {"\xFE\xFF" + encode(t, "utf-16be", "<title>é"), "utf-8", "utf-16be", "é", true},
		"header beats meta":      {"<meta charset=utf-8><title>\xe9", "latin1", "windows-1252", "é", false},
		"header and meta agree":  {"<meta charset=cp1252><title>\xe9", "latin1", "windows-1252", "é", true},
		"unknown labels":         {"<meta charset=x><meta charset=cp1251><title>\xe9", "x", "windows-1251", "й", true},
		"late meta":              {"<title>\xe9</title>" + padding + `<meta content="text/html; charset = 'cp1251'" http-equiv=Content-Type>`, "", "windows-1251", "й", true},
		"meta in a comment":      {"<!--<meta charset=cp1251>--><title>é", "", "utf-8", "é", false},
		"meta claims UTF-16":     {"<meta charset=utf-16><title>é", "", "utf-8", "é", true},
		"XML declaration":        {"<?xml version='1.0' encoding='cp1251'?><title>\xe9", "", "windows-1251", "й", true},
		"undeclared, late UTF-8": {padding + "<title>é", "", "utf-8", "é", false},
		"undeclared, not UTF-8":  {padding + "<title>\xe9", "", "windows-1252", "é", false},
		"undeclared ASCII":       {"<title>e", "", "utf-8", "e", false},
	} {
		t.Run(name, func(t *testing.T) {
			r := scanHTML(c.body, Options{Charset: c.header})
			assert.Equal(t, c.encoding, r.EncodingName)
			assert.Equal(t, c.encoding == "utf-8", r.Encoding == nil)
			assert.Equal(t, c.title, r.Title)
			assert.Equal(t, c.declares, r.DeclaresEncoding)
		})
	}
}

func TestRangesReferToTheEncodedBody(t *testing.T) {
	for _, label := range labels[2:] {
		t.Run(label, func(t *testing.T) {
			word := "表示" // in Shift_JIS, its second byte is a backslash
			if label == "windows-1251" {
				word = "дом"
			}
			body := encode(t, label, strings.ReplaceAll(`W<base href="W/"><a href="W">W</a>W<img srcset="a&amp;W 1x,W" style="x:url(W)">`, "W", word))
			r := scanHTML(body, Options{Charset: label, Assets: true})
			require.Equal(t, []string{word, "a&" + word, word, word}, values(r))
			raw := encode(t, label, word)
			assert.Equal(t, []string{raw, encode(t, label, "a&amp;"+word), raw, raw}, sources(body, r))
			assert.Equal(t, encode(t, label, word+"/"), body[r.Base.Start:r.Base.End])
			assert.Equal(t, word, Text([]byte(body), r.Encoding, r.Links[0].TagStart))
			assert.True(t, strings.HasPrefix(body[r.Links[1].TagStart:], encode(t, label, "<img")))
		})
	}
}

func TestSheetDeclaresItsEncoding(t *testing.T) {
	body := encode(t, "shift_jis", `@charset "Shift_JIS"; a{b:url(表)}`)
	r := new(Scanner).CSS([]byte(body), Options{Assets: true})
	assert.Equal(t, []string{"表"}, values(r))
	assert.Equal(t, []string{"\x95\x5c"}, sources(body, r))
	assert.True(t, r.DeclaresEncoding)
}

func TestRangesHoldFarIntoALargePage(t *testing.T) {
	for _, label := range []string{"shift_jis", "utf-16le"} {
		body := encode(t, label, strings.Repeat("x語", measuredBody/2)+"<a href=語>")
		assert.Equal(t, []string{encode(t, label, "語")}, sources(body, scanHTML(body, Options{Charset: label})), label)
	}
}
