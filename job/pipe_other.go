//go:build !windows

package job

import (
	"errors"
	"syscall"
)

// ReaderLeft reports whether a write failed because a reader such as head has had enough.
func ReaderLeft(err error) bool { return errors.Is(err, syscall.EPIPE) }
