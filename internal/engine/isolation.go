package engine

import (
	"context"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/storage/ssi"
	"github.com/barge/barge/pgerr"
)

// Isolation is an isolation level. Larger is stricter.
type Isolation uint8

// The levels.
const (
	ReadCommitted Isolation = iota
	RepeatableRead
	Serializable
)

// isolation is what a transaction sees of others.
type isolation struct {
	level                Isolation
	readOnly, deferrable bool
	// base is the first snapshot, above READ COMMITTED.
	base   *host.Snapshot
	serial *ssi.Txn
	// exported has the names of the snapshots that others may import.
	exported []string
}

// SetIsolation chooses the level, before the first snapshot. readOnly promises
// that the transaction will write only to temporary tables.
func (t *Txn) SetIsolation(level Isolation, readOnly, deferrable bool) error {
	if t.base != nil {
		return pgerr.New(pgerr.ActiveSQLTransaction, "SET TRANSACTION ISOLATION LEVEL must be called before any query")
	}
	t.level, t.readOnly, t.deferrable = level, readOnly, deferrable
	return nil
}

// Serializable returns where to report reads and writes. It is nil below
// SERIALIZABLE, and for a read-only transaction that can be in no anomaly.
func (t *Txn) Serializable() *ssi.Txn { return t.serial }

// Snapshot returns what a statement sees: the commits so far or, above READ
// COMMITTED, those before the transaction's first snapshot, with its own writes so
// far. The caller releases it.
func (t *Txn) Snapshot() *host.Snapshot {
	if t.level == ReadCommitted {
		return t.Latest()
	}
	t.takeBase()
	return t.storage.SnapshotSince(t.base)
}

// Prolong returns a snapshot that keeps all that a live one sees from being vacuumed.
func (t *Txn) Prolong(s *host.Snapshot) *host.Snapshot { return t.storage.SnapshotSince(s) }

// Latest is like Snapshot under READ COMMITTED, whatever the level. It is for
// constraint checks, index builds, rewrites and sizes.
func (t *Txn) Latest() *host.Snapshot { return t.storage.Snapshot() }

// FixSnapshot takes the first snapshot now. If the transaction is SERIALIZABLE
// READ ONLY DEFERRABLE, it waits for one with which it can never fail.
func (t *Txn) FixSnapshot(ctx context.Context) error {
	wait := func(owner any, done <-chan struct{}) error {
		return t.conn.locks.WaitAs(ctx, lock.ForSafety, done, owner.(*lock.Owner))
	}
	for t.takeBase(); t.serial != nil && t.readOnly && t.deferrable; t.takeBase() {
		safe, err := t.serial.AwaitSafety(wait)
		if err != nil {
			return err
		}
		t.serial.End(false)
		if t.serial = nil; !safe {
			t.endIsolation(false)
		}
	}
	return nil
}

func (t *Txn) takeBase() {
	switch {
	case t.base != nil:
	case t.level == RepeatableRead:
		t.base = t.Latest()
	case t.level == Serializable:
		t.serial = t.Engine().serializable.Begin(t.conn.locks, t.readOnly, func() { t.base = t.Latest() })
	}
}

// prepareSerializable reports the tables that the transaction has replaced or
// dropped as written, and asks whether it may commit.
func (t *Txn) prepareSerializable(changes []catalog.Change) error {
	var replaced []catalog.OID
	for _, c := range changes {
		rel, ok := c.Old.(*catalog.Relation)
		now, _ := c.New.(*catalog.Relation)
		retired := now != nil && now.Index != nil && now.Index.Retired
		switch {
		case !ok || c.New != nil && !retired:
		case rel.Index != nil:
			t.Engine().serializable.DropIndex(rel.Index.Table, rel.OID)
			// What the transaction wrote after the drop has met no read through the index.
			if t.changes != nil && t.changes.HasChanged(rel.Index.Table) {
				replaced = append(replaced, rel.Index.Table)
			}
		default:
			replaced = append(replaced, rel.OID)
		}
	}
	if t.serial == nil {
		return nil
	}
	for id := range t.newest {
		replaced = append(replaced, id)
	}
	for _, id := range replaced {
		if err := t.serial.WriteTable(id); err != nil {
			return err
		}
	}
	return t.serial.Prepare()
}

func (t *Txn) endIsolation(committed bool) {
	if t.serial != nil {
		t.serial.End(committed)
	}
	if t.base != nil {
		t.base.Release()
	}
	t.base, t.serial = nil, nil
	t.endExports()
}
