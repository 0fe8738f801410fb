package sysview

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// A lockTarget is what a row of pg_locks is about. Its kind says which fields apply.
type lockTarget struct {
	kind     waitEvent
	database catalog.OID
	address
	// virtual and writeID name a transaction.
	virtual string
	writeID uint64
}

// lockRow is a row of pg_locks.
type lockRow struct {
	lockTarget
	process int32
	// transaction is the virtual id of the holder's.
	transaction string
	mode        lock.Mode
	// since is zero if the lock is granted.
	since int64
}

func processOf(o *lock.Owner) int32 { return int32(o.ID()) }

// targetOf reports false for a lock on a name, which PostgreSQL does not have. It would wait
// for the transaction that has taken the name.
func (s *Source) targetOf(tag lock.Tag) (_ lockTarget, ok bool) {
	t := lockTarget{database: catalog.OID(tag.Database), address: address{id: catalog.OID(tag.ID)}}
	switch tag.Kind {
	case lock.Advisory, lock.AdvisoryPair:
		t.kind, t.catalog, t.position = advisoryLock, catalog.OID(tag.ID>>32), choose(tag.Kind == lock.Advisory, 1, 2)
	case lock.Shared:
		t.kind, t.catalog = objectLock, choose[catalog.OID](s.Txn.Engine().SiblingByID(t.id) != nil, databaseCatalog, roleCatalog)
	case lock.Object:
		// What another transaction is creating is most likely a relation.
		t.kind, t.catalog = relationLock, classCatalog
		if o := s.objectIn(t.database, t.id); o != nil && catalogOf(o) != classCatalog {
			t.kind, t.catalog = objectLock, catalogOf(o)
		}
	default:
		return t, false
	}
	return t, true
}

func (s *Source) objectIn(database, id catalog.OID) catalog.Object {
	switch e := s.Txn.Engine().SiblingByID(database); e {
	case nil:
		return nil
	case s.Txn.Engine():
		return s.Catalog.Object(id)
	default:
		return e.Committed().Object(id)
	}
}

func (s *Source) eventOf(w lock.Wait) waitEvent {
	switch w.Cause {
	case lock.ForSafety:
		return safeSnapshot
	case lock.ForHolder:
		return virtualLock
	case lock.ForLock:
		if t, ok := s.targetOf(w.Tag); ok {
			return t.kind
		}
	}
	return transactionLock
}

// locks shows, as PostgreSQL does, each transaction as holding a lock on itself, and a wait
// for its end as a request for that lock.
func locks(s *Source) (rows []lockRow) {
	held, waits := s.Txn.Engine().Locks()
	statuses := map[int32]activity.Status{}
	virtual := func(process int32) string { return fmt.Sprintf("%d/%d", process, statuses[process].Transaction+1) }
	add := func(t lockTarget, process int32, mode lock.Mode, since int64) {
		rows = append(rows, lockRow{t, process, virtual(process), mode, since})
	}
	for _, b := range s.Txn.Engine().Backends().All() {
		status := b.Status()
		if statuses[b.ProcessID] = status; status.TransactionStart != 0 {
			add(lockTarget{kind: virtualLock, virtual: virtual(b.ProcessID)}, b.ProcessID, lock.Exclusive, 0)
		}
		if status.WriteID != 0 {
			add(lockTarget{kind: transactionLock, writeID: status.WriteID}, b.ProcessID, lock.Exclusive, 0)
		}
	}
	for _, h := range held {
		if t, ok := s.targetOf(h.Tag); ok {
			add(t, processOf(h.Owner), h.Mode, 0)
		}
	}
	for _, w := range waits {
		process, blocker, since := processOf(w.Owner), processOf(w.Blockers[0]), datum.TimestampFromTime(w.Since)
		switch event, id := s.eventOf(w), statuses[blocker].WriteID; {
		case event == safeSnapshot:
		case event == transactionLock && id != 0:
			add(lockTarget{kind: transactionLock, writeID: id}, process, lock.Share, since)
		case event == transactionLock || event == virtualLock:
			add(lockTarget{kind: virtualLock, virtual: virtual(blocker)}, process, lock.Share, since)
		default:
			t, _ := s.targetOf(w.Tag)
			add(t, process, w.Mode, since)
		}
	}
	slices.SortStableFunc(rows, func(a, b lockRow) int {
		return cmp.Or(cmp.Compare(a.process, b.process), cmp.Compare(a.catalog, b.catalog), cmp.Compare(a.id, b.id))
	})
	return rows
}

func defineLocks() {
	of := func(c column[lockRow], kinds ...waitEvent) column[lockRow] {
		return when(func(l lockRow) bool { return slices.Contains(kinds, l.kind) }, c)
	}
	id := func(l lockRow) catalog.OID { return l.id }
	define(view[lockRow]{oid: 12073, name: "pg_locks", own: locks, columns: []column[lockRow]{
		text("locktype", func(l lockRow) string { return l.kind.name }),
		of(oid("database", func(l lockRow) catalog.OID { return l.database }), relationLock, objectLock, advisoryLock),
		of(oid("relation", id), relationLock),
		null[lockRow]("page", sqltype.Int4),
		null[lockRow]("tuple", sqltype.Int2),
		text("virtualxid", func(l lockRow) string { return l.virtual }),
		of(xid("transactionid", func(_ *Source, l lockRow) uint64 { return l.writeID }), transactionLock),
		of(oid("classid", func(l lockRow) catalog.OID { return l.catalog }), objectLock, advisoryLock),
		of(oid("objid", id), objectLock, advisoryLock),
		of(number("objsubid", sqltype.Int2, func(l lockRow) int { return l.position }), objectLock, advisoryLock),
		text("virtualtransaction", func(l lockRow) string { return l.transaction }),
		number("pid", sqltype.Int4, func(l lockRow) int32 { return l.process }),
		text("mode", func(l lockRow) string { return l.mode.String() }),
		flag("granted", func(l lockRow) bool { return l.since == 0 }),
		never[lockRow]("fastpath"),
		moment("waitstart", func(l lockRow) int64 { return l.since }),
	}})

	for name, safety := range map[string]bool{"pg_blocking_pids": false, "pg_safe_snapshot_blocking_pids": true} {
		provide(name, 1, []sqltype.Type{sqltype.Int4}, sqltype.Int4.ArrayOf(), func(c call, out *vector.Vector) error {
			var blockers []int
			for _, w := range c.Txn.Engine().LockWaits() {
				if int(processOf(w.Owner)) == c.int(0) && (w.Cause == lock.ForSafety) == safety {
					blockers = each(w.Blockers, func(o *lock.Owner) int { return int(processOf(o)) })
				}
			}
			out.SetBytes(c.row, datum.AppendIntList(nil, 1, blockers))
			return nil
		}).volatile()
	}
}
