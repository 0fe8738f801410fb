package catalog

import (
	"context"

	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// CheckAcyclic fails if a new descriptor would make a materialized view depend on itself.
// It locks the queries of the materialized views that it follows, so that two transactions
// cannot each make half of a cycle. Those locks hold up neither readers nor refreshes.
func (t *Txn) CheckAcyclic(ctx context.Context, view *Relation) error {
	lockQuery := func(id OID, mode lock.Mode) error {
		_, err := t.locks.Acquire(ctx, lock.Tag{Kind: lock.Name, ID: uint64(id)}, mode)
		return err
	}
	if err := lockQuery(view.OID, lock.Exclusive); err != nil {
		return err
	}
	seen := map[OID]bool{}
	for queue := []Object{view}; len(queue) > 0; queue = queue[1:] {
		user := queue[0]
		for _, d := range needs(user) {
			// A default or a check can be added afterwards, so it puts no order on objects.
			if seen[d.On] || d.Column != WholeObject && !d.Typed {
				continue
			}
			if seen[d.On] = true; d.On == view.OID {
				err := pgerr.New(pgerr.InvalidObjectDefinition, `materialized view "%s" cannot depend on itself`, view.Name)
				if user.ID() != view.OID {
					err = err.WithDetail(`It would do so through %s "%s".`, kindOf(user), NameOf(user))
				}
				return err
			}
			if input, ok := t.Object(d.On).(*Relation); ok && input.Kind == MaterializedView {
				if err := lockQuery(d.On, lock.Share); err != nil {
					return err
				}
			}
			if used := t.Object(d.On); used != nil {
				queue = append(queue, used)
			}
		}
	}
	return nil
}
