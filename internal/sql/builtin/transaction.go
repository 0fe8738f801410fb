package builtin

import (
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/sqltype"
)

// addTransaction adds the advisory locks and the transaction's id.
func addTransaction(t *table) {
	for suffix, mode := range map[string]lock.Mode{"": lock.Exclusive, "_shared": lock.Share} {
		add := func(name string, result sqltype.Type, f func(*row, lock.Tag) (bool, error)) {
			kernel := ints(func(r *row) (int64, error) {
				ok, err := f(r, advisoryTag(r))
				return flag(ok && result == tBool), err
			})
			t.fn(name+suffix, of(tInt8), result, kernel, volatile, serial)
			t.fn(name+suffix, of(tInt4, tInt4), result, kernel, volatile, serial)
		}
		add("pg_advisory_lock", tVoid, func(r *row, tag lock.Tag) (bool, error) { return r.Session.Locks().Pin(r.Ctx, tag, mode, true) })
		add("pg_try_advisory_lock", tBool, func(r *row, tag lock.Tag) (bool, error) { return r.Session.Locks().Pin(r.Ctx, tag, mode, false) })
		add("pg_advisory_unlock", tBool, func(r *row, tag lock.Tag) (bool, error) { return r.Session.Unlock(tag, mode), nil })
		add("pg_advisory_xact_lock", tVoid, func(r *row, tag lock.Tag) (bool, error) { return r.Session.Locks().Acquire(r.Ctx, tag, mode) })
		add("pg_try_advisory_xact_lock", tBool, func(r *row, tag lock.Tag) (bool, error) { return r.Session.Locks().Try(r.Ctx, tag, mode) })
	}
	t.fn("pg_advisory_unlock_all", nil, tVoid, ints(func(r *row) (int64, error) {
		r.Session.Locks().UnpinAll()
		return 0, nil
	}), volatile, serial)
	t.fn("txid_current", nil, tInt8, transactionID(true), stable, serial)
	t.fn("txid_current_if_assigned", nil, tInt8, transactionID(false), stable, serial)
}

func advisoryTag(r *row) lock.Tag {
	if r.has(1) {
		return lock.Tag{Kind: lock.AdvisoryPair, ID: uint64(r.int(0))<<32 | uint64(uint32(r.int(1)))}
	}
	return lock.Tag{Kind: lock.Advisory, ID: uint64(r.int(0))}
}

func transactionID(assign bool) ir.Kernel {
	return ints(func(r *row) (int64, error) {
		id, err := r.Session.TransactionID(assign)
		if id == 0 {
			r.setNull()
		}
		return id, err
	})
}
