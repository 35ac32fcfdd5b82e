package transport

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"
)

// A rawSocket reads and writes without telling the scheduler that a system
// call has begun, which is sound because these sockets never block. Told, the
// scheduler wakes its monitor thread and may hand the processor to another,
// which costs a crawl more than the call itself.
type rawSocket struct {
	*net.TCPConn
	reading, writing transfer
	peeking          transfer
}

// A transfer is one direction of a socket. Its step is made once, so that a call allocates nothing.
type transfer struct {
	wait  func(step func(fd uintptr) bool) error
	step  func(fd uintptr) bool
	buf   []byte
	n     int
	errno syscall.Errno
}

// withRawCalls returns the socket in its cheapest form.
func withRawCalls(socket net.Conn) net.Conn {
	tcp, ok := socket.(*net.TCPConn)
	if !ok {
		return socket
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return socket
	}
	s := &rawSocket{TCPConn: tcp}
	s.reading.prepare(raw.Read, syscall.SYS_READ)
	s.writing.prepare(raw.Write, syscall.SYS_WRITE)
	s.peeking.prepare(raw.Read, syscall.SYS_READ)
	try := s.peeking.step
	s.peeking.buf, s.peeking.step = make([]byte, 1), func(fd uintptr) bool {
		try(fd)
		return true // never wait
	}
	return s
}

func (t *transfer) prepare(wait func(func(uintptr) bool) error, call uintptr) {
	t.wait = wait
	t.step = func(fd uintptr) bool {
		for {
			if raceEnabled && call == syscall.SYS_WRITE {
				_, _ = syscall.Write(int(fd), nil)
			}
			n, _, errno := syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(&t.buf[0])), uintptr(len(t.buf)))
			if raceEnabled && call == syscall.SYS_READ {
				_, _ = syscall.Read(int(fd), nil)
			}
			if errno != syscall.EINTR {
				t.n, t.errno = int(n), errno
				return errno != syscall.EAGAIN
			}
		}
	}
}

// move makes one call, once the socket is ready. Its errors are those of a [net.TCPConn].
func (s *rawSocket) move(t *transfer, name string, buf []byte) (int, error) {
	t.buf = buf
	err := t.wait(t.step)
	t.buf = nil
	switch {
	case err != nil:
		err = errors.Unwrap(err)
	case t.errno != 0:
		err = os.NewSyscallError(name, t.errno)
	default:
		return t.n, nil
	}
	return 0, &net.OpError{Op: name, Net: "tcp", Source: s.LocalAddr(), Addr: s.RemoteAddr(), Err: err}
}

// peek may consume a byte, since a connection that has one is given up.
func (s *rawSocket) peek() idleState {
	if t := &s.peeking; t.wait(t.step) == nil && t.errno == syscall.EAGAIN {
		return quiet
	}
	return disturbed
}

func (s *rawSocket) Read(buf []byte) (int, error) {
	if len(buf) == 0 {
		return 0, nil
	}
	n, err := s.move(&s.reading, "read", buf)
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

func (s *rawSocket) Write(buf []byte) (written int, err error) {
	for written < len(buf) && err == nil {
		var n int
		n, err = s.move(&s.writing, "write", buf[written:])
		written += n
	}
	return written, err
}
