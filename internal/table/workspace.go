package table

import (
	"context"
	"sync"

	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// A workspace is one goroutine's means of working on the rows of a target.
type workspace struct {
	*target
	exprs evaluators
	stats tableam.ScanStats

	// values holds what columnValues and keyValues return.
	values  []*vector.Vector
	scratch []vector.Vector
	// spread holds the generated columns of a batch with a selection.
	spread   []vector.Vector
	rows     []int32
	wide     vector.Batch
	entries  index.Entries
	versions []tableam.Version
	one      [1]tableam.RowID
	// second works on fetched rows while this one's results are in use.
	second *workspace

	// pending has the checks that the rows so far call for.
	pending []*check
	// duplicate is the row that errDuplicate was last called for.
	duplicate tableam.RowID
	// labels has the results of keyLabels.
	labels map[*indexShape][]string
}

func (t *target) newWorkspace(serial *sync.Mutex) *workspace {
	return &workspace{target: t, exprs: evaluators{compiler: t.statement.options.Compiler, serial: serial}}
}

func (w *workspace) aside() *workspace {
	if w.second == nil {
		w.second = w.newWorkspace(w.exprs.serial)
	}
	return w.second
}

func (w *workspace) close() {
	w.exprs.close()
	if w.second != nil {
		w.second.close()
	}
}

// byID returns b as the method takes it, with a nil for each dropped column.
func (w *workspace) byID(b *vector.Batch) *vector.Batch {
	if !w.hasDropped() {
		return b
	}
	w.wide = vector.Batch{Columns: mem.Resize(w.wide.Columns, len(w.rel.Schema.Columns)), Rows: b.Rows, Sel: b.Sel}
	for i, id := range w.live {
		w.wide.Columns[id] = b.Columns[i]
	}
	return &w.wide
}

// columnValues returns some columns of the selected rows, dense and unpacked. It
// leaves the place of a negative position open.
func (w *workspace) columnValues(b *vector.Batch, positions []int) (_ []*vector.Vector, err error) {
	w.values, w.scratch = mem.Resize(w.values, len(positions)), mem.Resize(w.scratch, len(positions))
	for i, at := range positions {
		if at < 0 {
			continue
		}
		if w.values[i], err = vector.Values(b.Columns[at], b.Sel, &w.scratch[i]); err != nil {
			return nil, err
		}
	}
	return w.values, nil
}

// keyValues returns the selected rows of b that belong in an index, and the
// index's columns for those.
func (w *workspace) keyValues(ctx context.Context, ix *indexShape, b *vector.Batch) (rows []int32, values []*vector.Vector, err error) {
	if ix.predicate != nil {
		if b, err = w.filter(ctx, ix.predicate, b); err != nil || b.Len() == 0 {
			return nil, nil, err
		}
	}
	if values, err = w.columnValues(b, ix.sources); err != nil || ix.exprs == nil {
		return b.Selection(), values, err
	}
	computed, err := w.exprs.eval(ctx, ix.exprs, b)
	if err != nil {
		return nil, nil, err
	}
	for i, at := range ix.sources {
		if at < 0 {
			values[i], computed = computed[0], computed[1:]
		}
	}
	return b.Selection(), values, nil
}

func (w *workspace) filter(ctx context.Context, condition *Expressions, b *vector.Batch) (*vector.Batch, error) {
	results, err := w.exprs.eval(ctx, condition, b)
	if err != nil {
		return nil, err
	}
	w.rows = mem.Resize(w.rows, b.Len())[:0]
	for i, row := range b.Selection() {
		if results[0].Words[i] != 0 {
			w.rows = append(w.rows, row)
		}
	}
	return &vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: w.rows}, nil
}

// encode replaces dst with the entries for the selected rows of b, of which there
// is at least one. ids has an id for each of b's Rows.
func (w *workspace) encode(ctx context.Context, ix *indexShape, b *vector.Batch, ids []tableam.RowID, dst *index.Entries) error {
	dst.Reset()
	rows, values, err := w.keyValues(ctx, ix, b)
	if err != nil || len(rows) == 0 {
		return err
	}
	if err := w.trees[ix.number].Encode(dst, values, len(rows)); err != nil {
		return err
	}
	for i, row := range rows {
		dst.SetID(i, ids[row])
	}
	return nil
}

// reads returns the columns on which the entries of an index depend.
func (w *workspace) reads(ctx context.Context, ix *indexShape) ([]int, error) {
	columns := ix.plain
	for _, x := range [...]*Expressions{ix.exprs, ix.predicate} {
		if x == nil {
			continue
		}
		ev, err := w.exprs.get(ctx, x)
		if err != nil {
			return nil, err
		}
		columns = union(columns, ev.Reads())
	}
	return columns, nil
}

// widen makes dst a batch of all live columns out of one that has only some.
func (s *shape) widen(dst, narrow *vector.Batch, positions []int) *vector.Batch {
	*dst = vector.Batch{Columns: mem.Resize(dst.Columns, len(s.live)), Rows: narrow.Rows, Sel: narrow.Sel}
	clear(dst.Columns)
	for i, at := range positions {
		dst.Columns[at] = narrow.Columns[i]
	}
	return dst
}

// fetch reads row versions whoever sees them, or those that a snapshot sees.
func (w *workspace) fetch(ctx context.Context, snapshot tableam.Snapshot, ids []tableam.RowID, columns []int, emit func(tableam.Fetched) error) error {
	return w.stored.Table.Fetch(ctx, tableam.ScanOptions{Schema: w.rel.Schema, Snapshot: snapshot, Columns: columns, Stats: &w.stats}, ids, emit)
}

// withKeyOf calls f with the index columns of one row version, unless that does not
// exist or does not belong in the index. It leaves w's own results alone.
func (w *workspace) withKeyOf(ctx context.Context, ix *indexShape, id tableam.RowID, f func([]*vector.Vector) error) error {
	w = w.aside()
	columns, err := w.reads(ctx, ix)
	if err != nil {
		return err
	}
	columns = union(columns, nil)
	return w.fetch(ctx, nil, []tableam.RowID{id}, w.ids(columns), func(found tableam.Fetched) error {
		rows, values, err := w.keyValues(ctx, ix, w.widen(&w.wide, found.Batch, columns))
		if err != nil || len(rows) == 0 {
			return err
		}
		return f(values)
	})
}
