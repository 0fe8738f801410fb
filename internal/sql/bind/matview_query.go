package bind

import (
	"context"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/pgerr"
)

// MaterializedView binds the CREATE MATERIALIZED VIEW that has a name and the text of a
// query. The positions of errors are in that text.
func MaterializedView(ctx context.Context, env Env, name, query string) (*ir.Bound, error) {
	statements, err := parse.Parse(query)
	if err != nil {
		return nil, err
	}
	if len(statements) != 1 || statements[0].Node.GetSelectStmt() == nil {
		return nil, pgerr.New(pgerr.SyntaxError, "the query of a materialized view must be a single SELECT, TABLE or VALUES")
	}
	s := *statements[0]
	s.Node = &ast.Node{Node: &ast.Node_CreateTableAsStmt{CreateTableAsStmt: &ast.CreateTableAsStmt{
		Objtype: ast.ObjectType_OBJECT_MATVIEW, Query: s.Node, Into: &ast.IntoClause{Rel: &ast.RangeVar{Relname: name}},
	}}}
	return Statement(ctx, env, &s)
}
