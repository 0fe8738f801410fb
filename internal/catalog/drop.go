package catalog

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/storage/lock"
)

// Casualty is an object, or a part of one, that a drop removes.
type Casualty struct {
	Object Object
	// Column is the id of the column that loses its default, the index of the check
	// that a domain loses, or WholeObject.
	Column int
	// Typed is set if the column itself goes, with its type.
	Typed bool
	// Needs is the dropped object that this one depends on. It is nil for the
	// objects that were named, and for what goes with its table.
	Needs Object
}

// Casualties locks, and returns, some objects and everything that depends on
// them. Each comes before its dependents, in the order of PostgreSQL's reports.
func (t *Txn) Casualties(ctx context.Context, named []Object) ([]Casualty, error) {
	w := dropWalk{txn: t, seen: map[part]bool{}}
	isNamed := map[OID]bool{}
	for _, o := range named {
		isNamed[o.ID()] = true
		if err := w.visit(ctx, whole(o.ID())); err != nil {
			return nil, err
		}
	}
	// A default that goes with its table or its column needs no mention.
	found := slices.DeleteFunc(w.found, func(c Casualty) bool {
		return c.Column != WholeObject && (w.seen[whole(c.Object.ID())] || !c.Typed && w.seen[part{c.Object.ID(), c.Column, true}])
	})
	for i, c := range found {
		if isNamed[c.Object.ID()] || w.seen[whole(ownerOf(c.Object))] {
			found[i].Needs = nil
		}
	}
	slices.Reverse(found)
	return found, nil
}

type dropWalk struct {
	txn   *Txn
	seen  map[part]bool
	found []Casualty
}

// A dropStep is a casualty with the dependents that are yet to be visited.
type dropStep struct {
	Casualty
	dependents []part
}

// visit walks depth first with a stack of its own, since users choose the depth.
func (w *dropWalk) visit(ctx context.Context, root part) error {
	stack, err := w.enter(ctx, nil, root, nil)
	for err == nil && len(stack) > 0 {
		top := &stack[len(stack)-1]
		if len(top.dependents) == 0 {
			w.found = append(w.found, top.Casualty)
			stack = stack[:len(stack)-1]
			continue
		}
		next := top.dependents[0]
		top.dependents = top.dependents[1:]
		stack, err = w.enter(ctx, stack, next, top.Object)
	}
	return err
}

// enter locks a part that depends on an object and pushes it, unless it has been
// seen, or has gone or let go of that object by the time that the lock is granted.
func (w *dropWalk) enter(ctx context.Context, stack []dropStep, p part, on Object) ([]dropStep, error) {
	if w.seen[p] {
		return stack, nil
	}
	// Statements lock tables alone, not their indexes and constraints.
	for _, table := range tablesOf(w.txn.Object(p.id)) {
		if _, err := w.txn.Lock(ctx, table, lock.AccessExclusive); err != nil {
			return stack, err
		}
	}
	o, err := w.txn.Lock(ctx, p.id, lock.AccessExclusive)
	if o == nil || on != nil && !slices.Contains(needs(o), Dependency{p.column, p.typed, on.ID()}) {
		return stack, err
	}
	w.seen[p] = true
	step := dropStep{Casualty: Casualty{o, p.column, p.typed, on}}
	if p.column == WholeObject {
		step.dependents = slices.Collect(w.txn.image().dependentsOf(p.id))
	}
	return append(stack, step), nil
}

// Remove drops an object on which nothing depends, or will once the transaction
// has made its other changes. The caller has locked it against those of others.
func (t *Txn) Remove(id OID) { t.set(id, nil) }

// Drop removes what Casualties has returned.
func (t *Txn) Drop(casualties []Casualty) {
	for _, c := range casualties {
		id := c.Object.ID()
		if c.Column == WholeObject {
			t.set(id, nil)
			continue
		}
		r := t.Object(id).(*Relation).Clone()
		r.Rules[c.Column].Default, r.Rules[c.Column].DefaultUses = "", nil
		t.set(id, r)
	}
}
