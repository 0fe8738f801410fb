package command

import (
	"context"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/sql/spell"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// compiler returns the statement's compiler of stored expressions.
func (x *execution) compiler() table.Compiler { return storedCompiler{x} }

// Compiler returns a compiler of stored expressions that belongs to no statement.
func (c *Context) Compiler() table.Compiler {
	return storedCompiler{&execution{Context: c, shared: &shared{restricted: true}, binding: &binding{Bound: new(ir.Bound)}}}
}

type storedCompiler struct{ x *execution }

// A storedProgram is stored expressions, planned. Sessions share it.
type storedProgram struct {
	plan  *plan.Plan
	bound *ir.Bound
	reads []int
	// typed is set if it names a user's type, and so holds for one version of the catalog.
	typed   bool
	version uint64
}

func (c storedCompiler) Compile(ctx context.Context, stored *table.Expressions) (_ table.Evaluator, err error) {
	p, _ := stored.Cache.Load().(*storedProgram)
	if p == nil || !c.holds(p) {
		if p, err = c.program(ctx, stored); err != nil {
			return nil, err
		}
		stored.Cache.Store(p)
	}
	// The program may have been bound for another role.
	for _, f := range p.bound.Functions {
		if err := c.x.schema().Rights().Check(f, catalog.MayExecute); err != nil {
			return nil, err
		}
	}
	c.x.storedDepth.Store(max(c.x.storedDepth.Load(), int32(p.bound.Depth)))
	env := c.x.env(ctx)
	env.Workers = 1
	evaluator, err := exec.NewEvaluator(ctx, env, p.plan)
	if err != nil {
		return nil, err
	}
	return &storedEvaluator{evaluator, p}, nil
}

// holds reports whether a program can be used again. One that names a relation needs
// locks, which binding takes.
func (c storedCompiler) holds(p *storedProgram) bool {
	replaced := func(f *catalog.Function) bool { return c.x.catalog().FunctionByID(f.OID) != f }
	return len(p.bound.Relations) == 0 && (!p.typed || p.version == c.x.catalog().Version()) && !slices.ContainsFunc(p.bound.Functions, replaced)
}

func (c storedCompiler) bind(ctx context.Context, stored *table.Expressions) ([]ir.Expr, []ir.Column, *ir.Bound, error) {
	if stored.Trigger == nil {
		return bind.Stored(ctx, c.x.storedEnv(), stored.Relation, stored.Canonical, stored.Types...)
	}
	q, bound, err := bind.BoundTriggerCondition(ctx, c.x.storedEnv(), stored.Trigger)
	if err != nil {
		return nil, nil, nil, err
	}
	return []ir.Expr{q.Targets[0].Expr}, q.From.Output(), bound, nil
}

func (c storedCompiler) program(ctx context.Context, stored *table.Expressions) (*storedProgram, error) {
	version := c.x.catalog().Version()
	exprs, input, bound, err := c.bind(ctx, stored)
	if err != nil {
		return nil, err
	}
	p := &storedProgram{plan: plan.Exprs(exprs, input, c.x.estimator(ctx)), bound: bound, version: version}
	for _, e := range exprs {
		p.typed = p.typed || ir.Contains(e, func(e ir.Expr) bool { return !e.Type().IsBuiltin() })
	}
	for i, column := range input {
		isColumn := func(e ir.Expr) bool {
			ref, ok := e.(*ir.Ref)
			return ok && ref.Column.ID == column.ID
		}
		if slices.ContainsFunc(exprs, func(e ir.Expr) bool { return ir.Contains(e, isColumn) }) {
			p.reads = append(p.reads, i)
		}
	}
	return p, nil
}

func (c storedCompiler) Cast(ctx context.Context, from, to []sqltype.Type) (table.Evaluator, error) {
	row := &catalog.Relation{Schema: new(tableam.Schema)}
	stored := &table.Expressions{Relation: row, Types: to}
	for i, t := range from {
		row.Schema.Columns = append(row.Schema.Columns, tableam.Column{Type: t})
		stored.Canonical = append(stored.Canonical, `"#`+strconv.Itoa(i+1)+`"`)
	}
	return c.Compile(ctx, stored)
}

func (c storedCompiler) Label(ctx context.Context, rel *catalog.Relation, column catalog.IndexColumn) (string, error) {
	if column.Column >= 0 {
		return builtin.QuoteIdent(rel.Schema.Columns[column.Column].Name), nil
	}
	exprs, _, _, err := bind.Stored(ctx, c.x.storedEnv(), rel, []string{column.Expr})
	if err != nil {
		return "", err
	}
	return spell.Options{Names: c.x.names(ctx), Style: c.x.Settings.Style, Pretty: true}.Expr(exprs[0]), nil
}

type storedEvaluator struct {
	*exec.Evaluator
	program *storedProgram
}

func (e *storedEvaluator) Eval(b *vector.Batch) ([]*vector.Vector, error) { return e.Apply(b) }
func (e *storedEvaluator) Reads() []int                                   { return e.program.reads }
func (e *storedEvaluator) Serial() bool                                   { return e.program.plan.Serial }
