package command

import (
	"context"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

func (x *execution) dropRoles(ctx context.Context, s *ir.DropRole) error {
	if !x.powers().CreateRole {
		return errRoleDenied("drop").WithDetail("Only roles with the CREATEROLE attribute and the ADMIN option on the target roles may drop roles.")
	}
	var doomed []*catalog.Role
	for _, spec := range s.Roles {
		r, err := x.lockRoleToDrop(ctx, spec)
		if err != nil {
			return err
		}
		if r != nil {
			doomed = append(doomed, r)
		} else if err := x.skipIf(s.IfExists, catalog.ErrNoRole(spec.Name)); err != nil {
			return err
		}
	}
	// Memberships go first, since one of the roles may have granted another.
	for _, r := range doomed {
		if err := x.schema().DropMemberships(ctx, r.OID); err != nil {
			return err
		}
	}
	for _, r := range doomed {
		if r.IsPinned() {
			return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop role %s because it is required by the database system", r.Name)
		}
		if uses := x.usesOfRole(r.OID); uses != nil {
			return pgerr.New(pgerr.DependentObjectsStillExist, `role "%s" cannot be dropped because some objects depend on it`, r.Name).
				WithDetail("%s", strings.Join(uses, "\n"))
		}
		x.schema().DropShared(r.OID)
	}
	return nil
}

// lockRoleToDrop returns nil if there is no such role. Whoever has named the role in an
// object has committed or aborted by the time it returns, and nobody else can name it.
func (x *execution) lockRoleToDrop(ctx context.Context, spec ir.RoleSpec) (*catalog.Role, error) {
	if spec.Kind != ir.NamedRole {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "cannot use special role specifier in DROP ROLE")
	}
	check := func(r *catalog.Role) error {
		switch {
		case r == nil:
			return nil
		case r.OID == x.Session.CurrentRole() || r.OID == x.Session.OuterRole():
			return pgerr.New(pgerr.ObjectInUse, "current user cannot be dropped")
		case r.OID == x.Session.SessionRole():
			return pgerr.New(pgerr.ObjectInUse, "session user cannot be dropped")
		}
		return x.checkManages("drop", r)
	}
	if err := check(x.Txn.Roles().ByName(spec.Name)); err != nil {
		return nil, err
	}
	r, err := x.schema().LockRole(ctx, spec.Name)
	if err != nil {
		return nil, err
	}
	return r, check(r)
}
