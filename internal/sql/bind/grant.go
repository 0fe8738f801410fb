package bind

import (
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// securables has the class for each keyword after ON, and what messages call it.
var securables = map[ast.ObjectType]struct {
	class catalog.Securable
	word  string
}{
	ast.ObjectType_OBJECT_TABLE:     {catalog.OnTables, "relation"},
	ast.ObjectType_OBJECT_SEQUENCE:  {catalog.OnSequences, "sequence"},
	ast.ObjectType_OBJECT_SCHEMA:    {catalog.OnSchemas, "schema"},
	ast.ObjectType_OBJECT_DATABASE:  {catalog.OnDatabases, "database"},
	ast.ObjectType_OBJECT_FUNCTION:  {catalog.OnFunctions, "function"},
	ast.ObjectType_OBJECT_PROCEDURE: {catalog.OnFunctions, "procedure"},
	ast.ObjectType_OBJECT_ROUTINE:   {catalog.OnFunctions, "routine"},
	ast.ObjectType_OBJECT_TYPE:      {catalog.OnTypes, "type"},
	ast.ObjectType_OBJECT_DOMAIN:    {catalog.OnTypes, "domain"},
	ast.ObjectType_OBJECT_LANGUAGE:  {catalog.OnLanguages, "language"},
}

func (b *binder) grant(n *ast.GrantStmt) (_ ir.Statement, err error) {
	s := new(ir.Grant)
	allowed := securables[n.Objtype].class.All()
	if n.Objtype == ast.ObjectType_OBJECT_TABLE {
		allowed |= catalog.OnSequences.All()
	}
	if s.GrantAction, s.Columns, err = grantAction(n, allowed); err != nil {
		return nil, err
	}
	if len(s.Columns) > 0 && s.Class != catalog.OnTables {
		return nil, pgerr.New(pgerr.InvalidGrantOperation, "column privileges are only valid for relations")
	}
	if n.Grantor != nil {
		s.Grantor = new(roleSpec(n.Grantor))
	}
	class := n.Objtype
	if n.Targtype == ast.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA {
		class, s.AllOf = ast.ObjectType_OBJECT_SCHEMA, ir.ObjectClass(strings.ToLower(objectTypeName(n.Objtype)))
	}
	s.Objects = make([]ir.ObjectName, len(n.Objects))
	for i, node := range n.Objects {
		if s.Class == catalog.OnDatabases || s.Class == catalog.OnLanguages {
			s.Objects[i] = ir.ObjectName{Class: ir.ObjectClass(securables[class].word), Name: catalog.Name{Name: node.GetString_().GetSval()}}
		} else if s.Objects[i], err = b.object("GRANT ON %s", objectSyntax{class: class, relation: node.GetRangeVar(), node: node}); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func grantAction(n *ast.GrantStmt, allowed catalog.Privileges) (a ir.GrantAction, columns []ir.ColumnGrant, _ error) {
	on := securables[n.Objtype]
	if on.class == 0 {
		return a, nil, pgerr.Unsupported("GRANT or REVOKE ON %s", strings.TrimSuffix(objectTypeName(n.Objtype), " ACL"))
	}
	a = ir.GrantAction{
		Revoke: !n.IsGrant, Class: on.class, All: len(n.Privileges) == 0, Grantees: roleSpecs(n.Grantees),
		Option: n.GrantOption, Cascade: n.Behavior == ast.DropBehavior_DROP_CASCADE,
	}
	for _, node := range n.Privileges {
		written := node.GetAccessPriv()
		p, valid, word := catalog.PrivilegeNamed(written.PrivName), allowed, on.word
		if len(written.Cols) > 0 {
			valid, word = catalog.OnColumns.All(), "column"
		}
		switch {
		case written.PrivName == "":
			p = valid
		case p == 0 || written.PrivName != strings.ToLower(written.PrivName):
			return a, nil, pgerr.New(pgerr.SyntaxError, `unrecognized privilege type "%s"`, written.PrivName)
		case p&valid == 0:
			return a, nil, catalog.ErrInvalidPrivilege(p, word)
		}
		if len(written.Cols) == 0 {
			a.Privileges |= p
		}
		for _, name := range identifiers(written.Cols) {
			columns = append(columns, ir.ColumnGrant{Name: name, Privileges: p})
		}
	}
	return a, columns, nil
}

func (b *binder) alterDefaults(n *ast.AlterDefaultPrivilegesStmt) (ir.Statement, error) {
	options, err := b.distinctOptions(n.Options)
	if err != nil {
		return nil, err
	}
	action, columns, err := grantAction(n.Action, securables[n.Action.Objtype].class.All())
	s := &ir.AlterDefaults{
		GrantAction: action, Roles: roleSpecs(options["roles"].GetList().GetItems()),
		Schemas: identifiers(options["schemas"].GetList().GetItems()),
	}
	switch {
	case err != nil:
		return nil, err
	case len(columns) > 0:
		return nil, pgerr.New(pgerr.InvalidGrantOperation, "default privileges cannot be set for columns")
	case s.Class == catalog.OnSchemas && len(s.Schemas) > 0:
		return nil, pgerr.New(pgerr.InvalidGrantOperation, "cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS")
	}
	return s, nil
}
