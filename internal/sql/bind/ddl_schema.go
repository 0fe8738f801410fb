package bind

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

const invalidSchemaDefinition pgerr.Code = "42P15"

func (b *binder) createSchema(n *ast.CreateSchemaStmt) (ir.Statement, error) {
	s := &ir.CreateSchema{Name: n.Schemaname, Owner: ir.RoleSpec{Kind: ir.CurrentRole}, IfNotExists: n.IfNotExists}
	if n.Authrole != nil {
		s.Owner = roleSpec(n.Authrole)
	}
	elements := slices.Clone(n.SchemaElts)
	slices.SortStableFunc(elements, func(x, y *ast.Node) int {
		first, _ := schemaElement(x)
		second, _ := schemaElement(y)
		return cmp.Compare(first, second)
	})
	for _, node := range elements {
		s.Elements = append(s.Elements, deferred(b, func(b *binder, schema *catalog.Namespace) (*ir.Bound, error) {
			if _, name := schemaElement(node); name.GetSchemaname() != "" && name.Schemaname != schema.Name {
				return nil, pgerr.New(invalidSchemaDefinition, "CREATE specifies a schema (%s) different from the one being created (%s)", name.Schemaname, schema.Name)
			} else if name.GetRelpersistence() == string(catalog.Temporary) {
				return nil, pgerr.New(pgerr.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema")
			}
			statement, err := b.statement(node)
			if err != nil {
				return nil, err
			}
			return b.finish(statement)
		}))
	}
	return s, nil
}

// schemaElement returns the relation that an element of CREATE SCHEMA names, and a
// rank that puts it after those that it may need.
func schemaElement(node *ast.Node) (rank int, name *ast.RangeVar) {
	switch n := node.GetNode().(type) {
	case *ast.Node_CreateSeqStmt:
		return 0, n.CreateSeqStmt.Sequence
	case *ast.Node_CreateStmt:
		return 1, n.CreateStmt.Relation
	case *ast.Node_ViewStmt:
		return 2, n.ViewStmt.View
	case *ast.Node_IndexStmt:
		return 3, n.IndexStmt.Relation
	}
	if node.GetGrantStmt() != nil {
		return 5, nil
	}
	return 4, node.GetCreateTrigStmt().GetRelation()
}
