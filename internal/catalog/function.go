package catalog

import (
	"slices"
	"strings"

	"github.com/barge/barge/sqltype"
)

// Volatility says when a function's result may change, with PostgreSQL's
// meanings. Larger is less predictable.
type Volatility uint8

// The volatilities.
const (
	Immutable Volatility = iota
	Stable
	Volatile
)

// Function describes a function written in SQL. It is immutable.
type Function struct {
	OID        OID
	Namespace  OID
	Name       string
	Params     []Param
	Result     sqltype.Type
	ReturnsSet bool
	Volatility Volatility
	Strict     bool
	// Body is the statements as the user wrote them, bound anew by each caller,
	// or, if Canonical is set, the canonical SQL of a RETURN or BEGIN ATOMIC body.
	Body      string
	Canonical bool
	// Uses lists the relations and functions named by the parameters' defaults
	// and by a canonical body.
	Uses []OID
}

// Signature returns the name and the parameter types, as in f(integer,text).
func (f *Function) Signature() string {
	types := make([]string, len(f.Params))
	for i, p := range f.Params {
		types[i] = p.Type.SQLName
	}
	return f.Name + "(" + strings.Join(types, ",") + ")"
}

// SameParams reports whether f and g take the same types.
func (f *Function) SameParams(g *Function) bool {
	return slices.EqualFunc(f.Params, g.Params, func(a, b Param) bool { return a.Type.Is(b.Type) })
}

// Param is a parameter of a function.
type Param struct {
	// Name may be empty.
	Name string
	Type sqltype.Type
	// Default is the canonical SQL of an expression, or empty.
	Default string
}
