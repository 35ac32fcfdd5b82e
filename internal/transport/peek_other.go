//go:build !unix

package transport

import "net"

func peek(net.Conn) idleState { return unknown }
