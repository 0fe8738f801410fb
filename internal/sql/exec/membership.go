package exec

import (
	"slices"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// membership compares rows with those of a subquery, for ANY and ALL.
type membership struct {
	w        *worker
	operands []evaluator
	left     []*vector.Vector
	compare  []*call
	// A row of the subquery settles the result if every comparison gives decisive. The
	// result is then settled, and otherwise its opposite or NULL.
	decisive, settled int64
	// hashes is set if the rows that settle the result are the equal ones.
	hashes bool

	probe            keyProbe
	nulls            []bool
	rows             []int32
	verdicts         []verdict
	spread, opposite vector.Vector
}

// verdict says whether a row settles the result. A row's is the least of its columns'.
type verdict uint8

const (
	doesNot verdict = iota
	might
	does
)

func (c *compiler) membership(e *ir.Subquery) (*membership, error) {
	q := &membership{w: c.w, decisive: bit(e.Kind == ir.Any || e.Pairs != nil), settled: bit(e.Kind == ir.Any), hashes: true}
	wanted := map[int64]ir.Comparison{0: ir.NotEqual, 1: ir.Equal}[q.decisive]
	for _, comparison := range e.Comparisons() {
		operand, err := c.compile(comparison.Args[0])
		if err != nil {
			return nil, err
		}
		q.operands, q.left = append(q.operands, operand), append(q.left, nil)
		q.compare = append(q.compare, c.newCall(comparison.Func, sqltype.Bool, make([]evaluator, 2)))
		q.hashes = q.hashes && comparison.Func.Comparison == wanted
	}
	return q, nil
}

// insert adds rows to a hashed result.
func (q *membership) insert(result *subqueryResult, b *vector.Batch) error {
	_, fresh, err := result.set.insert(&q.probe, b.Columns, b.Rows)
	if err != nil || len(fresh) == 0 {
		return err
	}
	q.rows = slices.DeleteFunc(append(q.rows[:0], fresh...), func(row int32) bool { return !hasNullAt(b.Columns, int(row)) })
	if result.withNulls.rows += len(q.rows); len(q.rows) != 0 {
		err = collect(result.withNulls.values, b.Columns, q.rows)
	}
	if err != nil || len(b.Columns) == 1 {
		return err
	}
	return collect(result.values, b.Columns, fresh)
}

// decideAll sets every row of out from one result.
func (q *membership) decideAll(result *subqueryResult, out *vector.Vector) (err error) {
	if result.set == nil || result.set.len() == 0 {
		for i := 0; i < out.Len() && err == nil; i++ {
			err = q.decide(result, out, i)
		}
		return err
	}
	q.nulls = anyNull(q.nulls, q.left)
	for i, key := range result.set.find(&q.probe, q.left, out.Len()) {
		switch null := len(q.nulls) != 0 && q.nulls[i]; {
		case !null && (key >= 0 || result.withNulls.rows == 0):
			out.Words[i] = bit(key < 0) ^ q.settled
		case len(q.left) == 1:
			out.SetNull(i)
		case null:
			err = q.decide(&subqueryResult{rows: result.set.len(), values: result.values}, out, i)
		default:
			err = q.decide(result.withNulls, out, i)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// decide sets row i of out by comparing it with every row of a result.
func (q *membership) decide(result *subqueryResult, out *vector.Vector, i int) error {
	best := doesNot
	for from := 0; from < result.rows && best != does; from += vector.MaxRows {
		if err := q.w.cancelled(); err != nil {
			return err
		}
		n := min(vector.MaxRows, result.rows-from)
		q.verdicts = mem.Resize(q.verdicts, n)
		for j := range q.verdicts {
			q.verdicts[j] = does
		}
		for column, c := range q.compare {
			q.spread.Repeat(q.left[column], i, n)
			q.opposite.Slice(result.values[column], from, from+n)
			c.values[0], c.values[1] = &q.spread, &q.opposite
			if err := c.apply(n); err != nil {
				return err
			}
			for j, word := range c.out.Words {
				if c.out.IsNull(j) {
					q.verdicts[j] = min(q.verdicts[j], might)
				} else if word != q.decisive {
					q.verdicts[j] = doesNot
				}
			}
		}
		best = max(best, slices.Max(q.verdicts))
	}
	if out.Words[i] = bit(best != does) ^ q.settled; best == might {
		out.SetNull(i)
	}
	return nil
}
