package session

import (
	"context"
	"time"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// state is where a session stands with its transaction:
//
//	         any request             BEGIN            error
//	idle  ---------------> implicit ------->  block  -------> failed
//	  ^                       |                 |               |
//	  +-----------------------+-----------------+---------------+
//	     end of Query, Sync,     COMMIT, ROLLBACK   COMMIT, ROLLBACK
//	     COMMIT, ROLLBACK, error
//
// ROLLBACK TO SAVEPOINT leads from failed back to block.
type state uint8

const (
	idle state = iota
	implicit
	block
	failed
)

type transaction struct {
	state state
	// grouped marks an implicit transaction of several statements, in which SET
	// LOCAL and SET TRANSACTION make sense.
	grouped bool
	// alone marks an implicit transaction that must end with its one statement.
	alone bool
	// queried is set by the first query, which fixes the transaction's modes.
	queried bool
	// inRoutine is set while a routine runs a statement that acts on the session.
	inRoutine        bool
	savepoints       []savepoint
	transactionAlarm alarm
	// opening is the settings with which the transaction began.
	opening *values
	// txn is nil until a statement needs the database.
	txn                            *engine.Txn
	transactionTime, statementTime int64
	// statementStart is statementTime with the monotonic clock.
	statementStart time.Time
}

var errFailed = pgerr.New(pgerr.InFailedSQLTransaction,
	"current transaction is aborted, commands ignored until end of transaction block")

// Status returns the protocol's letter for the transaction state: I outside a
// transaction, T inside one, and E inside a block that has failed.
func (s *Session) Status() byte {
	switch s.state {
	case implicit, block:
		return 'T'
	case failed:
		return 'E'
	}
	return 'I'
}

// Sync commits what has run since the last Sync, unless a block is open.
func (s *Session) Sync(ctx context.Context) error {
	return s.request(func() error { return s.commitImplicit(ctx) })
}

// Fail undoes the transaction after an error, as far as its last savepoint. A block
// stays open, and refuses every statement until the client ends it or rolls back.
func (s *Session) Fail() {
	inBlock := s.state == block || s.state == failed
	if n := len(s.savepoints); n > 0 {
		s.rollbackTo(n - 1)
	} else {
		s.rollback()
	}
	if inBlock {
		s.state = failed
	}
}

// startStatement notes the time of a request, and opens a transaction for it.
func (s *Session) startStatement(text string) {
	s.text, s.statementStart = text, time.Now()
	if s.statementTime = datum.TimestampFromTime(s.statementStart); s.state == idle {
		s.open(s.statementTime)
	}
	s.reportRunning()
}

// begin opens the next transaction of a request, if the last has ended.
func (s *Session) begin() {
	if s.state == idle {
		s.beginAt(s.statementTime)
	}
}

func (s *Session) beginAt(now int64) {
	s.open(now)
	s.backend.Update(func(status *activity.Status) { status.TransactionStart = now })
}

func (s *Session) open(now int64) {
	s.state, s.transactionTime = implicit, now
	s.settings.begin()
	s.opening = s.settings.current
	s.applyTimeouts()
}

func (s *Session) engineTxn() *engine.Txn {
	if s.txn == nil {
		s.txn = s.conn.Begin()
	}
	return s.txn
}

// beforeQuery fixes the modes and the snapshot of the transaction, unless an
// earlier query has. As in PostgreSQL, that comes before the query's table locks.
func (s *Session) beforeQuery(ctx context.Context) error {
	if s.queried {
		return nil
	}
	if err := s.fixModes(); err != nil {
		return err
	}
	return s.txn.FixSnapshot(ctx)
}

// importSnapshot does the same with another transaction's snapshot.
func (s *Session) importSnapshot(name string) error {
	if s.warnOutsideBlock("SET TRANSACTION"); s.queried || len(s.savepoints) > 0 {
		return pgerr.New(pgerr.ActiveSQLTransaction, "SET TRANSACTION SNAPSHOT must be called before any query")
	}
	if err := s.fixModes(); err != nil {
		return err
	}
	return s.txn.ImportSnapshot(name)
}

func (s *Session) fixModes() error {
	s.queried = true
	modes := s.settings.current
	if len(s.savepoints) > 0 {
		// READ ONLY that was set after a savepoint ends with it.
		modes = s.savepoints[0].current
	}
	return s.engineTxn().SetIsolation(modes.isolation, modes.readOnly, modes.deferrable)
}

func (s *Session) commitImplicit(ctx context.Context) error {
	if s.state != implicit {
		return nil
	}
	return s.commit(ctx)
}

func (s *Session) commit(ctx context.Context) error {
	s.closePortals()
	// Whatever goes wrong from here on ends the block. Deferred triggers may make savepoints
	// of their own, which the session and the engine must number alike.
	if s.state = implicit; len(s.savepoints) > 0 {
		s.savepoints = nil
		s.txn.Release(0)
	}
	if s.txn != nil {
		defer s.conn.Statement.Set(s.conn.Statement.Context())
		s.conn.Statement.Set(ctx) // which has no statement_timeout
		if err := s.txn.CheckDeferred(ctx); err != nil {
			return err
		}
	}
	var err error
	if txn := s.detach(); txn != nil {
		err = txn.Commit()
	}
	if s.backend.EndTransaction(err == nil); err != nil {
		return err
	}
	s.settings.commit()
	s.cursors.Commit()
	return nil
}

func (s *Session) rollback() {
	if s.inTransaction() {
		defer s.backend.EndTransaction(false)
	}
	s.settings.rollback()
	s.cursors.Rollback()
	if txn := s.detach(); txn != nil {
		txn.Abort()
	}
}

// detach makes the session idle, and returns the transaction for the caller to end.
func (s *Session) detach() *engine.Txn {
	s.closePortals()
	s.transactionAlarm.stop()
	txn := s.txn
	s.state, s.txn, s.copyIn, s.savepoints = idle, nil, nil, nil
	s.grouped, s.alone, s.queried = false, false, false
	// An idle session would otherwise hold all that its last transaction made.
	s.context = nil
	s.routines.Rest()
	return txn
}

func (s *Session) closePortals() {
	for name := range s.portals {
		s.ClosePortal(name)
	}
}

func errNoBlock(statement string) error {
	return pgerr.New(pgerr.NoActiveSQLTransaction, "%s can only be used in transaction blocks", statement)
}

func (s *Session) beginBlock(modes []ir.Mode) error {
	if s.state == block {
		s.warn(pgerr.ActiveSQLTransaction, "there is already a transaction in progress")
	}
	if err := s.setModes("", modes, true); err != nil {
		return err
	}
	s.state = block
	return nil
}

func (s *Session) endBlock(ctx context.Context, end *ir.End) (tag string, err error) {
	if s.state == implicit {
		if end.Chain {
			return "", errNoBlock(end.Command() + " AND CHAIN")
		}
		s.warn(pgerr.NoActiveSQLTransaction, "there is no transaction in progress")
	}
	previous := s.settings.current
	if s.state == failed && len(s.savepoints) == 0 {
		previous = s.opening
	}
	if end.Commit && s.state != failed {
		tag, err = "COMMIT", s.commit(ctx)
	} else {
		tag = "ROLLBACK"
		s.rollback()
	}
	if err != nil || !end.Chain {
		return tag, err
	}
	s.begin()
	err = s.beginBlock(previous.modes())
	s.opening = s.settings.current
	return tag, err
}

// setModes sets the characteristics of this transaction or, with the prefix
// "default_", of later ones.
func (s *Session) setModes(prefix string, modes []ir.Mode, local bool) error {
	for _, m := range modes {
		if err := s.set(prefix+m.Setting, m.Value, local); err != nil {
			return err
		}
	}
	return nil
}

// warnOutsideBlock warns of a statement whose effect ends as soon as it does.
func (s *Session) warnOutsideBlock(statement string) {
	if s.state == implicit && !s.grouped && !s.inRoutine {
		s.warn(pgerr.NoActiveSQLTransaction, "%s can only be used in transaction blocks", statement)
	}
}
