package crawler

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"

	"github.com/crawl/crawl/internal/body"
	"github.com/crawl/crawl/internal/sitemap"
)

const sniffBytes = 512

// A need says what is done with a response's body.
type need uint8

const (
	unwanted need = iota
	// welcome is kept if it fits, and is no error if it does not.
	welcome
	required
)

// SkipBody, in [Crawler.OnHeaders], leaves the body unread. No links are found in it.
func (p *Page) SkipBody() { p.need, p.stream = unwanted, nil }

// KeepBody, in [Crawler.OnHeaders], reads the body into [Page.Body] whatever its
// type. One over [Crawler.MaxBody] fails the page with [ErrTooLarge].
func (p *Page) KeepBody() { p.need, p.stream = required, nil }

// StreamBody, in [Crawler.OnHeaders], has consume read the decoded body in place
// of keeping it. The size is not limited, and [Crawler.Timeout] bounds a stall,
// not the whole. If reading fails, the page fails or is retried, and consume
// may be called again. Any other error from consume ends the crawl.
func (p *Page) StreamBody(consume func(body io.Reader) error) { p.need, p.stream = unwanted, consume }

// KeepOrStreamBody, in [Crawler.OnHeaders], is [Page.StreamBody] for a body that
// is not kept: one that the crawl has no use for, or that proves to be over
// [Crawler.MaxBody]. A page whose links are lost that way still has [ErrTooLarge].
func (p *Page) KeepOrStreamBody(consume func(body io.Reader) error) { p.stream = consume }

// NeedsBody reports, in [Crawler.OnHeaders], whether the body is going to be
// kept whatever its size: the crawl looks for links in it, or KeepBody was called.
func (p *Page) NeedsBody() bool { return p.need == required }

// receive reads as much of a response as anything needs. Decoding is left to the processing task.
func (p *Page) receive(resp *http.Response) error {
	codings := body.ParseCodings(resp.Header["Content-Encoding"])
	var source io.Reader = resp.Body
	if p.ContentType == "" && len(codings) == 0 && resp.ContentLength != 0 && p.Location == "" {
		buffered := bufio.NewReaderSize(source, sniffBytes)
		head, err := buffered.Peek(sniffBytes)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		p.sniff(head)
		source = buffered
	}

	if !busyStatus(p.StatusCode) || p.entry.Attempts >= p.run.Retries {
		p.need = p.defaultNeed()
		if p.run.OnHeaders != nil {
			p.run.OnHeaders(p)
		}
	}
	switch {
	case p.need == unwanted && p.stream != nil:
		return p.streamFrom(source)
	case p.need == unwanted:
		discard(resp)
		return nil
	}
	if err := p.raw.Receive(p.run.room, source, resp.ContentLength, p.bodyLimit(), codings); err != nil {
		return p.bodyFailed(err, source)
	}
	return nil
}

func (p *Page) sniff(content []byte) {
	if len(content) > 0 {
		p.ContentType, _ = parseContentType(http.DetectContentType(content))
	}
}

func (p *Page) defaultNeed() need {
	switch {
	case p.Location != "", p.StatusCode == http.StatusNotModified:
		return unwanted
	case successful(p.StatusCode) && p.Kind != KindOutside && (p.IsHTML() || p.IsCSS() && p.run.Assets || p.Kind == KindSitemap):
		return required
	case p.IsHTML(), p.Kind != KindOutside && (textual(p.ContentType) || p.mayBeSitemap()):
		return welcome
	}
	return unwanted
}

func textual(mediaType string) bool {
	if mediaType == "text/event-stream" { // it never ends
		return false
	}
	return mediaType == "" || strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "json") ||
		strings.HasSuffix(mediaType, "xml") || strings.HasSuffix(mediaType, "javascript")
}

func (p *Page) bodyLimit() int64 {
	if p.Kind == KindSitemap || p.mayBeSitemap() && p.need != required {
		return max(p.run.MaxBody, sitemap.MaxBytes)
	}
	return p.run.MaxBody
}

// bodyFailed drops a body that could not be received or decoded, and returns the page's error, if it is one.
// The rest is what has yet to be received.
func (p *Page) bodyFailed(err error, rest io.Reader) error {
	tooLarge, limit, need := errors.Is(err, body.ErrTooLarge), p.bodyLimit(), p.need
	if tooLarge && p.stream != nil {
		if streamErr := p.streamFrom(io.MultiReader(p.raw.Received(), rest)); streamErr != nil {
			tooLarge, err = false, streamErr
		}
	}
	p.raw.Release()
	p.need = unwanted
	switch {
	case tooLarge && need == welcome:
		return nil
	case tooLarge:
		return fmt.Errorf("%w of %d bytes", err, limit)
	}
	return err
}

// decode fills Body from what was received.
func (p *Page) decode() {
	if p.need == unwanted || p.Err != nil {
		return
	}
	content, err := p.raw.Decode()
	if err != nil {
		if err = p.bodyFailed(err, http.NoBody); is[callerError](err) {
			p.run.fail(err)
		} else if err != nil {
			p.Err = classify(err)
		}
		return
	}
	if p.Body, p.Size = content, int64(len(content)); p.ContentType == "" {
		p.sniff(content)
	}
}

// A callerError comes from the caller's code while it streams a body.
type callerError struct{ error }

func (e callerError) Unwrap() error { return e.error }

func (p *Page) streamFrom(source io.Reader) error {
	alive := readerFunc(func(buf []byte) (int, error) {
		p.ExtendTimeout()
		return source.Read(buf)
	})
	return body.ParseCodings(p.Header["Content-Encoding"]).Decode(alive, math.MaxInt64, func(decoded io.Reader) error {
		var readErr error
		p.Size = 0
		err := p.stream(readerFunc(func(buf []byte) (int, error) {
			n, err := decoded.Read(buf)
			if p.Size += int64(n); err != nil && !errors.Is(err, io.EOF) {
				readErr = err
			}
			return n, err
		}))
		if readErr == nil && err != nil {
			return callerError{err}
		}
		return readErr
	})
}

type readerFunc func([]byte) (int, error)

func (r readerFunc) Read(buf []byte) (int, error) { return r(buf) }
