//go:build !unix

package transport

import "net"

// isOpen cannot tell here, so a request that goes only once gets a new connection.
func isOpen(net.Conn) bool { return false }
