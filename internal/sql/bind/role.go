package bind

import (
	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// roleStatement binds a statement about roles, or returns nil.
func (b *binder) roleStatement(node *ast.Node) (ir.Statement, error) {
	switch n := node.Node.(type) {
	case *ast.Node_CreateRoleStmt:
		s := &ir.CreateRole{Name: n.CreateRoleStmt.Role}
		if n.CreateRoleStmt.StmtType == ast.RoleStmtType_ROLESTMT_USER {
			s.Login = new(true)
		}
		lists := map[string]*[]ir.RoleSpec{"addroleto": &s.In, "rolemembers": &s.Members, "adminmembers": &s.Admins}
		return s, b.roleOptions(n.CreateRoleStmt.Options, &s.RoleOptions, lists)
	case *ast.Node_AlterRoleStmt:
		s := &ir.AlterRole{Role: roleSpec(n.AlterRoleStmt.Role), DropMembers: n.AlterRoleStmt.Action < 0}
		return s, b.roleOptions(n.AlterRoleStmt.Options, &s.RoleOptions, map[string]*[]ir.RoleSpec{"rolemembers": &s.Members})
	case *ast.Node_AlterRoleSetStmt:
		setting, err := controlSet(n.AlterRoleSetStmt.Setstmt)
		return &ir.AlterRoleSet{Role: optionalRole(n.AlterRoleSetStmt.Role), Database: n.AlterRoleSetStmt.Database, Setting: setting}, err
	case *ast.Node_DropRoleStmt:
		return &ir.DropRole{Roles: roleSpecs(n.DropRoleStmt.Roles), IfExists: n.DropRoleStmt.MissingOk}, nil
	case *ast.Node_GrantRoleStmt:
		return b.grantRole(n.GrantRoleStmt)
	case *ast.Node_RenameStmt:
		if n.RenameStmt.RenameType == ast.ObjectType_OBJECT_ROLE {
			return &ir.RenameRole{Name: n.RenameStmt.Subname, NewName: n.RenameStmt.Newname}, nil
		}
	case *ast.Node_CommentStmt:
		if n.CommentStmt.Objtype == ast.ObjectType_OBJECT_ROLE {
			return &ir.CommentOnRole{Name: n.CommentStmt.Object.GetString_().GetSval(), Text: n.CommentStmt.Comment}, nil
		}
	}
	return nil, nil
}

func roleSpec(n *ast.RoleSpec) ir.RoleSpec {
	switch n.GetRoletype() {
	case ast.RoleSpecType_ROLESPEC_CURRENT_ROLE, ast.RoleSpecType_ROLESPEC_CURRENT_USER:
		return ir.RoleSpec{Kind: ir.CurrentRole}
	case ast.RoleSpecType_ROLESPEC_SESSION_USER:
		return ir.RoleSpec{Kind: ir.SessionRole}
	case ast.RoleSpecType_ROLESPEC_PUBLIC:
		return ir.RoleSpec{Kind: ir.PublicRole}
	}
	return ir.RoleSpec{Name: n.GetRolename()}
}

func optionalRole(n *ast.RoleSpec) *ir.RoleSpec {
	if n == nil {
		return nil
	}
	return new(roleSpec(n))
}

func roleSpecs(nodes []*ast.Node) []ir.RoleSpec {
	specs := make([]ir.RoleSpec, len(nodes))
	for i, n := range nodes {
		specs[i] = roleSpec(n.GetRoleSpec())
	}
	return specs
}

// roleOptions fills in o, and the lists of roles under the parser's names for them.
func (b *binder) roleOptions(options []*ast.Node, o *ir.RoleOptions, lists map[string]*[]ir.RoleSpec) error {
	flags := map[string]**bool{
		"superuser": &o.Superuser, "inherit": &o.Inherit, "createrole": &o.CreateRole, "createdb": &o.CreateDB,
		"canlogin": &o.Login, "isreplication": &o.Replication, "bypassrls": &o.BypassRLS,
	}
	seen := map[string]bool{}
	for _, node := range options {
		option := node.GetDefElem()
		name, arg := option.Defname, option.Arg
		if seen[name] {
			return b.failAt(option.Location, pgerr.SyntaxError, "conflicting or redundant options")
		}
		seen[name] = name != "sysid"
		switch {
		case flags[name] != nil:
			*flags[name] = new(arg.GetBoolean().GetBoolval())
		case lists[name] != nil:
			*lists[name] = roleSpecs(arg.GetList().GetItems())
		case name == "password" && arg.GetNode() == nil:
			o.NoPassword = true
		case name == "password":
			o.Password = new(optionText(option))
		case name == "validUntil":
			o.ValidUntil = new(optionText(option))
		case name == "connectionlimit":
			if o.ConnectionLimit = new(arg.GetInteger().GetIval()); *o.ConnectionLimit < -1 {
				return pgerr.New(pgerr.InvalidParameterValue, "invalid connection limit: %d", *o.ConnectionLimit)
			}
		case name == "sysid":
			b.env.Notify(pgerr.New(pgerr.SuccessfulCompletion, "SYSID can no longer be specified"))
		default:
			return pgerr.Unsupported(`the role option "%s"`, name)
		}
	}
	return nil
}

func (b *binder) grantRole(n *ast.GrantRoleStmt) (ir.Statement, error) {
	s := &ir.GrantRole{
		Revoke: !n.IsGrant, Cascade: n.Behavior == ast.DropBehavior_DROP_CASCADE,
		Members: roleSpecs(n.GranteeRoles), Grantor: optionalRole(n.Grantor),
	}
	flags := map[string]**bool{"admin": &s.Admin, "inherit": &s.Inherit, "set": &s.Set}
	for _, node := range n.Opt {
		option := node.GetDefElem()
		if flags[option.Defname] == nil {
			return nil, b.failAt(option.Location, pgerr.SyntaxError, `unrecognized role option "%s"`, option.Defname)
		}
		// The grammar admits only OPTION, TRUE and FALSE.
		on, _ := datum.ParseBool(optionText(option))
		*flags[option.Defname] = &on
	}
	if len(n.GrantedRoles) == 0 {
		// The parser lets GRANT ALL TO through.
		return nil, pgerr.New(pgerr.SyntaxError, "syntax error: ALL is not a role")
	}
	for _, node := range n.GrantedRoles {
		role := node.GetAccessPriv()
		if role.GetPrivName() == "" || len(role.GetCols()) != 0 {
			return nil, pgerr.New(pgerr.InvalidGrantOperation, "column names cannot be included in GRANT/REVOKE ROLE")
		}
		s.Roles = append(s.Roles, role.PrivName)
	}
	return s, nil
}
