package pgwire

import (
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
)

// sendNotifications buffers those that have come for a session that is listening.
func (c *conn) sendNotifications() {
	for _, n := range c.session.Notifications() {
		c.out.send(&pgproto3.NotificationResponse{PID: uint32(n.Sender), Channel: n.Channel, Payload: n.Payload})
	}
}

// relay sends notifications as they come, until there is something to read or the connection
// breaks. It waits in a read, which Notified cuts short, so a listener needs no second goroutine.
func (c *conn) relay() {
	// What is left of an ignored message is nothing to read.
	for c.in.skip() == nil && c.in.r.Buffered() == 0 && c.broken() == nil {
		c.setRelaying(true)
		c.sendNotifications()
		if c.out.flush() == nil {
			// A failure that lasts is met again by the next read.
			_, _ = c.in.r.Peek(1)
		}
		if woken := c.setRelaying(false); !woken {
			return
		}
		// This may undo the deadline that ends the connection, but broken then sees its cause.
		_ = c.nc.SetReadDeadline(time.Time{})
	}
}

// setRelaying reports whether Notified has set a deadline since the last call.
func (c *conn) setRelaying(relaying bool) (woken bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	woken, c.relaying, c.woken = c.woken, relaying, false
	return woken
}

// Notified wakes the connection if it is in relay, from any goroutine.
func (c *conn) Notified() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.relaying && !c.woken {
		c.woken = true
		_ = c.nc.SetReadDeadline(time.Now()) // If this fails, so has the read.
	}
}
