package bind

import (
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// define binds DDL, SELECT INTO and CHECKPOINT, and refuses any other statement.
func (b *binder) define(node *ast.Node) (ir.Statement, error) {
	switch n := node.GetNode().(type) {
	case *ast.Node_CreateSchemaStmt:
		return createSchema(n.CreateSchemaStmt)
	case *ast.Node_CreateStmt:
		return b.createTable(n.CreateStmt)
	case *ast.Node_CreateTableAsStmt:
		return b.createAs(n.CreateTableAsStmt)
	case *ast.Node_SelectStmt:
		query, into := withoutInto(n.SelectStmt)
		return b.createAs(&ast.CreateTableAsStmt{Query: selectNode(query), Into: into, IsSelectInto: true})
	case *ast.Node_ViewStmt:
		return b.createView(n.ViewStmt)
	case *ast.Node_RefreshMatViewStmt:
		return b.refresh(n.RefreshMatViewStmt)
	case *ast.Node_CreateFunctionStmt:
		return b.createFunction(n.CreateFunctionStmt)
	case *ast.Node_AlterTableStmt:
		return b.alterRelation(n.AlterTableStmt)
	case *ast.Node_IndexStmt:
		return b.createIndex(n.IndexStmt)
	case *ast.Node_ReindexStmt:
		return b.reindex(n.ReindexStmt)
	case *ast.Node_CreateSeqStmt:
		return b.createSequence(n.CreateSeqStmt)
	case *ast.Node_AlterSeqStmt:
		return b.alterSequence(n.AlterSeqStmt)
	case *ast.Node_ConstraintsSetStmt:
		return b.setConstraints(n.ConstraintsSetStmt)
	case *ast.Node_DropStmt:
		return b.drop(n.DropStmt)
	case *ast.Node_TruncateStmt:
		return b.truncate(n.TruncateStmt)
	case *ast.Node_CheckPointStmt:
		return &ir.Checkpoint{}, nil
	}
	return nil, pgerr.Unsupported("%s", statementName(node))
}

func createSchema(n *ast.CreateSchemaStmt) (ir.Statement, error) {
	if len(n.SchemaElts) > 0 {
		return nil, pgerr.Unsupported("CREATE SCHEMA with schema elements")
	}
	s := &ir.CreateSchema{Name: n.Schemaname, Owner: n.Authrole.GetRolename(), IfNotExists: n.IfNotExists}
	if n.Authrole.GetRoletype() == ast.RoleSpecType_ROLESPEC_PUBLIC {
		s.Owner = "public"
	}
	return s, nil
}

func (b *binder) truncate(n *ast.TruncateStmt) (ir.Statement, error) {
	tables, err := b.names(n.Relations)
	return &ir.Truncate{Tables: tables, Cascade: n.Behavior == ast.DropBehavior_DROP_CASCADE, RestartIdentity: n.RestartSeqs}, err
}

// names reads a list of names that may have a schema.
func (b *binder) names(nodes []*ast.Node) (names []catalog.Name, err error) {
	names = make([]catalog.Name, len(nodes))
	for i, node := range nodes {
		if names[i], err = b.name(node.GetRangeVar()); err != nil {
			return nil, err
		}
	}
	return names, nil
}

var relationKinds = map[ast.ObjectType]catalog.RelationKind{
	ast.ObjectType_OBJECT_TABLE:    catalog.Table,
	ast.ObjectType_OBJECT_VIEW:     catalog.View,
	ast.ObjectType_OBJECT_MATVIEW:  catalog.MaterializedView,
	ast.ObjectType_OBJECT_INDEX:    catalog.IndexRelation,
	ast.ObjectType_OBJECT_SEQUENCE: catalog.SequenceRelation,
}

func (b *binder) drop(n *ast.DropStmt) (ir.Statement, error) {
	s := &ir.Drop{
		Kind: relationKinds[n.RemoveType], IfExists: n.MissingOk, Cascade: n.Behavior == ast.DropBehavior_DROP_CASCADE, Concurrently: n.Concurrent,
	}
	switch {
	case s.Kind != 0:
		s.Class = ir.DropRelations
	case n.RemoveType == ast.ObjectType_OBJECT_SCHEMA:
		s.Class = ir.DropSchemas
	case n.RemoveType == ast.ObjectType_OBJECT_FUNCTION:
		s.Class = ir.DropFunctions
	case n.RemoveType == ast.ObjectType_OBJECT_ROUTINE:
		s.Class = ir.DropRoutines
	default:
		return nil, pgerr.Unsupported("DROP %s", objectTypeName(n.RemoveType))
	}
	s.Targets = make([]ir.DropTarget, len(n.Objects))
	for i, object := range n.Objects {
		var err error
		switch s.Class {
		case ir.DropRelations:
			s.Targets[i].Name, err = b.objectName(object.GetList().GetItems(), "relation")
		case ir.DropSchemas:
			s.Targets[i].Name.Name = object.GetString_().GetSval()
		default:
			s.Targets[i], err = b.functionTarget(object.GetObjectWithArgs(), s.IfExists)
		}
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (b *binder) functionTarget(n *ast.ObjectWithArgs, ifExists bool) (t ir.DropTarget, err error) {
	t.AnyParams = n.ArgsUnspecified
	if t.Name, err = b.objectName(n.Objname, "qualified"); err != nil {
		return t, err
	}
	var written []string
	for _, arg := range n.Objargs {
		written = append(written, dotted(arg.GetTypeName().GetNames()))
		typ, err := b.typeName(arg.GetTypeName())
		if ifExists && pgerr.CodeOf(err) == pgerr.UndefinedObject {
			t.MissingType = written[len(written)-1]
			return t, nil
		}
		if err != nil {
			return t, err
		}
		t.Params = append(t.Params, typ)
	}
	t.WrittenParams = strings.Join(written, ",")
	return t, nil
}

// objectName reads a name of up to three parts.
func (b *binder) objectName(nodes []*ast.Node, class string) (catalog.Name, error) {
	var parts [3]string
	if len(nodes) > len(parts) {
		return catalog.Name{}, pgerr.New(pgerr.SyntaxError, "improper %s name (too many dotted names): %s", class, dotted(nodes))
	}
	copy(parts[len(parts)-len(nodes):], identifiers(nodes))
	return b.name(&ast.RangeVar{Catalogname: parts[0], Schemaname: parts[1], Relname: parts[2], Location: -1})
}

func dotted(nodes []*ast.Node) string { return strings.Join(identifiers(nodes), ".") }
