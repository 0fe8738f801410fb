package bind

import (
	"context"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// define binds DDL, SELECT INTO and CHECKPOINT, and refuses any other statement.
func (b *binder) define(node *ast.Node) (ir.Statement, error) {
	switch n := node.GetNode().(type) {
	case *ast.Node_CreateSchemaStmt:
		return b.createSchema(n.CreateSchemaStmt)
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
	case *ast.Node_CreateTrigStmt:
		return b.createTrigger(n.CreateTrigStmt)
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
	case *ast.Node_RenameStmt:
		return b.renameObject(n.RenameStmt)
	case *ast.Node_AlterObjectSchemaStmt:
		return b.setSchema(n.AlterObjectSchemaStmt)
	case *ast.Node_AlterOwnerStmt:
		return b.alterOwner(n.AlterOwnerStmt)
	case *ast.Node_GrantStmt:
		return b.grant(n.GrantStmt)
	case *ast.Node_AlterDefaultPrivilegesStmt:
		return b.alterDefaults(n.AlterDefaultPrivilegesStmt)
	case *ast.Node_ReassignOwnedStmt:
		return &ir.ReassignOwned{Roles: roleSpecs(n.ReassignOwnedStmt.Roles), To: roleSpec(n.ReassignOwnedStmt.Newrole)}, nil
	case *ast.Node_DropOwnedStmt:
		return &ir.DropOwned{Roles: roleSpecs(n.DropOwnedStmt.Roles), Cascade: n.DropOwnedStmt.Behavior == ast.DropBehavior_DROP_CASCADE}, nil
	case *ast.Node_CommentStmt:
		return b.comment(n.CommentStmt)
	case *ast.Node_CreateEnumStmt:
		return b.createEnum(n.CreateEnumStmt)
	case *ast.Node_AlterEnumStmt:
		return b.alterEnum(n.AlterEnumStmt)
	case *ast.Node_CompositeTypeStmt:
		return b.createComposite(n.CompositeTypeStmt)
	case *ast.Node_CreateDomainStmt:
		return b.createDomain(n.CreateDomainStmt)
	case *ast.Node_AlterDomainStmt:
		return b.alterDomain(n.AlterDomainStmt)
	case *ast.Node_AlterExtensionStmt:
		return updateExtension(n.AlterExtensionStmt), nil
	case *ast.Node_TruncateStmt:
		return b.truncate(n.TruncateStmt)
	case *ast.Node_CheckPointStmt:
		return &ir.Checkpoint{}, nil
	}
	return nil, pgerr.Unsupported("%s", statementName(node))
}

// deferred returns a piece of b's statement, to be bound later by a binder of its own.
func deferred[S, R any](b *binder, bind func(*binder, S) (R, error)) ir.Deferred[S, R] {
	env, source, foreign := Env{Style: b.env.Style, Database: b.env.Database, Notify: b.env.Notify}, *b.source, b.foreign
	source.Notices = nil
	return func(ctx context.Context, resolver catalog.Resolver, subject S) (_ R, err error) {
		defer work.Recover(&err)
		env := env
		env.Catalog = resolver
		later := newBinder(ctx, env, &source)
		later.foreign = foreign
		return bind(later, subject)
	}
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
