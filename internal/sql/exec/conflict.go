package exec

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/rowlock"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

var errConflictTwice = pgerr.New(pgerr.CardinalityViolation, "ON CONFLICT DO UPDATE command cannot affect row a second time").
	WithHint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")

// assignsKey reports whether ON CONFLICT sets a key column of a unique index. An
// expression or a predicate counts only if anyColumn is set.
func (m *modifier) assignsKey(anyColumn bool) bool {
	assigned := func(c catalog.IndexColumn) bool {
		if c.Column < 0 || m.scan.Relation.Rules[c.Column].Generated != "" {
			return anyColumn
		}
		return slices.ContainsFunc(m.onConflict.Assigned, func(i int) bool { return m.live[i] == c.Column })
	}
	return slices.ContainsFunc(m.scan.Relation.Indexes, func(rel *catalog.Relation) bool {
		ix := rel.Index
		return ix.Unique && (anyColumn && ix.Predicate != "" || slices.ContainsFunc(ix.Columns[:ix.Keys], assigned))
	})
}

// movesKeys reports whether updating one row could change whether the next
// conflicts, so that rows must be taken one at a time.
func (m *modifier) movesKeys() bool { return m.assignsKey(true) }

// insert adds values, which has a new row for each of rows.
func (m *modifier) insert(b *vector.Batch, rows []int32, values *vector.Batch) error {
	all := vector.Range(0, len(rows))
	if m.change.OnConflict == nil {
		if err := m.Insert(m.w.ctx(), values); err != nil || values.Rows == 0 {
			return err
		}
		return m.emit(ir.DoInsert, b, rows, values, all)
	}
	mode := rowlock.NoKeyUpdate
	if m.onConflict != nil && m.assignsKey(false) {
		mode = rowlock.Update
	}
	conflicts, err := m.TryInsert(m.w.ctx(), values, m.arbiters, m.onConflict != nil, mode)
	if err != nil || values.Rows == 0 {
		return err
	}
	// Updating uses the table again, which ends the life of what it has returned.
	conflicts = slices.Clone(conflicts)
	if m.onConflict != nil {
		if values, err = keep(values); err != nil {
			return err
		}
	}
	var inserted, clashed []int32
	flush := func() error {
		err := m.emit(ir.DoInsert, b, rows, values, inserted)
		if err == nil && len(clashed) != 0 {
			err = m.resolve(values, clashed, conflicts)
		}
		inserted, clashed = inserted[:0], clashed[:0]
		return err
	}
	for _, i := range all {
		// Clients match the rows of RETURNING to their own by position.
		if conflicts[i].ID == 0 && len(clashed) != 0 && m.change.Returning != nil {
			if err := flush(); err != nil {
				return err
			}
		}
		switch {
		case conflicts[i].ID == 0:
			inserted = append(inserted, i)
		case m.onConflict == nil:
		case conflicts[i].Own:
			return errConflictTwice
		default:
			clashed = append(clashed, i)
		}
	}
	return flush()
}

// keep copies a batch, leaving large values packed.
func keep(b *vector.Batch) (*vector.Batch, error) {
	for _, v := range b.Columns {
		if err := v.Load(); err != nil {
			return nil, err
		}
	}
	return cloneBatch(b), nil
}

// resolve updates the rows that some of the proposed ones conflict with.
func (m *modifier) resolve(proposed *vector.Batch, clashed []int32, conflicts []table.Conflict) error {
	excluded, err := subBatch(proposed, clashed)
	if err != nil {
		return err
	}
	pairs := &vector.Batch{Columns: newVectors(m.layout), Rows: len(clashed)}
	for i, c := range m.layout {
		if at := position(m.change.OnConflict.Excluded, c.ID); at >= 0 {
			pairs.Columns[i] = excluded.Columns[at]
		} else {
			setAllNull(pairs.Columns[i], c.Type, pairs.Rows)
		}
	}
	ids := make([]tableam.RowID, len(clashed))
	for i, place := range clashed {
		ids[i] = conflicts[place].ID
	}
	if err := m.substitute(m.w.ctx(), pairs, ids); err != nil {
		return err
	}
	rows, err := m.onConflict.applicable(pairs, slices.Clone(pairs.Selection()))
	if err != nil || len(rows) == 0 {
		return err
	}
	return m.apply(m.onConflict, pairs, rows)
}
