package catalog

import "maps"

// A Savepoint is a transaction's changes up to some moment.
type Savepoint struct{ state Txn }

// Savepoint returns the present moment.
func (t *Txn) Savepoint() Savepoint { return Savepoint{t.copy()} }

// RollbackTo undoes the changes since a savepoint, which can be used again. What
// others have committed meanwhile is laid over its image on the next look.
func (t *Txn) RollbackTo(s Savepoint) { *t = s.state.copy() }

func (t *Txn) copy() Txn {
	c := *t
	c.changes, c.shared.changes = maps.Clone(t.changes), maps.Clone(t.shared.changes)
	return c
}
