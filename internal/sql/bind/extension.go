package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

func createExtension(n *ast.CreateExtensionStmt) (ir.Statement, error) {
	switch {
	case n.Extname != "pg_visibility":
		return nil, pgerr.Unsupported(`CREATE EXTENSION "%s"`, n.Extname)
	case len(n.Options) > 0:
		return nil, pgerr.Unsupported(`CREATE EXTENSION with option "%s"`, n.Options[0].GetDefElem().GetDefname())
	}
	return &ir.CreateExtension{}, nil
}
