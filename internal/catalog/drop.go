package catalog

import (
	"context"
	"fmt"
	"slices"

	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// Part is an object, or something within one that can be dropped by itself.
type Part struct {
	Object Object
	// Column is the id of a column, the index of a domain's check, or WholeObject.
	Column int
	// Typed is set for the column itself, and clear for its default.
	Typed bool
}

// Whole returns the part that is all of an object.
func Whole(o Object) Part { return Part{Object: o, Column: WholeObject} }

func (p Part) key() part { return part{p.Object.ID(), p.Column, p.Typed} }

// Casualty is a part that a drop removes.
type Casualty struct {
	Part
	// Needs is the dropped part that this one depends on. Its Object is nil for what
	// was named, and for what goes with its table or its column.
	Needs Part
}

// Casualties is CasualtiesOf for whole objects, where nothing else uses their types.
func (t *Txn) Casualties(ctx context.Context, named []Object) ([]Casualty, error) {
	parts := make([]Part, len(named))
	for i, o := range named {
		parts[i] = Whole(o)
	}
	return t.CasualtiesOf(ctx, parts, func(string, OID, bool) ([]int, error) { return nil, nil })
}

// CasualtiesOf locks, and returns, some parts and everything that depends on them.
// Each comes before its dependents, in the order of PostgreSQL's reports.
func (t *Txn) CasualtiesOf(ctx context.Context, named []Part, reads ColumnFinder) ([]Casualty, error) {
	w := dropWalk{txn: t, reads: reads, seen: map[part]bool{}, expected: map[part]bool{}}
	for _, p := range named {
		w.expected[p.key()] = true
		if err := w.visit(ctx, p.key()); err != nil {
			return nil, err
		}
	}
	// What goes as a piece of its table or its column needs no mention.
	found := slices.DeleteFunc(w.found, func(c Casualty) bool {
		return c.Column != WholeObject && (w.seen[whole(c.Object.ID())] || !c.Typed && w.seen[part{c.Object.ID(), c.Column, true}])
	})
	for i, c := range found {
		t, isTrigger := c.Object.(*Trigger)
		if w.expected[c.key()] || isState(c.Object) || w.seen[whole(ownerOf(c.Object))] || isTrigger && w.seen[whole(t.From)] {
			found[i].Needs = Part{}
		}
	}
	slices.Reverse(found)
	return found, nil
}

type dropWalk struct {
	txn   *Txn
	reads ColumnFinder
	// expected has the parts that go without CASCADE.
	seen, expected map[part]bool
	found          []Casualty
}

// A dropStep is a casualty with the dependents that are yet to be visited.
type dropStep struct {
	Casualty
	dependents []part
}

// visit walks depth first with a stack of its own, since users choose the depth.
func (w *dropWalk) visit(ctx context.Context, root part) error {
	stack, err := w.enter(ctx, nil, root, Part{})
	for err == nil && len(stack) > 0 {
		top := &stack[len(stack)-1]
		if len(top.dependents) == 0 {
			w.found = append(w.found, top.Casualty)
			stack = stack[:len(stack)-1]
			continue
		}
		next := top.dependents[0]
		top.dependents = top.dependents[1:]
		if err = work.Err(ctx); err == nil {
			stack, err = w.enter(ctx, stack, next, top.Part)
		}
	}
	return err
}

// enter locks a part that depends on another and pushes it, unless it has been
// seen, or has gone or let go of the other by the time that the lock is granted.
func (w *dropWalk) enter(ctx context.Context, stack []dropStep, p part, on Part) ([]dropStep, error) {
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
	if o == nil || on.Object != nil && !on.Typed && !slices.Contains(needs(o), Dependency{p.column, p.typed, on.Object.ID()}) {
		return stack, err
	}
	w.seen[p] = true
	rel, isRelation := o.(*Relation)
	// A generated column does not outlive its expression.
	if isRelation && p.column != WholeObject && !p.typed && rel.Rules[p.column].Generated != "" {
		if p.typed = true; w.seen[p] {
			return stack, nil
		}
		w.seen[p] = true
	}
	step := dropStep{Casualty: Casualty{Part{o, p.column, p.typed}, on}}
	if p.column == WholeObject {
		step.dependents = slices.Collect(w.txn.image().dependentsOf(p.id))
	} else if p.typed {
		step.dependents, err = w.usersOf(rel, p.column)
	}
	return append(stack, step), err
}

func (w *dropWalk) usersOf(rel *Relation, column int) (parts []part, err error) {
	own, others, err := w.txn.ColumnUsers(rel, column, w.reads)
	for _, p := range slices.Backward(others) {
		parts = append(parts, p.key())
	}
	for _, o := range own {
		parts, w.expected[whole(o.ID())] = append(parts, whole(o.ID())), true
	}
	return parts, err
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
		switch o := t.Object(id).(type) {
		case *Type:
			// Positions shift as checks go.
			o, check := o.Clone(), c.Object.(*Type).Checks[c.Column]
			o.Checks = slices.DeleteFunc(o.Checks, func(other DomainCheck) bool { return other.OID == check.OID })
			t.set(id, o)
			t.forgetComments(id, CheckSubject(check))
		case *Relation:
			o = o.Clone()
			o.Rules[c.Column].Default, o.Rules[c.Column].DefaultUses = "", nil
			if c.Typed {
				o.Schema.Columns[c.Column], o.Rules[c.Column] = droppedColumn(o.Schema.Columns[c.Column], c.Column), ColumnRules{}
				t.forgetComments(id, ColumnSubject(c.Column), NotNullSubject(c.Column))
				t.forgetColumnAccess(id, c.Column)
			}
			t.set(id, o)
		}
	}
}

// droppedColumn returns what is left of a column: enough to step over its stored
// values, and nothing that keeps a user's type from being dropped.
func droppedColumn(c tableam.Column, id int) tableam.Column {
	t := c.Type.WithMod(sqltype.NoMod)
	if t.Category == sqltype.Enum {
		t = sqltype.Int8
	} else if t.Kind == sqltype.Bytes && t.Size < 0 {
		t = sqltype.Bytea
	}
	return tableam.Column{Name: fmt.Sprintf("........pg.dropped.%d........", id+1), Type: t, Dropped: true, Storage: c.Storage}
}
