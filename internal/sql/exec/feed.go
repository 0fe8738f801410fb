package exec

import (
	"bytes"
	"slices"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// feed brings rows to one aggregate call. It applies FILTER, leaves out NULLs
// and repeats, and holds rows back for ORDER BY.
type feed struct {
	w        *worker
	call     plan.AggregateCall
	state    ir.Accumulator
	filterAt int
	// at has the positions of the arguments, then of the sort keys.
	at []int

	values, scratch []*vector.Vector
	nulls           []bool
	rows, groups    []int32

	// seen has each group with each of its distinct arguments.
	seen        *keyTable
	probe       keyProbe
	groupColumn vector.Vector

	// held, heldGroups and heldKeys have the rows that await sorting.
	held       []*vector.Vector
	heldGroups []int32
	heldKeys   *vector.Vector
	encoder    keyEncoder
}

func typesOf(columns []ir.Column) []sqltype.Type {
	types := make([]sqltype.Type, len(columns))
	for i, c := range columns {
		types[i] = c.Type
	}
	return types
}

func keyColumns(keys []plan.SortKey) []ir.Column {
	columns := make([]ir.Column, len(keys))
	for i, k := range keys {
		columns[i] = k.Column
	}
	return columns
}

func newFeeds(w *worker, g *groups, layout []ir.Column) []*feed {
	feeds := make([]*feed, len(g.states))
	for i, call := range g.node.Calls {
		columns := slices.Concat(call.Args, keyColumns(call.OrderBy))
		f := &feed{
			w: w, call: call, state: g.states[i], filterAt: position(layout, call.Filter.ID),
			at: positions(layout, columns), scratch: newVectors(columns),
		}
		if call.Distinct {
			f.seen = newKeyTable(append(slices.Clone(call.Args), ir.Column{Type: sqltype.Int4}))
		}
		if len(call.OrderBy) != 0 {
			f.held, f.heldKeys, f.encoder = newVectors(call.Args), vector.New(sqltype.Bytea), newKeyEncoder(call.OrderBy)
		}
		feeds[i] = f
	}
	return feeds
}

// add takes a flat batch, with the group of each row or nil for group 0.
func (f *feed) add(b *vector.Batch, groups []int32) error {
	f.values = pickVectors(f.values[:0], b.Columns, f.at)
	args, rows := f.values[:len(f.call.Args)], f.eligible(b)
	if f.seen != nil && len(rows) != 0 {
		var err error
		if rows, err = f.firstSeen(args, groups, rows); err != nil {
			return err
		}
	}
	if len(rows) == 0 {
		return nil
	}
	if len(rows) < b.Rows {
		for i, v := range f.values {
			f.scratch[i].Gather(v, rows)
			f.values[i] = f.scratch[i]
		}
		if groups != nil {
			f.groups = resize(f.groups, len(rows))
			for i, row := range rows {
				f.groups[i] = groups[row]
			}
			groups = f.groups
		}
	}
	if f.heldKeys != nil {
		return f.hold(groups, len(rows))
	}
	return f.state.Add(&f.w.context, groups, args, len(rows))
}

// eligible returns the rows that pass the filter and have no NULL to leave out.
func (f *feed) eligible(b *vector.Batch) []int32 {
	if f.nulls = f.nulls[:0]; !f.call.Func.TakesNulls {
		f.nulls = anyNull(f.nulls, f.values[:len(f.call.Args)])
	}
	if f.filterAt >= 0 {
		if len(f.nulls) == 0 {
			f.nulls = append(f.nulls, make([]bool, b.Rows)...)
		}
		for i, keep := range b.Columns[f.filterAt].Words {
			f.nulls[i] = f.nulls[i] || keep == 0
		}
	}
	if len(f.nulls) == 0 {
		return vector.Range(0, b.Rows)
	}
	f.rows = withoutNulls(f.rows, f.nulls)
	return f.rows
}

// firstSeen returns those of rows whose arguments are new to their group.
func (f *feed) firstSeen(args []*vector.Vector, groups, rows []int32) ([]int32, error) {
	f.groupColumn.Reset(sqltype.Int4, len(rows))
	clear(f.groupColumn.Words)
	if groups != nil {
		for i, row := range rows {
			f.groupColumn.Words[i] = int64(groups[row])
		}
	}
	for i, v := range args {
		f.scratch[i].Gather(v, rows)
	}
	_, fresh, err := f.seen.insert(&f.probe, append(f.scratch[:len(args):len(args)], &f.groupColumn), len(rows))
	slices.Sort(fresh)
	for i, at := range fresh {
		fresh[i] = rows[at]
	}
	return fresh, err
}

func (f *feed) hold(groups []int32, n int) error {
	if groups == nil {
		groups = make([]int32, n)
	}
	f.heldGroups = append(f.heldGroups, groups...)
	keys := f.heldKeys
	if int64(len(keys.Data)) >= maxCollectedBytes {
		return errTooMuchData
	}
	for i := range n {
		start := len(keys.Data)
		keys.Data = f.encoder.append(keys.Data, f.values[len(f.held):], i)
		keys.SetTail(keys.Extend(1), start)
	}
	return collect(f.held, f.values, nil)
}

// finish feeds the rows that were held back, in order.
func (f *feed) finish() error {
	order := make([]int32, len(f.heldGroups))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int {
		if c := bytes.Compare(f.heldKeys.Bytes(int(a)), f.heldKeys.Bytes(int(b))); c != 0 {
			return c
		}
		return int(a - b)
	})
	for rows := range slices.Chunk(order, vector.MaxRows) {
		f.groups = resize(f.groups, len(rows))
		for i, row := range rows {
			f.groups[i] = f.heldGroups[row]
		}
		for i, v := range f.held {
			f.scratch[i].Gather(v, rows)
		}
		if err := f.state.Add(&f.w.context, f.groups, f.scratch[:len(f.held)], len(rows)); err != nil {
			return err
		}
	}
	return nil
}
