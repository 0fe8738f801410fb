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
// last one is a Select of one column of the result type.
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
	mismatch := pgerr.New(pgerr.InvalidFunctionDefinition, "return type mismatch in function declared to return %s", result.SQLName)
	if n := node.GetSelectStmt(); n == nil || leftmost(n).IntoClause != nil {
		if _, err := b.statement(node); err != nil {
			return nil, err
		}
		return nil, mismatch.WithDetail("Function's final statement must be SELECT or INSERT/UPDATE/DELETE/MERGE RETURNING.")
	}
	s, err := b.selection(node)
	if err != nil {
		return nil, err
	}
	if err := b.typeOutputs(s); err != nil {
		return nil, err
	}
	if len(s.Targets) != 1 {
		return nil, mismatch.WithDetail("Final statement must return exactly one column.")
	}
	if t := s.Targets[0].Type; !canCoerce(t, result, builtin.Assignment) {
		return nil, mismatch.WithDetail("Actual return type is %s.", t.SQLName)
	}
	q, err := b.retype(s, []sqltype.Type{result}, builtin.Assignment)
	return &ir.Select{Query: q}, err
}
