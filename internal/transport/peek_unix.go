//go:build unix

package transport

import (
	"errors"
	"net"
	"syscall"
)

// isOpen reports whether an idle socket is sure to have had nothing from the server, not even its closing.
func isOpen(socket net.Conn) (open bool) {
	system, ok := socket.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := system.SyscallConn()
	return err == nil && raw.Control(func(fd uintptr) {
		_, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK)
		open = errors.Is(err, syscall.EAGAIN)
	}) == nil && open
}
