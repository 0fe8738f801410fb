package bind

import (
	"context"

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

// FunctionBody binds one statement of the body of f. Unless f returns void, the
// last one is a Select or a Change that returns one column of the result type.
func FunctionBody(ctx context.Context, env Env, f *catalog.Function, s *parse.Statement, last bool) (bound *ir.Bound, err error) {
	defer work.Recover(&err)
	env.Function, env.Params, env.InferParams = f, nil, false
	if f.Canonical {
		env.Style = datum.DefaultStyle()
	}
	b := newBinder(ctx, env, s)
	// A position in the body would be read as one in the caller's statement.
	b.stored, b.foreign = f.Canonical, true
	for _, p := range f.Params {
		b.params = append(b.params, p.Type)
	}
	statement, err := b.bodyStatement(s.Node, last)
	if err != nil {
		return nil, err
	}
	return b.finish(statement)
}

// bodyStatement binds a statement of the function in b.env.
func (b *binder) bodyStatement(node *ast.Node, last bool) (ir.Statement, error) {
	result := b.env.Function.Result
	if !last || result.Is(sqltype.Void) {
		return b.statement(node)
	}
	if n := node.GetSelectStmt(); n == nil || leftmost(n).IntoClause != nil {
		statement, err := b.statement(node)
		if err != nil {
			return nil, err
		}
		return statement, b.returnChanged(statement, result)
	}
	s, err := b.selection(node)
	if err != nil {
		return nil, err
	}
	if err := b.typeOutputs(s); err != nil {
		return nil, err
	}
	if err := checkResult(s.Targets, result); err != nil {
		return nil, err
	}
	q, err := b.retype(s, []sqltype.Type{result}, builtin.Assignment)
	return &ir.Select{Query: q}, err
}

// returnChanged makes the RETURNING clause of a statement give a function's result.
func (b *binder) returnChanged(statement ir.Statement, result sqltype.Type) (err error) {
	c, ok := statement.(*ir.Change)
	if !ok || c.Returning == nil {
		return resultMismatch(result).WithDetail("Function's final statement must be SELECT or INSERT/UPDATE/DELETE/MERGE RETURNING.")
	}
	if err := checkResult(c.Returning, result); err != nil {
		return err
	}
	t := &c.Returning[0]
	t.Type = result
	t.Expr, err = b.coerce(t.Expr, result, builtin.Assignment)
	return err
}

func checkResult(targets []ir.Target, result sqltype.Type) error {
	if len(targets) != 1 {
		return resultMismatch(result).WithDetail("Final statement must return exactly one column.")
	}
	if t := targets[0].Type; !canCoerce(t, result, builtin.Assignment) {
		return resultMismatch(result).WithDetail("Actual return type is %s.", t.SQLName)
	}
	return nil
}

func resultMismatch(result sqltype.Type) *pgerr.Error {
	return pgerr.New(pgerr.InvalidFunctionDefinition, "return type mismatch in function declared to return %s", result.SQLName)
}
