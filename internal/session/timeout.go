package session

import (
	"context"
	"time"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// timeouts are the settings that limit time. Zero means no limit.
type timeouts struct {
	statement, lock, transaction, idleInTransaction, idle time.Duration
}

var (
	errTransactionTimeout       = pgerr.New(pgerr.TransactionTimeout, "terminating connection due to transaction timeout")
	errIdleInTransactionTimeout = pgerr.New(pgerr.IdleInTransactionSessionTimeout, "terminating connection due to idle-in-transaction timeout")
	errIdleTimeout              = pgerr.New(pgerr.IdleSessionTimeout, "terminating connection due to idle-session timeout")
)

// A timing lasts as long as one statement's context.
type timing struct {
	current *work.Current
	cancel  context.CancelFunc
}

// withTimeout applies statement_timeout, and makes the context the connection's.
func (s *Session) withTimeout(ctx context.Context) (context.Context, timing) {
	t := timing{current: &s.conn.Statement}
	if timeout := s.settings.current.timeouts.statement; timeout > 0 {
		ctx, t.cancel = context.WithTimeout(ctx, timeout)
	}
	// The workers of a suspended portal run on, and must not stop with another statement.
	if s.coroutines == 0 {
		t.current.Set(ctx)
	}
	return ctx, t
}

func (t timing) stop() {
	if t.current.Set(context.Background()); t.cancel != nil {
		t.cancel()
	}
}

// applyTimeouts puts lock_timeout, temp_file_limit and transaction_timeout into force, within a
// transaction. The last keeps its deadline when it is merely changed.
func (s *Session) applyTimeouts() {
	t := &s.settings.current.timeouts
	s.conn.Locks().SetTimeout(t.lock)
	s.conn.SetTempFileLimit(s.settings.current.tempFileLimit)
	if t.transaction == 0 {
		s.transactionAlarm.stop()
	} else if s.transactionAlarm.timer == nil {
		s.transactionAlarm.set(t.transaction, s.client, errTransactionTimeout)
	}
}

// Idle says that the client has had all its replies. Its next message must come
// within the idle timeout that applies, and be announced with Wake.
func (s *Session) Idle() {
	s.reportResting()
	if t := &s.settings.current.timeouts; s.state == idle {
		s.idleAlarm.set(t.idle, s.client, errIdleTimeout)
	} else {
		s.idleAlarm.set(t.idleInTransaction, s.client, errIdleInTransactionTimeout)
	}
}

// Wake ends the time that began with Idle.
func (s *Session) Wake() { s.idleAlarm.stop() }

// An alarm ends the connection unless it is stopped in time.
type alarm struct{ timer *time.Timer }

func (a *alarm) set(after time.Duration, client Client, cause error) {
	if a.stop(); after > 0 {
		a.timer = time.AfterFunc(after, work.Contained(func() { client.Terminate(cause) }))
	}
}

func (a *alarm) stop() {
	if a.timer != nil {
		a.timer.Stop()
		a.timer = nil
	}
}
