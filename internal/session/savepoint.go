package session

import (
	"slices"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// savepoint is the session's part of one. The engine's has the same number.
type savepoint struct {
	name             string
	current, pending *values
	// lastPortal is the number of the last portal that was made before it.
	lastPortal uint64
	cursors    uint64
	claim      *mem.Claim
}

func (s *Session) runSavepoint(c *ir.Savepoint) error {
	if s.state == implicit {
		statement := [...]string{"SAVEPOINT", "RELEASE SAVEPOINT", "ROLLBACK TO SAVEPOINT"}[c.Action]
		return errNoBlock(statement)
	}
	if c.Action == ir.DefineSavepoint {
		claim, err := s.backend.Memory.Claim(savepointBytes)
		if err == nil {
			number := s.savepoint(c.Name)
			s.savepoints[number].claim = claim
		}
		return err
	}
	for i, point := range slices.Backward(s.savepoints) {
		if point.name != c.Name {
			continue
		}
		if c.Action == ir.ReleaseSavepoint {
			s.release(i)
		} else {
			s.rollbackTo(i)
			s.state = block
		}
		return nil
	}
	return pgerr.New(pgerr.InvalidSavepointSpecification, `savepoint "%s" does not exist`, c.Name)
}

// savepoint adds a savepoint, and returns its number.
func (s *Session) savepoint(name string) int {
	s.engineTxn().Savepoint()
	s.savepoints = append(s.savepoints, savepoint{name, s.settings.current, s.settings.pending, s.lastPortal, s.cursors.Mark(), nil})
	return len(s.savepoints) - 1
}

// release keeps every setting but the transaction's modes.
func (s *Session) release(number int) {
	if before := s.savepoints[number].current; before.readOnly != s.settings.current.readOnly {
		s.settings.current = s.settings.current.withModesOf(before)
	}
	s.savepoints = slices.Delete(s.savepoints, number, len(s.savepoints))
	s.txn.Release(number)
}

func (s *Session) rollbackTo(number int) {
	point := s.savepoints[number]
	for name, p := range s.portals {
		if p.number > point.lastPortal {
			s.ClosePortal(name)
		}
	}
	s.cursors.CloseSince(point.cursors)
	s.savepoints, s.copyIn = slices.Delete(s.savepoints, number+1, len(s.savepoints)), nil
	s.settings.current, s.settings.pending = point.current, point.pending
	s.applyTimeouts()
	s.txn.RollbackTo(number)
}
