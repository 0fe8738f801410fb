package exec

import (
	"cmp"
	"slices"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// feed brings rows to one aggregate call. It applies FILTER, leaves out NULLs and
// the rows of other passes, and holds rows back for ORDER BY.
type feed struct {
	spec  *groupSpec
	call  *plan.AggregateCall
	state ir.Accumulator
	// at has the positions of the arguments, then of the sort keys.
	at []int
	// filterAt and pass are negative if they do not apply.
	filterAt, pass int

	values, scratch []*vector.Vector
	unwanted        []bool
	rows, groups    []int32

	// held has the arguments and the group of the rows that await sorting.
	held        *rowSorter
	groupColumn vector.Vector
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

func newFeed(spec *groupSpec, i int) *feed {
	call := &spec.calls[i]
	columns := slices.Concat(call.Args, keyColumns(call.OrderBy))
	f := &feed{
		spec: spec, call: call, state: call.Func.Accumulator(typesOf(call.Args)),
		at: positions(spec.layout, columns), filterAt: -1, pass: -1, scratch: newVectors(columns),
	}
	if call.Filter.ID != 0 {
		f.filterAt = position(spec.layout, call.Filter.ID)
	}
	if spec.passes != nil {
		f.pass = spec.passes[i]
	}
	return f
}

// add takes a flat batch but for the skipped rows, with the group of each row or nil
// for group 0.
func (f *feed) add(w *worker, b *vector.Batch, groups, skipped []int32) error {
	f.values = pickVectors(f.values[:0], b.Columns, f.at)
	rows := f.eligible(b, skipped)
	if len(rows) == 0 {
		return nil
	}
	if len(rows) < b.Rows {
		for i, v := range f.values {
			f.scratch[i].Gather(v, rows)
			f.values[i] = f.scratch[i]
		}
		if groups != nil {
			f.groups = mem.Resize(f.groups, len(rows))
			for i, row := range rows {
				f.groups[i] = groups[row]
			}
			groups = f.groups
		}
	}
	if len(f.call.OrderBy) != 0 {
		return f.hold(w, groups, len(rows))
	}
	return accumulate(w, f.state, groups, f.values, len(rows))
}

// eligible returns the rows that the call is to see.
func (f *feed) eligible(b *vector.Batch, skipped []int32) []int32 {
	if f.unwanted = f.unwanted[:0]; !f.call.Func.TakesNulls {
		f.unwanted = anyNull(f.unwanted, f.values[:len(f.call.Args)])
	}
	if len(f.unwanted) == 0 {
		if f.filterAt < 0 && f.pass < 0 && len(skipped) == 0 {
			return vector.Range(0, b.Rows)
		}
		f.unwanted = append(f.unwanted, make([]bool, b.Rows)...)
	}
	for _, row := range skipped {
		f.unwanted[row] = true
	}
	if f.filterAt >= 0 {
		f.require(b.Columns[f.filterAt], 1)
	}
	if f.pass >= 0 {
		f.require(b.Columns[len(b.Columns)-1], int64(f.pass))
	}
	f.rows = withoutNulls(f.rows, f.unwanted)
	return f.rows
}

func (f *feed) require(v *vector.Vector, word int64) {
	for i, w := range v.Words {
		f.unwanted[i] = f.unwanted[i] || w != word
	}
}

func (f *feed) hold(w *worker, groups []int32, n int) error {
	args := len(f.call.Args)
	if f.held == nil {
		columns := append(slices.Clone(f.call.Args), ir.Column{Type: sqltype.Int4})
		f.held = w.newRowSorter(f.spec.node, f.call.OrderBy, columns, w.workers*len(f.spec.calls))
	}
	f.groupColumn.Reset(sqltype.Int4, n)
	clear(f.groupColumn.Words)
	for i, g := range groups {
		f.groupColumn.Words[i] = int64(g)
	}
	return f.held.push(&vector.Batch{Columns: slices.Concat(f.values[args:], f.values[:args], []*vector.Vector{&f.groupColumn}), Rows: n})
}

// finish feeds the rows that were held back, in order.
func (f *feed) finish(w *worker) error {
	if f.held == nil {
		return nil
	}
	args := len(f.call.Args)
	return f.held.finish(w, func(b *vector.Batch) error {
		f.groups = mem.Resize(f.groups, b.Rows)
		for i, g := range b.Columns[args].Words {
			f.groups[i] = int32(g)
		}
		return accumulate(w, f.state, f.groups, b.Columns[:args], b.Rows)
	})
}

func (f *feed) close() {
	if f.held != nil {
		f.held.close()
	}
}

// accumulate gives n rows to a state. Numbers of very many digits take long to add up, so they
// go one at a time, and the statement can be cancelled between them.
func accumulate(w *worker, state ir.Accumulator, groups []int32, args []*vector.Vector, n int) error {
	const bulkyBytes = 256 << 10
	if !slices.ContainsFunc(args, func(v *vector.Vector) bool { return len(v.Data) > bulkyBytes && v.Type.Kind == sqltype.Decimal }) {
		return state.Add(&w.context, groups, args, n)
	}
	row := newVectors(make([]ir.Column, len(args)))
	for i := range n {
		var group []int32
		if sliceRow(row, args, i); groups != nil {
			group = groups[i : i+1]
		}
		if err := cmp.Or(state.Add(&w.context, group, row, 1), w.cancelled()); err != nil {
			return err
		}
	}
	return nil
}
