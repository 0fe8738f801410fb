package catalog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/systype"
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

// Language is what the body of a function is written in.
type Language uint8

// The languages.
const (
	SQL Language = iota
	PLpgSQL
)

// String returns the name that CREATE FUNCTION takes.
func (l Language) String() string { return [...]string{"sql", "plpgsql"}[l] }

// Parallelism is what a function declares about running in parallel workers.
type Parallelism uint8

// The declarations.
const (
	ParallelUnsafe Parallelism = iota
	ParallelRestricted
	ParallelSafe
)

// Function describes a user's function or procedure. It is immutable.
type Function struct {
	OID       OID
	Namespace OID
	Name      string
	Language  Language
	Procedure bool
	// Params has the parameters of every mode, as declared.
	Params []Param
	// Result is systype.Record if Outputs make up a row. Returns gives its shape.
	Result     sqltype.Type
	ReturnsSet bool
	Volatility Volatility
	Strict     bool
	// SecurityDefiner makes it run as its owner. Leakproof lets it see the rows that a
	// security barrier hides.
	SecurityDefiner, Leakproof bool
	Parallel                   Parallelism
	// Cost and Rows are the declared estimates. Rows is zero unless ReturnsSet.
	Cost, Rows float64
	// Settings are in force during a call.
	Settings []Setting
	// Body is the statements as the user wrote them, bound anew by each caller,
	// or, if Canonical is set, the canonical SQL of a RETURN or BEGIN ATOMIC body.
	Body      string
	Canonical bool
	// Atomic is set for a BEGIN ATOMIC body. One that writes has no canonical form.
	Atomic bool
	// Uses lists the objects named by the parameters' defaults and by a canonical
	// body.
	Uses []OID
}

// Setting is one SET clause of a function.
type Setting struct{ Name, Value string }

// Kind returns "function" or "procedure".
func (f *Function) Kind() string {
	if f.Procedure {
		return "procedure"
	}
	return "function"
}

// Inputs returns the parameters that identify f, and that a call passes values
// for. The result is read-only.
func (f *Function) Inputs() []Param { return f.paramsThat(Param.IsInput) }

// Outputs returns the parameters that make up the result. The result is read-only.
func (f *Function) Outputs() []Param { return f.paramsThat(Param.IsOutput) }

func (f *Function) paramsThat(match func(Param) bool) []Param {
	other := func(p Param) bool { return !match(p) }
	if !slices.ContainsFunc(f.Params, other) {
		return f.Params
	}
	return slices.DeleteFunc(slices.Clone(f.Params), other)
}

// Variadic reports whether the last input collects any number of arguments.
func (f *Function) Variadic() bool {
	return slices.ContainsFunc(f.Params, func(p Param) bool { return p.Mode == Variadic })
}

// ReturnsOutputRow reports whether the result is a row of the output parameters.
// A function's only output is returned as it is.
func (f *Function) ReturnsOutputRow() bool {
	n := len(f.Outputs())
	return n > 1 || n == 1 && f.Procedure
}

// Returns is Result, with the fields that output parameters give it. It and they
// may be polymorphic.
func (f *Function) Returns() sqltype.Type {
	if !f.ReturnsOutputRow() {
		return f.Result
	}
	var fields []sqltype.Field
	for i, p := range f.Outputs() {
		fields = append(fields, sqltype.Field{Name: cmp.Or(p.Name, "column"+strconv.Itoa(i+1)), Type: p.Type})
	}
	return systype.RecordOf(fields)
}

// Signature returns the name and the input types, as in f(integer,text).
func (f *Function) Signature() string {
	var types []string
	for _, p := range f.Inputs() {
		types = append(types, p.Type.String())
	}
	return f.Name + "(" + strings.Join(types, ",") + ")"
}

// sameParams reports whether f and g take the same types.
func (f *Function) sameParams(g *Function) bool {
	return slices.EqualFunc(f.Inputs(), g.Inputs(), func(a, b Param) bool { return a.Type.ID() == b.Type.ID() })
}

// Param is a parameter of a function.
type Param struct {
	// Name may be empty.
	Name string
	Mode ParamMode
	// Type, for a Variadic parameter, is that of the array.
	Type sqltype.Type
	// Default is the canonical SQL of an expression, or empty.
	Default string
}

// ParamMode says which way a parameter's value goes.
type ParamMode uint8

// The modes.
const (
	In ParamMode = iota
	Out
	InOut
	Variadic
	// TableColumn is a column of RETURNS TABLE.
	TableColumn
)

// IsInput reports whether the caller gives p a value.
func (p Param) IsInput() bool { return p.Mode != Out && p.Mode != TableColumn }

// IsOutput reports whether p is part of the result.
func (p Param) IsOutput() bool { return p.Mode != In && p.Mode != Variadic }
