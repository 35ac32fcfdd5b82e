//go:build !linux || race

package transport

import "net"

func quiet(socket net.Conn) net.Conn { return socket }
