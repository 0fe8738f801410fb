package command

import (
	"cmp"
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

func (x *execution) alterOwner(ctx context.Context, s *ir.AlterOwner) error {
	role, err := x.useRole(ctx, s.Role)
	if err != nil {
		return err
	}
	o, err := x.objectToAlter(ctx, s.AlterObject, lock.AccessShare)
	if o == nil {
		return err
	}
	return x.giveTo(ctx, o, role)
}

// changeOwner is ALTER TABLE ... OWNER TO.
func (a *alteration) changeOwner(ctx context.Context, spec ir.RoleSpec) error {
	role, err := a.useRole(ctx, spec)
	switch rel := a.table(); {
	case err != nil || role == a.schema().OwnerOf(rel):
		return err
	case rel.Index != nil:
		a.Session.Notify(Warning, pgerr.New(pgerr.WrongObjectType, `cannot change owner of index "%s"`, rel.Name).
			WithHint("Change the ownership of the index's table instead."))
		return nil
	case rel.Sequence != nil && rel.Sequence.Owner != 0:
		return pgerr.New(pgerr.FeatureNotSupported, `cannot change owner of sequence "%s"`, rel.Name).
			WithDetail(`Sequence "%s" is linked to table "%s".`, rel.Name, a.relation(rel.Sequence.Owner).Name)
	}
	return a.giveTo(ctx, a.table(), role)
}

// giveTo makes a role the owner of a locked object, and of a table's sequences.
func (x *execution) giveTo(ctx context.Context, o catalog.Object, role catalog.OID) error {
	schema := x.schema()
	err := schema.ChangeAccess(ctx, o, func(a *catalog.Access) error {
		if a.Owner == role {
			return nil
		}
		a.Transfer(role)
		return x.checkGift(o, role)
	})
	rel, isRelation := o.(*catalog.Relation)
	if !isRelation {
		return err
	}
	for i := 0; i < len(rel.Sequences) && err == nil; i++ {
		if o, err = schema.Lock(ctx, rel.Sequences[i].OID, lock.AccessExclusive); o != nil && o.(*catalog.Relation).Sequence.Owner == rel.OID {
			err = schema.ChangeAccess(ctx, o, func(a *catalog.Access) error {
				a.Transfer(role)
				return nil
			})
		}
	}
	return err
}

// checkGift lets an owner give an object away only if the result could have been had by
// dropping it and creating it as the other role.
func (x *execution) checkGift(o catalog.Object, role catalog.OID) error {
	schema := x.schema()
	rights := schema.Rights()
	if err := cmp.Or(rights.CheckOwner(o), rights.CheckCanSet(role)); err != nil || rights.Superuser() {
		return err
	}
	switch o.(type) {
	case *catalog.Extension, catalog.Language:
		return nil
	case *catalog.Database:
		return x.checkCreateDB("change owner of database")
	case *catalog.Namespace:
		return rights.Check(schema.Database(), catalog.MayCreate)
	}
	return schema.RightsOf(role).Check(schema.NamespaceByID(catalog.NamespaceOf(o)), catalog.MayCreate)
}

// actedFor finds and locks some roles whose privileges the current one must have.
func (x *execution) actedFor(ctx context.Context, specs []ir.RoleSpec, refuse func(role string) error) (roles []catalog.OID, _ error) {
	for _, spec := range specs {
		id, err := x.useRole(ctx, spec)
		if err != nil {
			return nil, err
		}
		if schema := x.schema(); !schema.Rights().Inherits(id) {
			return nil, refuse(schema.Roles().ByID(id).Name)
		}
		roles = append(roles, id)
	}
	return roles, nil
}

// involved is involving for a role that is to lose them.
func (x *execution) involved(role catalog.OID, verb string) ([]catalog.Object, error) {
	schema := x.schema()
	if schema.Roles().ByID(role).IsPinned() {
		return nil, pgerr.New(pgerr.DependentObjectsStillExist, "cannot %s objects owned by role %s because they are required by the database system",
			verb, schema.Roles().ByID(role).Name)
	}
	return x.involving(role), nil
}

// relock locks an object that was found without a lock, and returns nil if it has gone.
func (x *execution) relock(ctx context.Context, o catalog.Object, mode lock.Mode) (catalog.Object, error) {
	switch found := o.(type) {
	case catalog.Language, *catalog.Database:
		return o, nil
	case *catalog.Relation:
		if found.IsSystem() {
			return o, nil
		}
	}
	return x.schema().Lock(ctx, o.ID(), mode)
}

func (x *execution) reassignOwned(ctx context.Context, s *ir.ReassignOwned) error {
	refuse := func(detail string) func(string) error {
		return func(role string) error {
			return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to reassign objects").WithDetail(detail, role)
		}
	}
	roles, err := x.actedFor(ctx, s.Roles, refuse(`Only roles with privileges of role "%s" may reassign objects owned by it.`))
	if err != nil {
		return err
	}
	heir, err := x.actedFor(ctx, []ir.RoleSpec{s.To}, refuse(`Only roles with privileges of role "%s" may reassign objects to it.`))
	for i := 0; i < len(roles) && err == nil; i++ {
		err = x.reassign(ctx, roles[i], heir[0])
	}
	return err
}

func (x *execution) reassign(ctx context.Context, from, to catalog.OID) error {
	objects, err := x.involved(from, "reassign ownership of")
	for _, o := range objects {
		if err := work.Err(ctx); err != nil {
			return err
		}
		// Default privileges stay with their role, as in PostgreSQL.
		if _, ok := o.(*catalog.DefaultPrivileges); ok {
			continue
		}
		mode := lock.AccessShare
		if rel, ok := o.(*catalog.Relation); ok && rel.Sequence != nil && rel.Sequence.Owner != 0 || x.schema().OwnerOf(o) != from {
			continue
		} else if ok {
			mode = lock.AccessExclusive
		}
		if o, err = x.relock(ctx, o, mode); o != nil && x.schema().OwnerOf(o) == from {
			err = x.giveTo(ctx, o, to)
		}
		if err != nil {
			return err
		}
	}
	return err
}

func (x *execution) dropOwned(ctx context.Context, s *ir.DropOwned) error {
	roles, err := x.actedFor(ctx, s.Roles, func(role string) error {
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to drop objects").
			WithDetail(`Only roles with privileges of role "%s" may drop objects owned by it.`, role)
	})
	var doomed []catalog.Object
	for i := 0; i < len(roles) && err == nil; i++ {
		var owned []catalog.Object
		if owned, err = x.disown(ctx, roles[i]); err == nil {
			err = x.withdrawMemberships(ctx, roles[i])
		}
		doomed = append(doomed, owned...)
	}
	if err != nil || len(doomed) == 0 {
		return err
	}
	// Later objects are the likelier to depend on others.
	slices.SortFunc(doomed, func(a, b catalog.Object) int { return cmp.Compare(b.ID(), a.ID()) })
	return x.dropObjects(ctx, s.Cascade, doomed)
}

// disown takes a role out of every ACL, and locks and returns what it owns.
func (x *execution) disown(ctx context.Context, role catalog.OID) (owned []catalog.Object, _ error) {
	objects, err := x.involved(role, "drop")
	schema := x.schema()
	g := &granting{execution: x, GrantAction: ir.GrantAction{Revoke: true, All: true, Cascade: true}, grantees: []catalog.OID{role}}
	for _, o := range objects {
		if err := work.Err(ctx); err != nil {
			return nil, err
		}
		_, isDatabase := o.(*catalog.Database)
		switch d, isDefault := o.(*catalog.DefaultPrivileges); {
		case isDefault && d.Role == role:
			err = schema.ResetDefaults(ctx, d)
		case isDefault:
			err = schema.ChangeDefaults(ctx, d.Role, d.Namespace, d.Class, func(acl catalog.ACL) (catalog.ACL, error) {
				return g.apply(acl, d.Role, d.Role, d.Class.All())
			})
		case schema.OwnerOf(o) != role:
			if o, err = x.relock(ctx, o, lock.AccessShare); o != nil {
				err = schema.ChangeAccess(ctx, o, func(a *catalog.Access) error { return g.onEveryPart(ctx, o, a) })
			}
		case !isDatabase:
			if o, err = schema.Lock(ctx, o.ID(), lock.AccessExclusive); o != nil && schema.OwnerOf(o) == role {
				owned = append(owned, o)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return owned, err
}

// onEveryPart revokes everything in each ACL that names the one grantee.
func (g *granting) onEveryPart(ctx context.Context, o catalog.Object, a *catalog.Access) error {
	for _, about := range a.Subjects() {
		if a.ACLs[about].Names(g.grantees[0]) {
			if err := g.onPart(ctx, o, a, about, 0, true); err != nil {
				return err
			}
		}
	}
	return nil
}

// withdrawMemberships removes the memberships that a role has granted.
func (x *execution) withdrawMemberships(ctx context.Context, grantor catalog.OID) error {
	schema := x.schema()
	for _, m := range schema.Roles().Naming(grantor) {
		if m.Grantor != grantor {
			continue
		}
		if err := schema.LockMembers(ctx, m.Role); err != nil {
			return err
		}
		schema.DropShared(m.OID)
	}
	return nil
}
