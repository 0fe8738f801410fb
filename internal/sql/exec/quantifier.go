package exec

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

const (
	// minHashed is the length from which hashing a value beats comparing it with each
	// constant of a list.
	minHashed = 12
	// minShared is the number of rows that repay preparing a constant array.
	minShared = 4
)

// quantifier applies an operator to a value and to any or all of an array's elements.
type quantifier struct {
	w           *worker
	left, array evaluator
	compare     *call
	// decisive is the answer for one element that settles the result.
	decisive int64

	// fixed and set have the elements of a constant array, once it has been prepared.
	fixed *vector.Vector
	set   *valueSet

	// elements has those of several rows, and owners the row of each.
	elements           vector.Vector
	owners             []int32
	unknown            []bool
	spread, piece, out vector.Vector
}

func (c *compiler) quantifier(e *ir.Call) (evaluator, error) {
	return c.combine(e, func(args []evaluator) evaluator {
		compare := c.newCall(e.Func.Of, sqltype.Bool, args)
		return &quantifier{w: c.w, left: args[0], array: args[1], compare: compare, decisive: bit(e.Func.Syntax == ir.AnySyntax)}
	})
}

func (e *quantifier) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	left, err := e.left.eval(b, rows)
	if err != nil {
		return nil, err
	}
	if k, ok := e.array.(*constant); ok && e.fixed == nil && left.Len() >= minShared && !k.value.IsNull(0) {
		e.prepare(k.value, left.Type)
	}
	if e.set != nil {
		e.set.test(&e.out, left, e.decisive)
		return &e.out, nil
	}
	e.out.Reset(sqltype.Bool, left.Len())
	e.unknown = mem.Resize(e.unknown, left.Len())
	for i := range e.out.Words {
		e.out.Words[i], e.unknown[i] = e.decisive^1, false
	}
	if e.fixed != nil && left.Len() >= minShared {
		err = e.byElement(left)
	} else {
		err = e.byRow(left, b, rows)
	}
	for i, unknown := range e.unknown {
		if unknown && e.out.Words[i] != e.decisive {
			e.out.SetNull(i)
		}
	}
	return &e.out, err
}

func (e *quantifier) prepare(array *vector.Vector, left sqltype.Type) {
	e.fixed = vector.New(array.Type.Elem())
	datum.ReadArray(array.Bytes(0), nil, e.fixed)
	e.fixed.UnifyScale()
	if e.compare.f.Comparison == [...]ir.Comparison{ir.NotEqual, ir.Equal}[e.decisive] {
		e.set = newValueSet(e.fixed, left)
	}
}

// byElement compares all rows with one constant at a time, which lets the operator
// prepare a pattern once.
func (e *quantifier) byElement(left *vector.Vector) error {
	for j := range e.fixed.Len() {
		e.spread.Repeat(e.fixed, j, left.Len())
		if err := e.apply(left, &e.spread, vector.Range(0, left.Len())); err != nil {
			return err
		}
	}
	return nil
}

// byRow lays the arrays of the rows end to end, and compares a batch of elements at a time.
func (e *quantifier) byRow(left *vector.Vector, b *vector.Batch, rows []int32) error {
	arrays, err := e.array.eval(b, rows)
	if err != nil {
		return err
	}
	for i := 0; i < arrays.Len(); {
		e.elements.Reset(arrays.Type.Elem(), 0)
		for e.owners = e.owners[:0]; i < arrays.Len() && len(e.owners) < vector.MaxRows; i++ {
			if e.unknown[i] = arrays.IsNull(i); !e.unknown[i] {
				datum.ReadArray(arrays.Bytes(i), nil, &e.elements)
			}
			for len(e.owners) < e.elements.Len() {
				e.owners = append(e.owners, int32(i))
			}
		}
		e.elements.UnifyScale()
		for from := 0; from < len(e.owners); from += vector.MaxRows {
			owners := e.owners[from:min(from+vector.MaxRows, len(e.owners))]
			e.spread.Gather(left, owners)
			e.piece.Slice(&e.elements, from, from+len(owners))
			if err := e.apply(&e.spread, &e.piece, owners); err != nil {
				return err
			}
		}
	}
	return nil
}

// apply compares pairs, and folds each answer into the row that owns it.
func (e *quantifier) apply(left, right *vector.Vector, owners []int32) error {
	e.compare.values[0], e.compare.values[1] = left, right
	if err := e.compare.apply(len(owners)); err != nil {
		return err
	}
	for j, answers := 0, &e.compare.out; j < len(owners); j++ {
		if answers.IsNull(j) {
			e.unknown[owners[j]] = true
		} else if answers.Words[j] == e.decisive {
			e.out.Words[owners[j]] = e.decisive
		}
	}
	return e.w.cancelled()
}

// valueSet is a list of constants that is searched by hashing, on one goroutine.
type valueSet struct {
	// words serves the types of kind Int, and keys the others.
	words     map[int64]bool
	keys      map[string]bool
	appendKey func([]byte, *vector.Vector, int) []byte
	key       []byte
	hasNull   bool
}

// newValueSet returns nil if the list is short, or if equal values of the type that
// is looked for may have other keys.
func newValueSet(list *vector.Vector, sought sqltype.Type) *valueSet {
	s := &valueSet{hasNull: list.HasNulls()}
	switch {
	case list.Len() < minHashed:
		return nil
	case sought.Kind == sqltype.Int:
		s.words = make(map[int64]bool, list.Len())
	case sought.Is(list.Type):
		s.keys, s.appendKey = make(map[string]bool, list.Len()), datum.KeyAppender(datum.Uncollated(sought))
	default:
		return nil
	}
	for i, word := range list.Words {
		switch {
		case list.IsNull(i):
		case s.words != nil:
			s.words[word] = true
		default:
			s.key = s.appendKey(s.key[:0], list, i)
			s.keys[string(s.key)] = true
		}
	}
	return s
}

// test sets out to found for the values of v that are in the set, and to its opposite
// for those that are sure not to be.
func (s *valueSet) test(out, v *vector.Vector, found int64) {
	out.Reset(sqltype.Bool, v.Len())
	for i, word := range v.Words {
		var has bool
		switch {
		case v.IsNull(i):
		case s.words != nil:
			has = s.words[word]
		default:
			s.key = s.appendKey(s.key[:0], v, i)
			has = s.keys[string(s.key)]
		}
		if out.Words[i] = found ^ bit(!has); !has && (s.hasNull || v.IsNull(i)) {
			out.SetNull(i)
		}
	}
}

// inSet is IN over a long list of constants.
type inSet struct {
	arg evaluator
	set *valueSet
	out vector.Vector
}

func (e *inSet) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := e.arg.eval(b, rows)
	if err != nil {
		return nil, err
	}
	e.set.test(&e.out, v, 1)
	return &e.out, nil
}

// in compiles the tests of an IN list.
func (c *compiler) in(tests []ir.Expr) (evaluator, error) {
	subject, set := constantSet(tests)
	if set == nil {
		return c.connective(ir.Or, tests)
	}
	arg, err := c.compile(subject)
	if err != nil {
		return nil, err
	}
	return fold(&inSet{arg: arg, set: set}, catalog.Immutable, []evaluator{arg})
}

// constantSet recognises many tests that compare one subject with constants alike.
func constantSet(tests []ir.Expr) (subject ir.Expr, _ *valueSet) {
	first, ok := tests[0].(*ir.Call)
	if len(tests) < minHashed || !ok || first.Func.Comparison != ir.Equal {
		return nil, nil
	}
	list := vector.New(first.Args[1].Type())
	for _, test := range tests {
		call, ok := test.(*ir.Call)
		if !ok || call.Func != first.Func {
			return nil, nil
		}
		k, ok := call.Args[1].(*ir.Const)
		if !ok || !k.Type().Is(list.Type) {
			return nil, nil
		}
		list.AppendRow(k.Value, 0)
	}
	return first.Args[0], newValueSet(list, first.Args[0].Type())
}
