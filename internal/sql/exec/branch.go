package exec

import (
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// The evaluators in this file give each argument only the rows that reach it.

// subset is some of the rows being evaluated.
type subset struct {
	// rows are positions in the batch, and places those in the result.
	rows, places []int32
	whole        bool
}

func (s *subset) start(b *vector.Batch, rows []int32) {
	s.whole = rows == nil
	if s.whole {
		rows = vector.Range(0, b.Rows)
	}
	s.rows = append(s.rows[:0], rows...)
	s.places = append(s.places[:0], vector.Range(0, len(rows))...)
}

func (s *subset) eval(e evaluator, b *vector.Batch) (*vector.Vector, error) {
	if s.whole && len(s.rows) == b.Rows {
		return e.eval(b, nil)
	}
	return e.eval(b, s.rows)
}

// take makes s the members of from, which may be s, whose flag is 1.
func (s *subset) take(from *subset, flags []int64) {
	s.rows, s.places = keepTrue(s.rows, from.rows, flags), keepTrue(s.places, from.places, flags)
}

// connective is AND or OR.
type connective struct {
	args []evaluator
	// decisive is the value that settles a row: 0 for AND and 1 for OR.
	decisive int64
	open     subset
	flags    []int64
	out      vector.Vector
}

func (e *connective) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	e.open.start(b, rows)
	e.out.Reset(sqltype.Bool, len(e.open.rows))
	for _, arg := range e.args {
		v, err := e.open.eval(arg, b)
		if err != nil {
			return nil, err
		}
		e.flags = mem.Resize(e.flags, v.Len())
		for i, place := range e.open.places {
			e.out.Words[place], e.flags[i] = v.Words[i], v.Words[i]^e.decisive
		}
		if len(e.out.Nulls) != 0 || v.HasNulls() {
			e.noteNulls(v)
		}
		if e.open.take(&e.open, e.flags); len(e.open.rows) == 0 {
			break
		}
	}
	return &e.out, nil
}

// noteNulls makes a row NULL from its first NULL argument until one settles it.
func (e *connective) noteNulls(v *vector.Vector) {
	nulls := e.out.NullMask()
	for i, place := range e.open.places {
		if v.IsNull(i) || nulls[place] && e.flags[i] == 1 {
			nulls[place], e.out.Words[place], e.flags[i] = true, 0, 1
		} else {
			nulls[place] = false
		}
	}
}

// choice is CASE. It has one more result than conditions.
type choice struct {
	conditions, results []evaluator
	t                   sqltype.Type
	open, chosen        subset
	flags               []int64
	gauge
	out vector.Vector
}

func (e *choice) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	e.open.start(b, rows)
	e.out.Reset(e.t, len(e.open.rows))
	for i := 0; i < len(e.results) && len(e.open.rows) > 0; i++ {
		chosen := &e.open
		if i < len(e.conditions) {
			holds, err := e.open.eval(e.conditions[i], b)
			if err != nil {
				return nil, err
			}
			chosen = &e.chosen
			chosen.take(&e.open, holds.Words)
			e.flags = mem.Resize(e.flags, holds.Len())
			for j, w := range holds.Words {
				e.flags[j] = w ^ 1
			}
			e.open.take(&e.open, e.flags)
		}
		if len(chosen.rows) == 0 {
			continue
		}
		v, err := chosen.eval(e.results[i], b)
		if err != nil {
			return nil, err
		}
		if err := scatter(&e.out, v, chosen.places); err != nil {
			return nil, err
		}
	}
	e.out.UnifyScale()
	return &e.out, e.cover(&e.out)
}

type coalesce struct {
	args  []evaluator
	t     sqltype.Type
	open  subset
	flags []int64
	out   vector.Vector
	gauge
}

func (e *coalesce) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	e.open.start(b, rows)
	e.out.Reset(e.t, len(e.open.rows))
	for _, arg := range e.args {
		v, err := e.open.eval(arg, b)
		if err != nil {
			return nil, err
		}
		if err := scatter(&e.out, v, e.open.places); err != nil {
			return nil, err
		}
		if !v.HasNulls() {
			break
		}
		e.flags = mem.Resize(e.flags, v.Len())
		for i, null := range v.Nulls {
			e.flags[i] = bit(null)
		}
		e.open.take(&e.open, e.flags)
	}
	e.out.UnifyScale()
	return &e.out, e.cover(&e.out)
}

// scatter copies each row of src to its place in dst.
func scatter(dst, src *vector.Vector, places []int32) error {
	if len(src.Nulls) != 0 || len(dst.Nulls) != 0 {
		nulls := dst.NullMask()
		for i, place := range places {
			nulls[place] = src.IsNull(i)
		}
	}
	if dst.Type.Kind == sqltype.Decimal {
		for i, place := range places {
			dst.SetScale(int(place), src.ScaleAt(i))
		}
	}
	if dst.Type.Kind != sqltype.Bytes && len(src.Data) == 0 {
		for i, place := range places {
			dst.Words[place] = src.Words[i]
		}
		return nil
	}
	for i, place := range places {
		switch {
		case src.IsNull(i) || !src.IsSpan(i):
			dst.Words[place] = src.Words[i]
		case src.Const && i > 0:
			dst.Words[place] = dst.Words[places[0]]
		case len(dst.Data) > mem.MaxArena && dst.Len() > 1:
			return mem.ErrBatchTooLarge
		default:
			dst.SetBytes(int(place), src.Bytes(i))
		}
	}
	return nil
}

// let computes a value once for a body that refers to it.
type let struct {
	value, body evaluator
	// operand has the value at its row's position in the batch.
	operand vector.Vector
	inverse []int32
}

func (e *let) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := e.value.eval(b, rows)
	if err != nil {
		return nil, err
	}
	if rows == nil {
		e.operand.Slice(v, 0, b.Rows)
	} else {
		e.inverse = invert(e.inverse, rows, b.Rows)
		e.operand.Gather(v, e.inverse)
	}
	return e.body.eval(b, rows)
}
