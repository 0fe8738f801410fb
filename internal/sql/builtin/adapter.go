package builtin

import (
	"bytes"
	"slices"
	"time"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/regex"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// row is a kernel's place in its batch. It lives for one batch, so it can
// remember what was costly to derive from an argument.
type row struct {
	*ir.Context
	args []*vector.Vector
	out  *vector.Vector
	i    int
	// meter is for loops that can take more than linear time.
	meter work.Meter

	scratch    []byte
	lastZone   memo[*time.Location]
	lastUnit   memo[unit]
	lastRegexp memo[*regex.Pattern]
	lastType   memo[sqltype.Type]
	arrays     []arrayArg
	order      []int32
}

func (r *row) has(arg int) bool                { return arg < len(r.args) }
func (r *row) isNull(arg int) bool             { return r.args[arg].IsNull(r.i) }
func (r *row) int(arg int) int64               { return r.args[arg].Words[r.i] }
func (r *row) float(arg int) float64           { return r.args[arg].Floats()[r.i] }
func (r *row) bytes(arg int) []byte            { return r.args[arg].Bytes(r.i) }
func (r *row) string(arg int) string           { return string(r.bytes(arg)) }
func (r *row) numeric(arg int) datum.Numeric   { return datum.NumericAt(r.args[arg], r.i) }
func (r *row) interval(arg int) datum.Interval { return datum.IntervalAt(r.args[arg], r.i) }

// intOr reads an optional argument.
func (r *row) intOr(arg int, absent int64) int64 {
	if r.has(arg) {
		return r.int(arg)
	}
	return absent
}

// bytesOr reads an optional argument.
func (r *row) bytesOr(arg int, absent []byte) []byte {
	if r.has(arg) {
		return r.bytes(arg)
	}
	return absent
}

// setNull makes the result NULL, whatever value the function goes on to return.
func (r *row) setNull() { r.out.SetNull(r.i) }

// memo remembers what was derived from the latest key.
type memo[T any] struct {
	key   []byte
	value T
	valid bool
}

func (m *memo[T]) get(key []byte, derive func(string) (T, error)) (T, error) {
	if m.valid && bytes.Equal(m.key, key) {
		return m.value, nil
	}
	var err error
	m.value, err = derive(string(key))
	m.key, m.valid = append(m.key[:0], key...), err == nil
	return m.value, err
}

// each makes a kernel of a function that sets one row of the result.
func each(f func(*row) error) ir.Kernel {
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		r := &row{Context: c, args: args, out: out, meter: work.Meter{Ctx: c.Ctx}}
		mask, written := checkMask(args), checkBytes
		for r.i = range out.Words {
			if r.i&mask == mask || len(out.Data) > written {
				if err := work.Err(c.Ctx); err != nil {
					return err
				}
				written = len(out.Data) + checkBytes
			}
			if err := f(r); err != nil {
				return err
			}
			if out.IsNull(r.i) {
				out.Words[r.i] = 0
			}
			if len(out.Data) > mem.MaxArena && len(out.Words) > 1 {
				return mem.ErrBatchTooLarge
			}
		}
		out.UnifyScale()
		return nil
	}
}

func ints(f func(*row) (int64, error)) ir.Kernel {
	return each(func(r *row) (err error) {
		r.out.Words[r.i], err = f(r)
		return err
	})
}

func bools(f func(*row) (bool, error)) ir.Kernel {
	return each(func(r *row) error {
		b, err := f(r)
		r.out.Words[r.i] = flag(b)
		return err
	})
}

func floats(f func(*row) (float64, error)) ir.Kernel {
	return each(func(r *row) (err error) {
		r.out.Floats()[r.i], err = f(r)
		return err
	})
}

func numerics(f func(*row) (datum.Numeric, error)) ir.Kernel {
	return each(func(r *row) error {
		x, err := f(r)
		if err == nil && !r.out.IsNull(r.i) {
			x.Store(r.out, r.i)
		}
		return err
	})
}

func intervals(f func(*row) (datum.Interval, error)) ir.Kernel {
	return each(func(r *row) error {
		x, err := f(r)
		x.Store(r.out, r.i)
		return err
	})
}

// texts adapts a function that appends its text or bytea result to dst.
func texts(f func(r *row, dst []byte) ([]byte, error)) ir.Kernel {
	return each(func(r *row) error {
		start := len(r.out.Data)
		data, err := f(r, r.out.Data)
		if err != nil {
			return err
		}
		if len(data)-start > vector.MaxValue {
			return errValueTooLarge
		}
		r.out.Data = data
		r.out.SetTail(r.i, start)
		return nil
	})
}

// parts adapts a function that returns a part of its first argument, which is
// then shared and not copied. The part must come from slicing r.bytes(0) with
// two indexes, for its capacity tells where it starts.
func parts(f func(*row) ([]byte, error)) ir.Kernel {
	k := each(func(r *row) error {
		part, err := f(r)
		r.out.Words[r.i] = 0
		if len(part) != 0 {
			whole := r.int(0)
			r.out.Words[r.i] = vector.Span(int(uint64(whole)>>32)+vector.SpanLen(whole)-cap(part), len(part))
		}
		return err
	})
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		err := k(c, args, out)
		out.Borrow(args[0].Data)
		return err
	}
}

// mapInts adapts a function of one word that cannot fail.
func mapInts(f func(int64) int64) ir.Kernel {
	return func(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		for i, x := range args[0].Words {
			out.Words[i] = f(x)
		}
		return nil
	}
}

// identity returns its argument, which has the physical form of the result.
func identity(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	share(out, args[0], 0)
	return nil
}

// share fills out with the rows of src from first on, keeping out's type.
func share(out, src *vector.Vector, first int) {
	t := out.Type
	out.Slice(src, first, first+out.Len())
	out.Type = t
}

// swapped makes the kernel of a commuted operator.
func swapped(k ir.Kernel) ir.Kernel {
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		return k(c, []*vector.Vector{args[1], args[0]}, out)
	}
}

// negated makes the kernel of the opposite test.
func negated(k ir.Kernel) ir.Kernel {
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		err := k(c, args, out)
		for i := range out.Words {
			out.Words[i] ^= 1
		}
		return err
	}
}

// operands returns the words of a binary kernel, cut to one length so that
// loops over them need no bounds checks.
func operands(args []*vector.Vector, out *vector.Vector) (a, b, dst []int64) {
	dst = out.Words
	return args[0].Words[:len(dst)], args[1].Words[:len(dst)], dst
}

// constant returns the word of a vector whose rows are known to be equal.
func constant(v *vector.Vector) (int64, bool) {
	if !v.Const || len(v.Words) == 0 {
		return 0, false
	}
	return v.Words[0], true
}

func flag(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func fill(words []int64, x int64) {
	for i := range words {
		words[i] = x
	}
}

var errValueTooLarge = pgerr.New(pgerr.ProgramLimitExceeded, "requested length too large")

// reserve makes room for n more bytes in the arena of a result, and fails
// before allocating if the batch, or its only value, would be too large, or the
// session has no memory for it.
func reserve(c *ir.Context, out *vector.Vector, n int64) error {
	switch {
	case len(out.Words) > 1 && int64(len(out.Data))+n > mem.MaxArena:
		return mem.ErrBatchTooLarge
	case n > vector.MaxValue:
		return errValueTooLarge
	}
	if err := cover(c, len(out.Data)+int(n)); err != nil {
		return err
	}
	out.Data = slices.Grow(out.Data, int(n))
	return nil
}

// cover charges the session with the size that a kernel's result is about to have.
func cover(c *ir.Context, size int) error {
	if c == nil || c.Result == nil {
		return nil
	}
	return c.Result.Cover(c.Memory, size)
}

// totalLength adds up the lengths of the values of a text or bytea vector.
func totalLength(v *vector.Vector) (n int64) {
	for _, w := range v.Words {
		n += int64(vector.SpanLen(w))
	}
	return n
}

func invalidParameter(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}
