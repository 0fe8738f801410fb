package bind

import (
	"context"
	"hash/maphash"
	"slices"
	"sync/atomic"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// enterStored starts on canonical SQL, which sees nothing of the statement
// around it, and returns the function that goes back.
func (b *binder) enterStored() (leave func()) {
	env, outer, stored, foreign, start, reader := b.env, b.scope, b.stored, b.foreign, b.start, b.reader
	b.env.Style, b.env.Function = datum.DefaultStyle(), nil
	b.scope, b.stored, b.foreign = &scope{}, true, true
	return func() {
		b.env, b.scope, b.stored, b.foreign, b.start, b.reader = env, outer, stored, foreign, start, reader
	}
}

// parsed remembers the trees of short canonical SQL, such as defaults and index
// expressions, which every statement on their table binds again.
var (
	parsed     [256]atomic.Pointer[parse.Statement]
	parsedSeed = maphash.MakeSeed()
)

const maxRemembered = 2048

func parseStored(sql string) (*ast.Node, error) {
	slot := &parsed[maphash.String(parsedSeed, sql)%uint64(len(parsed))]
	if s := slot.Load(); s != nil && s.Source == sql {
		return s.Node, nil
	}
	statements, err := parse.Canonical(sql)
	if err != nil || len(statements) != 1 || statements[0].Node.GetSelectStmt() == nil {
		return nil, pgerr.Corrupt("stored SQL is not a query").WithDetail("%s", sql)
	}
	if len(sql) <= maxRemembered {
		slot.Store(statements[0])
	}
	return statements[0].Node, nil
}

// storedQuery binds the query of a view or a materialized view. Its targets
// have the names and types of the relation's columns.
func (b *binder) storedQuery(rel *catalog.Relation) (*ir.Query, error) {
	if slices.Contains(b.expanding, rel.OID) {
		return nil, pgerr.New(pgerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, rel.Name)
	}
	b.expanding = append(b.expanding, rel.OID)
	defer func() { b.expanding = b.expanding[:len(b.expanding)-1] }()
	defer b.enterStored()()
	b.reader = b.readerWithin(rel)
	node, err := parseStored(rel.Query)
	if err != nil {
		return nil, err
	}
	s, err := b.selection(node)
	if err != nil {
		return nil, err
	}
	if len(s.Targets) != len(rel.Schema.Columns) {
		return nil, pgerr.Corrupt(`the query of "%s" does not match its columns`, rel.Name)
	}
	types := make([]sqltype.Type, len(s.Targets))
	for i, c := range rel.Schema.Columns {
		s.Targets[i].Name, types[i] = c.Name, c.Type
	}
	return b.retype(s, types, builtin.Assignment)
}

// ViewQuery binds the query of a view or a materialized view.
func ViewQuery(ctx context.Context, env Env, rel *catalog.Relation) (q *ir.Query, err error) {
	defer work.Recover(&err)
	return newBinder(ctx, env, &parse.Statement{Text: rel.Query}).storedQuery(rel)
}

func parseStoredExpr(sql string) (*ast.Node, error) {
	node, err := parseStored("SELECT " + sql)
	if err != nil {
		return nil, err
	}
	targets := node.GetSelectStmt().TargetList
	if len(targets) != 1 {
		return nil, pgerr.Corrupt("stored SQL is not an expression").WithDetail("%s", sql)
	}
	return targets[0].GetResTarget().Val, nil
}

// storedExpr binds the canonical SQL of a default, and assigns it to a type.
func (b *binder) storedExpr(sql string, t sqltype.Type) (ir.Expr, error) {
	defer b.enterStored()()
	node, err := parseStoredExpr(sql)
	if err != nil {
		return nil, err
	}
	x, err := b.exprIn(inDefault, node)
	if err != nil {
		return nil, err
	}
	return b.convert(x, t, builtin.Assignment)
}

// columnDefault returns the value of column i when an insert gives none.
func (b *binder) columnDefault(rel *catalog.Relation, i int) (ir.Expr, error) {
	t := rel.Schema.Columns[i].Type
	if sql := rel.Rules[i].Default; sql != "" {
		e, err := b.storedExpr(sql, t)
		if err == nil && rel.Rules[i].Identity != catalog.NoIdentity {
			e = asIdentity(e)
		}
		return e, err
	}
	if rel.Rules[i].Generated != "" {
		return ir.Null(t), nil
	}
	return b.typeDefault(t)
}

func mismatch(column string, want sqltype.Type, what string, got sqltype.Type) *pgerr.Error {
	return pgerr.New(pgerr.DatatypeMismatch, `column "%s" is of type %s but %s is of type %s`, column, typeLabel(want), what, typeLabel(got)).
		WithHint("You will need to rewrite or cast the expression.")
}

// defaultClause binds apart from the statement, whose parameters it must not see.
func (b *binder) defaultClause(node *ast.Node) (operand, error) {
	defer func(env Env, params []sqltype.Type) { b.env, b.params = env, params }(b.env, b.params)
	b.env.Function, b.env.InferParams, b.params = nil, false, nil
	return b.exprIn(inDefault, node)
}

// defaultExpr binds a DEFAULT clause, and assigns it to the column's type.
func (b *binder) defaultExpr(node *ast.Node, column string, t sqltype.Type) (ir.Expr, error) {
	x, err := b.defaultClause(node)
	if err != nil {
		return nil, err
	}
	if !canCoerce(x.Type(), t, builtin.Assignment) {
		return nil, mismatch(column, t, "default expression", x.Type())
	}
	return b.convert(x, t, builtin.Assignment)
}
