package exec

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/vector"
)

// keyedTable has the rows of a plan.Keyed, once enough runs have been asked for.
type keyedTable struct {
	asked   atomic.Int64
	filling sharedTask

	keys    *keyTable
	columns []*vector.Vector
	// The rows with key k are rows[starts[k]:starts[k+1]], in input order.
	starts, rows []int32
	gauge
}

// keyedLookup finds the results of outer rows in a keyedTable, for one goroutine.
type keyedLookup struct {
	w    *worker
	node *plan.Keyed
	// scope is the run that keeps the table, which has at most limit rows for a key.
	scope  *run
	table  *keyedTable
	limit  int64
	values []evaluator

	keys    []*vector.Vector
	probe   keyProbe
	nulls   []bool
	numbers []int32
	piece   vector.Batch
}

// keyedLookup returns nil unless n can serve rows in which some columns vary. Its user
// needs at most so many rows for each, unless that is negative.
func (c *compiler) keyedLookup(n *plan.Keyed, varying []ir.ColumnID, most int64) (*keyedLookup, error) {
	if n == nil || n.Stable && c.w.settingsMayChange() || slices.ContainsFunc(varying, func(id ir.ColumnID) bool { return n.Refs[id] }) {
		return nil, nil
	}
	k := &keyedLookup{w: c.w, node: n, scope: c.w.scopeOf(n.Refs), limit: n.Limit, keys: make([]*vector.Vector, len(n.Values))}
	if most >= 0 && (k.limit < 0 || most < k.limit) {
		k.limit = most
	}
	shared, ok := k.scope.subqueries.Load(n)
	if !ok {
		shared, _ = k.scope.subqueries.LoadOrStore(n, new(keyedTable))
	}
	k.table = shared.(*keyedTable)
	var err error
	k.values, err = c.compileAll(n.Values)
	return k, err
}

// taken reports whether enough runs have been asked for.
func (k *keyedLookup) taken() bool { return float64(k.table.asked.Load()) > max(k.node.After, 1) }

// find looks up some rows. It returns nil if they are better served by so many plain runs.
func (k *keyedLookup) find(b *vector.Batch, rows []int32, runs int) (*keyedTable, error) {
	if k == nil {
		return nil, nil
	}
	t, n := k.table, count(b, rows)
	if t.asked.Add(int64(runs)); !k.taken() {
		return nil, nil
	}
	err := t.filling.do(k.w.ctx(), k.fill)
	if err == nil {
		err = evalAll(k.keys, k.values, b, rows)
	}
	if err != nil && isAboutOneRow(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	k.numbers = t.keys.find(&k.probe, k.keys, n)
	k.nulls = anyNull(k.nulls, k.keys)
	for i, null := range k.nulls {
		if null {
			k.numbers[i] = -1
		}
	}
	return t, nil
}

func (k *keyedLookup) fill() error {
	t, in, keys := k.table, k.node.Inputs()[0], len(k.keys)
	t.keys, t.columns = newKeyTable(in.Output()[:keys]), newVectors(in.Output()[keys:])
	t.gauge = k.w.gauge()
	var numbers, kept []int32
	var seen []int64
	err := k.scope.nested(k.w.ctx(), in, nil, nil, func(b *vector.Batch) error {
		found, _, err := t.keys.insert(&k.probe, b.Columns[:keys], b.Rows)
		if err != nil {
			return err
		}
		seen, kept = append(seen, make([]int64, t.keys.len()-len(seen))...), kept[:0]
		for row, key := range found {
			if place := seen[key] - k.node.Offset; place >= 0 && (k.limit < 0 || place < k.limit) {
				numbers, kept = append(numbers, key), append(kept, int32(row))
			}
			seen[key]++
		}
		if len(numbers) > maxCollectedRows {
			return errTooMuchData
		}
		if err := t.reach(t.keys.peak() + peakOf(t.columns) + 8*(cap(seen)+cap(numbers))); err != nil || len(kept) == 0 {
			return err
		}
		return collect(t.columns, b.Columns[keys:], kept)
	})
	if err != nil {
		t.keys, t.columns = nil, nil
		return err
	}
	t.starts, t.rows = listByKey(k.w.ctx(), numbers, t.keys.len())
	k.scope.hold(t.keys.size() + sizeOf(t.columns) + 4*(len(t.starts)+len(t.rows)))
	return k.w.cancelled()
}

// answers reports whether the table has the result of the i-th row looked up.
func (k *keyedLookup) answers(i int) bool { return k.numbers[i] >= 0 || !k.node.Total }

// matches returns the table's rows for the i-th row looked up.
func (k *keyedLookup) matches(i int) []int32 {
	if key := k.numbers[i]; key >= 0 {
		return k.table.rows[k.table.starts[key]:k.table.starts[key+1]]
	}
	return nil
}

// emit passes on the result of the i-th row looked up.
func (k *keyedLookup) emit(i int, out consumer) error {
	if k.piece.Columns == nil {
		k.piece.Columns = newVectors(k.node.Output())
	}
	for rows := range slices.Chunk(k.matches(i), vector.MaxRows) {
		for j, v := range k.table.columns {
			k.piece.Columns[j].Gather(v, rows)
		}
		k.piece.Rows = len(rows)
		if err := k.w.cancelled(); err != nil {
			return err
		}
		if err := pushBounded(&k.piece, out); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) keyed(ctx context.Context, n *plan.Keyed) (stream, error) {
	k, err := r.newWorker(ctx).compiler(nil).keyedLookup(n, nil, -1)
	if err != nil {
		return stream{}, err
	}
	if table, err := k.find(unit(), nil, 1); err != nil {
		return stream{}, err
	} else if table == nil {
		return r.build(ctx, n.Inputs()[1])
	}
	return stream{1, func(_ *worker, out consumer) (producer, error) {
		return func(int) error { return k.emit(0, out) }, nil
	}}, nil
}
