package pgwire

import (
	"errors"
	"io"
	"net"
	"syscall"
	"time"

	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/pgerr"
)

// askSocket puts a question to the kernel, without waiting for reads or writes. The
// answer is no if nc is closed or is not a socket.
func askSocket(nc net.Conn, question func(fd int) bool) (yes bool) {
	socket, ok := nc.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := socket.SyscallConn()
	return err == nil && raw.Control(func(fd uintptr) { yes = question(int(fd)) }) == nil && yes
}

func keepAliveConfig(settings *session.Config) net.KeepAliveConfig {
	return net.KeepAliveConfig{
		Enable:   true,
		Idle:     orSystemDefault(settings.Duration("tcp_keepalives_idle")),
		Interval: orSystemDefault(settings.Duration("tcp_keepalives_interval")),
		Count:    orSystemDefault(settings.Int("tcp_keepalives_count")),
	}
}

func orSystemDefault[T int | time.Duration](n T) T {
	if n == 0 {
		return -1
	}
	return n
}

// watch ends the connection once its client has gone, which a running statement would
// not notice. It costs statements nothing, since it looks at the socket by the clock.
// A client that sends its last statements and leaves gets one interval for them to finish.
func (c *conn) watch() {
	settings := c.server.config.Settings
	if tcp, ok := c.nc.(*net.TCPConn); ok {
		_ = tcp.SetKeepAliveConfig(keepAliveConfig(settings)) // The system's defaults will do.
	}
	interval := settings.Duration("client_connection_check_interval")
	if interval == 0 {
		return
	}
	ticks := time.NewTicker(interval)
	defer ticks.Stop()
	for gone := false; ; gone = askSocket(c.nc, hungUp) {
		select {
		case <-c.ctx.Done():
			return
		case <-ticks.C:
		}
		if gone {
			c.end(errConnectionLost)
		}
	}
}

// mute returns err, and sees to it that the client is sent nothing more.
func (c *conn) mute(err error) error {
	c.out.err = errConnectionLost
	return err
}

// farewell tells the client why the connection ends, unless err is nil.
func (c *conn) farewell(err error) {
	// A client that is slow to log in may not be expecting a message.
	if errors.Is(err, errConnectionLost) || errors.Is(err, errLoginTimeout) {
		return
	}
	if err != nil {
		c.out.sendError("FATAL", pgerr.From(err))
	}
	if c.out.err != nil {
		return
	}
	if c.tls != nil {
		_ = c.tls.CloseWrite() // The socket is closed next in any case.
	}
	// Closing a socket with bytes unread resets it, and the client may lose the error.
	socket, ok := c.nc.(interface{ CloseWrite() error })
	if ok && err != nil && c.ctx.Err() == nil && socket.CloseWrite() == nil && c.nc.SetReadDeadline(time.Now().Add(shutdownGrace)) == nil {
		_, _ = io.Copy(io.Discard, c.nc)
	}
}
