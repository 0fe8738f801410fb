package command

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

func (x *execution) lockTables(ctx context.Context, s *ir.LockTable) error {
	if err := x.Session.RequireBlock(s.Command()); err != nil {
		return err
	}
	seen := map[catalog.OID]bool{}
	for _, name := range s.Tables {
		rel, err := x.lockFound(s, func(mode lock.Mode) (*catalog.Relation, error) {
			return x.catalog().GuardedRelation(ctx, name, mode, lockGuard(s.Mode))
		})
		switch {
		case err != nil:
			return err
		case rel == nil:
			return x.missing(name, catalog.ErrNoRelation(name))
		case !lockable(rel):
			return pgerr.New(pgerr.WrongObjectType, `cannot lock relation "%s"`, rel.Name).
				WithDetail("Only tables and views can be locked.")
		}
		if err := x.lockSources(ctx, s, rel, seen); err != nil {
			return err
		}
	}
	return nil
}

// lockGuard asks for a privilege with which some statement would take as strong a lock.
func lockGuard(mode lock.Mode) catalog.Guard {
	enough := catalog.MayMaintain | catalog.MayUpdate | catalog.MayDelete | catalog.MayTruncate
	if mode <= lock.RowExclusive {
		enough |= catalog.MayInsert
	}
	if mode <= lock.AccessShare {
		enough |= catalog.MaySelect
	}
	return catalog.Needing(enough)
}

func lockable(rel *catalog.Relation) bool {
	return rel.Kind == catalog.Table || rel.Kind == catalog.View
}

// lockSources locks what a view reads, through other views too.
func (x *execution) lockSources(ctx context.Context, s *ir.LockTable, rel *catalog.Relation, seen map[catalog.OID]bool) error {
	for pending := []*catalog.Relation{rel}; len(pending) > 0; pending = pending[1:] {
		if pending[0].Kind != catalog.View {
			continue
		}
		rights := x.schema().Rights()
		if !pending[0].IsSecurityInvoker() {
			rights = rights.OfOwner(pending[0])
		}
		for _, id := range pending[0].Uses {
			if source := x.relation(id); source != nil && lockable(source) {
				if err := lockGuard(s.Mode)(rights, source); err != nil {
					return err
				}
			}
			if seen[id] {
				continue
			}
			seen[id] = true
			source, err := x.lockFound(s, func(mode lock.Mode) (*catalog.Relation, error) { return x.catalog().RelationByID(ctx, id, mode) })
			if err != nil {
				return err
			}
			if source != nil {
				pending = append(pending, source)
			}
		}
	}
	return nil
}

// lockFound locks what find returns, if that can be locked.
func (x *execution) lockFound(s *ir.LockTable, find func(lock.Mode) (*catalog.Relation, error)) (*catalog.Relation, error) {
	for locked := catalog.OID(0); ; {
		rel, err := find(lock.None)
		switch {
		case rel == nil || !lockable(rel) || rel.OID == locked:
			return rel, err
		case !s.NoWait:
			return find(s.Mode)
		case !x.Txn.TryLock(rel.OID, s.Mode):
			return nil, pgerr.New(pgerr.LockNotAvailable, `could not obtain lock on relation "%s"`, rel.Name)
		}
		// The name may have passed to another relation before the lock was taken.
		locked = rel.OID
	}
}
