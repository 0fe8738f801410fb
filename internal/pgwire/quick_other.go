//go:build !linux

package pgwire

import "net"

func quicken(nc net.Conn) net.Conn { return nc }
