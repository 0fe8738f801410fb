package command

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

func (x *execution) grantRoles(ctx context.Context, s *ir.GrantRole) error {
	for _, name := range s.Roles {
		r, err := x.role(ir.RoleSpec{Name: name})
		if err != nil {
			return err
		}
		if err := x.changeMembersNamed(ctx, r, s); err != nil {
			return err
		}
	}
	return nil
}

// changeMembersNamed carries out a GRANT or a REVOKE for one of its roles.
func (x *execution) changeMembersNamed(ctx context.Context, r *catalog.Role, s *ir.GrantRole) (err error) {
	list := make([]*catalog.Role, len(s.Members))
	for i, spec := range s.Members {
		if list[i], err = x.role(spec); err != nil {
			return err
		}
	}
	if len(list) == 0 {
		return nil
	}
	return x.changeMembers(ctx, r, list, s)
}

func (x *execution) changeMembers(ctx context.Context, r *catalog.Role, list []*catalog.Role, s *ir.GrantRole) (err error) {
	// The right is checked before the lock is waited for, and again once it cannot be revoked.
	if _, err := x.grantorOf(r, s); err != nil {
		return err
	}
	if err := x.schema().LockMembers(ctx, r.OID); err != nil {
		return err
	}
	m := members{x: x, role: x.Txn.Roles().ByID(r.OID)}
	if m.grantor, err = x.grantorOf(m.role, s); err != nil {
		return err
	}
	if s.Revoke {
		return m.remove(ctx, list, s.MembershipOptions, s.Cascade)
	}
	for _, member := range list {
		if err := m.add(ctx, member, s.MembershipOptions); err != nil {
			return err
		}
	}
	return nil
}

// grantorOf returns the role in whose name the current one may grant or revoke another.
func (x *execution) grantorOf(r *catalog.Role, s *ir.GrantRole) (catalog.OID, error) {
	roles, current, verb := x.Txn.Roles(), x.Session.CurrentRole(), "grant"
	if s.Revoke {
		verb = "revoke"
	}
	denied := pgerr.New(pgerr.InsufficientPrivilege, `permission denied to %s role "%s"`, verb, r.Name)
	switch {
	case r.OID == catalog.DatabaseOwnerRole && !s.Revoke:
		return 0, pgerr.New(pgerr.FeatureNotSupported, `role "%s" cannot have explicit members`, r.Name)
	case r.Superuser && !roles.IsSuperuser(current):
		return 0, denied.WithDetail("Only roles with the SUPERUSER attribute may %s roles with the SUPERUSER attribute.", verb)
	case !roles.IsAdmin(current, r.OID):
		return 0, denied.WithDetail(`Only roles with the ADMIN option on role "%s" may %s this role.`, r.Name, verb)
	case s.Grantor == nil && roles.IsSuperuser(current):
		return catalog.BootstrapRole, nil
	case s.Grantor == nil && roles.Admin(current, r.OID) == 0:
		return 0, denied.WithDetail(`The current user does not inherit from a role with the ADMIN option on role "%s".`, r.Name)
	case s.Grantor == nil:
		return roles.Admin(current, r.OID), nil
	}
	g, err := x.role(*s.Grantor)
	if err != nil {
		return 0, err
	}
	denied = pgerr.New(pgerr.InsufficientPrivilege, `permission denied to grant privileges as role "%s"`, g.Name)
	switch entitled := roles.HasPrivilegesOf(current, g.OID); {
	case s.Revoke && !entitled:
		return 0, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to revoke privileges granted by role "%s"`, g.Name).
			WithDetail(`Only roles with privileges of role "%s" may revoke privileges granted by this role.`, g.Name)
	case !entitled:
		return 0, denied.WithDetail(`Only roles with privileges of role "%s" may grant privileges as this role.`, g.Name)
	case !s.Revoke && g.OID != catalog.BootstrapRole && roles.Admin(g.OID, r.OID) != g.OID:
		return 0, denied.WithDetail(`The grantor must have the ADMIN option on role "%s".`, r.Name)
	}
	return g.OID, nil
}

// members changes the grants of one role in the name of one grantor. Nobody else may be
// changing that role's grants.
type members struct {
	x       *execution
	role    *catalog.Role
	grantor catalog.OID
}

// find returns the grantor's grant to a member, or nil.
func (m members) find(member catalog.OID) *catalog.Membership {
	for g := range m.x.Txn.Roles().HeldBy(member) {
		if g.Role == m.role.OID && g.Grantor == m.grantor {
			return g
		}
	}
	return nil
}

func (m members) add(ctx context.Context, member *catalog.Role, o ir.MembershipOptions) error {
	x := m.x
	if member.OID == catalog.DatabaseOwnerRole {
		return pgerr.New(pgerr.FeatureNotSupported, `role "%s" cannot be a member of any role`, member.Name)
	}
	if cycle, err := x.schema().Contains(ctx, member.OID, m.role.OID); err != nil {
		return err
	} else if cycle {
		return pgerr.New(pgerr.InvalidGrantOperation, `role "%s" is a member of role "%s"`, m.role.Name, member.Name)
	}
	if o.Admin != nil && *o.Admin && m.grantor != catalog.BootstrapRole {
		// The option must lead back to the bootstrap role by a way that avoids its new holder.
		without := slices.DeleteFunc(x.Txn.Roles().Members(m.role.OID), func(g *catalog.Membership) bool { return g.Member == member.OID })
		if member.OID == catalog.BootstrapRole || !entitledGrantors(without)[m.grantor] {
			return pgerr.New(pgerr.InvalidGrantOperation, "ADMIN option cannot be granted back to your own grantor")
		}
	}
	g := catalog.Membership{Role: m.role.OID, Member: member.OID, Grantor: m.grantor, Inherit: member.Inherit, Set: true}
	old := m.find(member.OID)
	override(&g, old)
	setOptions(&g, o)
	if old != nil && *old == g {
		x.Session.Notify(Notice, pgerr.New(pgerr.SuccessfulCompletion, `role "%s" has already been granted membership in role "%s" by role "%s"`,
			member.Name, m.role.Name, x.Txn.Roles().Name(m.grantor)))
		return nil
	}
	if err := x.schema().PutMembership(ctx, g); err != nil || old == nil || !old.Admin || g.Admin {
		return err
	}
	if len(m.orphans()) > 0 {
		return errDependentGrants().WithHint("Use REVOKE ADMIN OPTION FOR with CASCADE.")
	}
	return nil
}

func setOptions(g *catalog.Membership, o ir.MembershipOptions) {
	override(&g.Admin, o.Admin)
	override(&g.Inherit, o.Inherit)
	override(&g.Set, o.Set)
}

func (m members) remove(ctx context.Context, list []*catalog.Role, o ir.MembershipOptions, cascade bool) error {
	x := m.x
	for _, member := range list {
		old := m.find(member.OID)
		if old == nil {
			x.Session.Notify(Warning, pgerr.New(pgerr.Warning, `role "%s" has not been granted membership in role "%s" by role "%s"`,
				member.Name, m.role.Name, x.Txn.Roles().Name(m.grantor)))
			continue
		}
		if o == (ir.MembershipOptions{}) {
			x.schema().DropShared(old.OID)
			continue
		}
		g := *old
		setOptions(&g, o)
		if err := x.schema().PutMembership(ctx, g); err != nil {
			return err
		}
	}
	for _, g := range m.orphans() {
		if !cascade {
			return errDependentGrants().WithHint("Use CASCADE to revoke them too.")
		}
		x.schema().DropShared(g.OID)
	}
	return nil
}

// orphans returns the grants whose grantor has lost the ADMIN option. No statement leaves any.
func (m members) orphans() []*catalog.Membership {
	grants := m.x.Txn.Roles().Members(m.role.OID)
	entitled := entitledGrantors(grants)
	return slices.DeleteFunc(grants, func(g *catalog.Membership) bool { return entitled[g.Grantor] })
}

func errDependentGrants() *pgerr.Error {
	return pgerr.New(pgerr.DependentObjectsStillExist, "dependent privileges exist")
}

// entitledGrantors returns the roles to which the grants of one role pass the ADMIN option
// down from the bootstrap role.
func entitledGrantors(grants []*catalog.Membership) map[catalog.OID]bool {
	entitled := map[catalog.OID]bool{catalog.BootstrapRole: true}
	for known := 0; known != len(entitled); {
		known = len(entitled)
		for _, g := range grants {
			if g.Admin && entitled[g.Grantor] {
				entitled[g.Member] = true
			}
		}
	}
	return entitled
}
