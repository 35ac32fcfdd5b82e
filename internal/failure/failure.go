// Package failure is the error of one URL. Package crawler exports it as Error and ErrorKind.
package failure

import (
	"errors"
	"fmt"
)

// A Kind says why a URL has no usable response. The values are stored.
type Kind string

// The kinds.
const (
	Robots         Kind = "robots"
	DNS            Kind = "dns"
	Connect        Kind = "connect"
	TLS            Kind = "tls"
	Timeout        Kind = "timeout"
	TooLarge       Kind = "too_large"
	BadResponse    Kind = "bad_response"
	RedirectLoop   Kind = "redirect_loop"
	Trap           Kind = "trap"
	HostDown       Kind = "host_down"
	PrivateAddress Kind = "private_address"
	Blocked        Kind = "blocked"
)

func (k Kind) Error() string { return string(k) }

// An Error is a cause with its kind.
type Error struct {
	Kind Kind
	// Status is what the host last answered, for HostDown; zero if it did not answer.
	Status int
	Err    error
}

func (e *Error) Error() string   { return e.Err.Error() }
func (e *Error) Unwrap() []error { return []error{e.Kind, e.Err} }

// New returns an error of a kind.
func New(kind Kind, cause error) *Error { return &Error{Kind: kind, Err: cause} }

// KindOf returns an error's kind, or "" if it has none.
func KindOf(err error) Kind {
	if err == nil {
		return ""
	}
	kind, _ := errors.AsType[Kind](err)
	return kind
}

// Brief shortens an error that may quote a long line from a server.
func Brief(err error) error { return brief{err} }

type brief struct{ error }

func (b brief) Error() string { return fmt.Sprintf("%.200s", b.error.Error()) }
func (b brief) Unwrap() error { return b.error }
