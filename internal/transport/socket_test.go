package transport

import (
	"bytes"
	"io"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func socketPair(t *testing.T) (ours net.Conn, theirs *net.TCPConn) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer listener.Close()
	dialled, err := net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr))
	require.NoError(t, err)
	theirs, err = listener.AcceptTCP()
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = dialled.Close(), theirs.Close() })
	return withRawCalls(dialled), theirs
}

func TestAQuietSocketBehavesAsAnyOther(t *testing.T) {
	t.Run("more than the system buffers goes both ways at once", func(t *testing.T) {
		ours, theirs := socketPair(t)
		sent := bytes.Repeat([]byte("0123456789abcde"), 1<<20)
		go func() {
			_, _ = io.CopyN(theirs, theirs, int64(len(sent)))
			_ = theirs.Close()
		}()
		go func() { _, _ = ours.Write(sent) }()
		echoed, err := io.ReadAll(ours)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(sent, echoed))
	})
	t.Run("a reset is named", func(t *testing.T) {
		ours, theirs := socketPair(t)
		require.NoError(t, theirs.SetLinger(0))
		require.NoError(t, theirs.Close())
		_, err := ours.Read(make([]byte, 1))
		require.ErrorIs(t, err, syscall.ECONNRESET)
		assert.ErrorContains(t, err, "read tcp 127.0.0.1:")
	})
	t.Run("closing or a deadline ends a read", func(t *testing.T) {
		ours, _ := socketPair(t)
		require.NoError(t, ours.SetReadDeadline(time.Unix(1, 0)))
		_, err := ours.Read(make([]byte, 1))
		require.ErrorIs(t, err, os.ErrDeadlineExceeded)
		require.NoError(t, ours.SetReadDeadline(time.Time{}))
		go func() { _ = ours.Close() }()
		_, err = ours.Read(make([]byte, 1))
		require.ErrorIs(t, err, net.ErrClosed)
	})
}
