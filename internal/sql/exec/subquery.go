package exec

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// subquery evaluates a query inside an expression: once for the run if it does not
// mention the row, once for all rows if it is tied to them by keys, and otherwise
// for each row.
type subquery struct {
	w    *worker
	expr *ir.Subquery
	root plan.Node
	// scope keeps the result of a query that does not mention the row.
	scope *run
	// ids and outer are the columns of the row that the query mentions.
	ids        []ir.ColumnID
	outer      []evaluator
	repeatable bool
	keyed      *keyedLookup
	// memo is nil until enough runs have been made of a query that remembers.
	remembers bool
	runs      int
	memo      *memo
	key       []byte
	// unmatched is the result for a key that keyed lacks, once it is known.
	unmatched *subqueryResult
	// membership serves ANY and ALL.
	membership *membership

	found subqueryResult
	out   vector.Vector
	gauge
}

// subqueryResult is what a subquery returned.
type subqueryResult struct {
	rows   int
	values []*vector.Vector
	// set has the rows of an IN, and withNulls those that have a NULL. Then values
	// are kept only if there are several columns.
	set       *keyTable
	withNulls *subqueryResult
	gauge
}

func (r *subqueryResult) peak() int {
	if r.set == nil {
		return peakOf(r.values)
	}
	return peakOf(r.values) + r.set.peak() + r.withNulls.peak()
}

type sharedResult struct {
	sharedTask
	result *subqueryResult
}

func (c *compiler) subquery(e *ir.Subquery) (_ evaluator, err error) {
	sub := c.w.plan.Subplans[e.Query]
	s := &subquery{w: c.w, gauge: c.w.gauge(), expr: e, root: sub.Root, scope: c.w.scopeOf(sub.Refs)}
	for _, id := range slices.Sorted(maps.Keys(sub.Refs)) {
		if c.operands[id] != nil || position(c.layout, id) >= 0 {
			s.ids, s.outer = append(s.ids, id), append(s.outer, c.reference(id))
		}
	}
	most := int64(-1)
	switch e.Kind {
	case ir.Exists:
		most = 1
	case ir.Scalar:
		most = 2
	case ir.Any, ir.All:
		if s.membership, err = c.membership(e); err != nil {
			return nil, err
		}
	}
	if len(s.ids) != 0 {
		s.repeatable = !sub.Volatile
		s.remembers = sub.Pure && s.membership == nil && (!sub.Stable || !c.w.settingsMayChange())
		s.found.values = newVectors(s.root.Output())
		s.keyed, err = c.keyedLookup(sub.ByKey, s.ids, most)
	}
	return s, err
}

func (s *subquery) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	n := count(b, rows)
	if q := s.membership; q != nil {
		if err := evalAll(q.left, q.operands, b, rows); err != nil {
			return nil, err
		}
	}
	if len(s.ids) == 0 {
		return &s.out, s.evalShared(n)
	}
	outer, row := make([]*vector.Vector, len(s.outer)), newVectors(make([]ir.Column, len(s.outer)))
	if err := evalAll(outer, s.outer, b, rows); err != nil {
		return nil, err
	}
	// A row whose values are those of the row before has the same result.
	repeats := func(i int) bool {
		return i > 0 && s.repeatable && !slices.ContainsFunc(outer, func(v *vector.Vector) bool { return !sameBits(v, i-1, i) })
	}
	runs := 0
	for i := 0; i < n && s.keyed != nil && !s.keyed.taken(); i++ {
		runs += int(bit(!repeats(i) && !s.recall(outer, i, nil)))
	}
	table, err := s.keyed.find(b, rows, runs)
	if err != nil {
		return nil, err
	}
	var result *subqueryResult
	s.out.Reset(s.expr.Type(), n)
	for i := range n {
		if len(s.out.Data) > mem.MaxArena {
			return nil, mem.ErrBatchTooLarge
		}
		fresh := false
		switch {
		case table != nil && s.keyed.answers(i):
			result = s.gather(table, s.keyed.matches(i))
		case table != nil && s.unmatched != nil:
			result = s.unmatched
		case result != nil && repeats(i):
		case table == nil && s.recall(outer, i, &s.out):
			result = nil
			continue
		default:
			sliceRow(row, outer, i)
			fresh = table == nil
			if result, err = s.run(row, false); err != nil {
				return nil, err
			} else if table != nil {
				s.unmatched = result
			}
		}
		if err := s.setRow(result, i); err != nil {
			return nil, err
		}
		if fresh {
			s.remember(i)
		}
	}
	s.out.UnifyScale()
	return &s.out, s.cover(&s.out)
}

// recall is that of the memo, if there is one, for a row of the outer columns.
func (s *subquery) recall(outer []*vector.Vector, i int, out *vector.Vector) bool {
	if s.memo == nil {
		return false
	}
	s.key = appendMemoKey(s.key[:0], s.ids, outer, i)
	return s.memo.recall(s.key, out, i)
}

// remember notes the output for the row that was last not recalled.
func (s *subquery) remember(i int) {
	if s.runs++; s.memo != nil {
		s.memo.remember(s.scope, s.key, &s.out, i)
	} else if s.remembers && s.runs >= memoAfter {
		s.memo = s.scope.memoOf(s.expr)
	}
}

func sameBits(v *vector.Vector, i, j int) bool {
	if v.IsNull(i) != v.IsNull(j) || v.ScaleAt(i) != v.ScaleAt(j) {
		return false
	}
	return v.Words[i] == v.Words[j] || v.IsSpan(i) && bytes.Equal(v.Bytes(i), v.Bytes(j))
}

func (s *subquery) gather(t *keyedTable, rows []int32) *subqueryResult {
	if s.found.rows = len(rows); len(rows) != 0 {
		for i, v := range t.columns {
			s.found.values[i].Gather(v, rows)
		}
	}
	return &s.found
}

func (s *subquery) evalShared(n int) error {
	entry, _ := s.scope.subqueries.LoadOrStore(s.expr.Query, new(sharedResult))
	shared := entry.(*sharedResult)
	err := shared.do(s.w.ctx(), func() (err error) {
		if shared.result, err = s.run(nil, s.membership != nil && s.membership.hashes); err != nil {
			return err
		}
		return s.keep(shared.result)
	})
	if err != nil {
		return err
	}
	if s.membership == nil {
		s.out.Repeat(shared.result.values[0], 0, n)
		return nil
	}
	s.out.Reset(sqltype.Bool, n)
	return s.membership.decideAll(shared.result, &s.out)
}

// keep accounts for a result that lasts, and reduces it to its value if it has one.
func (s *subquery) keep(result *subqueryResult) error {
	if s.membership == nil {
		s.out.Reset(s.expr.Type(), 1)
		if err := s.setRow(result, 0); err != nil {
			return err
		}
		s.out.UnifyScale()
		result.values = []*vector.Vector{s.out.Clone()}
	} else if result.set != nil {
		s.scope.hold(result.set.size())
	}
	s.scope.hold(sizeOf(result.values))
	return nil
}

var errEnoughRows = errors.New("subquery has given enough rows")

func (s *subquery) run(outer []*vector.Vector, hashed bool) (*subqueryResult, error) {
	result := &subqueryResult{values: newVectors(s.root.Output()), gauge: s.w.gauge()}
	if hashed {
		result.set, result.withNulls = newKeyTable(s.root.Output()), &subqueryResult{values: newVectors(s.root.Output())}
	}
	err := s.w.nested(s.w.ctx(), s.root, s.ids, outer, func(b *vector.Batch) error {
		result.rows += b.Rows
		var err error
		switch {
		case s.hasEnough(result):
			return errEnoughRows
		case hashed:
			err = s.membership.insert(result, b)
		default:
			err = collect(result.values, b.Columns, nil)
		}
		if err != nil {
			return err
		}
		if result.rows == 1 {
			// A lone value, however large, is seldom followed by another.
			return result.reach(sizeOf(result.values))
		}
		return result.reach(result.peak())
	})
	// The same error stops the workers of an enclosing subquery, this one among them.
	if errors.Is(err, errEnoughRows) && s.hasEnough(result) {
		err = nil
	}
	return result, err
}

func (s *subquery) hasEnough(result *subqueryResult) bool {
	return s.expr.Kind == ir.Exists && result.rows > 0 || s.expr.Kind == ir.Scalar && result.rows > 1
}

// setRow sets row i of the output from what the query returned for it.
func (s *subquery) setRow(result *subqueryResult, i int) error {
	switch kind := s.expr.Kind; {
	case kind == ir.Exists:
		s.out.Words[i] = bit(result.rows > 0)
	case kind == ir.Array:
		return s.setArray(result, i)
	case kind != ir.Scalar:
		return s.membership.decide(result, &s.out, i)
	case result.rows > 1:
		return pgerr.New(pgerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")
	case result.rows == 0:
		s.out.SetNull(i)
	default:
		s.out.Set(i, result.values[0], 0)
	}
	return nil
}

func (s *subquery) setArray(result *subqueryResult, i int) error {
	const maxDimensions = 6
	elements, dims := result.values[0], []datum.Dim{{Len: int32(result.rows), Lower: 1}}
	if arrays := elements; arrays.Type.Is(s.out.Type) {
		elements = vector.New(arrays.Type.Elem())
		for row := range result.rows {
			if arrays.IsNull(row) {
				return pgerr.New(pgerr.NullValueNotAllowed, "cannot accumulate null arrays")
			}
			switch own := datum.ReadArray(arrays.Bytes(row), nil, elements); {
			case row > 0 && !slices.Equal(own, dims[1:]):
				return pgerr.New(pgerr.ArraySubscriptError, "cannot accumulate arrays of different dimensionality")
			case len(own) == 0:
				return pgerr.New(pgerr.ArraySubscriptError, "cannot accumulate empty arrays")
			case len(own) == maxDimensions:
				return pgerr.New(pgerr.ProgramLimitExceeded, "number of array dimensions (%d) exceeds the maximum allowed (%d)", len(own)+1, maxDimensions)
			case row == 0:
				dims = append(dims, own...)
			}
		}
	}
	start := len(s.out.Data)
	s.out.Data = datum.AppendArray(s.out.Data, dims, elements, 0)
	s.out.SetTail(i, start)
	return nil
}
