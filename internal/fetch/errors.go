package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/crawl/crawl/internal/body"
	"github.com/crawl/crawl/internal/failure"
	"github.com/crawl/crawl/internal/transport"
)

// Fatal reports whether an error is our own side's, and would strike every URL alike.
func Fatal(err error) bool {
	return err != nil && (errors.Is(err, body.ErrSpill) || errors.Is(err, transport.ErrProxyAuth) || is[streamError](err))
}

// Classify gives a kind and a sentence to the error of a request or of reading
// its body. It returns nil or a [*failure.Error].
func Classify(err error) error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*failure.Error](err); ok {
		return known
	}
	reach, unreached := errors.AsType[*transport.ReachError](err)
	op, _ := errors.AsType[*net.OpError](err)
	netErr, _ := errors.AsType[net.Error](err)
	switch {
	case is[*transport.ProxyError](err):
		return failure.New(failure.Connect, err)
	case errors.Is(err, transport.ErrHeadersTooLarge), errors.Is(err, body.ErrTooLarge):
		return failure.New(failure.TooLarge, err)
	case is[*net.DNSError](err), unreached && reach.Stage == transport.Resolve:
		return failure.New(failure.DNS, fmt.Errorf("the host's name could not be resolved: %w", err))
	case errors.Is(err, context.DeadlineExceeded), netErr != nil && netErr.Timeout():
		return failure.New(failure.Timeout, err)
	case is[*tls.CertificateVerificationError](err), unreached && reach.Stage == transport.Handshake:
		return failure.New(failure.TLS, fmt.Errorf("no secure connection could be made: %w", err))
	case unreached, op != nil && op.Op == "dial":
		return failure.New(failure.Connect, fmt.Errorf("no connection could be made: %w", err))
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return failure.New(failure.BadResponse, fmt.Errorf("the response was cut off: %w", err))
	}
	return failure.New(failure.BadResponse, fmt.Errorf("the response could not be read: %w", failure.Brief(err)))
}

// Unreachable reports whether a classified error came before the request was sent.
func Unreachable(err error) bool {
	kind := failure.KindOf(err)
	return kind == failure.DNS || kind == failure.Connect && !is[*transport.ProxyError](err) || kind == failure.TLS || is[*transport.ReachError](err)
}

// Hopeless reports whether asking again would give the same classified error. A
// missing name or a bad certificate is final unless the origin has served a page.
func Hopeless(err error, served bool) bool {
	if kind := failure.KindOf(err); kind == failure.PrivateAddress || kind == failure.TooLarge || kind == failure.Blocked {
		return true
	}
	dns, _ := errors.AsType[*net.DNSError](err)
	return !served && (dns != nil && dns.IsNotFound || is[*tls.CertificateVerificationError](err) || is[tls.RecordHeaderError](err))
}

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}
