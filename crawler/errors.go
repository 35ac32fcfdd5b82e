package crawler

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"github.com/crawl/crawl/internal/body"
	"github.com/crawl/crawl/internal/transport"
)

var (
	// ErrStop, returned by a processor, finishes its page and ends the crawl without an error.
	ErrStop = errors.New("crawler: stop")
	// ErrUnfinished ends a run on a durable frontier in which a host that had
	// been working was given up. The next run takes up its queue.
	ErrUnfinished = errors.New("the crawl is unfinished")
)

// An ErrorKind says why a URL has no usable response. Test for one with
// errors.Is(p.Err, crawler.ErrRobots). An HTTP status such as 404 is not an error.
type ErrorKind string

// The kinds of error. Their values are the error_kind of the command's records.
const (
	ErrRobots         ErrorKind = "robots"
	ErrDNS            ErrorKind = "dns"
	ErrConnect        ErrorKind = "connect"
	ErrTLS            ErrorKind = "tls"
	ErrTimeout        ErrorKind = "timeout"
	ErrTooLarge       ErrorKind = "too_large"
	ErrBadResponse    ErrorKind = "bad_response"
	ErrRedirectLoop   ErrorKind = "redirect_loop"
	ErrTrap           ErrorKind = "trap"
	ErrHostDown       ErrorKind = "host_down"
	ErrPrivateAddress ErrorKind = "private_address"
	ErrBlocked        ErrorKind = "blocked"
)

func (k ErrorKind) Error() string { return string(k) }

// An Error is the type of every [Page.Err].
type Error struct {
	Kind ErrorKind
	// Status is what the host last answered, for ErrHostDown; zero if it did not answer.
	Status int
	Err    error
}

func (e *Error) Error() string   { return e.Err.Error() }
func (e *Error) Unwrap() []error { return []error{e.Kind, e.Err} }

// KindOf returns the kind of a page's error, or "" for nil.
func KindOf(err error) ErrorKind {
	kind, _ := errors.AsType[ErrorKind](err)
	return kind
}

// A PanicError is a panic in the caller's code, which ends the crawl.
type PanicError struct {
	Value string
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic: %s\n\n%s", e.Value, e.Stack) }

func failure(kind ErrorKind, err error) *Error { return &Error{Kind: kind, Err: err} }

// classify gives a kind and a sentence to the error of a request or of reading its body.
func classify(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	reach, unreached := errors.AsType[*transport.ReachError](err)
	op, _ := errors.AsType[*net.OpError](err)
	netErr, _ := errors.AsType[net.Error](err)
	switch {
	case is[*transport.ProxyError](err):
		return failure(ErrConnect, err)
	case errors.Is(err, transport.ErrHeadersTooLarge), errors.Is(err, body.ErrTooLarge):
		return failure(ErrTooLarge, err)
	case is[*net.DNSError](err), unreached && reach.Stage == transport.Resolve:
		return failure(ErrDNS, fmt.Errorf("the host's name could not be resolved: %w", err))
	case errors.Is(err, context.DeadlineExceeded), netErr != nil && netErr.Timeout():
		return failure(ErrTimeout, err)
	case is[*tls.CertificateVerificationError](err), unreached && reach.Stage == transport.Handshake:
		return failure(ErrTLS, fmt.Errorf("no secure connection could be made: %w", err))
	case unreached, op != nil && op.Op == "dial":
		return failure(ErrConnect, fmt.Errorf("no connection could be made: %w", err))
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return failure(ErrBadResponse, fmt.Errorf("the response was cut off: %w", err))
	}
	return failure(ErrBadResponse, fmt.Errorf("the response could not be read: %w", brief{err}))
}

// unreachable reports whether a request failed before it was sent.
func unreachable(err error) bool {
	kind := KindOf(err)
	return kind == ErrDNS || kind == ErrConnect && !is[*transport.ProxyError](err) || kind == ErrTLS || is[*transport.ReachError](err)
}

// hopeless reports whether asking again would give the same error. A missing
// name or a bad certificate is final unless the origin has been seen to work.
func hopeless(err error, served bool) bool {
	if kind := KindOf(err); kind == ErrPrivateAddress || kind == ErrTooLarge || kind == ErrBlocked {
		return true
	}
	dns, _ := errors.AsType[*net.DNSError](err)
	return !served && (dns != nil && dns.IsNotFound || is[*tls.CertificateVerificationError](err) || is[tls.RecordHeaderError](err))
}

func busyStatus(status int) bool {
	return status == http.StatusTooManyRequests || status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout
}

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

// brief shortens an error that may quote a long line from a server.
type brief struct{ error }

func (b brief) Error() string { return fmt.Sprintf("%.200s", b.error.Error()) }
func (b brief) Unwrap() error { return b.error }

// A timeout is the cause of a request's cancellation.
type timeout struct{ text string }

func (t timeout) Error() string { return t.text }
func (t timeout) Unwrap() error { return context.DeadlineExceeded }
