package pgwire

import (
	"errors"
	"net"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

const (
	// A client that has sent soloRun requests in a row, with none from any other, is waited for
	// awake for up to patience. If that was in vain, it needs setback more.
	soloRun, setback = 8, 64
	patience         = 50 * time.Microsecond
	// Every restEvery requests it is waited for asleep, since only then does Go look at other sockets.
	restEvery = 16
)

// lastHeard is the socket of the process that has had input last.
var lastHeard atomic.Pointer[quickSocket]

// quickSocket saves a short request the two waits that cost more than its work.
//
// It writes without telling Go's scheduler, which it may since the socket never blocks. Sending
// on loopback runs the whole of TCP, so the scheduler would take the thread for blocked and wake
// another. Reads that may sleep are ordinary, since they also wake the runtime's monitor.
//
// And it does not fall asleep between the requests of a lone client that answers at once.
type quickSocket struct {
	net.Conn
	raw         syscall.RawConn
	read, write quickCall
	// run counts the reads since another socket had input.
	run int
}

type quickCall struct {
	bytes []byte
	n     int
	errno syscall.Errno
	// try is given to raw, and bound once.
	try func(fd uintptr) (done bool)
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
	s.write.try = func(fd uintptr) bool { return s.write.attempt(syscall.SYS_WRITE, fd) }
	s.read.try = func(fd uintptr) bool {
		for began := time.Now(); !s.read.attempt(syscall.SYS_READ, fd); {
			if time.Since(began) > patience {
				break
			}
		}
		return true
	}
	return s
}

func (c *quickCall) attempt(trap, fd uintptr) (done bool) {
	for c.errno = syscall.EINTR; c.errno == syscall.EINTR; {
		var n uintptr
		n, _, c.errno = syscall.RawSyscall(trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(c.bytes))), uintptr(len(c.bytes)))
		c.n = int(n)
	}
	return c.errno != syscall.EAGAIN
}

func (c *quickCall) do(when func(func(fd uintptr) bool) error, p []byte) (int, error) {
	c.bytes = p
	err := when(c.try)
	switch c.bytes = nil; {
	case err != nil:
		return 0, err
	case c.errno != 0:
		return 0, c.errno
	}
	return c.n, nil
}

func (s *quickSocket) Read(p []byte) (n int, err error) {
	if s.run >= soloRun && s.run%restEvery != 0 && len(p) <= bufferSize && runtime.NumCPU() > 1 && lastHeard.Load() == s {
		if n, err = s.read.do(s.raw.Read, p); errors.Is(err, syscall.EAGAIN) {
			s.run, err = -setback, nil
		}
	}
	if n == 0 && err == nil {
		n, err = s.Conn.Read(p)
	}
	if s.run++; lastHeard.Load() != s {
		lastHeard.Store(s)
		s.run = min(s.run, 0)
	}
	return n, err
}

func (s *quickSocket) Write(p []byte) (int, error) {
	if len(p) > bufferSize {
		return s.Conn.Write(p)
	}
	for done := 0; done < len(p); {
		n, err := s.write.do(s.raw.Write, p[done:])
		if done += n; err != nil {
			return done, err
		}
	}
	return len(p), nil
}
