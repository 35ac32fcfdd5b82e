package warc

import (
	"bytes"
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/crawl/crawl/crawler"
)

// unrecorded are request headers that a script or a crawler.Request may have set.
var unrecorded = map[string]bool{"Authorization": true, "Proxy-Authorization": true, "Cookie": true, "Content-Length": true}

// info returns the record that starts a file.
func (a *Archive) info(c *crawler.Crawler, o Options) []byte {
	robots := "obey"
	if c.IgnoreRobots {
		robots = "ignore"
	}
	var fields, out bytes.Buffer
	writeFields(&fields,
		field{"software", cmp.Or(o.Software, "crawl")},
		field{"format", "WARC File Format 1.1"},
		field{"robots", robots},
		field{"http-header-user-agent", cmp.Or(c.UserAgent, c.Header.Get("User-Agent"), crawler.DefaultUserAgent)})
	p := <-a.small
	defer func() { a.small <- p }()
	// Writing to memory cannot fail.
	_ = p.write(&out, record{kind: "warcinfo", id: newID(), date: time.Now(), contentType: "application/warc-fields", head: fields.Bytes()})
	return out.Bytes()
}

// pack returns a capture's response and request records, in a spool that must be closed even after an error.
func (a *Archive) pack(c *capture, truncated string) (*spool, error) {
	out, lender := new(spool), a.small
	if err := c.payload.finish(); err != nil {
		return out, err
	}
	if c.payload.file != nil {
		lender = a.large
	}
	p := <-lender
	defer func() { lender <- p }()

	response := record{kind: "response", id: newID(), date: c.began, target: c.target(), truncated: truncated,
		contentType: "application/http; msgtype=response", head: c.responseHead(&p.head), payload: &c.payload}
	if err := p.write(out, response); err != nil {
		return out, err
	}
	body, whole := c.requestBody()
	request := record{kind: "request", id: newID(), date: c.began, target: response.target, concurrentTo: response.id,
		contentType: "application/http; msgtype=request", head: append(c.requestHead(&p.head, body), body...)}
	if !whole {
		request.truncated = "unspecified"
	}
	return out, cmp.Or(p.write(out, request), out.finish())
}

func (c *capture) target() string {
	u := *c.req.URL
	u.User, u.Fragment = nil, ""
	return u.String()
}

// requestBody leaves out a body that is secret, as what a script posts may be.
func (c *capture) requestBody() (body []byte, whole bool) {
	if p := c.page; p != nil && p.Request != nil && !p.Request.Secret {
		return p.Request.Body, true
	}
	return nil, c.req.Body == nil || c.req.Body == http.NoBody
}

func (c *capture) requestHead(buf *bytes.Buffer, body []byte) []byte {
	buf.Reset()
	writeLine(buf, cmp.Or(c.req.Method, http.MethodGet), " ", c.req.URL.RequestURI(), " HTTP/1.1")
	writeLine(buf, "Host: ", cmp.Or(c.req.Host, c.req.URL.Host))
	_ = c.req.Header.WriteSubset(buf, unrecorded) // to memory
	if len(body) > 0 {
		writeLine(buf, "Content-Length: ", strconv.Itoa(len(body)))
	}
	writeLine(buf)
	return buf.Bytes()
}

// responseHead describes the payload as it is stored: with no chunks, and perhaps cut short.
func (c *capture) responseHead(buf *bytes.Buffer) []byte {
	header, status := c.resp.Header, c.resp.StatusCode
	if header == nil {
		header = http.Header{}
	}
	header.Del("Transfer-Encoding")
	stored, announced := strconv.FormatInt(c.payload.size, 10), header.Get("Content-Length")
	bodiless := status < http.StatusOK || status == http.StatusNoContent || status == http.StatusNotModified || c.req.Method == http.MethodHead
	if !bodiless && announced != stored {
		if header.Set("Content-Length", stored); announced != "" {
			header.Set("X-Crawler-Content-Length", announced)
		}
	}

	version := "HTTP/1.1" // readers know no later one
	if c.resp.Proto == "HTTP/1.0" {
		version = c.resp.Proto
	}
	_, reason, _ := strings.Cut(c.resp.Status, " ")
	buf.Reset()
	writeLine(buf, version, " ", strconv.Itoa(status), " ", reason)
	_ = header.Write(buf) // to memory
	writeLine(buf)
	return buf.Bytes()
}
