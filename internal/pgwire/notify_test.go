package pgwire

import (
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

// A notification interrupts a read, which the TLS layer must take in its stride.
func TestListenerOverTLS(t *testing.T) {
	s := newTestServer(t)
	c := dialAddr(t, serveOn(t, s, loopback(t), Access{Trust: true, TLS: testTLS(t)})).secure(false).login()
	other := dialRaw(t, s).login()
	for range 3 {
		c.query("listen x", "CommandComplete LISTEN")
		for range 2 {
			other.query("notify x", "CommandComplete NOTIFY")
			c.expect("NotificationResponse")
		}
	}
	c.query("select ssl, version, bits >= 128, cipher ~ '^TLS_', client_dn from pg_stat_ssl order by pid",
		`DataRow "t" "TLSv1.3" "t" "t" NULL`, `DataRow "f" NULL NULL NULL NULL`)
	s.Close()
	c.expect("ErrorResponse FATAL 57P01", "EOF")
}

// A client may give up a COPY that has already failed.
func TestListenerHearsAfterAnIgnoredMessage(t *testing.T) {
	connect := listen(t, newTestServer(t))
	c, other := connect().login(), connect().login()
	c.send(&pgproto3.Query{String: "listen x"}, &pgproto3.CopyFail{Message: "too late"})
	c.expect("ReadyForQuery I")
	for range 2 {
		other.query("notify x", "CommandComplete NOTIFY")
		c.expect("NotificationResponse")
	}
}
