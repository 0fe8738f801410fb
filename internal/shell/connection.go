package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/pgerr"
)

// The transaction states of a connection.
const (
	idle        = 'I'
	inBlock     = 'T'
	failedBlock = 'E'
)

// connect replaces the connection, and keeps the old one if it cannot.
func (s *shell) connect(ctx context.Context, config *pgconn.Config) error {
	config = config.Copy()
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "barge sql")
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { s.notice(n) }
	config.OnNotification = func(_ *pgconn.PgConn, n *pgconn.Notification) { s.notification(n) }
	conn, err := s.dial(ctx, config)
	if e, refused := errors.AsType[*pgconn.PgError](err); refused && e.Code == string(pgerr.InvalidPassword) {
		if typed, unasked := s.askPassword("Password for user " + config.User + ": "); unasked == nil {
			config.Password = typed
			conn, err = s.dial(ctx, config)
		}
	}
	if refusal, refused := errors.AsType[*pgconn.PgError](err); refused {
		err = &serverError{PgError: refusal}
	}
	if err != nil {
		return WithStatus(StatusNoDatabase, err)
	}
	if s.conn != nil {
		s.warnOfRollback("the connection was left")
		_ = s.conn.Close(ctx)
	}
	s.conn, s.Config = conn, config
	clear(s.types)
	return nil
}

func (s *shell) dial(ctx context.Context, config *pgconn.Config) (*pgconn.PgConn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.canceller.watch(cancel)
	defer s.canceller.watch(nil)
	return pgconn.ConnectConfig(ctx, config)
}

func (s *shell) database() string { return cmp.Or(s.Config.Database, s.Config.User) }

func (s *shell) user() string {
	return cmp.Or(s.conn.ParameterStatus("session_authorization"), s.Config.User)
}

func (s *shell) notice(n *pgconn.Notice) {
	// A failure to write stays in the output, for the statement to find.
	_ = s.stdout.w.Flush()
	// As psql does, show the context of errors only.
	n.Where = ""
	s.bar.Load().Aside(func() {
		Report(s.Stderr, &serverError{PgError: (*pgconn.PgError)(n), sql: s.running.sql, place: s.running.place})
	})
}

func (s *shell) notification(n *pgconn.Notification) {
	payload := ""
	if n.Payload != "" {
		payload = fmt.Sprintf(` with payload "%s"`, harmless(n.Payload))
	}
	fmt.Fprintf(s.aside(), "Asynchronous notification \"%s\"%s received from server process with PID %d.\n", harmless(n.Channel), payload, n.PID)
}

// canceller lets another goroutine stop what the shell is waiting for.
type canceller struct {
	// interrupted stays set until the next prompt.
	interrupted atomic.Bool
	// mu is held while a request to cancel is delivered, so that it cannot hit
	// the statement after the one that it was meant for.
	mu   sync.Mutex
	stop func()
}

func (c *canceller) watch(stop func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stop = stop
}

func (c *canceller) cancel() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stop != nil {
		c.stop()
	}
}

func (c *canceller) interrupt() {
	c.interrupted.Store(true)
	c.cancel()
}

// cancellable lets the canceller reach the statements that are sent until done is
// called. It fails if the user has interrupted already.
func (s *shell) cancellable() (done func(), err error) {
	conn := s.conn
	s.canceller.watch(func() {
		const patience = 5 * time.Second
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		if conn.CancelRequest(ctx) != nil {
			// The user must not be held by a server that is out of reach.
			_ = conn.Conn().Close()
		}
	})
	if s.canceller.interrupted.Load() {
		s.canceller.watch(nil)
		return nil, errInterrupted
	}
	return func() { s.canceller.watch(nil) }, nil
}

// fetch runs a query of the shell's own, with parameters as text.
func (s *shell) fetch(ctx context.Context, sql string, args ...string) (*pgconn.Result, error) {
	done, err := s.cancellable()
	if err != nil {
		return nil, err
	}
	defer done()
	params := make([][]byte, len(args))
	for i, arg := range args {
		params[i] = []byte(arg)
	}
	// A context that ends would close the connection.
	reader := s.conn.ExecParams(context.WithoutCancel(ctx), sql, params, nil, nil, nil)
	// Read leaves these out if there are no rows.
	fields := slices.Clone(reader.FieldDescriptions())
	result := reader.Read()
	if result.FieldDescriptions = fields; result.Err != nil {
		return nil, s.failure(result.Err)
	}
	return result, nil
}

// fetchAside is fetch for a query that the user did not ask for, whose failure
// must not abort their transaction.
func (s *shell) fetchAside(ctx context.Context, sql string, args ...string) (*pgconn.Result, error) {
	if s.conn.TxStatus() != inBlock {
		return s.fetch(ctx, sql, args...)
	}
	ctx = context.WithoutCancel(ctx)
	if err := s.conn.Exec(ctx, "SAVEPOINT barge_shell").Close(); err != nil {
		return nil, s.failure(err)
	}
	result, err := s.fetch(ctx, sql, args...)
	return result, errors.Join(err, s.conn.Exec(ctx, "ROLLBACK TO barge_shell; RELEASE barge_shell").Close())
}

// failure tells an error of the server from the loss of the connection.
func (s *shell) failure(err error) error {
	e, fromServer := errors.AsType[*pgconn.PgError](err)
	switch {
	case !fromServer:
		_ = s.conn.Close(context.Background())
		return WithStatus(StatusNoDatabase, fmt.Errorf("the connection was lost: %w", err))
	case s.conn.IsClosed():
		return WithStatus(StatusNoDatabase, &serverError{PgError: e})
	}
	return &serverError{PgError: e}
}
