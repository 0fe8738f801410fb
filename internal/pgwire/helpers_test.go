package pgwire

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/session"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newTestServer(t testing.TB, settings ...session.Setting) *Server {
	t.Helper()
	config, err := session.NewConfig(settings...)
	must(t, err)
	e, err := engine.Open(engine.Options{HardMemoryLimit: config.HardMemoryLimit()})
	must(t, err)
	s, err := NewServer(e, Config{Settings: config})
	must(t, err)
	t.Cleanup(func() {
		s.Close()
		must(t, e.Check(context.Background()))
		must(t, e.Close())
	})
	return s
}

// rawClient sends single messages, and reads replies as describeReply words them.
type rawClient struct {
	t        *testing.T
	nc       net.Conn
	frontend *pgproto3.Frontend
	key      pgproto3.CancelRequest
}

func newRawClient(t *testing.T, nc net.Conn) *rawClient {
	t.Cleanup(func() { nc.Close() })
	return &rawClient{t: t, nc: nc, frontend: pgproto3.NewFrontend(nc, nc)}
}

func dialRaw(t *testing.T, s *Server) *rawClient {
	t.Helper()
	nc, err := s.Dial()
	must(t, err)
	return newRawClient(t, nc)
}

func loopback(t *testing.T) net.Listener {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	return l
}

func dialAddr(t *testing.T, addr net.Addr) *rawClient {
	nc, err := net.Dial(addr.Network(), addr.String())
	must(t, err)
	must(t, nc.SetDeadline(time.Now().Add(time.Minute)))
	return newRawClient(t, nc)
}

// listen serves on loopback without passwords, and returns a function that connects.
func listen(t *testing.T, s *Server) func() *rawClient {
	addr := serveOn(t, s, loopback(t), Access{Trust: true})
	return func() *rawClient { return dialAddr(t, addr) }
}

func serveOn(t *testing.T, s *Server, l net.Listener, access Access) net.Addr {
	done := make(chan error)
	go func() { done <- s.Serve(l, access) }()
	t.Cleanup(func() {
		s.Close()
		// A short test may end before Serve has begun.
		if err := <-done; !errors.Is(err, errClosed) {
			must(t, err)
		}
	})
	return l.Addr()
}

func startupMessage(pairs ...string) *pgproto3.StartupMessage {
	m := &pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "postgres"}}
	for pair := range slices.Chunk(pairs, 2) {
		m.Parameters[pair[0]] = pair[1]
	}
	return m
}

func (c *rawClient) login() *rawClient {
	c.t.Helper()
	c.send(startupMessage())
	c.expect("ReadyForQuery I")
	return c
}

func (c *rawClient) send(messages ...pgproto3.FrontendMessage) {
	c.t.Helper()
	for _, m := range messages {
		c.frontend.Send(m)
	}
	must(c.t, c.frontend.Flush())
}

// until reads up to a message of the given kind, or to "EOF".
func (c *rawClient) until(kind string) []string {
	c.t.Helper()
	var replies []string
	for {
		m, err := c.frontend.Receive()
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return append(replies, "EOF")
		}
		must(c.t, err)
		if key, ok := m.(*pgproto3.BackendKeyData); ok {
			c.key = pgproto3.CancelRequest{ProcessID: key.ProcessID, SecretKey: slices.Clone(key.SecretKey)}
		}
		reply := describeReply(m)
		if replies = append(replies, reply); strings.HasPrefix(reply, kind) {
			return replies
		}
	}
}

// expect reads up to the kind of the last prefix, and checks that replies with
// these prefixes came, in order.
func (c *rawClient) expect(prefixes ...string) {
	c.t.Helper()
	replies := c.until(strings.Fields(prefixes[len(prefixes)-1])[0])
	rest := replies
	for _, prefix := range prefixes {
		i := slices.IndexFunc(rest, func(reply string) bool { return strings.HasPrefix(reply, prefix) })
		if i < 0 {
			c.t.Fatalf("no %q in its place among\n%s", prefix, strings.Join(replies, "\n"))
		}
		rest = rest[i+1:]
	}
}

func (c *rawClient) query(sql string, prefixes ...string) {
	c.t.Helper()
	c.send(&pgproto3.Query{String: sql})
	c.expect(append(prefixes, "ReadyForQuery")...)
}
