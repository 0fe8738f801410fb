package exec

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// indexScan finds rows through an index, in one morsel.
type indexScan struct {
	node   *plan.Scan
	table  tableam.Table
	index  *index.Index
	ranges []index.Range
	// options is how rows are fetched.
	options tableam.ScanOptions
	// use counts the work of one read.
	use activity.Use
	// inline saves the search for one row some allocations.
	inline struct {
		key     [24]byte
		ranges  [1]index.Range
		pending [2]tableam.RowID
	}
}

// openIndex returns nil if reading the whole table is the better way after all.
func (r *run) openIndex(ctx context.Context, n *plan.Scan, table tableam.Table, o tableam.ScanOptions) (*indexScan, error) {
	path := n.Index
	ix, ok := r.env.Index(n.Relation, path.Index, r.env.Snapshot)
	if !ok {
		return nil, pgerr.New(pgerr.SerializationFailure, `index "%s" has changed while the statement was running`, path.Index.Name)
	}
	s := &indexScan{node: n, table: table, index: ix, options: o}
	s.options.Indexed, s.options.Columns = true, path.Fetches
	if !s.findSoleRange(r.env) {
		if err := s.findRanges(r.newWorker(ctx)); err != nil {
			return nil, err
		}
	}
	if (!path.Exact || len(s.ranges) > vector.MaxRows) && path.Settled == 0 && !path.Ordered && !path.FromJoin() {
		if wide, err := s.isWide(ctx); wide || err != nil {
			return nil, err
		}
	}
	for i := 0; r.env.Reads != nil && i < len(s.ranges); i++ {
		if err := r.env.Reads.ReadRange(n.Relation.OID, path.Index.OID, s.ranges[i].Low, s.ranges[i].High); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// findSoleRange is findRanges for a path that has one value for each key, with nothing to compute.
func (s *indexScan) findSoleRange(env *Env) bool {
	path, key := s.node.Index, s.inline.key[:0]
	if path.Low.Value != nil || path.High.Value != nil {
		return false
	}
	for column, k := range path.Keys {
		if len(k.Values) != 1 || k.JoinKey > 0 || k.Null || k.Array != nil {
			return false
		}
		v := env.valueAtHand(k.Values[0])
		if v == nil || v.IsNull(0) {
			return false
		}
		key = s.index.AppendKey(key, column, v, 0)
	}
	s.ranges = append(s.inline.ranges[:0], s.index.Prefix(key))
	return true
}

// findRanges works out the stretches of the index to read, in order.
func (s *indexScan) findRanges(w *worker) error {
	c, path := w.compiler(nil), s.node.Index
	prefixes, err := s.findPrefixes(c)
	var low, high index.Bound
	empty := false
	bound := func(b plan.IndexBound) index.Bound {
		if err != nil || b.Value == nil {
			return index.Bound{}
		}
		var v *vector.Vector
		v, err = c.evaluate(b.Value, unit())
		empty = empty || err == nil && v.IsNull(0)
		return index.Bound{Value: v, Inclusive: b.Inclusive}
	}
	low, high = bound(path.Low), bound(path.High)
	if isAboutOneRow(err) && !path.FromJoin() {
		// The error is due only if a row gets as far as that condition.
		s.ranges = []index.Range{{}}
		return nil
	}
	if err != nil || empty {
		return err
	}
	if len(prefixes) > 1 {
		if err := work.Sort(w.ctx(), prefixes, bytes.Compare); err != nil {
			return err
		}
		prefixes = slices.CompactFunc(prefixes, bytes.Equal)
	}
	if path.Backward {
		slices.Reverse(prefixes)
	}
	s.ranges = make([]index.Range, len(prefixes))
	for i, prefix := range prefixes {
		if low.Value == nil && high.Value == nil {
			s.ranges[i] = s.index.Prefix(prefix)
		} else {
			s.ranges[i] = s.index.Between(prefix, len(path.Keys), low, high)
		}
	}
	return nil
}

// findPrefixes returns every combination of the path's keys: for a join, those of
// each row that it probes with.
func (s *indexScan) findPrefixes(c *compiler) ([][]byte, error) {
	type prefix struct {
		key []byte
		row int
	}
	path := s.node.Index
	prefixes := []prefix{{}}
	if path.FromJoin() {
		prefixes = prefixes[:0]
		for row := range c.w.joinKeys[0].Len() {
			if !hasNullAt(c.w.joinKeys, row) {
				prefixes = append(prefixes, prefix{row: row})
			}
		}
	}
	for column, k := range path.Keys {
		if k.JoinKey > 0 {
			for i, p := range prefixes {
				prefixes[i].key = s.index.AppendKey(p.key, column, c.w.joinKeys[k.JoinKey-1], p.row)
			}
			continue
		}
		values, err := s.keyValues(c, k, column)
		if err != nil {
			return nil, err
		}
		longer := make([]prefix, 0, len(prefixes)*len(values))
		for _, v := range values {
			for row := range v.Len() {
				for i := 0; i < len(prefixes) && v.IsNull(row) == k.Null; i++ {
					longer = append(longer, prefix{s.index.AppendKey(slices.Clip(prefixes[i].key), column, v, row), prefixes[i].row})
				}
			}
		}
		prefixes = longer
	}
	keys := make([][]byte, len(prefixes))
	for i, p := range prefixes {
		keys[i] = p.key
	}
	return keys, nil
}

// keyValues returns the values that a column of the index may have.
func (s *indexScan) keyValues(c *compiler, k plan.KeyMatch, column int) (values []*vector.Vector, err error) {
	switch {
	case k.Null:
		return []*vector.Vector{ir.Null(s.node.Index.Index.Schema.Columns[column].Type).Value}, nil
	case k.Array != nil:
		array, err := c.evaluate(k.Array, unit())
		if err != nil || array.IsNull(0) {
			return nil, err
		}
		elements := vector.New(array.Type.Elem())
		datum.ReadArray(array.Bytes(0), nil, elements)
		return []*vector.Vector{elements}, nil
	}
	values = make([]*vector.Vector, len(k.Values))
	for i := 0; i < len(values) && err == nil; i++ {
		values[i], err = c.evaluate(k.Values[i], unit())
	}
	return values, err
}

// isWide reports whether the ranges cover so much of the table that scanning it
// is faster. Counting entries costs little beside either.
func (s *indexScan) isWide(ctx context.Context) (bool, error) {
	const alwaysFew, fetchCost = vector.MaxRows, 64
	cursor := s.index.Cursor(nil)
	defer cursor.Close()
	// A jump is to a row that is not stored near the one before, and may miss the cache.
	var entries, jumps, rows int64
	var last tableam.RowID
	for _, r := range s.ranges {
		for cursor.Seek(r, false); ; {
			ids, _, err := cursor.Next(vector.MaxRows)
			if err = cmp.Or(err, work.Err(ctx)); err != nil {
				return false, err
			}
			if len(ids) == 0 {
				break
			}
			for _, id := range ids {
				jumps += bit(max(id, last)-min(id, last) >= vector.MaxRows)
				last = id
			}
			if entries += int64(len(ids)); entries <= alwaysFew {
				continue
			}
			if rows == 0 {
				summary, err := s.table.Summary(ctx)
				if err != nil {
					return false, err
				}
				rows = summary.Rows
			}
			if s.node.Index.Only() {
				jumps = 0
			}
			if (entries-alwaysFew)*fetchCost+int64(float64(jumps)*s.node.Misses) > rows {
				return true, nil
			}
		}
	}
	return false, nil
}

func (s *indexScan) stream() stream {
	return stream{1, func(w *worker, out consumer) (producer, error) {
		return func(int) error { return s.read(w, out) }, nil
	}}
}

func (s *indexScan) read(w *worker, out consumer) error {
	path := s.node.Index
	// supplied lists the index's columns that are read.
	var supplied []int
	var columns []ir.Column
	for i, column := range path.Supplies {
		if column >= 0 {
			supplied, columns = append(supplied, column), append(columns, s.node.Output()[i])
		}
	}
	cursor := s.index.Cursor(supplied)
	defer cursor.Close()
	s.use = activity.Use{}
	defer func() { w.env.count(path.Index, s.use) }()
	var (
		pending = s.inline.pending[:0]
		// values has the supplied columns for pending.
		values, picked = newVectors(columns), newVectors(columns)
		merged         []*vector.Vector
		ids            rowIDs
	)
	emit := func(f tableam.Fetched) error {
		b := f.Batch
		if !path.Only() {
			s.use.Fetched += int64(b.Len())
		}
		if path.Supplies != nil {
			for i, v := range values {
				picked[i].Gather(v, f.Places)
			}
			merged = interleave(merged[:0], path.Supplies, picked, b.Columns)
			b = &vector.Batch{Columns: merged, Rows: len(f.IDs)}
		}
		return out(ids.attach(s.node, b, f.IDs))
	}
	// A LIMIT may want only the first few rows, so fetches start small.
	step := 16
	flush := func() error {
		if len(pending) == 0 {
			return nil
		}
		err := cmp.Or(w.cancelled(), s.table.Fetch(w.ctx(), s.options, pending, emit))
		pending, step = pending[:0], min(4*step, vector.MaxRows)
		emptyAll(values)
		return err
	}
	for _, r := range s.ranges {
		s.use.Scans++
		for cursor.Seek(r, path.Backward); ; {
			found, b, err := cursor.Next(step - len(pending))
			if err != nil {
				return err
			}
			if len(found) == 0 {
				break
			}
			s.use.Read += int64(len(found))
			for i, v := range values {
				v.Append(b.Columns[i], nil)
			}
			if pending = append(pending, found...); len(pending) == step {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	return flush()
}

// interleave appends a scan's columns, given those from its index and those from its table.
func interleave(dst []*vector.Vector, supplies []int, supplied, fetched []*vector.Vector) []*vector.Vector {
	for _, column := range supplies {
		if column >= 0 {
			dst, supplied = append(dst, supplied[0]), supplied[1:]
		} else {
			dst, fetched = append(dst, fetched[0]), fetched[1:]
		}
	}
	return dst
}

// rowIDs adds the column of row ids to the batches of a scan that has one.
type rowIDs struct {
	column *vector.Vector
	result vector.Batch
}

func (r *rowIDs) attach(n *plan.Scan, b *vector.Batch, ids []tableam.RowID) *vector.Batch {
	if !n.RowIDs {
		return b
	}
	if r.column == nil {
		r.column = new(vector.Vector)
	}
	r.column.Reset(n.Output()[len(n.Columns)].Type, len(ids))
	for i, id := range ids {
		r.column.Words[i] = int64(id)
	}
	r.result = vector.Batch{Columns: append(append(r.result.Columns[:0], b.Columns...), r.column), Rows: b.Rows, Sel: b.Sel}
	return &r.result
}
