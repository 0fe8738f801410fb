package command

import (
	"cmp"
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/password"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

func (x *execution) defineRoles(ctx context.Context, statement ir.RoleStatement) error {
	switch s := statement.(type) {
	case *ir.CreateRole:
		return x.createRole(ctx, s)
	case *ir.AlterRole:
		return x.alterRole(ctx, s)
	case *ir.AlterRoleSet:
		return x.alterRoleSet(ctx, s)
	case *ir.RenameRole:
		return x.renameRole(ctx, s)
	case *ir.CommentOnRole:
		return x.commentOnRole(ctx, s)
	case *ir.DropRole:
		return x.dropRoles(ctx, s)
	case *ir.GrantRole:
		return x.grantRoles(ctx, s)
	}
	return pgerr.Internal("cannot run %s", statement.Command())
}

// role finds the role that a statement gives. PUBLIC is none.
func (x *execution) role(spec ir.RoleSpec) (*catalog.Role, error) {
	id := x.Session.CurrentRole()
	switch spec.Kind {
	case ir.PublicRole:
		return nil, catalog.ErrNoRole("public")
	case ir.NamedRole:
		if r := x.Txn.Roles().ByName(spec.Name); r != nil {
			return r, nil
		}
		return nil, catalog.ErrNoRole(spec.Name)
	case ir.SessionRole:
		id = x.Session.SessionRole()
	}
	if r := x.Txn.Roles().ByID(id); r != nil {
		return r, nil
	}
	return nil, pgerr.New(pgerr.UndefinedObject, "invalid role OID: %d", id)
}

// powers returns the attributes of the current role, with those that being a superuser
// implies. A role that has been dropped has none.
func (x *execution) powers() catalog.Role {
	p := catalog.Role{OID: x.Session.CurrentRole()}
	if r := x.Txn.Roles().ByID(p.OID); r != nil {
		p = *r
	}
	if p.Superuser {
		p.CreateRole, p.CreateDB, p.Replication, p.BypassRLS = true, true, true, true
	}
	return p
}

// lackedPower returns the first attribute that only its holders may hand on, that the current
// role lacks and for which wanted holds.
func (x *execution) lackedPower(o *ir.RoleOptions, wanted func(given *bool) bool) string {
	switch p := x.powers(); {
	case !p.Superuser && wanted(o.Superuser):
		return "SUPERUSER"
	case !p.CreateDB && wanted(o.CreateDB):
		return "CREATEDB"
	case !p.Replication && wanted(o.Replication):
		return "REPLICATION"
	case !p.BypassRLS && wanted(o.BypassRLS):
		return "BYPASSRLS"
	}
	return ""
}

func errRoleDenied(verb string) *pgerr.Error {
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to %s role", verb)
}

// checkRank keeps the roles of superusers to superusers.
func (x *execution) checkRank(verb string, r *catalog.Role) error {
	if r.Superuser && !x.powers().Superuser {
		return errRoleDenied(verb).WithDetail("Only roles with the SUPERUSER attribute may %s roles with the SUPERUSER attribute.", verb)
	}
	return nil
}

// checkManages fails unless the current role may alter, rename or drop another.
func (x *execution) checkManages(verb string, r *catalog.Role) error {
	if err := x.checkRank(verb, r); err != nil {
		return err
	}
	if p := x.powers(); !p.CreateRole || !x.Txn.Roles().IsAdmin(p.OID, r.OID) {
		return errRoleDenied(verb).WithDetail(`Only roles with the CREATEROLE attribute and the ADMIN option on role "%s" may %s this role.`, r.Name, verb)
	}
	return nil
}

func (x *execution) createRole(ctx context.Context, s *ir.CreateRole) error {
	creator := x.powers()
	if !creator.CreateRole {
		return errRoleDenied("create").WithDetail("Only roles with the CREATEROLE attribute may create roles.")
	}
	if power := x.lackedPower(&s.RoleOptions, func(given *bool) bool { return given != nil && *given }); power != "" {
		return errRoleDenied("create").WithDetail("Only roles with the %[1]s attribute may create roles with the %[1]s attribute.", power)
	}
	r := catalog.NewRole(s.Name)
	if err := x.applyRoleOptions(ctx, r, &s.RoleOptions); err != nil {
		return err
	}
	if err := x.schema().AddRole(ctx, r); err != nil {
		return err
	}
	for _, spec := range s.In {
		group, err := x.role(spec)
		if err != nil {
			return err
		}
		if err := x.changeMembers(ctx, group, []*catalog.Role{r}, &ir.GrantRole{}); err != nil {
			return err
		}
	}
	if !creator.Superuser {
		if err := x.grantToCreator(ctx, r, &creator); err != nil {
			return err
		}
	}
	if err := x.changeMembersNamed(ctx, r, &ir.GrantRole{Members: s.Members}); err != nil {
		return err
	}
	return x.changeMembersNamed(ctx, r, &ir.GrantRole{Members: s.Admins, MembershipOptions: ir.MembershipOptions{Admin: new(true)}})
}

// grantToCreator lets a role manage one that it has made. The grantor is the bootstrap role, so
// the creator cannot give that up, nor hand it on without a trace.
func (x *execution) grantToCreator(ctx context.Context, r, creator *catalog.Role) error {
	m := members{x, r, catalog.BootstrapRole}
	if err := m.add(ctx, creator, ir.MembershipOptions{Admin: new(true), Inherit: new(false), Set: new(false)}); err != nil {
		return err
	}
	if self := x.Settings.SelfGrant; self.Set || self.Inherit {
		m.grantor = creator.OID
		return m.add(ctx, creator, ir.MembershipOptions{Inherit: &self.Inherit, Set: &self.Set})
	}
	return nil
}

func (x *execution) applyRoleOptions(ctx context.Context, r *catalog.Role, o *ir.RoleOptions) (err error) {
	o.Apply(r)
	if o.ValidUntil != nil {
		until, err := datum.Parse(x.Settings.Style, sqltype.Timestamptz, *o.ValidUntil)
		if err != nil {
			return err
		}
		r.Expires, r.ValidUntil = true, until.Words[0]
	}
	if o.NoPassword {
		r.Verifier = ""
	} else if o.Password != nil {
		r.Verifier, err = x.verifierOf(ctx, *o.Password)
	}
	return err
}

const maxVerifier = 512

// verifierOf returns what to store for a PASSWORD option, which no error may quote.
func (x *execution) verifierOf(ctx context.Context, text string) (_ string, err error) {
	empty := text == ""
	verifier, ready := password.Parse(text)
	switch {
	case password.IsMD5(text):
		return "", pgerr.Unsupported("an MD5 password").WithHint("Give the password itself, or its SCRAM-SHA-256 verifier.")
	case ready && len(text) > maxVerifier:
		return "", pgerr.New(pgerr.ProgramLimitExceeded, "encrypted password is too long").
			WithDetail("Encrypted passwords must be no longer than %d bytes.", maxVerifier)
	case ready:
		if empty, err = verifier.Matches(ctx, ""); !empty {
			return text, err
		}
	}
	if empty {
		x.Session.Notify(Notice, pgerr.New(pgerr.SuccessfulCompletion, "empty string is not a valid password, clearing password"))
		return "", nil
	}
	return x.Settings.Hashing.Verifier(ctx, text)
}

// alterableRole is role, for the statements that leave predefined roles alone.
func (x *execution) alterableRole(spec ir.RoleSpec) (*catalog.Role, error) {
	if catalog.IsReservedRoleName(spec.Name) {
		return nil, pgerr.New(pgerr.ReservedName, `role name "%s" is reserved`, spec.Name).WithDetail("Cannot alter reserved roles.")
	}
	return x.role(spec)
}

// changeRole checks before it waits, so that nobody can hold up a role without the right to
// change it, and again after, since the role may have become a superuser.
func (x *execution) changeRole(ctx context.Context, r *catalog.Role, check, change func(*catalog.Role) error) error {
	if err := check(r); err != nil {
		return err
	}
	return x.schema().AlterRole(ctx, r.OID, func(r *catalog.Role) error {
		if err := check(r); err != nil {
			return err
		}
		return change(r)
	})
}

func (x *execution) alterRole(ctx context.Context, s *ir.AlterRole) error {
	r, err := x.alterableRole(s.Role)
	if err != nil {
		return err
	}
	if s.Members == nil {
		return x.changeRole(ctx, r, func(r *catalog.Role) error { return x.checkAlteration(r, &s.RoleOptions) },
			func(r *catalog.Role) error { return x.applyRoleOptions(ctx, r, &s.RoleOptions) })
	}
	if err := x.checkRank("alter", r); err != nil {
		return err
	}
	if !x.Txn.Roles().IsAdmin(x.Session.CurrentRole(), r.OID) {
		return errRoleDenied("alter").WithDetail(`Only roles with the ADMIN option on role "%s" may add or drop members.`, r.Name)
	}
	return x.changeMembersNamed(ctx, r, &ir.GrantRole{Members: s.Members, Revoke: s.DropMembers})
}

func (x *execution) checkAlteration(r *catalog.Role, o *ir.RoleOptions) error {
	if err := x.checkRank("alter", r); err != nil {
		return err
	}
	unmanaged := x.checkManages("alter", r)
	onlyPassword := *o == ir.RoleOptions{Password: o.Password, NoPassword: o.NoPassword}
	switch power := x.lackedPower(o, func(given *bool) bool { return given != nil }); {
	case power == "SUPERUSER" || power != "" && unmanaged == nil:
		return errRoleDenied("alter").WithDetail("Only roles with the %[1]s attribute may change the %[1]s attribute.", power)
	case unmanaged != nil && !onlyPassword:
		return unmanaged
	case unmanaged != nil && r.OID != x.Session.CurrentRole():
		return errRoleDenied("alter").
			WithDetail("To change another role's password, the current user must have the CREATEROLE attribute and the ADMIN option on the role.")
	case r.OID == catalog.BootstrapRole && o.Superuser != nil && !*o.Superuser:
		return pgerr.New(pgerr.FeatureNotSupported, "permission denied to alter role").
			WithDetail("The bootstrap superuser must have the SUPERUSER attribute.")
	}
	return nil
}

func (x *execution) alterRoleSet(ctx context.Context, s *ir.AlterRoleSet) error {
	var role, database catalog.OID
	current := x.powers()
	if s.Role != nil {
		r, err := x.alterableRole(*s.Role)
		if err == nil && r.OID != current.OID {
			err = x.checkManages("alter", r)
		}
		if err != nil {
			return err
		}
		role = r.OID
	}
	switch d := x.schema().DatabaseNamed(s.Database); {
	case s.Database == "" && role == 0 && !current.Superuser:
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to alter setting").
			WithDetail("Only roles with the SUPERUSER attribute may alter settings globally.")
	case s.Database == "":
	case d == nil:
		return catalog.ErrNoDatabase(s.Database)
	case role == 0 && !x.Txn.Roles().HasPrivilegesOf(current.OID, d.Owner):
		return pgerr.New(pgerr.InsufficientPrivilege, "must be owner of database %s", d.Name)
	default:
		database = d.Number
	}
	return x.changeDefaults(ctx, database, role, s.Setting)
}

func (x *execution) renameRole(ctx context.Context, s *ir.RenameRole) error {
	r, err := x.role(ir.RoleSpec{Name: s.Name})
	if err != nil {
		return err
	}
	switch r.OID {
	case x.Session.SessionRole():
		return pgerr.New(pgerr.FeatureNotSupported, "session user cannot be renamed")
	case x.Session.OuterRole():
		return pgerr.New(pgerr.FeatureNotSupported, "current user cannot be renamed")
	}
	if err := cmp.Or(catalog.CheckRoleName(r.Name), catalog.CheckRoleName(s.NewName)); err != nil {
		return err
	}
	if x.Txn.Roles().ByName(s.NewName) != nil {
		return catalog.ErrRoleExists(s.NewName)
	}
	return x.changeRole(ctx, r, func(r *catalog.Role) error { return x.checkManages("rename", r) }, func(r *catalog.Role) error {
		r.Name = s.NewName
		return nil
	})
}

func (x *execution) commentOnRole(ctx context.Context, s *ir.CommentOnRole) error {
	r, err := x.role(ir.RoleSpec{Name: s.Name})
	if err != nil {
		return err
	}
	check := func(r *catalog.Role) error {
		switch denied, p := pgerr.New(pgerr.InsufficientPrivilege, "permission denied"), x.powers(); {
		case r.Superuser && !p.Superuser:
			return denied.WithDetail("The current user must have the SUPERUSER attribute.")
		case !p.CreateRole:
			return denied.WithDetail("The current user must have the CREATEROLE attribute.")
		case !x.Txn.Roles().IsAdmin(p.OID, r.OID):
			return denied.WithDetail(`The current user must have the ADMIN option on role "%s".`, r.Name)
		}
		return nil
	}
	return x.changeRole(ctx, r, check, func(r *catalog.Role) error {
		r.Comment = s.Text
		return nil
	})
}
