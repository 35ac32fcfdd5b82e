package workpool

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
)

var (
	// ErrClosed is the outcome of a task that was queued at Close or submitted after it.
	ErrClosed = errors.New("workpool: closed")
	// ErrFull refuses a task while Options.MaxQueued tasks are queued.
	ErrFull = errors.New("workpool: too many tasks are queued; submit later or raise MaxQueued")
	// ErrSelfWait is returned by a wait that could only end after its caller had returned.
	ErrSelfWait = errors.New("workpool: a task cannot wait for work that is waiting for it; wait from outside")
	// ErrGoexit is the outcome of a task that called runtime.Goexit.
	ErrGoexit = errors.New("workpool: task called runtime.Goexit")
	// ErrNoTasks is returned by WaitAny and Choice when there is nothing to choose from.
	ErrNoTasks = errors.New("workpool: no tasks to choose from")

	errNilFunc = errors.New("workpool: the task's function is nil")
)

// PanicError is the outcome of a task that panicked.
type PanicError struct {
	Value any    // what was passed to panic
	Stack []byte // of the goroutine that panicked
}

func (e *PanicError) Error() string {
	return fmt.Sprintf("workpool: task panicked: %v\n\n%s", e.Value, e.Stack)
}

// Unwrap returns the panic's value if that is an error.
func (e *PanicError) Unwrap() error {
	err, _ := e.Value.(error)
	return err
}

// contain runs a callback or hook. Nobody waits for those, so a panic is logged.
func contain(name string, fn func()) {
	defer func() {
		if value := recover(); value != nil {
			slog.Error("workpool: "+name+" panicked", "panic", value, "stack", string(debug.Stack()))
		}
	}()
	fn()
}
