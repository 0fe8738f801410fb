package exec

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// target is a table whose rows are locked or changed, and its place in a batch.
type target struct {
	*table.Changer
	scan   *ir.TableScan
	layout []ir.Column
	// idAt is the position of the row id, or -1.
	idAt int
	ids  []tableam.RowID
}

func (w *worker) target(scan *ir.TableScan, layout []ir.Column) (*target, error) {
	changer, err := w.env.Statement.Changer(w.ctx(), scan.Relation)
	return &target{Changer: changer, scan: scan, layout: layout, idAt: position(layout, scan.RowID.ID)}, err
}

// idsOf returns the ids in some rows of b.
func (t *target) idsOf(b *vector.Batch, rows []int32) []tableam.RowID {
	t.ids = mem.Resize(t.ids, len(rows))
	for i, row := range rows {
		t.ids[i] = tableam.RowID(b.Columns[t.idAt].Words[row])
	}
	return t.ids
}

// substitute puts other versions of the table's rows into a dense batch.
func (t *target) substitute(ctx context.Context, b *vector.Batch, ids []tableam.RowID) error {
	var columns, at []int
	for id, c := range t.scan.Columns {
		if i := position(t.layout, c.ID); i >= 0 {
			columns, at = append(columns, id), append(at, i)
		}
	}
	values, err := t.Fetch(ctx, ids, columns)
	if err != nil {
		return err
	}
	for i, v := range values {
		b.Columns[at[i]] = v
	}
	b.Columns[t.idAt] = vector.New(t.scan.RowID.Type)
	for _, id := range ids {
		b.Columns[t.idAt].AppendInt(int64(id))
	}
	return nil
}

// subBatch returns some rows of b as a dense batch that lasts as long as b.
func subBatch(b *vector.Batch, rows []int32) (*vector.Batch, error) {
	sub := &vector.Batch{Columns: slices.Clone(b.Columns), Rows: len(rows)}
	if len(rows) == b.Rows {
		return sub, nil
	}
	var err error
	for i := 0; i < len(sub.Columns) && err == nil; i++ {
		sub.Columns[i], err = vector.Select(b.Columns[i], rows, new(vector.Vector))
	}
	return sub, err
}

// meets reports whether a one-row batch meets all conditions.
func (c *compiler) meets(b *vector.Batch, conditions ...ir.Expr) (bool, error) {
	for _, e := range conditions {
		if e == nil {
			continue
		}
		if v, err := c.evaluate(e, b); err != nil || !isTrue(v) {
			return false, err
		}
	}
	return true, nil
}

// locker locks the rows that pass through it.
type locker struct {
	w       *worker
	node    *plan.Lock
	targets []*target
	out     consumer
}

func lock(n *plan.Lock) operator {
	return func(w *worker, out consumer) (consumer, error) {
		l := &locker{w: w, node: n, out: out}
		for _, rowLock := range n.Locks {
			t, err := w.target(rowLock.Scan, n.Output())
			if err != nil {
				return nil, err
			}
			l.targets = append(l.targets, t)
		}
		if n.Lazy || len(n.Locks) > 1 {
			return l.pushRows, nil
		}
		return l.pushBatch, nil
	}
}

func (l *locker) pushRows(b *vector.Batch) error {
	for _, row := range b.Selection() {
		if err := l.pushRow(b, row); err != nil {
			return err
		}
	}
	return nil
}

// pushBatch locks a whole batch, and looks closer only if that meets a change.
func (l *locker) pushBatch(b *vector.Batch) error {
	t, how := l.targets[0], l.node.Locks[0]
	outcomes, err := t.Lock(l.w.ctx(), t.idsOf(b, b.Selection()), how.Mode, how.Wait)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(outcomes, func(o tableam.Outcome) bool { return o.Result != tableam.Done }) {
		return l.pushRows(b)
	}
	return l.out(b)
}

func (l *locker) pushRow(b *vector.Batch, row int32) (err error) {
	var latest *vector.Batch
	rows := vector.Range(int(row), int(row)+1)
	for i, t := range l.targets {
		outcomes, err := t.Lock(l.w.ctx(), t.idsOf(b, rows), l.node.Locks[i].Mode, l.node.Locks[i].Wait)
		if err != nil {
			return err
		}
		switch outcomes[0].Result {
		case tableam.Done:
			continue
		case tableam.Updated:
		default:
			return nil
		}
		if latest == nil {
			if latest, err = subBatch(b, rows); err != nil {
				return err
			}
		}
		if err := t.substitute(l.w.ctx(), latest, []tableam.RowID{outcomes[0].Successor}); err != nil {
			return err
		}
	}
	if latest == nil {
		return l.out(&vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: rows})
	}
	return l.recheck(latest)
}

// recheck passes on a row that has newer versions in it, if it still qualifies.
func (l *locker) recheck(latest *vector.Batch) error {
	layout := l.node.Output()
	for _, j := range l.node.Outer {
		matched, err := l.w.compiler(layout).meets(latest, j.On)
		if err != nil {
			return err
		}
		for i, c := range layout {
			if !matched && position(j.Nullable, c.ID) >= 0 {
				latest.Columns[i] = ir.Null(c.Type).Value
			}
		}
	}
	if ok, err := l.w.compiler(layout).meets(latest, l.node.Recheck...); !ok {
		return err
	}
	return l.out(latest)
}
