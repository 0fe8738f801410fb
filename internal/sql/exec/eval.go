package exec

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

type constant struct {
	value *vector.Vector
	// literal is set if the value follows from the statement's text alone.
	literal bool
	out     *vector.Vector
}

func (e *constant) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	n := count(b, rows)
	if n == 1 {
		return e.value, nil
	}
	if e.out == nil {
		e.out = new(vector.Vector)
	}
	if e.out.Len() != n {
		e.out.Repeat(e.value, 0, n)
	}
	return e.out, nil
}

// once is a constant that is computed when a row first needs it.
type once struct {
	arg   evaluator
	value constant
}

func (e *once) eval(b *vector.Batch, rows []int32) (v *vector.Vector, err error) {
	if e.value.value == nil {
		if e.value.value, err = e.arg.eval(unit(), nil); err != nil {
			return nil, err
		}
	}
	return e.value.eval(b, rows)
}

// column reads a column of the batch, or the operand of a let.
type column struct {
	at      int
	operand *vector.Vector
	packed  bool
	// scratch is made on first need, which a one-row statement seldom has.
	scratch *vector.Vector
	gauge
}

func (e *column) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v := e.operand
	if v == nil {
		v = b.Columns[e.at]
	}
	if err := v.Load(); err != nil || rows == nil && v.Large == nil {
		return v, err
	}
	if e.scratch == nil {
		e.scratch = new(vector.Vector)
	}
	if e.packed {
		return vector.Select(v, rows, e.scratch)
	}
	v, err := vector.Values(v, rows, e.scratch)
	if err != nil {
		return nil, err
	}
	return v, e.cover(e.scratch)
}

// leavePacked tells e that its consumer can take large values as they are stored.
func leavePacked(e evaluator) {
	switch e := e.(type) {
	case *column:
		e.packed = true
	case *relabel:
		leavePacked(e.arg)
	}
}

type relabel struct {
	arg evaluator
	t   sqltype.Type
	out vector.Vector
}

func (e *relabel) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := e.arg.eval(b, rows)
	if err != nil {
		return nil, err
	}
	e.out.Slice(v, 0, v.Len())
	e.out.Type = e.t
	return &e.out, nil
}

// call runs a kernel, and keeps NULLs from those that do not take them.
type call struct {
	context *ir.Context
	f       *ir.Func
	t       sqltype.Type
	args    []evaluator
	values  []*vector.Vector
	out     vector.Vector
	nulls   []bool
	sparse  *sparseCall
	meter   mem.Meter
}

// sparseCall is the scratch space for leaving NULL rows out of a call.
type sparseCall struct {
	present, inverse []int32
	args             []*vector.Vector
	out              vector.Vector
}

func (c *compiler) newCall(f *ir.Func, t sqltype.Type, args []evaluator) *call {
	return &call{context: &c.w.context, f: f, t: t, args: args, values: make([]*vector.Vector, len(args))}
}

func evalAll(dst []*vector.Vector, args []evaluator, b *vector.Batch, rows []int32) (err error) {
	for i, arg := range args {
		if dst[i], err = arg.eval(b, rows); err != nil {
			return err
		}
	}
	return nil
}

func (e *call) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	if err := evalAll(e.values, e.args, b, rows); err != nil {
		return nil, err
	}
	return &e.out, e.apply(count(b, rows))
}

// apply computes e.out from e.values.
func (e *call) apply(n int) error {
	if e.f.TakesNulls {
		return e.kernel(e.values, &e.out, n)
	}
	if e.nulls = anyNull(e.nulls, e.values); len(e.nulls) == 0 {
		return e.kernel(e.values, &e.out, n)
	}
	var err error
	if e.f.Total {
		err = e.kernel(e.values, &e.out, n)
	} else {
		err = e.applySparse(n)
	}
	if err == nil {
		setNulls(&e.out, e.nulls)
	}
	return err
}

func (e *call) kernel(args []*vector.Vector, out *vector.Vector, n int) error {
	if err := work.Err(e.context.Ctx); err != nil {
		return err
	}
	out.Reset(e.t, n)
	e.context.Result = &e.meter
	if err := e.f.Kernel(e.context, args, out); err != nil {
		return err
	}
	out.UnifyScale()
	return e.meter.Cover(e.context.Memory, out.OwnSize())
}

func (e *call) applySparse(n int) error {
	if e.sparse == nil {
		e.sparse = &sparseCall{args: newVectors(make([]ir.Column, len(e.args)))}
	}
	s := e.sparse
	if s.present = withoutNulls(s.present, e.nulls); len(s.present) == 0 {
		e.out.Reset(e.t, n)
		return nil
	}
	for i, v := range e.values {
		s.args[i].Gather(v, s.present)
		s.args[i].Nulls = s.args[i].Nulls[:0]
	}
	if err := e.kernel(s.args, &s.out, len(s.present)); err != nil {
		return err
	}
	s.inverse = invert(s.inverse, s.present, n)
	e.out.Gather(&s.out, s.inverse)
	return nil
}

// anyNull returns, in dst, a flag for each row in which some vector is NULL, or
// nothing if there is no such row.
func anyNull(dst []bool, vectors []*vector.Vector) []bool {
	dst = dst[:0]
	for _, v := range vectors {
		switch {
		case !v.HasNulls():
		case len(dst) == 0:
			dst = append(dst, v.Nulls...)
		default:
			for i, null := range v.Nulls {
				dst[i] = dst[i] || null
			}
		}
	}
	return dst
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// withoutNulls returns, in dst, the positions that are not flagged.
func withoutNulls(dst []int32, nulls []bool) []int32 {
	dst = mem.Resize(dst, len(nulls))
	n := 0
	for i, null := range nulls {
		dst[n] = int32(i)
		n += int(bit(!null))
	}
	return dst[:n]
}

// invert returns, in dst, the place in rows of each of n positions, or 0.
func invert(dst, rows []int32, n int) []int32 {
	dst = mem.Resize(dst, n)
	clear(dst)
	for i, row := range rows {
		dst[row] = int32(i)
	}
	return dst
}

// setNulls makes the flagged rows of v NULL.
func setNulls(v *vector.Vector, nulls []bool) {
	v.Const = false
	mask, words := v.NullMask()[:len(nulls)], v.Words[:len(nulls)]
	for i, null := range nulls {
		mask[i] = bit(mask[i])|bit(null) != 0
		words[i] &= bit(null) - 1
	}
}

type is struct {
	arg    evaluator
	test   ir.Truth
	negate bool
	out    vector.Vector
}

func (e *is) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := e.arg.eval(b, rows)
	if err != nil {
		return nil, err
	}
	e.out.Reset(sqltype.Bool, v.Len())
	for i, w := range v.Words {
		switch e.test {
		case ir.IsNull:
			w = bit(v.IsNull(i))
		case ir.IsFalse:
			w = (w | bit(v.IsNull(i))) ^ 1
		}
		e.out.Words[i] = w ^ bit(e.negate)
	}
	return &e.out, nil
}

type not struct {
	arg evaluator
	out vector.Vector
}

func (e *not) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := e.arg.eval(b, rows)
	if err != nil {
		return nil, err
	}
	e.out.Reset(sqltype.Bool, v.Len())
	for i, w := range v.Words {
		e.out.Words[i] = w ^ 1
	}
	if len(v.Nulls) != 0 {
		setNulls(&e.out, v.Nulls)
	}
	return &e.out, nil
}

type isDistinct struct{ equal *call }

func (e *isDistinct) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := e.equal.eval(b, rows)
	if err != nil {
		return nil, err
	}
	left, right := e.equal.values[0], e.equal.values[1]
	for i, equal := range v.Words {
		v.Words[i] = (equal | bit(left.IsNull(i) && right.IsNull(i))) ^ 1
	}
	v.Nulls, v.Const = v.Nulls[:0], false
	return v, nil
}

type nullIf struct {
	equal *call
	out   vector.Vector
}

func (e *nullIf) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := e.equal.eval(b, rows)
	if err != nil {
		return nil, err
	}
	e.out.Slice(e.equal.values[0], 0, v.Len())
	e.out.Const = false
	for i, equal := range v.Words {
		if equal != 0 {
			e.out.SetNull(i)
		}
	}
	return &e.out, nil
}

// userCall runs a SQL function for each row.
type userCall struct {
	w    *worker
	f    *catalog.Function
	t    sqltype.Type
	args []evaluator
	out  vector.Vector
	gauge
}

func (e *userCall) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	values := make([]*vector.Vector, len(e.args))
	if err := evalAll(values, e.args, b, rows); err != nil {
		return nil, err
	}
	row := newVectors(make([]ir.Column, len(values)))
	e.out.Reset(e.t, 0)
	for i := range count(b, rows) {
		if len(e.out.Data) > mem.MaxArena {
			return nil, mem.ErrBatchTooLarge
		}
		if sliceRow(row, values, i) && e.f.Strict {
			e.out.AppendNull()
		} else if err := e.w.env.Statement.Call(e.w.ctx(), e.f, row, &e.out); err != nil {
			return nil, err
		}
	}
	e.out.UnifyScale()
	return &e.out, e.cover(&e.out)
}

// sliceRow makes dst row i of src, and reports whether any value is NULL.
func sliceRow(dst, src []*vector.Vector, i int) bool {
	for j, v := range src {
		dst[j].Slice(v, i, i+1)
	}
	return hasNullAt(dst, 0)
}

func hasNullAt(vectors []*vector.Vector, row int) bool {
	return slices.ContainsFunc(vectors, func(v *vector.Vector) bool { return v.IsNull(row) })
}
