// Package ir is the typed tree of a statement: what the binder makes of the
// parser's tree, and all that later stages see.
//
// Names are resolved, casts are explicit, and each call holds its kernel. Every
// column that a statement computes has an id of its own within that statement,
// so a reference means the same at any depth. Trees are immutable once bound,
// and are shared by the goroutines that run them.
package ir

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// ColumnID identifies a column within a statement. Zero is no column.
type ColumnID int32

// Column is a value that a table, a target list or another source produces.
type Column struct {
	ID   ColumnID
	Name string
	Type sqltype.Type
}

// Ref returns a reference to c.
func (c Column) Ref() *Ref { return &Ref{Column: c} }

// Target is a column with the expression that computes it.
type Target struct {
	Column
	Expr Expr
}

// Expr is a scalar expression. Its implementations are the pointer types of
// this file, and *Constrain.
type Expr interface{ Type() sqltype.Type }

// Const is a constant, which may be NULL.
type Const struct {
	// Value has one row.
	Value *vector.Vector
	// Folded, if set, is the cast of a constant of another type that this is the result of.
	Folded *Cast
}

// Null returns the NULL of a type.
func Null(t sqltype.Type) *Const {
	v := vector.New(t)
	v.AppendNull()
	return &Const{Value: v}
}

// Int returns a constant of a type of kind Int.
func Int(t sqltype.Type, x int64) *Const {
	// One allocation holds all three.
	c := &struct {
		Const
		value vector.Vector
		word  [1]int64
	}{word: [1]int64{x}}
	c.Value, c.value.Type, c.value.Words = &c.value, t, c.word[:]
	return &c.Const
}

// Unfolded returns a constant as the cast that it was written as, and anything else as it is.
func Unfolded(e Expr) Expr {
	if c, ok := e.(*Const); ok && c.Folded != nil {
		return c.Folded
	}
	return e
}

// Unlabelled strips the casts that leave a value's words as they are.
func Unlabelled(e Expr) Expr {
	for {
		c, ok := e.(*Cast)
		if !ok || c.Func != nil {
			return e
		}
		e = c.Arg
	}
}

// OnlyIf is e where a condition holds. For other rows it is NULL, and e is not computed.
func OnlyIf(condition, e Expr) Expr {
	return &Case{Whens: []When{{Cond: condition, Then: e}}, Else: Null(e.Type()), T: e.Type()}
}

// Comparand returns what a test of CASE or IN compares the operand with.
func Comparand(test Expr) Expr {
	if call, ok := test.(*Call); ok && len(call.Args) == 2 {
		return call.Args[1]
	}
	return test
}

// LiveFields returns the arguments of a row constructor for the fields that have not been dropped.
func LiveFields(row *Call) (args []Expr) {
	for i, f := range row.T.Fields {
		if !f.Dropped {
			args = append(args, row.Args[i])
		}
	}
	return args
}

// IsNull reports whether e is NULL.
func (e *Const) IsNull() bool { return e.Value.IsNull(0) }

// Ref reads a column of this query or of one around it.
type Ref struct{ Column Column }

// Param is $n of a prepared statement or a parameter of a SQL function.
type Param struct {
	// Index counts from 0.
	Index int
	T     sqltype.Type
}

// Call applies a built-in function or operator. The arguments have the types
// that it declares. One that returns a set stands only in a target list or a
// FunctionScan, and never under Case, Coalesce, Logic or an aggregate.
type Call struct {
	Func     *Func
	Args     []Expr
	T        sqltype.Type
	Notation *Notation
}

// UserCall applies a function written in SQL, with all its arguments in order.
type UserCall struct {
	Function *catalog.Function
	Args     []Expr
	// T is the function's result, with polymorphic types resolved.
	T        sqltype.Type
	Notation *Notation
}

// Cast converts to another type, modifier or collation.
type Cast struct {
	Arg Expr
	T   sqltype.Type
	// Func takes Arg alone. It is nil when the words stay as they are.
	Func *Func
	// Explicit is set if the user wrote the cast, and Collate if it is a COLLATE clause.
	Explicit, Collate bool
}

// OnlyCollates reports whether e does no more than give its argument a collation.
func (e *Cast) OnlyCollates() bool {
	from := e.Arg.Type()
	return e.Collate || e.Func == nil && !e.Explicit && e.T.Collation != from.Collation && e.T.Is(from) && e.T.ID() == from.ID() && e.T.Mod == from.Mod
}

// LogicOp is a boolean connective.
type LogicOp uint8

// The connectives.
const (
	And LogicOp = iota
	Or
	Not
)

// Logic is AND or OR of any number of arguments, or NOT of one.
type Logic struct {
	Op   LogicOp
	Args []Expr
}

// Truth is what an Is tests for.
type Truth uint8

// The tests of Is. IS UNKNOWN is IsNull.
const (
	IsNull Truth = iota
	IsTrue
	IsFalse
)

// Is is IS [NOT] NULL, TRUE or FALSE.
type Is struct {
	Arg    Expr
	Test   Truth
	Negate bool
}

// Distinct is IS DISTINCT FROM, over the two arguments of an equality.
type Distinct struct{ Equal *Call }

// NullIf is NULLIF, over the two arguments of an equality. It has the type of
// the first.
type NullIf struct{ Equal *Call }

// Case is CASE. All results have its type.
type Case struct {
	// Operand, in the simple form, is evaluated once; conditions refer to its
	// column.
	Operand *Target
	Whens   []When
	// Else is never nil.
	Else Expr
	T    sqltype.Type
}

// When is one arm of a Case.
type When struct{ Cond, Then Expr }

// Coalesce is COALESCE. All arguments have its type.
type Coalesce struct {
	Args []Expr
	T    sqltype.Type
}

// In is IN over a list: the OR of tests that refer to the operand's column.
type In struct {
	Operand Target
	Tests   []Expr
}

// SubqueryKind says how a subquery becomes a value.
type SubqueryKind uint8

// The kinds of subquery.
const (
	Scalar SubqueryKind = iota
	Exists
	Any
	All
	// Array is ARRAY(query).
	Array
)

// Subquery is a query inside an expression. It may refer to outer columns.
type Subquery struct {
	Kind  SubqueryKind
	Query *Query
	// Compare, for Any and All, is the operator. Its first argument is computed
	// outside the subquery, and its second from the subquery's one column alone.
	Compare *Call
	// Pairs replaces Compare for a row on the left: an equality for each column of
	// the subquery, in the same form. Any is (row) = ANY, and All is (row) <> ALL.
	Pairs []*Call
}

// Type returns the type of the value.
func (e *Const) Type() sqltype.Type { return e.Value.Type }

// Type returns the type of the column.
func (e *Ref) Type() sqltype.Type { return e.Column.Type }

// Type returns the type of the parameter.
func (e *Param) Type() sqltype.Type { return e.T }

// Type returns the type of the result.
func (e *Call) Type() sqltype.Type { return e.T }

// Type returns the type of the result.
func (e *UserCall) Type() sqltype.Type { return e.T }

// Type returns the type converted to.
func (e *Cast) Type() sqltype.Type { return e.T }

// Type returns boolean.
func (*Logic) Type() sqltype.Type { return sqltype.Bool }

// Type returns boolean.
func (*Is) Type() sqltype.Type { return sqltype.Bool }

// Type returns boolean.
func (*Distinct) Type() sqltype.Type { return sqltype.Bool }

// Type returns the type of the first argument.
func (e *NullIf) Type() sqltype.Type { return e.Equal.Args[0].Type() }

// Type returns the type of the results.
func (e *Case) Type() sqltype.Type { return e.T }

// Type returns the type of the arguments.
func (e *Coalesce) Type() sqltype.Type { return e.T }

// Type returns boolean.
func (*In) Type() sqltype.Type { return sqltype.Bool }

// Type returns the type of a scalar subquery's column, an array of it, or boolean.
func (e *Subquery) Type() sqltype.Type {
	switch e.Kind {
	case Scalar:
		return e.Query.Targets[0].Type
	case Array:
		if t := e.Query.Targets[0].Type; t.Category != sqltype.Array || t.Domain != nil {
			return t.ArrayOf()
		}
		return e.Query.Targets[0].Type
	}
	return sqltype.Bool
}
