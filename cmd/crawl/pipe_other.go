//go:build !windows

package main

import (
	"errors"
	"syscall"
)

// readerLeft reports whether a write failed because a reader such as head has had enough.
func readerLeft(err error) bool { return errors.Is(err, syscall.EPIPE) }
