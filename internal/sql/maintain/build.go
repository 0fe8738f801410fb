package maintain

import (
	"slices"
	"strconv"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// builder writes trees as the binder would.
type builder struct{ next ir.ColumnID }

func (b *builder) column(t sqltype.Type) ir.Column {
	b.next++
	return ir.Column{ID: b.next, Name: "column" + strconv.Itoa(int(b.next)), Type: t}
}

func (b *builder) renumber(columns []ir.Column) []ir.Column {
	out := make([]ir.Column, len(columns))
	for i, c := range columns {
		out[i] = b.column(c.Type)
	}
	return out
}

func (b *builder) target(e ir.Expr) ir.Target { return ir.Target{Column: b.column(e.Type()), Expr: e} }

func (b *builder) targets(exprs []ir.Expr) []ir.Target {
	out := make([]ir.Target, len(exprs))
	for i, e := range exprs {
		out[i] = b.target(e)
	}
	return out
}

func (b *builder) selection(from ir.Source, where ir.Expr, exprs ...ir.Expr) *ir.Query {
	return &ir.Query{From: from, Where: where, Targets: b.targets(exprs)}
}

// scan returns a scan of a table that has no dropped column, with its row ids.
func (b *builder) scan(rel *catalog.Relation) *ir.TableScan {
	s := &ir.TableScan{Relation: rel, Alias: rel.Name, RowID: b.column(sqltype.Int8)}
	for _, c := range rel.Schema.Columns {
		s.Columns = append(s.Columns, b.column(c.Type))
	}
	return s
}

// in returns "e IN (SELECT column FROM from WHERE where)", or nil if the type has no equality of its own.
func (b *builder) in(e ir.Expr, from ir.Source, column ir.Column, where ir.Expr) ir.Expr {
	q := b.selection(from, where, column.Ref())
	if compare := equality(e, q.Targets[0].Ref()); compare != nil {
		return &ir.Subquery{Kind: ir.Any, Query: q, Compare: compare}
	}
	return nil
}

// aggregation is a grouped query under construction.
type aggregation struct {
	*builder
	ir.Query
}

func (b *builder) aggregation(from ir.Source, where ir.Expr, keys []ir.Expr) *aggregation {
	return &aggregation{b, ir.Query{From: from, Where: where, Grouped: true, GroupBy: b.targets(keys)}}
}

func (a *aggregation) keys() []ir.Expr { return refs(ir.ColumnsOf(a.GroupBy)) }

// add computes a copy of an aggregate.
func (a *aggregation) add(call ir.Aggregate) ir.Expr {
	call.Column = a.column(call.Type)
	a.Aggregates = append(a.Aggregates, &call)
	return call.Ref()
}

func (a *aggregation) of(name string, filter ir.Expr, args ...ir.Expr) ir.Expr {
	return a.add(aggregate(name, filter, args...))
}

func (a *aggregation) giving(exprs ...ir.Expr) *ir.Query {
	a.Targets = a.targets(exprs)
	return &a.Query
}

func aggregate(name string, filter ir.Expr, args ...ir.Expr) ir.Aggregate {
	f := overload(builtin.Functions(name), args)
	a := ir.Aggregate{Column: ir.Column{Type: f.Result}, Func: f, Args: args, Filter: filter}
	if f.Result.Is(systype.AnyElement) {
		a.Type = args[0].Type()
	}
	return a
}

// overload returns the function that takes the arguments as they are, or nil.
func overload(candidates []*ir.Func, args []ir.Expr) *ir.Func {
	takes := func(t sqltype.Type, e ir.Expr) bool {
		return t.Is(e.Type()) || t.Is(systype.Any) || t.Is(systype.AnyElement)
	}
	if i := slices.IndexFunc(candidates, func(f *ir.Func) bool { return slices.EqualFunc(f.Args, args, takes) }); i >= 0 {
		return candidates[i]
	}
	return nil
}

func apply(f *ir.Func, args ...ir.Expr) *ir.Call { return &ir.Call{Func: f, Args: args, T: f.Result} }

func function(name string, args ...ir.Expr) ir.Expr {
	return apply(overload(builtin.Functions(name), args), args...)
}

func operator(x ir.Expr, name string, y ir.Expr) ir.Expr {
	return apply(overload(builtin.Operators(name), []ir.Expr{x, y}), x, y)
}

// equality returns x = y, for one type, if that can drive a join.
func equality(x, y ir.Expr) *ir.Call {
	if x.Type().Is(sqltype.Varchar) {
		text := sqltype.Text
		text.Collation = x.Type().Collation
		x, y = &ir.Cast{Arg: x, T: text}, &ir.Cast{Arg: y, T: text}
	}
	if f := overload(builtin.Operators("="), []ir.Expr{x, y}); f != nil && f.Comparison == ir.Equal {
		return apply(f, x, y)
	}
	return nil
}

func cast(e ir.Expr, to sqltype.Type) ir.Expr {
	if e.Type().Is(to) {
		return e
	}
	f, _, _ := builtin.Cast(e.Type(), to)
	return &ir.Cast{Arg: e, T: to, Func: f}
}

func number(x int64) ir.Expr { return ir.Int(sqltype.Int8, x) }

func isNull(e ir.Expr) ir.Expr  { return &ir.Is{Arg: e} }
func notNull(e ir.Expr) ir.Expr { return &ir.Is{Arg: e, Negate: true} }
func isTrue(e ir.Expr) ir.Expr  { return &ir.Is{Arg: e, Test: ir.IsTrue} }

func orZero(e ir.Expr) ir.Expr {
	return &ir.Coalesce{Args: []ir.Expr{e, cast(number(0), e.Type())}, T: e.Type()}
}

// and and or leave out nil conditions, and return nil if all are.
func and(conditions ...ir.Expr) ir.Expr { return connect(ir.And, conditions) }
func or(conditions ...ir.Expr) ir.Expr  { return connect(ir.Or, conditions) }

func connect(op ir.LogicOp, conditions []ir.Expr) ir.Expr {
	switch args := slices.DeleteFunc(slices.Clone(conditions), func(e ir.Expr) bool { return e == nil }); len(args) {
	case 0:
		return nil
	case 1:
		return args[0]
	default:
		return &ir.Logic{Op: op, Args: args}
	}
}

func refs(columns []ir.Column) []ir.Expr {
	out := make([]ir.Expr, len(columns))
	for i, c := range columns {
		out[i] = c.Ref()
	}
	return out
}

// define gives columns that exist already new expressions.
func define(columns []ir.Column, exprs []ir.Expr) []ir.Target {
	out := make([]ir.Target, len(columns))
	for i, c := range columns {
		out[i] = ir.Target{Column: c, Expr: exprs[i]}
	}
	return out
}

func schemaOf(columns []ir.Column) []tableam.Column {
	out := make([]tableam.Column, len(columns))
	for i, c := range columns {
		out[i] = tableam.Column{Name: "column" + strconv.Itoa(i+1), Type: c.Type, Storage: c.Type.Storage}
	}
	return out
}
