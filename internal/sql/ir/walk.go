package ir

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// MapChildren returns a copy of e with f applied to each direct subexpression,
// or e itself if it has none. It does not enter the query of a Subquery. The
// comparison of a Distinct, NullIf or Subquery is not itself a child; its
// arguments are.
func MapChildren(e Expr, f func(Expr) Expr) Expr {
	list := func(exprs []Expr) []Expr {
		out := make([]Expr, len(exprs))
		for i, x := range exprs {
			out[i] = f(x)
		}
		return out
	}
	call := func(c *Call) *Call { return &Call{Func: c.Func, Args: list(c.Args), T: c.T, Notation: c.Notation} }
	switch e := e.(type) {
	case *Call:
		return call(e)
	case *UserCall:
		return &UserCall{Function: e.Function, Args: list(e.Args), T: e.T, Notation: e.Notation}
	case *Cast:
		return &Cast{Arg: f(e.Arg), T: e.T, Func: e.Func, Explicit: e.Explicit, Collate: e.Collate}
	case *Constrain:
		return &Constrain{Arg: f(e.Arg), T: e.T, Rules: e.Rules, Explicit: e.Explicit}
	case *Logic:
		return &Logic{Op: e.Op, Args: list(e.Args)}
	case *Is:
		return &Is{Arg: f(e.Arg), Test: e.Test, Negate: e.Negate}
	case *Distinct:
		return &Distinct{call(e.Equal)}
	case *NullIf:
		return &NullIf{call(e.Equal)}
	case *Case:
		c := &Case{T: e.T, Whens: make([]When, len(e.Whens))}
		if e.Operand != nil {
			c.Operand = &Target{e.Operand.Column, f(e.Operand.Expr)}
		}
		for i, w := range e.Whens {
			c.Whens[i] = When{f(w.Cond), f(w.Then)}
		}
		c.Else = f(e.Else)
		return c
	case *Coalesce:
		return &Coalesce{Args: list(e.Args), T: e.T}
	case *In:
		return &In{Operand: Target{e.Operand.Column, f(e.Operand.Expr)}, Tests: list(e.Tests)}
	case *Subquery:
		if e.Compare != nil {
			return &Subquery{Kind: e.Kind, Query: e.Query, Compare: call(e.Compare)}
		}
		if e.Pairs != nil {
			s := &Subquery{Kind: e.Kind, Query: e.Query}
			for _, pair := range e.Pairs {
				s.Pairs = append(s.Pairs, call(pair))
			}
			return s
		}
	}
	return e
}

// Children returns what MapChildren would visit. The result is read-only.
func Children(e Expr) []Expr {
	switch e := e.(type) {
	case *Const, *Ref, *Param:
		return nil
	case *Call:
		return e.Args
	case *Logic:
		return e.Args
	}
	var children []Expr
	MapChildren(e, func(c Expr) Expr {
		children = append(children, c)
		return c
	})
	return children
}

// Contains reports whether match holds for e or anything in it, inside
// subqueries too.
func Contains(e Expr, match func(Expr) bool) bool {
	if match(e) {
		return true
	}
	for _, c := range Children(e) {
		if Contains(c, match) {
			return true
		}
	}
	s, ok := e.(*Subquery)
	return ok && s.Query.Contains(match)
}

// FuncOf returns the built-in function that the node e itself applies, or nil.
func FuncOf(e Expr) *Func {
	switch e := e.(type) {
	case *Call:
		return e.Func
	case *Cast:
		return e.Func
	case *Distinct:
		return e.Equal.Func
	case *NullIf:
		return e.Equal.Func
	}
	return nil
}

// VolatilityOf returns the volatility of the node e itself.
func VolatilityOf(e Expr) catalog.Volatility {
	if c, ok := e.(*UserCall); ok {
		return c.Function.Volatility
	}
	if f := FuncOf(e); f != nil {
		return f.Volatility
	}
	return catalog.Immutable
}

// IsVolatile reports whether the node e itself calls a volatile function.
func IsVolatile(e Expr) bool { return VolatilityOf(e) == catalog.Volatile }

// IsSerial reports whether the node e itself must run on the goroutine of its
// session.
func IsSerial(e Expr) bool {
	if _, ok := e.(*UserCall); ok {
		return true
	}
	if c, ok := e.(*Constrain); ok {
		return c.Rules.Contains(IsSerial)
	}
	// A function of any type, such as concat, asks the catalog to print a regclass.
	if call, ok := e.(*Call); ok {
		for _, arg := range call.Args {
			if NamesObject(arg.Type()) && call.Func.Comparison == NoComparison {
				return true
			}
		}
	}
	f := FuncOf(e)
	return f != nil && f.Serial
}

// NamesObject reports whether the text form of a type needs the catalog.
func NamesObject(t sqltype.Type) bool {
	return t.Contains(func(part sqltype.Type) bool {
		switch part.Base {
		case systype.Regclass.Base, systype.Regtype.Base, systype.Regnamespace.Base, systype.Regproc.Base,
			systype.Regprocedure.Base, systype.Regrole.Base, systype.Regoper.Base, systype.Regoperator.Base,
			systype.Regconfig.Base, systype.Regdictionary.Base, systype.Regcollation.Base, systype.ACLItem.Base, systype.Record.Base:
			return true
		}
		return false
	})
}

// ReturnsSet reports whether the node e itself calls a set-returning function.
func ReturnsSet(e Expr) bool {
	switch e := e.(type) {
	case *Call:
		return e.Func.Generator != nil
	case *UserCall:
		return e.Function.ReturnsSet
	}
	return false
}

// ReadsAsAssigned reports whether reading text as a t gives what assigning it as a literal would.
// The unsigned types have names of objects for text, and casts of their own. The fields of an
// interval say how to read it, but a literal array of them is read without and then fitted.
func ReadsAsAssigned(t sqltype.Type) bool {
	fitted := t.Category == sqltype.Array && t.Mod != sqltype.NoMod && t.Elem().Is(sqltype.Interval)
	return !t.Unsigned && !NamesObject(t) && !fitted
}
