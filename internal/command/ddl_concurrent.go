package command

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// CONCURRENTLY moves an index one state at a time, holding its table in a mode
// that keeps out other DDL alone:
//
//	absent -> maintained -> valid -> maintained -> retired -> absent
//
// Each state is committed, and then whoever may still act on the one before is
// waited for. A crash or a cancellation in between leaves an index that is not
// valid, for DROP INDEX or REINDEX.

// announce commits, and waits for those who hold one of the tables in a mode
// that conflicts with the given one. The first table stays locked.
func (x *execution) announce(ctx context.Context, mode lock.Mode, tables ...catalog.OID) error {
	if err := x.Txn.CommitAndContinue(context.WithoutCancel(ctx), tables[0]); err != nil {
		return err
	}
	for _, id := range tables {
		if err := x.Txn.WaitForLockers(ctx, id, mode); err != nil {
			return err
		}
	}
	return nil
}

// buildConcurrently adds a placed index and fills it. The caller makes it valid.
func (x *execution) buildConcurrently(ctx context.Context, index *catalog.Relation) error {
	table := index.Index.Table
	index.Index.Valid = false
	if err := x.schema().Put(ctx, index); err != nil {
		return err
	}
	if err := x.Txn.Reset(index); err != nil {
		return err
	}
	if err := x.Txn.CommitAndContinue(ctx, table); err != nil {
		return err
	}
	err := x.Txn.WaitForLockers(ctx, table, lock.Share)
	if err == nil {
		// A writer that did not know the index may have changed a key within a chain
		// to which another had given an entry, so the entries so far are worthless.
		err = x.Txn.Reset(index)
	}
	if err == nil {
		if err := x.Txn.CommitAndContinue(context.WithoutCancel(ctx), table); err != nil {
			return err
		}
		err = x.Txn.WaitForLockers(ctx, table, lock.Share)
	}
	if err == nil {
		err = x.maintainAs(ctx, index, func(s *engine.Statement) error { return s.FillIndex(ctx, x.relation(table), index) })
	}
	if err != nil {
		x.abandon(ctx, index)
	}
	return err
}

// abandon removes an index whose concurrent build has failed.
func (x *execution) abandon(ctx context.Context, index *catalog.Relation) {
	if cleanup := x.removeConcurrently(ctx, index.OID, lock.Share); cleanup != nil {
		x.Session.Notify(Warning, pgerr.New(pgerr.Warning, `index "%s" is left invalid`, index.Name).
			WithDetail("Removing it failed: %s.", pgerr.From(cleanup).Message).WithHint("Use DROP INDEX or REINDEX INDEX."))
	}
}

// removeConcurrently drops an index that nobody reads, and commits. Those who may
// be using it hold its table in a mode that conflicts with the given one.
func (x *execution) removeConcurrently(ctx context.Context, id catalog.OID, mode lock.Mode) error {
	table, always := x.relation(id).Index.Table, context.WithoutCancel(ctx)
	if err := x.edit(always, id, func(r *catalog.Relation) { r.Index.Retired = true }); err != nil {
		return err
	}
	if err := x.announce(ctx, mode, table); err != nil {
		return err
	}
	if _, err := x.schema().Lock(ctx, id, lock.AccessExclusive); err != nil {
		return err
	}
	x.schema().Remove(id)
	return x.Txn.CommitAndContinue(always, table)
}

func (x *execution) dropConcurrently(ctx context.Context, s *ir.Drop) error {
	if err := x.Session.RequireOwnTransaction("DROP INDEX CONCURRENTLY"); err != nil {
		return err
	}
	switch {
	case len(s.Targets) > 1:
		return pgerr.New(pgerr.FeatureNotSupported, "DROP INDEX CONCURRENTLY does not support dropping multiple objects")
	case s.Cascade:
		return pgerr.New(pgerr.FeatureNotSupported, "DROP INDEX CONCURRENTLY does not support CASCADE")
	}
	o, err := x.relationToDrop(ctx, s, s.Targets[0])
	if o == nil {
		return err
	}
	index := o.(*catalog.Relation)
	if err := x.checkSeparable([]catalog.Object{index}); err != nil {
		return err
	}
	var blockers []catalog.Casualty
	for _, c := range x.foreignKeysOn(index) {
		blockers = append(blockers, catalog.Casualty{Part: catalog.Whole(c), Needs: catalog.Whole(index)})
	}
	if err := x.reportDependents(false, []catalog.Part{catalog.Whole(index)}, blockers); err != nil {
		return err
	}
	if err := x.edit(ctx, index.OID, func(r *catalog.Relation) { r.Index.Valid, r.Index.Clustered = false, false }); err != nil {
		return err
	}
	if err := x.announce(ctx, lock.AccessExclusive, index.Index.Table); err != nil {
		return err
	}
	return x.removeConcurrently(ctx, index.OID, lock.AccessExclusive)
}

func (x *execution) foreignKeysOn(index *catalog.Relation) []*catalog.Constraint {
	all := slices.Clone(x.relation(index.Index.Table).ReferencedBy)
	return slices.DeleteFunc(all, func(c *catalog.Constraint) bool { return c.Index != index.OID })
}

// rebuildConcurrently builds a copy of an index, and lets it take its place.
func (x *execution) rebuildConcurrently(ctx context.Context, old *catalog.Relation) (err error) {
	if old.Index.Deferrable {
		// While two indexes stand for the key, one has no constraint to defer by.
		return pgerr.Unsupported("REINDEX CONCURRENTLY of a deferrable key").WithDetail(`Index "%s" enforces one.`, old.Name)
	}
	fresh := old.Clone()
	fresh.Index.Clustered, fresh.Index.Retired = false, false
	if err := x.claimDefault(ctx, fresh, old.Name, "", "ccnew", nil); err != nil {
		return err
	}
	if fresh.OID, err = x.schema().NewID(ctx); err != nil {
		return err
	}
	if err := x.buildConcurrently(ctx, fresh); err != nil {
		return err
	}
	users := []catalog.OID{old.Index.Table}
	for _, c := range x.foreignKeysOn(old) {
		if _, err := x.schema().Lock(ctx, c.Table, lock.ShareUpdateExclusive); err != nil {
			x.abandon(ctx, fresh)
			return err
		}
		users = append(users, c.Table)
	}
	if err := x.swapIndexes(ctx, old, fresh.OID); err != nil {
		return err
	}
	if err := x.announce(ctx, lock.AccessExclusive, users...); err != nil {
		return err
	}
	return x.removeConcurrently(ctx, old.OID, lock.AccessExclusive)
}

// swapIndexes gives a filled copy the name and the constraints of an index.
func (x *execution) swapIndexes(ctx context.Context, old *catalog.Relation, fresh catalog.OID) error {
	retiring := old.Clone()
	retiring.Index.Valid, retiring.Index.Clustered = false, false
	if err := x.claimDefault(ctx, retiring, old.Name, "", "ccold", nil); err != nil {
		return err
	}
	if err := x.schema().Put(ctx, retiring); err != nil {
		return err
	}
	err := x.edit(ctx, fresh, func(r *catalog.Relation) {
		r.Name, r.Index.Valid, r.Index.Clustered = old.Name, true, old.Index.Clustered
	})
	if err != nil {
		return err
	}
	for _, c := range append(x.foreignKeysOn(old), x.keyOf(old)) {
		if c == nil {
			continue
		}
		moved := *c
		moved.Index = fresh
		if err := x.schema().Put(ctx, &moved); err != nil {
			return err
		}
	}
	return nil
}
