//go:build !linux

package transport

import "net"

func withRawCalls(socket net.Conn) net.Conn { return socket }
