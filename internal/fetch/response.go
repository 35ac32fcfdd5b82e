package fetch

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/crawl/crawl/internal/body"
	"github.com/crawl/crawl/internal/urls"
)

const (
	// drainBytes is how much of an unwanted body costs less than a new connection.
	drainBytes = 64 << 10
	sniffBytes = 512
)

// A Response is what came of a request. Its StatusCode is zero if nothing did.
type Response struct {
	URL        string
	StatusCode int
	Header     http.Header
	// ContentType is the media type alone, in lower case.
	ContentType, Charset string
	// Location is a redirect's canonical target. BadLocation says that the target is no URL.
	Location    string
	BadLocation bool
	// Size is the decoded body's length if the server announced it.
	Size    int64
	Began   time.Time
	Elapsed time.Duration
	// Body is still encoded, and may be read only in [Handler.Read].
	Body io.Reader

	raw      *http.Response
	deadline *deadline
}

func (r *Response) readHeaders(raw *http.Response) error {
	r.raw, r.Body, r.StatusCode, r.Header = raw, raw.Body, raw.StatusCode, raw.Header
	r.ContentType, r.Charset = ContentType(raw.Header)
	if len(raw.Header["Content-Encoding"]) == 0 {
		r.Size = max(0, raw.ContentLength)
	}
	if err := challengeOf(raw.Header); err != nil {
		return err
	}
	if Redirects(r.StatusCode) {
		r.readLocation()
	}
	return nil
}

func (r *Response) readLocation() {
	location := r.Header.Get("Location")
	if location == "" {
		return
	}
	var resolver urls.Resolver
	resolver.Reset(r.URL, nil)
	switch target, err := resolver.Resolve(urls.EscapeHighBytes(location)); {
	case err == nil:
		r.Location = string(target.URL)
	case !errors.Is(err, urls.ErrScheme): // a redirect to mailto: or an app is sound, and ends here
		r.BadLocation = true
	}
}

// ExtendTimeout starts the request's timeout afresh, if it is still open.
func (r *Response) ExtendTimeout() {
	if r.deadline != nil {
		r.deadline.extend()
	}
}

// Codings returns the body's content codings.
func (r *Response) Codings() body.Codings { return body.ParseCodings(r.Header["Content-Encoding"]) }

// Sniff sets a missing ContentType from the start of a body that is not encoded.
func (r *Response) Sniff() error {
	if r.ContentType != "" || r.raw.ContentLength == 0 || r.Location != "" || len(r.Codings()) > 0 {
		return nil
	}
	buffered := bufio.NewReaderSize(r.Body, sniffBytes)
	head, err := buffered.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	r.ContentType, r.Body = SniffType(head), buffered
	return nil
}

// ReadAll returns up to limit bytes of the decoded body.
func (r *Response) ReadAll(limit int64) ([]byte, error) { return r.decodeAll(r.Body, limit) }

// Discard reads a short unwanted body, so that the connection can be kept.
// Content of no stated length may be a live stream, and is left.
func (r *Response) Discard() {
	if length := r.raw.ContentLength; length > 0 && length <= drainBytes || length < 0 && !Successful(r.StatusCode) {
		_, _ = io.CopyN(io.Discard, r.raw.Body, drainBytes+1) // a failure costs only the connection
	}
}

// ContentType reads a header's media type and charset.
func ContentType(header http.Header) (mediaType, charset string) {
	if values := header["Content-Type"]; len(values) > 0 {
		return parseContentType(values[len(values)-1])
	}
	return "", ""
}

// parseContentType is lenient where mime.ParseMediaType would drop the charset over one stray character.
func parseContentType(value string) (mediaType, charset string) {
	mediaType, params, _ := strings.Cut(strings.ToLower(value), ";")
	mediaType, _, _ = strings.Cut(mediaType, ",")
	_, charset, _ = strings.Cut(params, "charset=")
	if end := strings.IndexAny(charset, ";,"); end >= 0 {
		charset = charset[:end]
	}
	if !strings.Contains(mediaType, "/") {
		mediaType = ""
	}
	return strings.TrimSpace(mediaType), strings.Trim(charset, ` "'`)
}

// SniffType guesses a media type, which is "" for no content.
func SniffType(content []byte) (mediaType string) {
	if len(content) > 0 {
		mediaType, _ = parseContentType(http.DetectContentType(content))
	}
	return mediaType
}

// IsText reports whether a media type is text that comes to an end. An unknown one may be.
func IsText(mediaType string) bool {
	if mediaType == "text/event-stream" {
		return false
	}
	return mediaType == "" || strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "json") ||
		strings.HasSuffix(mediaType, "xml") || strings.HasSuffix(mediaType, "javascript")
}

// Successful reports whether a status is 2xx.
func Successful(status int) bool {
	return status >= http.StatusOK && status < http.StatusMultipleChoices
}

// Redirects reports whether a status sends the client to its Location.
func Redirects(status int) bool {
	switch status {
	case http.StatusMultipleChoices, http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
		http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return true
	}
	return false
}

// HeaderSize is about how much memory a header takes.
func HeaderSize(header http.Header) (size int) {
	for name, values := range header {
		for _, value := range values {
			size += len(name) + len(value)
		}
	}
	return size
}
