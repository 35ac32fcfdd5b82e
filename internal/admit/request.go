package admit

import (
	"bytes"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

var graphQLMutation = regexp.MustCompile(`"query"\s*:\s*"(\s|\\n)*mutation\b`)

// RequestActs is [Acts] for a request that a page's script makes. A POST may only
// be a query, so its form is read as a URL's parameters are.
func RequestActs(req *http.Request, content []byte, include []*regexp.Regexp) bool {
	link := req.URL.String()
	switch {
	case req.Method == http.MethodGet, req.Method == http.MethodHead, req.Method == http.MethodOptions:
		return Acts(link, true, include)
	case req.Method != http.MethodPost, graphQLMutation.Match(content):
		return !NamesLink(include, link)
	}
	separator := "?"
	if strings.Contains(link, "?") {
		separator = "&"
	}
	return Acts(link+separator+formOf(req.Header.Get("Content-Type"), content), false, include)
}

// formOf returns a form's fields as a query, or "" for any other content.
func formOf(contentType string, content []byte) string {
	switch mediaType, params, _ := mime.ParseMediaType(contentType); mediaType {
	case "application/x-www-form-urlencoded":
		return string(content)
	case "multipart/form-data":
		// With room for all of the content, no temporary file is made.
		if form, err := multipart.NewReader(bytes.NewReader(content), params["boundary"]).ReadForm(int64(len(content))); err == nil {
			return url.Values(form.Value).Encode()
		}
	}
	return ""
}
