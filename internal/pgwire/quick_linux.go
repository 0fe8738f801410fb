package pgwire

import (
	"io"
	"net"
	"syscall"
	"unsafe"
)

// quickBytes is the most that is copied without a word to the scheduler.
const quickBytes = bufferSize

// quickSocket reads and writes without telling Go's scheduler of a system call, which it may do
// since the socket never blocks. Sending on loopback runs the whole of TCP and often the client
// too, so the scheduler would take that for a blocked thread, and wake another for each reply.
type quickSocket struct {
	net.Conn
	raw         syscall.RawConn
	read, write quickCall
}

type quickCall struct {
	trap  uintptr
	bytes []byte
	n     int
	errno syscall.Errno
	// try is attempt, bound once.
	try func(fd uintptr) bool
}

// quicken returns what to read and write in place of nc.
func quicken(nc net.Conn) net.Conn {
	var socket syscall.Conn
	// Any other type may be a wrapper that does more than its socket.
	switch nc := nc.(type) {
	case *net.TCPConn:
		socket = nc
	case *net.UnixConn:
		socket = nc
	default:
		return nc
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return nc
	}
	s := &quickSocket{Conn: nc, raw: raw}
	s.read, s.write = quickCall{trap: syscall.SYS_READ, try: s.read.attempt}, quickCall{trap: syscall.SYS_WRITE, try: s.write.attempt}
	return s
}

func (c *quickCall) attempt(fd uintptr) (done bool) {
	for c.errno = syscall.EINTR; c.errno == syscall.EINTR; {
		var n uintptr
		n, _, c.errno = syscall.RawSyscall(c.trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(c.bytes))), uintptr(len(c.bytes)))
		c.n = int(n)
	}
	return c.errno != syscall.EAGAIN
}

func (c *quickCall) run(when func(func(fd uintptr) bool) error, p []byte) (int, error) {
	c.bytes = p
	err := when(c.try)
	switch c.bytes = nil; {
	case err != nil:
		return 0, err
	case c.errno != 0:
		return 0, c.errno
	case c.n == 0 && len(p) > 0:
		return 0, io.EOF
	}
	return c.n, nil
}

func (s *quickSocket) Read(p []byte) (int, error) {
	if len(p) > quickBytes {
		return s.Conn.Read(p)
	}
	return s.read.run(s.raw.Read, p)
}

func (s *quickSocket) Write(p []byte) (int, error) {
	if len(p) > quickBytes {
		return s.Conn.Write(p)
	}
	for done := 0; done < len(p); {
		n, err := s.write.run(s.raw.Write, p[done:])
		if done += n; err != nil {
			return done, err
		}
	}
	return len(p), nil
}
