//go:build unix

package transport

import (
	"errors"
	"net"
	"syscall"
)

// peek asks the system whether an idle socket has had anything from the server, be it only its closing.
func peek(socket net.Conn) idleState {
	if own, ok := socket.(interface{ peek() idleState }); ok {
		return own.peek()
	}
	system, ok := socket.(syscall.Conn)
	if !ok {
		return unknown
	}
	state := disturbed
	if raw, err := system.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // fails for a closed socket
			if _, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK); errors.Is(err, syscall.EAGAIN) {
				state = quiet
			}
		})
	}
	return state
}
