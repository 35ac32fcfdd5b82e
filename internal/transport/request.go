package transport

import (
	"bytes"
	"cmp"
	"net/http"
	"net/url"
	"strings"
)

// writeRequest puts a request in the form that the server, or a relaying proxy, is to read.
func writeRequest(buf *bytes.Buffer, req *http.Request, relay *url.URL) error {
	if relay != nil {
		relayed := *req
		relayed.Header = withCredentials(req.Header, relay)
		return relayed.WriteProxy(buf)
	}
	target, host := req.URL.RequestURI(), cmp.Or(req.Host, req.URL.Host)
	if req.Method != http.MethodGet || req.Body != nil || req.Close || req.Header["User-Agent"] == nil || !isPrintable(target) || !isPrintable(host) {
		return req.Write(buf)
	}
	// Nearly every request is a plain GET, on which Write spends more than a small page's scan costs.
	for _, part := range [...]string{"GET ", target, " HTTP/1.1\r\nHost: ", host, "\r\n"} {
		buf.WriteString(part)
	}
	err := req.Header.WriteSubset(buf, framing)
	buf.WriteString("\r\n")
	return err
}

// framing are the headers that follow from the request itself.
var framing = map[string]bool{"Host": true, "Content-Length": true, "Transfer-Encoding": true, "Trailer": true}

func isPrintable(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c <= ' ' || c > '~' })
}
