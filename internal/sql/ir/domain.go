package ir

import (
	"slices"

	"github.com/barge/barge/sqltype"
)

// Constrain gives a value a type that is a domain or has one inside it, and fails
// unless the value keeps the rules. Arg already has the physical form of T.
type Constrain struct {
	Arg   Expr
	T     sqltype.Type
	Rules *Rules
	// Explicit is set if the user wrote the cast.
	Explicit bool
}

// Type returns the type whose rules have been checked.
func (e *Constrain) Type() sqltype.Type { return e.T }

// Rules is what the domains in a type demand of its values. Nil demands nothing.
type Rules struct {
	// Domain is how messages name the type. Schema and Name are for the fields of an error.
	Domain, Schema, Name string
	NotNull              bool
	// Checks refer to no column but Value, and hold no subquery.
	Checks []Check
	Value  Column
	// Element has the rules of an array's elements, and Fields those of a row's fields.
	Element *Rules
	Fields  []*Rules
}

// Check is a CHECK constraint of a domain.
type Check struct {
	Name string
	Expr Expr
}

// Contains reports whether match holds for anything in a check.
func (r *Rules) Contains(match func(Expr) bool) bool {
	return r != nil && (slices.ContainsFunc(r.Checks, func(c Check) bool { return Contains(c.Expr, match) }) ||
		r.Element.Contains(match) || slices.ContainsFunc(r.Fields, func(f *Rules) bool { return f.Contains(match) }))
}
