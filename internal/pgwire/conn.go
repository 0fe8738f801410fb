package pgwire

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// conn is one client's connection.
type conn struct {
	server *Server
	// nc is the socket or the pipe. Once tls is set, in and out go through that.
	nc     net.Conn
	access Access
	tls    *tls.Conn
	// certificate is the one that the client was shown.
	certificate *x509.Certificate
	// user and database are what the client asked for.
	user, database string
	// ctx ends when the connection must.
	ctx     context.Context
	end     context.CancelCauseFunc
	in      *input
	out     *output
	session *session.Session

	// binding is the last Bind, whose memory the next one reuses.
	binding session.Binding

	// skipping is set from an error in the extended protocol until Sync.
	skipping bool
	// answered is set when the client has had all its replies, so that its next
	// message starts a new request.
	answered bool

	mu sync.Mutex
	// request is the context of the messages that the client is waiting on.
	request       context.Context
	cancelRequest context.CancelFunc
	// canceledBefore is the position in the input that a cancellation reaches.
	canceledBefore int64
	// relaying is set while the connection waits for notifications, and woken once one has come.
	relaying, woken bool
}

var errConnectionLost = pgerr.New(pgerr.ConnectionFailure, "connection to client lost")

func newConn(ctx context.Context, s *Server, nc net.Conn, access Access) *conn {
	quick := quicken(nc)
	c := &conn{server: s, nc: nc, access: access, in: newInput(quick), out: &output{nc: quick}}
	c.ctx, c.end = context.WithCancelCause(s.traffic.Into(ctx))
	c.request, c.cancelRequest = context.WithCancel(c.ctx)
	return c
}

func (c *conn) serve() {
	defer c.end(errConnectionLost)
	defer context.AfterFunc(c.ctx, work.Contained(func() { _ = c.nc.SetDeadline(time.Now()) }))()

	err := work.Protect(c.run)
	if err != nil && c.ctx.Err() != nil {
		err = context.Cause(c.ctx)
	}
	if c.session != nil {
		c.server.logInternal(c.session.Close(err))
		c.server.slots.release()
	}
	c.logEnd(err)
	c.farewell(err)
}

func (c *conn) inProcess() bool {
	_, ok := c.nc.(*pipe)
	return ok
}

// run returns nil when the client is done, and otherwise why it is being cut off.
func (c *conn) run() error {
	if err := c.startup(); err != nil || c.session == nil {
		return err
	}
	c.in.memory = c.session.Backend().Memory
	for c.broken() == nil {
		if c.session.Listening() {
			if c.relay(); c.broken() != nil {
				break
			}
		}
		kind, err := c.in.next()
		if err != nil || kind == 'X' {
			return err
		}
		c.session.Wake()
		if err := c.handle(kind); err != nil {
			return err
		}
	}
	return c.broken()
}

// broken reports why the connection cannot go on.
func (c *conn) broken() error {
	switch {
	case c.ctx.Err() != nil:
		return context.Cause(c.ctx)
	case c.in.err != nil:
		return c.in.err
	}
	return c.out.err
}

// handle acts on a message whose header has been read. Only an error that ends
// the connection is returned; others go to the client.
func (c *conn) handle(kind byte) error {
	// A client sends COPY data until it reads that the COPY has failed.
	if kind == 'd' || kind == 'c' || kind == 'f' || c.skipping && kind != 'S' {
		return nil
	}
	body, err := c.in.body()
	if err == nil {
		err = c.dispatch(c.requestContext(), kind, body)
	} else if c.in.skip() != nil {
		return c.in.err
	}
	if err != nil {
		if cause := c.broken(); cause != nil {
			return cause
		}
		c.session.Fail()
		c.logFailure(err)
		c.out.sendError("ERROR", pgerr.From(err))
	}
	if kind == 'Q' || kind == 'S' || kind == 'F' {
		c.ready()
	} else {
		c.skipping = err != nil
	}
	return nil
}

func (c *conn) dispatch(ctx context.Context, kind byte, body []byte) error {
	switch kind {
	case 'Q':
		return c.logged(func() error { return c.query(ctx, body) })
	case 'P':
		return c.parse(ctx, body)
	case 'B':
		return c.bind(ctx, body)
	case 'D':
		return c.describe(body)
	case 'E':
		return c.logged(func() error { return c.execute(ctx, body) })
	case 'C':
		return c.close(body)
	case 'S':
		return c.session.Sync(ctx)
	case 'H':
		c.answered = true
		return c.out.flush()
	}
	return pgerr.Unsupported("the function call protocol")
}

// ready ends a request. A failure to send is found by broken.
func (c *conn) ready() {
	if c.session.Listening() {
		c.sendNotifications()
	}
	c.reportSettings()
	c.out.sendBytes('Z', c.session.Status())
	c.skipping, c.answered = false, true
	c.session.Idle()
	if !c.session.Suspended() {
		c.server.traffic.Count()
	}
	_ = c.out.flush()
	if p, ok := c.nc.(*pipe); ok {
		p.in.setAnswered(c.in.position)
	}
}

func (c *conn) reportSettings() {
	for name, value := range c.session.Changes() {
		c.out.send(&pgproto3.ParameterStatus{Name: name, Value: value})
	}
}

// requestContext returns the context for the message just read. A cancellation
// that came while the client was waiting for nothing is forgotten.
func (c *conn) requestContext() context.Context {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.answered && c.request.Err() != nil && c.in.position > c.canceledBefore {
		c.request, c.cancelRequest = context.WithCancel(c.ctx)
	}
	c.answered = false
	return c.request
}

// Cancel interrupts the running request, from any goroutine. In process it also
// reaches a request that has been sent but not yet read, so it is never lost.
func (c *conn) Cancel() {
	var sent int64
	if p, ok := c.nc.(*pipe); ok {
		sent = p.in.total()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.canceledBefore = max(c.canceledBefore, sent)
	c.cancelRequest()
}

// Terminate ends the connection, from any goroutine, and tells the client why.
func (c *conn) Terminate(cause error) { c.end(cause) }

func malformed(err error) error {
	return pgerr.New(pgerr.ProtocolViolation, "invalid message format").WithDetail("%v.", err)
}

func (c *conn) query(ctx context.Context, body []byte) error {
	var m pgproto3.Query
	if err := m.Decode(body); err != nil {
		return malformed(err)
	}
	return c.session.Query(ctx, m.String)
}

func (c *conn) parse(ctx context.Context, body []byte) error {
	var m pgproto3.Parse
	if err := m.Decode(body); err != nil {
		return malformed(err)
	}
	if err := checkName(m.Name); err != nil {
		return err
	}
	if err := c.session.Parse(ctx, m.Name, m.Query, m.ParameterOIDs); err != nil {
		return err
	}
	c.out.send(&pgproto3.ParseComplete{})
	return nil
}

func (c *conn) bind(ctx context.Context, body []byte) error {
	defer func() { clear(c.binding.Params) }()
	if err := readBinding(body, &c.binding); err != nil {
		return err
	}
	if err := c.session.Bind(ctx, c.binding); err != nil {
		return err
	}
	c.out.send(&pgproto3.BindComplete{})
	return nil
}

func (c *conn) describe(body []byte) error {
	var m pgproto3.Describe
	if err := m.Decode(body); err != nil {
		return malformed(err)
	}
	var fields []session.Field
	var err error
	switch m.ObjectType {
	case 'S':
		fields, err = c.describeParams(m.Name)
	case 'P':
		fields, err = c.session.DescribePortal(m.Name)
	default:
		err = pgerr.New(pgerr.ProtocolViolation, "invalid DESCRIBE message subtype %d", m.ObjectType)
	}
	switch {
	case err != nil:
		return err
	case fields == nil:
		c.out.send(&pgproto3.NoData{})
	default:
		c.Fields(fields)
	}
	return nil
}

func (c *conn) describeParams(statement string) ([]session.Field, error) {
	params, fields, err := c.session.DescribeStatement(statement)
	if err != nil {
		return nil, err
	}
	if len(params) > maxParams {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "a prepared statement can have at most %d parameters", maxParams)
	}
	oids := make([]uint32, len(params))
	for i, t := range params {
		oids[i] = uint32(t.ID())
	}
	c.out.send(&pgproto3.ParameterDescription{ParameterOIDs: oids})
	return fields, nil
}

func (c *conn) execute(ctx context.Context, body []byte) error {
	r := reader{rest: body}
	portal, limit := r.name(c.binding.Portal), int32(r.integer(4))
	if err := r.end(); err != nil {
		return err
	}
	return c.session.Execute(ctx, portal, int(limit))
}

func (c *conn) close(body []byte) error {
	var m pgproto3.Close
	if err := m.Decode(body); err != nil {
		return malformed(err)
	}
	switch m.ObjectType {
	case 'S':
		c.session.CloseStatement(m.Name)
	case 'P':
		c.session.ClosePortal(m.Name)
	default:
		return pgerr.New(pgerr.ProtocolViolation, "invalid CLOSE message subtype %d", m.ObjectType)
	}
	c.out.send(&pgproto3.CloseComplete{})
	return nil
}
