package builtin

import (
	"math"
	"slices"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func addAggregates(t *table) {
	count := func() ir.Accumulator { return new(counter) }
	t.aggregate("count", nil, tInt8, count)
	t.aggregate("count", of(tAny), tInt8, count)
	addSums(t)

	for _, typ := range of(tInt2, tInt4, tInt8, tOid, systype.Tid, tDate, tTimestamp, tTimestamptz) {
		t.aggregate("min", of(typ), typ, foldWords(opMin))
		t.aggregate("max", of(typ), typ, foldWords(opMax))
	}
	for _, typ := range of(tFloat4, tFloat8, tNumeric, tText, tBpchar, tBytea, tInterval) {
		t.minAndMax(typ)
	}
	t.polymorphicAggregate("any_value", of(tAnyElement), tAnyElement, func(args []sqltype.Type) ir.Accumulator { return newKeeper(args[0], 0) })
	for _, typ := range intTypes {
		t.aggregate("bit_and", of(typ), typ, foldWords(opAnd))
		t.aggregate("bit_or", of(typ), typ, foldWords(opOr))
		t.aggregate("bit_xor", of(typ), typ, foldWords(opXor))
	}
	t.aggregate("bool_and", of(tBool), tBool, foldWords(opAnd))
	t.aggregate("every", of(tBool), tBool, foldWords(opAnd))
	t.aggregate("bool_or", of(tBool), tBool, foldWords(opOr))
	for _, typ := range of(tText, tBytea) {
		t.aggregate("string_agg", of(typ, typ), typ, func() ir.Accumulator { return new(joiner) }, takesNulls, ordered)
	}
}

// grow lengthens a slice of states to n, doubling its capacity so that a table
// of many groups is not copied over and over.
func grow[S any](states []S, n int, initial S) []S {
	if n > cap(states) {
		states = slices.Grow(states, max(n, 2*cap(states))-len(states))
	}
	for len(states) < n {
		states = append(states, initial)
	}
	return states
}

// groupOf returns the group of row i.
func groupOf(groups []int32, i int) int32 {
	if groups == nil {
		return 0
	}
	return groups[i]
}

// fold is an accumulator made of three functions over the state of one group.
type fold[S any] struct {
	states []S
	add    func(s *S, args []*vector.Vector, i int) error
	merge  func(s, other *S) error
	result func(s *S, out *vector.Vector, i int) error
}

func (f fold[S]) new() ir.Accumulator { return &f }

func (f *fold[S]) Grow(n int) {
	var zero S
	f.states = grow(f.states, n, zero)
}

func (f *fold[S]) Add(_ *ir.Context, groups []int32, args []*vector.Vector, n int) error {
	for i := range n {
		if err := f.add(&f.states[groupOf(groups, i)], args, i); err != nil {
			return err
		}
	}
	return nil
}

func (f *fold[S]) Merge(other ir.Accumulator, from, into []int32) error {
	states := other.(*fold[S]).states
	for i, g := range into {
		if err := f.merge(&f.states[g], &states[from[i]]); err != nil {
			return err
		}
	}
	return nil
}

func (f *fold[S]) Result(first int, out *vector.Vector) error {
	for i := range out.Words {
		if err := f.result(&f.states[first+i], out, i); err != nil {
			return err
		}
	}
	out.UnifyScale()
	return nil
}

type counter struct{ counts []int64 }

func (a *counter) Grow(n int) { a.counts = grow(a.counts, n, 0) }

func (a *counter) Add(_ *ir.Context, groups []int32, _ []*vector.Vector, n int) error {
	counts := a.counts
	if groups == nil {
		counts[0] += int64(n)
		return nil
	}
	for _, g := range groups[:n] {
		counts[g]++
	}
	return nil
}

func (a *counter) Merge(other ir.Accumulator, from, into []int32) error {
	counts := other.(*counter).counts
	for i, g := range into {
		a.counts[g] += counts[from[i]]
	}
	return nil
}

func (a *counter) Result(first int, out *vector.Vector) error {
	copy(out.Words, a.counts[first:])
	return nil
}

// wordOp is an associative operation on words.
type wordOp uint8

const (
	opSum wordOp = iota
	opMin
	opMax
	opAnd
	opOr
	opXor
)

var neutralWords = [...]int64{opMin: math.MaxInt64, opMax: math.MinInt64, opAnd: -1, opXor: 0}

// apply is small enough to inline, and its branch never changes within a loop.
func (op wordOp) apply(x, y int64) int64 {
	switch op {
	case opSum:
		return x + y
	case opMin:
		return min(x, y)
	case opMax:
		return max(x, y)
	case opAnd:
		return x & y
	case opOr:
		return x | y
	}
	return x ^ y
}

func (op wordOp) reduce(x int64, words []int64) int64 {
	switch op {
	case opSum:
		for _, w := range words {
			x += w
		}
	case opMin:
		x = min(x, slices.Min(words))
	case opMax:
		x = max(x, slices.Max(words))
	default:
		for _, w := range words {
			x = op.apply(x, w)
		}
	}
	return x
}

// wordFolder is an aggregate whose state is one word.
type wordFolder struct {
	op     wordOp
	states []wordState
}

type wordState struct {
	word int64
	seen bool
}

func foldWords(op wordOp) func() ir.Accumulator {
	return func() ir.Accumulator { return &wordFolder{op: op} }
}

func (a *wordFolder) Grow(n int) { a.states = grow(a.states, n, wordState{word: neutralWords[a.op]}) }

func (a *wordFolder) Add(_ *ir.Context, groups []int32, args []*vector.Vector, n int) error {
	op, states, words := a.op, a.states, args[0].Words[:n]
	switch {
	case n == 0:
	case groups == nil:
		states[0] = wordState{op.reduce(states[0].word, words), true}
	default:
		for i, g := range groups[:n] {
			states[g] = wordState{op.apply(states[g].word, words[i]), true}
		}
	}
	return nil
}

func (a *wordFolder) Merge(other ir.Accumulator, from, into []int32) error {
	states := other.(*wordFolder).states
	for i, g := range into {
		if s := states[from[i]]; s.seen {
			a.states[g] = wordState{a.op.apply(a.states[g].word, s.word), true}
		}
	}
	return nil
}

func (a *wordFolder) Result(first int, out *vector.Vector) error {
	for i, s := range a.states[first : first+out.Len()] {
		if out.Words[i] = s.word; !s.seen {
			out.SetNull(i)
		}
	}
	return nil
}

// chargeState charges an accumulator with n more bytes, and the spare room that appending leaves.
func chargeState[T any](c *ir.Context, state *T, n int) error {
	return mem.Charge(c.Memory, state, n+n/8)
}

// joiner is string_agg. The text of a group that has no values is nil.
type joiner struct{ texts [][]byte }

func (a *joiner) Grow(n int) { a.texts = grow(a.texts, n, nil) }

func (a *joiner) Add(c *ir.Context, groups []int32, args []*vector.Vector, n int) error {
	if err := chargeState(c, a, int(totalLength(args[0])+totalLength(args[1]))); err != nil {
		return err
	}
	for i := range n {
		if args[0].IsNull(i) {
			continue
		}
		text, value, delimiter := &a.texts[groupOf(groups, i)], args[0].Bytes(i), args[1].Bytes(i)
		if *text == nil {
			*text, delimiter = []byte{}, nil
		}
		if len(value)+len(delimiter) > vector.MaxValue-len(*text) {
			return errValueTooLarge
		}
		*text = append(append(*text, delimiter...), value...)
	}
	return nil
}

func (a *joiner) Merge(ir.Accumulator, []int32, []int32) error {
	return pgerr.Internal("string_agg cannot be merged")
}

func (a *joiner) Result(first int, out *vector.Vector) error {
	for i, text := range a.texts[first : first+out.Len()] {
		switch {
		case text == nil:
			out.SetNull(i)
		case out.Len() == 1:
			out.Borrow(text)
			out.SetTail(0, 0)
		case int64(len(out.Data))+int64(len(text)) > maxGroupBytes:
			return errGroupsTooLarge
		default:
			out.SetBytes(i, text)
		}
	}
	return nil
}
