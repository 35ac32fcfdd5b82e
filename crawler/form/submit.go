package form

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"

	"github.com/crawl/crawl/crawler"
	"github.com/crawl/crawl/internal/fetch"
	"github.com/crawl/crawl/internal/scan"
	"github.com/crawl/crawl/internal/urls"
)

// Follow queues the form's [Form.Request] as one of its page's links. See [crawler.Page.FollowRequest].
func (f *Form) Follow(options ...crawler.FollowOption) error {
	r, err := f.Request()
	if err != nil {
		return err
	}
	return f.page.FollowRequest(r, options...)
}

// Request returns what a browser would send. The pressed button may have an action, a
// method and an enctype of its own. A POST with a password field is Secret.
// It fails if the form leads to no http or https URL.
func (f *Form) Request() (crawler.Request, error) {
	target, err := f.action()
	if err != nil {
		return crawler.Request{}, err
	}
	entries := f.entries()
	switch strings.ToLower(f.setting("method")) {
	case "dialog":
		return crawler.Request{}, errors.New("the form only closes a dialog, and sends nothing")
	case "post":
		contentType, body := encode(f.setting("enctype"), entries)
		header := http.Header{"Content-Type": {contentType}, "Origin": {"null"}}
		if fetch.Referer(f.page.URL, target) != "" {
			header.Set("Origin", urls.Origin(f.page.URL))
		}
		secret := slices.ContainsFunc(f.controls, func(c *control) bool { return c.Type == "password" })
		return crawler.Request{Method: http.MethodPost, URL: target, Header: header, Body: body, Secret: secret}, nil
	}
	target, _, _ = strings.Cut(target, "?")
	return crawler.Request{Method: http.MethodGet, URL: target + "?" + urlEncoded(entries)}, nil
}

// submitter is the button that is pressed, or nil. The Enter key presses the first.
func (f *Form) submitter() *control {
	if i := slices.IndexFunc(f.controls, func(c *control) bool { return c.submits() && !c.disabled }); i >= 0 {
		return cmp.Or(f.pressed, f.controls[i])
	}
	return nil
}

// setting returns one of the form's attributes that the pressed button can override.
func (f *Form) setting(name string) string {
	value := f.Element.AttrOr(name, "")
	if button := f.submitter(); button != nil {
		return button.Element.AttrOr("form"+name, value)
	}
	return value
}

func (f *Form) action() (string, error) {
	target, err := f.page.Resolve(cmp.Or(f.setting("action"), f.page.URL)) // an empty action is the page, whatever its base
	if err != nil {
		return "", fmt.Errorf("the form's action: %w", err)
	}
	target, _, _ = strings.Cut(target, "#")
	return target, nil
}

// An entry is a name and a value, in the form's encoding.
type entry struct {
	name, value string
	file        bool
}

var lineEnds = strings.NewReplacer("\r\n", "\r\n", "\r", "\r\n", "\n", "\r\n")

func (f *Form) entries() (entries []entry) {
	enc, label := f.encoding()
	encoder := enc.NewEncoder()
	convert := func(text string) string {
		converted, _ := encoder.String(lineEnds.Replace(strings.ToValidUTF8(text, "\uFFFD"))) // what it cannot spell becomes a character reference
		return converted
	}
	add := func(name, value string) { entries = append(entries, entry{name: convert(name), value: convert(value)}) }
	submitter := f.submitter()
	for _, c := range f.controls {
		switch {
		case c.disabled, c.submits() && c != submitter:
		case c.Type == "image":
			add(strings.TrimPrefix(c.Name+".x", "."), "0")
			add(strings.TrimPrefix(c.Name+".y", "."), "0")
		case c.Name == "":
		case c.Type == "file":
			entries = append(entries, entry{name: convert(c.Name), file: true})
		case c.Type == "hidden" && strings.EqualFold(c.Name, "_charset_"):
			add(c.Name, label)
		case c.choices != nil:
			for _, choice := range c.choices {
				if choice.chosen && !choice.disabled {
					add(c.Name, choice.value)
				}
			}
		default:
			add(c.Name, c.value)
			if name := c.Element.AttrOr("dirname", ""); name != "" {
				add(name, "ltr")
			}
		}
	}
	return entries
}

// encoding returns the first in accept-charset that is known, or else the page's, with its name.
func (f *Form) encoding() (encoding.Encoding, string) {
	labels := strings.FieldsFunc(f.Element.AttrOr("accept-charset", ""), func(c rune) bool { return c == ',' || isSpace(c) })
	own := new(scan.Scanner).HTML(f.page.Body, scan.Options{Charset: f.page.Charset()}).EncodingName
	for _, label := range append(labels, own) {
		enc, name := charset.Lookup(label)
		if strings.HasPrefix(name, "utf-") || name == "replacement" {
			break
		}
		if enc != nil {
			return enc, name
		}
	}
	return encoding.Nop, "UTF-8"
}

func encode(enctype string, entries []entry) (contentType string, body []byte) {
	switch strings.ToLower(enctype) {
	case "multipart/form-data":
		return multipart(entries)
	case "text/plain":
		for _, e := range entries {
			body = fmt.Appendf(body, "%s=%s\r\n", e.name, e.value)
		}
		return "text/plain", body
	}
	return "application/x-www-form-urlencoded", []byte(urlEncoded(entries))
}

// asBrowsers covers the two characters on which browsers and net/url differ.
var asBrowsers = strings.NewReplacer("%2A", "*", "~", "%7E")

// urlEncoded keeps the entries' order, which [url.Values] would not.
func urlEncoded(entries []entry) string {
	pairs := make([]string, len(entries))
	for i, e := range entries {
		pairs[i] = url.QueryEscape(e.name) + "=" + url.QueryEscape(e.value)
	}
	return asBrowsers.Replace(strings.Join(pairs, "&"))
}

var partName = strings.NewReplacer("\n", "%0A", "\r", "%0D", `"`, "%22")

// multipart makes its boundary from the entries, since a crawl knows a request by its body.
func multipart(entries []entry) (contentType string, body []byte) {
	boundary := fmt.Sprintf("----%.16x", sha256.Sum256([]byte(urlEncoded(entries))))
	var b bytes.Buffer
	for _, e := range entries {
		fmt.Fprintf(&b, "--%s\r\nContent-Disposition: form-data; name=\"%s\"", boundary, partName.Replace(e.name))
		if e.file {
			b.WriteString("; filename=\"\"\r\nContent-Type: application/octet-stream")
		}
		fmt.Fprintf(&b, "\r\n\r\n%s\r\n", e.value)
	}
	fmt.Fprintf(&b, "--%s--\r\n", boundary)
	return "multipart/form-data; boundary=" + boundary, b.Bytes()
}
