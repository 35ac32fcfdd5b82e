//go:build unix

package transport

import "syscall"

// OpenFileLimit returns how many descriptors the process may hold, at most ample.
func OpenFileLimit(ample int) int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return ample
	}
	return int(min(uint64(limit.Cur), uint64(ample))) //nolint:unconvert // Cur is signed on some systems
}
