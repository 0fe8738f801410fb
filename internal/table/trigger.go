package table

import (
	"context"
	"slices"
	"sync"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Triggers is the way up to the layer that runs functions.
type Triggers interface {
	// Fire calls a trigger's function, and appends the row that it returns, or NULL, to out.
	Fire(ctx context.Context, f *Firing, out *vector.Vector) error
	// NewRowStore returns an empty store for rows of some types.
	NewRowStore(types []sqltype.Type) RowStore
}

// Firing is one call of a trigger.
type Firing struct {
	Trigger  *catalog.Trigger
	Relation *catalog.Relation
	Event    catalog.Events
	// Snapshot is that of the statement on whose behalf it runs.
	Snapshot tableam.Snapshot
	// Old and New each have one value of the relation's row type, or are nil.
	Old, New *vector.Vector
	// Role is the one that an AFTER trigger runs as, and zero for others.
	Role catalog.OID
	// InAction is set if the trigger runs in the midst of a foreign key's action.
	InAction bool

	series *series
}

// Skipped is the outcome for a row that a trigger has left as it was.
const Skipped tableam.Result = 255

// ErrTriggeredChange returns the error for a row that could not be "updated" or
// "deleted", because the statement's own triggers or functions got there first.
func ErrTriggeredChange(verb string) error {
	return pgerr.New(pgerr.TriggeredDataChangeViolation, "tuple to be %s was already modified by an operation triggered by the current command", verb).
		WithHint("Consider using an AFTER trigger instead of a BEFORE trigger to propagate changes to other rows.")
}

// Watch fires the triggers of one relation for one INSERT, UPDATE, DELETE, MERGE, COPY,
// TRUNCATE or foreign key action.
type Watch struct {
	statement *Statement
	rel       *catalog.Relation
	// assigned has the positions of the columns that UPDATE OF looks for.
	assigned []int
	// series has one for each event, in the order of their BEFORE STATEMENT triggers.
	series []*series

	// mu guards the logs of the series and spans, for the parts of a load.
	mu    sync.Mutex
	spans []*span
}

// Watch fires the BEFORE STATEMENT triggers for some events. Until End, the writers and
// changers that the statement opens for rel fire its row triggers. assigned has the
// positions of the columns that an update names.
func (s *Statement) Watch(ctx context.Context, rel *catalog.Relation, events catalog.Events, assigned []int) (*Watch, error) {
	w := &Watch{statement: s, rel: rel}
	if err := w.assign(ctx, assigned); err != nil {
		return nil, err
	}
	for _, event := range [...]catalog.Events{catalog.OnInsert, catalog.OnUpdate, catalog.OnDelete, catalog.OnTruncate} {
		if events&event == 0 {
			continue
		}
		r, begun := s.root().seriesOf(rel, event, s.options.Role)
		if w.series = append(w.series, r); begun {
			continue
		}
		due, err := w.statementTriggers(ctx, catalog.Before, event)
		if err == nil {
			err = r.fireEach(ctx, s, due)
		}
		if err != nil {
			return nil, err
		}
	}
	s.watches = append(s.watches, w)
	return w, nil
}

// assign notes the assigned columns, with the generated ones that follow from them.
func (w *Watch) assign(ctx context.Context, assigned []int) error {
	w.assigned = assigned
	live := w.rel.LiveColumns()
	for _, t := range w.rel.Triggers {
		for _, id := range t.Columns {
			sql := w.rel.Rules[id].Generated
			if sql == "" || len(assigned) == 0 {
				continue
			}
			ev, err := w.statement.options.Compiler.Compile(ctx, &Expressions{Relation: w.rel, Canonical: []string{sql}})
			if err != nil {
				return err
			}
			// A BEFORE trigger may change any column.
			if w.rel.HasRowTrigger(catalog.Before, catalog.OnUpdate) || slices.ContainsFunc(ev.Reads(), func(at int) bool { return slices.Contains(assigned, at) }) {
				w.assigned = union(w.assigned, []int{slices.Index(live, id)})
			}
			ev.Close()
		}
	}
	return nil
}

// End queues the AFTER triggers, for the end of the statement.
func (w *Watch) End(ctx context.Context) error {
	s := w.statement
	s.watches = slices.DeleteFunc(s.watches, func(other *Watch) bool { return other == w })
	s.root().use(w.rel.OID)
	slices.SortStableFunc(w.spans, func(a, b *span) int { return a.part - b.part })
	queue := &s.triggered
	if slices.ContainsFunc(w.series, (*series).precedesChecks) {
		queue = &s.early
	}
	for _, rows := range w.spans {
		*queue, rows.series.spans = append(*queue, rows), append(rows.series.spans, rows)
	}
	for _, r := range slices.Backward(w.series) {
		due, err := w.statementTriggers(ctx, catalog.After, r.event)
		if err != nil {
			return err
		}
		if len(due) > 0 {
			r.ending = &ending{r, due}
			s.triggered = append(s.triggered, r.ending)
		}
	}
	return nil
}

// watchOf returns the innermost watch of a relation, or nil.
func (s *Statement) watchOf(rel *catalog.Relation) *Watch {
	for _, w := range slices.Backward(s.watches) {
		if w.rel == rel {
			return w
		}
	}
	return nil
}

// on returns the series of an event, or nil. w may be nil.
func (w *Watch) on(event catalog.Events) *series {
	for i := 0; w != nil && i < len(w.series); i++ {
		if w.series[i].event == event {
			return w.series[i]
		}
	}
	return nil
}

// wants reports whether a trigger fires for an event, unless its condition says otherwise.
func (w *Watch) wants(t *catalog.Trigger, event catalog.Events) bool {
	if t.Events&event == 0 || !t.Enabled.Fires(w.statement.options.Replica) {
		return false
	}
	return event != catalog.OnUpdate || len(t.Columns) == 0 || slices.ContainsFunc(w.assigned, func(at int) bool {
		return slices.Contains(t.Columns, w.on(event).live[at])
	})
}

// has reports whether some row trigger that passes a test may fire. w may be nil.
func (w *Watch) has(test func(*catalog.Trigger) bool) bool {
	return w != nil && slices.ContainsFunc(w.rel.Triggers, func(t *catalog.Trigger) bool {
		return t.ForEachRow && test(t) && slices.ContainsFunc(w.series, func(r *series) bool { return w.wants(t, r.event) })
	})
}

// Intercepts reports whether a trigger may change or skip rows. They must then come one
// at a time, from the session's goroutine. w may be nil.
func (w *Watch) Intercepts() bool {
	return w != nil && (w.rel.Kind == catalog.View || w.has(func(t *catalog.Trigger) bool { return t.Timing != catalog.After }))
}

func (w *Watch) statementTriggers(ctx context.Context, timing catalog.Timing, event catalog.Events) (due []*catalog.Trigger, _ error) {
	exprs := evaluators{compiler: w.statement.options.Compiler}
	defer exprs.close()
	for _, t := range w.rel.Triggers {
		if t.ForEachRow || t.Timing != timing || !w.wants(t, event) {
			continue
		}
		if t.When != "" {
			noRows := &vector.Batch{Columns: make([]*vector.Vector, 2*len(w.on(event).live)), Rows: 1}
			results, err := exprs.eval(ctx, &Expressions{Relation: w.rel, Trigger: t}, noRows)
			if err != nil {
				return nil, err
			}
			if !isTrue(results[0], 0) {
				continue
			}
		}
		due = append(due, t)
	}
	return due, nil
}

func isTrue(v *vector.Vector, row int) bool { return v.Words[row] != 0 && !v.IsNull(row) }

// when evaluates a row trigger's WHEN for the selected rows. Either batch may be nil.
func (w *workspace) when(ctx context.Context, t *catalog.Trigger, old, next *vector.Batch) (*vector.Vector, error) {
	n := len(w.live)
	pair := vector.Batch{Columns: make([]*vector.Vector, 2*n)}
	for i, b := range [...]*vector.Batch{old, next} {
		if b != nil {
			copy(pair.Columns[i*n:], b.Columns)
			pair.Rows, pair.Sel = b.Rows, b.Sel
		}
	}
	results, err := w.exprs.eval(ctx, w.conditions[t], &pair)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// intercept fires the BEFORE ROW or INSTEAD OF triggers for a single row, and reports
// whether its change goes ahead. It puts what they return into next, unless that is nil.
func (w *workspace) intercept(ctx context.Context, event catalog.Events, old, next *vector.Batch) (bool, error) {
	r := w.watch.on(event)
	for _, t := range w.rel.Triggers {
		if !t.ForEachRow || t.Timing == catalog.After || !w.watch.wants(t, event) {
			continue
		}
		if t.When != "" {
			holds, err := w.when(ctx, t, old, next)
			if err != nil {
				return false, err
			}
			if !isTrue(holds, 0) {
				continue
			}
		}
		// Generated columns are computed after the last of these triggers.
		if err := r.compose(old, next, w.generated); err != nil {
			return false, err
		}
		if err := r.fire(ctx, w.statement, t); err != nil || r.result.IsNull(0) {
			return false, err
		}
		if next != nil {
			r.decompose(next)
		}
	}
	return true, nil
}

// caller has what a series needs to call its triggers.
type caller struct {
	old, next, result vector.Vector
	// fields is indexed by column id, and returned has the columns of result.
	fields   []*vector.Vector
	scratch  []vector.Vector
	returned []vector.Vector
	buffer   []byte
}

// compose makes the values of OLD and NEW, in which some columns are NULL, from batches
// of one row.
func (r *series) compose(old, next *vector.Batch, blank []int) error {
	if err := r.composeRow(&r.old, old, nil); err != nil {
		return err
	}
	return r.composeRow(&r.next, next, blank)
}

func (r *series) composeRow(dst *vector.Vector, b *vector.Batch, blank []int) (err error) {
	if b == nil {
		return nil
	}
	r.fields, r.scratch = mem.Resize(r.fields, len(r.rel.Schema.Columns)), mem.Resize(r.scratch, len(r.live))
	for at, id := range r.live {
		if slices.Contains(blank, at) {
			r.fields[id] = nil
		} else if r.fields[id], err = vector.Values(b.Columns[at], b.Sel, &r.scratch[at]); err != nil {
			return err
		}
	}
	r.buffer = datum.AppendRow(r.buffer[:0], r.fields, 0)
	dst.Reset(r.rel.RowType(), 0)
	dst.AppendBytes(r.buffer)
	return nil
}

// decompose puts the row that a trigger has returned into b, until the next call.
func (r *series) decompose(b *vector.Batch) {
	r.returned = mem.Resize(r.returned, len(r.live))
	for at, id := range r.live {
		r.returned[at].Reset(r.rel.Schema.Columns[id].Type, 0)
		r.fields[id], b.Columns[at] = &r.returned[at], &r.returned[at]
	}
	datum.ReadRow(r.result.Bytes(0), r.fields)
}

// fire calls a trigger on behalf of s. A row trigger gets the rows composed last.
func (r *series) fire(ctx context.Context, s *Statement, t *catalog.Trigger) error {
	for i := 0; t.Timing != catalog.After && i < len(s.changers); i++ {
		if err := s.changers[i].Flush(ctx); err != nil {
			return err
		}
	}
	f := &Firing{Trigger: t, Relation: r.rel, Event: r.event, Snapshot: s.options.Snapshot, series: r}
	if t.Timing == catalog.After {
		f.Role = r.role
	}
	f.InAction = s.cause != nil && t.Timing == catalog.Before
	if t.ForEachRow && r.event != catalog.OnInsert {
		f.Old = &r.old
	}
	if t.ForEachRow && r.event != catalog.OnDelete {
		f.New = &r.next
	}
	r.closed = r.closed || t.HasTransitions()
	s.txn.firing = append(s.txn.firing, r.rel.OID)
	defer func() { s.txn.firing = s.txn.firing[:len(s.txn.firing)-1] }()
	r.result.Reset(r.rel.RowType(), 0)
	return s.options.Triggers.Fire(ctx, f, &r.result)
}

func (r *series) fireEach(ctx context.Context, s *Statement, triggers []*catalog.Trigger) error {
	for _, t := range triggers {
		if err := r.fire(ctx, s, t); err != nil {
			return err
		}
	}
	return nil
}
