package session

import (
	"time"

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
	// opening is the settings with which the transaction began.
	opening *values
	// txn is nil until a statement needs the database.
	txn                            *engine.Txn
	transactionTime, statementTime int64
}

var errFailed = pgerr.New(pgerr.InFailedSQLTransaction,
	"current transaction is aborted, commands ignored until end of transaction block")

// Status returns the protocol's letter for the transaction state: I outside a
// block, T inside one, and E inside one that has failed.
func (s *Session) Status() byte {
	switch s.state {
	case block:
		return 'T'
	case failed:
		return 'E'
	}
	return 'I'
}

// Sync commits what has run since the last Sync, unless a block is open.
func (s *Session) Sync() error { return s.request(s.commitImplicit) }

// Fail undoes the transaction after an error. A block stays open, and refuses
// every statement until the client ends it.
func (s *Session) Fail() {
	inBlock := s.state == block || s.state == failed
	s.rollback()
	if inBlock {
		s.state = failed
	}
}

// startStatement notes the time of a request, and opens a transaction for it.
func (s *Session) startStatement() {
	s.statementTime = datum.TimestampFromTime(time.Now())
	s.begin()
}

func (s *Session) begin() {
	if s.state == idle {
		s.state, s.transactionTime = implicit, s.statementTime
		s.settings.begin()
		s.opening = s.settings.current
	}
}

func (s *Session) commitImplicit() error {
	if s.state != implicit {
		return nil
	}
	return s.commit()
}

func (s *Session) commit() error {
	if txn := s.detach(); txn != nil {
		if err := txn.Commit(); err != nil {
			return err
		}
	}
	s.settings.commit()
	return nil
}

func (s *Session) rollback() {
	s.settings.rollback()
	if txn := s.detach(); txn != nil {
		txn.Abort()
	}
}

// detach makes the session idle, and returns the transaction for the caller to end.
func (s *Session) detach() *engine.Txn {
	for name := range s.portals {
		s.ClosePortal(name)
	}
	txn := s.txn
	s.state, s.grouped, s.txn, s.copyIn = idle, false, nil, nil
	return txn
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

func (s *Session) endBlock(end *ir.End) (tag string, err error) {
	if s.state == implicit {
		if end.Chain {
			return "", pgerr.New(pgerr.NoActiveSQLTransaction, "%s AND CHAIN can only be used in transaction blocks", end.Command())
		}
		s.warn(pgerr.NoActiveSQLTransaction, "there is no transaction in progress")
	}
	previous := s.settings.current
	if s.state == failed {
		previous = s.opening
	}
	if end.Commit && s.state != failed {
		tag, err = "COMMIT", s.commit()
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
	if s.state == implicit && !s.grouped {
		s.warn(pgerr.NoActiveSQLTransaction, "%s can only be used in transaction blocks", statement)
	}
}
