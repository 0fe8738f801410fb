// Package builtin holds the built-in functions, operators, casts and
// aggregates, with the signatures, volatility and results of PostgreSQL.
//
// A function is a row of the table and a few lines that compute one value; the
// adapters in adapter.go supply the loop over a batch. Hot functions have loops
// of their own, which compute first and look for overflow afterwards, and fall
// back on the general code for a batch that they cannot prove right.
//
// The table is built on first use and is read-only from then on, as is every
// *ir.Func in it, so equal overloads are equal pointers. The package has no lock.
package builtin

import (
	"sync"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// Functions returns the scalar, set-returning and aggregate overloads of a
// name. The result is read-only.
func Functions(name string) []*ir.Func { return builtins().functions[name] }

// Operators returns the infix and prefix overloads of an operator. The result
// is read-only.
func Operators(name string) []*ir.Func { return builtins().operators[name] }

// Short names keep a row of the table on one line.
var (
	tAny         = systype.Any
	tBool        = sqltype.Bool
	tBpchar      = sqltype.Bpchar
	tBytea       = sqltype.Bytea
	tDate        = sqltype.Date
	tFloat4      = sqltype.Float4
	tFloat8      = sqltype.Float8
	tInt2        = sqltype.Int2
	tInt4        = sqltype.Int4
	tInt8        = sqltype.Int8
	tInterval    = sqltype.Interval
	tName        = systype.Name
	tNumeric     = sqltype.Numeric
	tOid         = systype.Oid
	tRegclass    = systype.Regclass
	tRegtype     = systype.Regtype
	tText        = sqltype.Text
	tTimestamp   = sqltype.Timestamp
	tTimestamptz = sqltype.Timestamptz
	tVarchar     = sqltype.Varchar
	tVoid        = systype.Void

	intTypes   = of(tInt2, tInt4, tInt8)
	floatTypes = of(tFloat4, tFloat8)
)

// of lists types.
func of(types ...sqltype.Type) []sqltype.Type { return types }

// traits is a set of the properties of an ir.Func. A function with none is
// immutable and strict.
type traits uint8

const (
	stable traits = 1 << iota
	volatile
	variadic
	takesNulls
	total
	takesPacked
	serial
	ordered
)

func newFunc(name string, args []sqltype.Type, result sqltype.Type, list []traits) *ir.Func {
	var all traits
	for _, t := range list {
		all |= t
	}
	f := &ir.Func{
		Name: name, Args: args, Result: result,
		Variadic: all&variadic != 0, TakesNulls: all&takesNulls != 0, Total: all&total != 0,
		TakesPacked: all&takesPacked != 0, Serial: all&serial != 0, Ordered: all&ordered != 0,
	}
	switch {
	case all&volatile != 0:
		f.Volatility = catalog.Volatile
	case all&stable != 0:
		f.Volatility = catalog.Stable
	}
	return f
}

func newScalar(name string, args []sqltype.Type, result sqltype.Type, k ir.Kernel, list ...traits) *ir.Func {
	f := newFunc(name, args, result, list)
	f.Kernel = k
	return f
}

type table struct {
	functions, operators map[string][]*ir.Func
	casts                map[castKey]cast
	rules                castRules
	modCasts             map[modCastKey]*ir.Func
	greatest, least      *ir.Func
}

var built struct {
	sync.Once
	*table
}

func builtins() *table {
	built.Do(func() { built.table = newTable() })
	return built.table
}

func newTable() *table {
	t := &table{
		functions: make(map[string][]*ir.Func, 256),
		operators: make(map[string][]*ir.Func, 48),
		casts:     make(map[castKey]cast, 256),
		modCasts:  map[modCastKey]*ir.Func{},
	}
	for _, family := range []func(*table){
		addComparisons, addIntegers, addFloats, addNumerics, addCasts, addModCasts,
		addSeries, addAggregates, addStatistics, addIntervals, addDates, addFields, addToChar,
		addStrings, addSubstrings, addFormatting, addBinary, addLike, addRegexps,
		addMath, addHashes, addRandom, addSystem, addCatalog, addTransaction, addSizes, addSequences,
		addTypeInquiries, addArrays, addRows, addEnums, addJSON, addTimes, addUUIDs, addNetworks, addExtensions, addWindows, addOrderedSets, addDefinitions, addACLs,
	} {
		family(t)
	}
	detachSlowKernels(t)
	addCollations(t)
	return t
}

func (t *table) fn(name string, args []sqltype.Type, result sqltype.Type, k ir.Kernel, list ...traits) {
	t.functions[name] = append(t.functions[name], newScalar(name, args, result, k, list...))
}

// optional adds an overload for each number of arguments from least up.
func (t *table) optional(name string, least int, args []sqltype.Type, result sqltype.Type, k ir.Kernel, list ...traits) {
	for n := least; n <= len(args); n++ {
		t.fn(name, args[:n:n], result, k, list...)
	}
}

func (t *table) op(name string, args []sqltype.Type, result sqltype.Type, k ir.Kernel, list ...traits) *ir.Func {
	f := newScalar(name, args, result, k, list...)
	f.Syntax = ir.OperatorSyntax
	t.operators[name] = append(t.operators[name], f)
	return f
}

func (t *table) set(name string, args []sqltype.Type, result sqltype.Type, g func() ir.Generator, list ...traits) {
	f := newFunc(name, args, result, list)
	f.Generator = g
	t.functions[name] = append(t.functions[name], f)
}

func (t *table) aggregate(name string, args []sqltype.Type, result sqltype.Type, a func() ir.Accumulator, list ...traits) {
	f := newFunc(name, args, result, list)
	f.Accumulator = func([]sqltype.Type) ir.Accumulator { return a() }
	t.functions[name] = append(t.functions[name], f)
}

// polymorphicAggregate is aggregate for an accumulator that needs the types of a call.
func (t *table) polymorphicAggregate(name string, args []sqltype.Type, result sqltype.Type, a func([]sqltype.Type) ir.Accumulator) {
	f := newFunc(name, args, result, nil)
	f.Accumulator = a
	t.functions[name] = append(t.functions[name], f)
}

// nameParams names the leading parameters of every overload of a function.
func (t *table) nameParams(function string, names ...string) {
	for _, f := range t.functions[function] {
		for i, arg := range f.Args {
			f.Params = append(f.Params, catalog.Param{Name: names[i], Type: arg})
		}
	}
}
