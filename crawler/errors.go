package crawler

import (
	"errors"
	"fmt"

	"github.com/crawl/crawl/internal/failure"
)

var (
	// ErrStop, returned by a processor, finishes its page and ends the crawl without an error.
	ErrStop = errors.New("crawler: stop")
	// ErrUnfinished ends a run on a durable frontier in which a host that had
	// been working was given up. The next run takes up its queue.
	ErrUnfinished = errors.New("the crawl is unfinished")
)

// An ErrorKind is a string that says why a URL has no usable response. Test for one
// with errors.Is(p.Err, crawler.ErrRobots). An HTTP status such as 404 is not an error.
type ErrorKind = failure.Kind

// The kinds of error. Their values are the error_kind of the command's records.
const (
	ErrRobots         ErrorKind = failure.Robots
	ErrDNS            ErrorKind = failure.DNS
	ErrConnect        ErrorKind = failure.Connect
	ErrTLS            ErrorKind = failure.TLS
	ErrTimeout        ErrorKind = failure.Timeout
	ErrTooLarge       ErrorKind = failure.TooLarge
	ErrBadResponse    ErrorKind = failure.BadResponse
	ErrRedirectLoop   ErrorKind = failure.RedirectLoop
	ErrTrap           ErrorKind = failure.Trap
	ErrHostDown       ErrorKind = failure.HostDown
	ErrPrivateAddress ErrorKind = failure.PrivateAddress
	ErrBlocked        ErrorKind = failure.Blocked
	// ErrNotRetried wraps the failure of a [Request] that may be sent only once. The page has any response that came.
	ErrNotRetried ErrorKind = "not_retried"
)

// An Error is the type of every [Page.Err]. It wraps its Kind and its Err.
//
//	Kind   ErrorKind
//	Status int // what the host last answered, for ErrHostDown; zero if it did not answer
//	Err    error
type Error = failure.Error

// KindOf returns the kind of a page's error, or "" for nil.
func KindOf(err error) ErrorKind { return failure.KindOf(err) }

// A PanicError is a panic in the caller's code, which ends the crawl.
type PanicError struct {
	Value string
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic: %s\n\n%s", e.Value, e.Stack) }
