package command

import (
	"context"
	"maps"
	"slices"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// refreshStale refreshes what is stale among a view and those that it reads, or with a zero
// root among all views, from one snapshot.
func (x *execution) refreshStale(ctx context.Context, root catalog.OID) error {
	found, base, err := x.lockStale(ctx, root)
	if err != nil {
		return err
	}
	defer base.Release()
	for _, view := range found.denied {
		x.Session.Notify(Warning, pgerr.New(pgerr.Warning, `permission denied to refresh "%s", skipping it`, view.Name))
	}
	for _, view := range found.due {
		// A function that an earlier refresh has called may have altered or dropped it.
		if view = x.relation(view.OID); view == nil || !x.stillStale(view, base) {
			continue
		}
		if err := x.refreshView(ctx, view, base); err != nil {
			return x.inRefreshOf(view, err)
		}
	}
	return nil
}

// stillStale is false for a view whose inputs came out of their refreshes as they were.
func (x *execution) stillStale(view *catalog.Relation, base *host.Snapshot) bool {
	now := x.Txn.Prolong(base)
	defer now.Release()
	return x.Txn.Stale(view, now)
}

func (x *execution) inRefreshOf(view *catalog.Relation, err error) error {
	return pgerr.From(err).WithWhere("refresh of %s", x.describeObject(view))
}

// lockStale returns the stale views, locked, with a snapshot that was taken after the locks
// and under which no others are stale. The caller releases it.
//
// Views are locked in order of id. When more have become stale meanwhile it lets go of all
// and starts again, since to wait for one out of order could deadlock with another call.
func (x *execution) lockStale(ctx context.Context, root catalog.OID) (staleViews, *host.Snapshot, error) {
	locked, unlock := map[catalog.OID]*catalog.Relation{}, func() {}
	for {
		snapshot, err := x.newSnapshot(ctx)
		if err != nil {
			return staleViews{}, nil, err
		}
		found, err := x.findStale(ctx, root, snapshot)
		before := len(locked)
		for _, view := range found.due {
			locked[view.OID] = view
		}
		if err == nil && len(locked) == before {
			return found, snapshot, nil
		}
		if snapshot.Release(); err != nil {
			return staleViews{}, nil, err
		}
		unlock()
		unlock = x.schema().MarkLocks()
		if err := x.lockToRefresh(ctx, locked); err != nil {
			return staleViews{}, nil, err
		}
	}
}

// lockToRefresh locks some views and then, by binding their queries, what they read. A
// snapshot that is taken afterwards sees any TRUNCATE or rewrite that this has waited for.
func (x *execution) lockToRefresh(ctx context.Context, views map[catalog.OID]*catalog.Relation) error {
	ids := slices.Sorted(maps.Keys(views))
	for _, id := range ids {
		if _, err := x.schema().Lock(ctx, id, lock.Exclusive); err != nil {
			return x.inRefreshOf(views[id], err)
		}
	}
	for _, id := range ids {
		if view := x.relation(id); view != nil {
			if _, err := bind.ViewQuery(ctx, x.storedEnv(), view); err != nil {
				return x.inRefreshOf(view, err)
			}
		}
	}
	return nil
}

// staleViews has the views that the role may refresh, each after those that it reads, and
// those that it may not.
type staleViews struct{ due, denied []*catalog.Relation }

func (x *execution) findStale(ctx context.Context, root catalog.OID, snapshot tableam.Snapshot) (found staleViews, _ error) {
	roots, err := x.viewsNamed(root)
	if err != nil {
		return found, err
	}
	rights := x.schema().Rights()
	for _, view := range x.inputsFirst(roots, snapshot) {
		switch {
		case ctx.Err() != nil:
			return found, work.Err(ctx)
		case !x.Txn.Stale(view, snapshot):
		case rights.Has(view, catalog.MayMaintain):
			found.due = append(found.due, view)
		case root != 0:
			return found, catalog.ErrDenied(view)
		default:
			found.denied = append(found.denied, view)
		}
	}
	return found, nil
}

// viewsNamed returns the materialized view with an id, or for zero all of them.
func (x *execution) viewsNamed(id catalog.OID) (views []*catalog.Relation, _ error) {
	if id != 0 {
		view, err := x.matview(id)
		return []*catalog.Relation{view}, err
	}
	for _, o := range x.schema().Objects() {
		if view, ok := o.(*catalog.Relation); ok {
			views = append(views, view)
		}
	}
	return views, nil
}

// inputsFirst returns the materialized views among some relations and all that those read,
// each after its inputs. Functions and plain views can make a cycle, which it cuts.
func (x *execution) inputsFirst(roots []*catalog.Relation, snapshot tableam.Snapshot) (order []*catalog.Relation) {
	seen := map[catalog.OID]bool{}
	type step struct {
		view   *catalog.Relation
		inputs []catalog.OID
	}
	// The stack is its own, since users choose the depth.
	var stack []step
	enter := func(view *catalog.Relation) {
		if view != nil && view.Kind == catalog.MaterializedView && !seen[view.OID] && !x.isOthersTemporary(view) {
			seen[view.OID], stack = true, append(stack, step{view, x.Txn.ViewInputs(view, snapshot)})
		}
	}
	for _, root := range roots {
		for enter(root); len(stack) > 0; {
			if top := &stack[len(stack)-1]; len(top.inputs) == 0 {
				order, stack = append(order, top.view), stack[:len(stack)-1]
			} else {
				next := top.inputs[0]
				top.inputs = top.inputs[1:]
				enter(x.relation(next))
			}
		}
	}
	return order
}
