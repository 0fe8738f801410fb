// Package pgwire serves sessions over version 3.0 of PostgreSQL's protocol, on
// sockets and on in-process connections.
//
// Each connection has one goroutine, which reads a message, has the session act
// on it and buffers the reply. The buffer is sent when it fills and whenever the
// client may be waiting, so a result of any size takes bounded memory. Other
// goroutines only cancel a connection's contexts and expire its deadlines.
//
// A connection waits in the lobby until it has logged in, which its listener's Access
// governs, and only then takes one of the slots. Until then it can send only small
// messages, and only for authentication_timeout.
//
// Server.mu and the locks of the lobby, the slots and a pipe are leaves. Under conn.mu
// only a deadline is set.
package pgwire

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// Config configures a Server. The zero Config has the default settings and
// logs nothing.
type Config struct {
	Settings *session.Config
	// Logger is told of connections, errors and statements, but of no value in them.
	Logger *slog.Logger
}

// Server serves one engine to any number of listeners and in-process clients.
type Server struct {
	traffic work.Traffic
	engine  *engine.Engine
	config  Config
	// ctx ends when the server closes.
	ctx     context.Context
	stop    context.CancelCauseFunc
	running sync.WaitGroup
	lobby   lobby
	slots   slots

	// mu orders the start of a goroutine with Close.
	mu sync.Mutex
}

var (
	errShutdown = pgerr.New(pgerr.AdminShutdown, "%s", activity.ErrTerminated.Message)
	errClosed   = pgerr.New(pgerr.CannotConnectNow, "the database is closed")
)

// NewServer returns a server for an engine, which the caller closes afterwards. It starts
// the refreshes in the background, which end with the engine.
func NewServer(e *engine.Engine, config Config) (*Server, error) {
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	if config.Settings == nil {
		var err error
		if config.Settings, err = session.NewConfig(); err != nil {
			return nil, err
		}
	}
	if err := config.Settings.Check(e); err != nil {
		return nil, err
	}
	s := &Server{engine: e, config: config}
	most := config.Settings.MaxConnections()
	s.lobby.capacity, s.slots.free, s.slots.reserved = 2*most+lobbySlack, most, config.Settings.ReservedConnections()
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	e.SetEvaluator(session.Evaluator(config.Settings))
	e.SetRefresher(session.Refresher(config.Settings))
	return s, nil
}

// Close stops the listeners, cancels running statements, rolls back open
// transactions and tells the clients. It returns when every session has ended.
func (s *Server) Close() {
	s.mu.Lock()
	s.stop(errShutdown)
	s.mu.Unlock()
	s.running.Wait()
}

// enter counts a goroutine that Close must wait for, unless it is too late.
func (s *Server) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return false
	}
	s.running.Add(1)
	return true
}

// Serve accepts connections until the server closes, and then returns nil. It
// closes the listener.
func (s *Server) Serve(l net.Listener, access Access) error {
	defer l.Close()
	if err := access.Check(l.Addr()); err != nil {
		return err
	}
	if !s.enter() {
		return errClosed
	}
	defer s.running.Done()
	defer context.AfterFunc(s.ctx, work.Contained(func() { l.Close() }))()
	for {
		nc, err := l.Accept()
		switch {
		case err == nil:
			s.start(s.ctx, nc, access)
		case s.ctx.Err() != nil:
			return nil
		case !isTemporary(err):
			return pgerr.New(pgerr.ConnectionFailure, "could not accept a connection: %w", err)
		default:
			s.config.Logger.Warn("could not accept a connection", "error", err)
			select {
			case <-time.After(acceptRetry):
			case <-s.ctx.Done():
			}
		}
	}
}

// acceptRetry is the pause after running out of file descriptors.
const acceptRetry = 100 * time.Millisecond

func isTemporary(err error) bool {
	var t interface{ Temporary() bool }
	return errors.As(err, &t) && t.Temporary()
}

// Dial returns an in-process connection, on which the client starts with a
// startup message as on a socket. Closing it cancels its running statement.
func (s *Server) Dial() (net.Conn, error) {
	ctx, hangUp := context.WithCancelCause(s.ctx)
	client, server := newPipe(func() { hangUp(errConnectionLost) })
	if !s.start(ctx, server, Access{Trust: true}) {
		return nil, errClosed
	}
	return client, nil
}

// start serves a connection until ctx ends, or closes it if the server has closed.
func (s *Server) start(ctx context.Context, nc net.Conn, access Access) bool {
	if !s.enter() {
		nc.Close()
		return false
	}
	c := newConn(ctx, s, nc, access)
	if !c.inProcess() {
		s.lobby.enter(c)
		s.running.Go(work.Contained(c.watch))
	}
	go work.Contained(func() {
		defer s.running.Done()
		defer nc.Close()
		defer s.lobby.leave(c)
		s.logInternal(work.Protect(func() error {
			c.serve()
			return nil
		}))
	})()
	return true
}

func (s *Server) logInternal(err error) {
	if e := pgerr.From(err); e != nil && (e.Code == pgerr.InternalError || e.Code == pgerr.DataCorrupted) {
		s.config.Logger.Error(e.Message, "sqlstate", string(e.Code), "detail", e.Detail)
	}
}
