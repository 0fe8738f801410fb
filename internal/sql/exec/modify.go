package exec

import (
	"errors"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// modifier runs a Modify.
//
// It acts on the versions that the snapshot sees. Where another transaction has
// got there first, the table hands back the latest version, locked; the modifier
// puts that in the old one's place, beside the same row of the source, and decides
// about the pair anew. That is the re-check of READ COMMITTED.
type modifier struct {
	w      *worker
	node   *plan.Modify
	change *ir.Change
	*target
	out      consumer
	actions  []*action
	arbiters []*catalog.Relation
	// onConflict is nil unless it updates.
	onConflict *action
	// checks has the conditions of views with a check option.
	checks []*action
	// live has the ids of the columns that have not been dropped, and oldAt their
	// positions in the input, or -1.
	live, oldAt []int
	keepAt      []int
	sourceAt    int
	// moved has the rows to look at again once the batch is done.
	moved []movedRow
}

type action struct {
	*ir.Action
	condition evaluator
	values    *projection
	rows      []int32
}

// movedRow is a row that another transaction has updated, or deleted if latest is 0.
type movedRow struct {
	row    int32
	latest tableam.RowID
}

func modify(n *plan.Modify) operator {
	return func(w *worker, out consumer) (_ consumer, err error) {
		layout := n.Inputs()[0].Output()
		m := &modifier{w: w, node: n, change: n.Change, out: out, keepAt: positions(layout, n.Keep), sourceAt: position(layout, n.HasSource.ID)}
		if m.target, err = w.target(n.Change.Target, layout); err != nil {
			return nil, err
		}
		for id, c := range n.Change.Target.Columns {
			if c.ID != 0 {
				m.live, m.oldAt = append(m.live, id), append(m.oldAt, position(layout, c.ID))
			}
		}
		c := w.compiler(layout)
		m.actions = make([]*action, len(n.Change.Actions))
		for i := range m.actions {
			if m.actions[i], err = c.action(&n.Change.Actions[i]); err != nil {
				return nil, err
			}
		}
		if conflict := n.Change.OnConflict; conflict != nil {
			if m.arbiters = conflict.Arbiters; conflict.Infer != nil {
				m.arbiters, err = conflict.Infer(w.env.Params)
			}
			if err == nil && conflict.Action.Kind == ir.DoUpdate {
				m.onConflict, err = c.action(&conflict.Action)
			}
			if err != nil {
				return nil, err
			}
		}
		if err := m.compileChecks(); err != nil {
			return nil, err
		}
		// A batch is taken action by action, which is not the order of its rows.
		mixes := len(m.actions) > 1 || m.onConflict != nil
		if mixes && m.FollowsRows() || w.env.RowByRow || w.plan.Draws == plan.InterleavedDraws || m.onConflict != nil && m.movesKeys() {
			return m.pushRows, nil
		}
		return m.push, nil
	}
}

func (c *compiler) action(a *ir.Action) (_ *action, err error) {
	compiled := &action{Action: a}
	if a.Condition != nil {
		if compiled.condition, err = c.compile(a.Condition); err != nil {
			return nil, err
		}
	}
	compiled.values, err = c.projection(a.Values)
	return compiled, err
}

func (m *modifier) pushRows(b *vector.Batch) error {
	rows := b.Selection()
	for i := range rows {
		if err := m.push(&vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: rows[i : i+1]}); err != nil {
			return err
		}
		if m.w.env.RowByRow {
			if err := m.Flush(m.w.ctx()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *modifier) push(b *vector.Batch) error {
	if err := m.choose(b); err != nil {
		return err
	}
	// Keys are freed before others are taken.
	for _, kind := range []ir.ActionKind{ir.DoDelete, ir.DoUpdate, ir.DoInsert} {
		for _, a := range m.actions {
			if a.Kind == kind && len(a.rows) != 0 {
				if err := m.apply(a, b, a.rows); err != nil {
					return err
				}
			}
		}
	}
	moved := m.moved
	m.moved = nil
	for _, row := range moved {
		if err := m.recheck(b, row); err != nil {
			return err
		}
	}
	return nil
}

func (m *modifier) matchOf(b *vector.Batch, row int32) ir.Match {
	switch {
	case m.idAt < 0 || b.Columns[m.idAt].IsNull(int(row)):
		return ir.SourceOnly
	case m.sourceAt >= 0 && b.Columns[m.sourceAt].IsNull(int(row)):
		return ir.TargetOnly
	}
	return ir.Matched
}

// choose gives each row to the first action that applies to it.
func (m *modifier) choose(b *vector.Batch) (err error) {
	if m.change.Verb != "MERGE" {
		m.actions[0].rows = b.Selection()
		return nil
	}
	var taken [vector.MaxRows]bool
	for _, a := range m.actions {
		a.rows = a.rows[:0]
		for _, row := range b.Selection() {
			if !taken[row] && m.matchOf(b, row) == a.Match {
				a.rows = append(a.rows, row)
			}
		}
		if a.rows, err = a.applicable(b, a.rows); err != nil {
			return err
		}
		for _, row := range a.rows {
			taken[row] = true
		}
	}
	return nil
}

// applicable keeps those of rows that meet the action's condition.
func (a *action) applicable(b *vector.Batch, rows []int32) ([]int32, error) {
	if a.condition == nil || len(rows) == 0 {
		return rows, nil
	}
	v, err := a.condition.eval(b, rows)
	if err != nil {
		return nil, err
	}
	return keepTrue(rows, rows, v.Words), nil
}

// apply takes an action for some rows of b.
func (m *modifier) apply(a *action, b *vector.Batch, rows []int32) error {
	in := vector.Batch{Columns: b.Columns, Rows: b.Rows}
	if len(rows) < b.Rows {
		in.Sel = rows
	}
	values, err := a.values.apply(&in)
	if errors.Is(err, mem.ErrBatchTooLarge) && len(rows) > 1 {
		if err := m.apply(a, b, rows[:len(rows)/2]); err != nil {
			return err
		}
		return m.apply(a, b, rows[len(rows)/2:])
	}
	if err != nil {
		return err
	}
	if a.Kind == ir.DoInsert {
		return m.insert(b, rows, values)
	}
	ids := m.idsOf(b, rows)
	old, err := m.oldRows(a, &in, ids)
	if err != nil {
		return err
	}
	var outcomes []tableam.Outcome
	if a.Kind == ir.DoUpdate {
		outcomes, err = m.Update(m.w.ctx(), ids, old, values, a.Assigned)
	} else {
		outcomes, err = m.Delete(m.w.ctx(), ids, old)
	}
	if err != nil {
		return err
	}
	done, err := m.settle(a, rows, outcomes)
	if err != nil {
		return err
	}
	return m.emit(a.Kind, b, rows, values, done)
}

// oldRows returns the columns of the old versions that the table needs.
func (m *modifier) oldRows(a *action, b *vector.Batch, ids []tableam.RowID) (_ *vector.Batch, err error) {
	old := &vector.Batch{Columns: make([]*vector.Vector, len(m.live)), Rows: len(ids)}
	var missing, missingIDs []int
	for i, at := range m.oldAt {
		switch {
		case a.Kind == ir.DoDelete && !slices.Contains(m.NeedsOld(), i):
		case at < 0:
			missing, missingIDs = append(missing, i), append(missingIDs, m.live[i])
		case b.Sel == nil:
			old.Columns[i] = b.Columns[at]
		default:
			if old.Columns[i], err = vector.Select(b.Columns[at], b.Sel, new(vector.Vector)); err != nil {
				return nil, err
			}
		}
	}
	if len(missing) == 0 {
		return old, nil
	}
	values, err := m.Fetch(m.w.ctx(), ids, missingIDs)
	for i, v := range values {
		old.Columns[missing[i]] = v
	}
	return old, err
}

// settle returns the places among rows of those that were changed, and notes
// those to look at again.
func (m *modifier) settle(a *action, rows []int32, outcomes []tableam.Outcome) ([]int32, error) {
	done := make([]int32, 0, len(rows))
	for i, o := range outcomes {
		switch {
		case o.Result == tableam.Done:
			done = append(done, int32(i))
		case o.Result == tableam.Updated:
			m.moved = append(m.moved, movedRow{rows[i], o.Successor})
		case o.Result == tableam.Deleted:
			m.moved = append(m.moved, movedRow{row: rows[i]})
		case o.Result == tableam.ChangedByThisTransaction:
			return nil, table.ErrTriggeredChange(map[ir.ActionKind]string{ir.DoUpdate: "updated", ir.DoDelete: "deleted"}[a.Kind])
		case o.Result == table.Skipped:
		case a == m.onConflict:
			return nil, errConflictTwice
		case m.change.Verb == "MERGE":
			return nil, pgerr.New(pgerr.CardinalityViolation, "MERGE command cannot affect row a second time").
				WithHint("Ensure that not more than one source row matches any one target row.")
		}
	}
	return done, nil
}

// recheck decides anew about a row whose target has changed. If the two no longer
// match, each side goes on alone.
func (m *modifier) recheck(b *vector.Batch, moved movedRow) error {
	merge := m.change.Verb == "MERGE"
	if moved.latest == 0 && !merge {
		return nil
	}
	pair, err := subBatch(b, []int32{moved.row})
	if err != nil {
		return err
	}
	hadSource := m.matchOf(b, moved.row) == ir.Matched
	if moved.latest != 0 {
		if err := m.substitute(m.w.ctx(), pair, []tableam.RowID{moved.latest}); err != nil {
			return err
		}
		if !hadSource {
			return m.push(pair)
		}
		if ok, err := m.w.compiler(m.layout).meets(pair, m.change.On); ok {
			return m.push(pair)
		} else if err != nil || !merge {
			return err
		}
		if m.sourceAt >= 0 {
			if err := m.push(m.oneSide(pair, true)); err != nil {
				return err
			}
		}
	}
	if !hadSource {
		return nil
	}
	return m.push(m.oneSide(pair, false))
}

// oneSide returns a row with only the target's columns, or only the others.
func (m *modifier) oneSide(pair *vector.Batch, target bool) *vector.Batch {
	row, own := &vector.Batch{Columns: slices.Clone(pair.Columns), Rows: 1}, m.scan.Output()
	for i, c := range m.layout {
		if (position(own, c.ID) >= 0) != target {
			row.Columns[i] = ir.Null(c.Type).Value
		}
	}
	return row
}

var actionNames = map[ir.ActionKind]string{ir.DoInsert: "INSERT", ir.DoUpdate: "UPDATE", ir.DoDelete: "DELETE"}

// emit outputs the changed rows. values has the new row for each of rows, and done
// the places of those that count.
func (m *modifier) emit(kind ir.ActionKind, b *vector.Batch, rows []int32, values *vector.Batch, done []int32) error {
	if len(done) == 0 {
		return nil
	}
	if kind != ir.DoDelete {
		if err := m.checkViews(values, done); err != nil {
			return err
		}
	}
	if len(m.node.Output()) == 0 {
		return m.out(&vector.Batch{Rows: len(done)})
	}
	in, err := subBatch(b, rows)
	if err != nil {
		return err
	}
	result := &vector.Batch{Columns: pickVectors(nil, in.Columns, m.keepAt), Rows: len(rows), Sel: done}
	spread := func(one *vector.Vector) *vector.Vector {
		v := new(vector.Vector)
		v.Repeat(one, 0, len(rows))
		return v
	}
	if kind != ir.DoDelete && len(m.change.New) != 0 {
		result.Columns = slices.Concat(result.Columns, values.Columns, values.Columns)
	} else {
		for _, c := range m.change.New {
			result.Columns = append(result.Columns, spread(ir.Null(c.Type).Value))
		}
		for i, c := range m.change.Result {
			// The plan has only those old columns that RETURNING reads.
			if at := m.oldAt[i]; at >= 0 {
				result.Columns = append(result.Columns, in.Columns[at])
			} else {
				result.Columns = append(result.Columns, spread(ir.Null(c.Type).Value))
			}
		}
	}
	if m.change.ActionName.ID != 0 {
		name := vector.New(sqltype.Text)
		name.AppendString(actionNames[kind])
		result.Columns = append(result.Columns, spread(name))
	}
	return m.out(result)
}
