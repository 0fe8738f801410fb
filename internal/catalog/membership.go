package catalog

import (
	"context"
	"iter"
	"slices"

	"github.com/barge/barge/internal/storage/lock"
)

// Membership is one grant of a role to another. It is immutable.
type Membership struct {
	OID                   OID
	Role, Member, Grantor OID
	// Admin lets the member grant the role, Inherit gives it the role's privileges, and
	// Set lets it become the role.
	Admin, Inherit, Set bool
}

// ID returns the membership's OID.
func (m *Membership) ID() OID { return m.OID }

func (m *Membership) key() nameKey { return memberKey(m.Member) }
func (m *Membership) names() []OID { return []OID{m.Role, m.Member, m.Grantor} }

// memberKey finds all the memberships that a role holds.
func memberKey(member OID) nameKey { return nameKey{class: membershipClass, namespace: member} }

// Dependencies returns nothing.
func (*Membership) Dependencies() []Dependency { return nil }

// Roles is the roles of a directory at one moment, as seen from one database. It is safe
// for concurrent use, and equal to another for as long as nothing shared has changed.
type Roles struct {
	image    *image
	database OID
}

// Roles implements Resolver. It takes no lock and allocates nothing.
func (t *Txn) Roles() Roles { return Roles{t.shared.image(), t.catalog.database} }

// Roles returns the committed roles, as seen from the catalog's database.
func (c *Catalog) Roles() Roles { return Roles{c.shared.latest().image, c.database} }

// ByName returns nil if there is none.
func (r Roles) ByName(name string) *Role { return sharedNamed[*Role](r.image, roleKey(name)) }

// ByID returns nil if there is none.
func (r Roles) ByID(id OID) *Role {
	role, _ := r.image.object(id).(*Role)
	return role
}

// Name returns nothing if there is no such role.
func (r Roles) Name(id OID) string {
	if role := r.ByID(id); role != nil {
		return role.Name
	}
	return ""
}

// All returns the roles in order of id.
func (r Roles) All() []*Role { return allShared[*Role](r.image) }

// Memberships returns them all, the oldest first.
func (r Roles) Memberships() []*Membership { return allShared[*Membership](r.image) }

// Naming returns the memberships that have a role in any of their parts, the oldest first.
func (r Roles) Naming(role OID) (found []*Membership) {
	for p := range r.image.dependentsOf(role) {
		if m, ok := r.image.object(p.id).(*Membership); ok {
			found = append(found, m)
		}
	}
	slices.Reverse(found)
	return found
}

// Members returns the grants of a role, the oldest first.
func (r Roles) Members(role OID) []*Membership {
	return slices.DeleteFunc(r.Naming(role), func(m *Membership) bool { return m.Role != role })
}

// HeldBy yields the grants that have been made to a role itself.
func (r Roles) HeldBy(member OID) iter.Seq[*Membership] {
	return func(yield func(*Membership) bool) {
		for _, o := range r.image.named(memberKey(member)) {
			if !yield(o.(*Membership)) {
				return
			}
		}
	}
}

// IsSuperuser is false for a role that does not exist.
func (r Roles) IsSuperuser(id OID) bool {
	if id == BootstrapRole {
		return true
	}
	role := r.ByID(id)
	return role != nil && role.Superuser
}

func anyGrant(*Membership) bool    { return true }
func inherited(m *Membership) bool { return m.Inherit }
func settable(m *Membership) bool  { return m.Set }

// reach returns a role and those that some kind of grant leads to from it, the nearest
// first. The owner of the database is a member of pg_database_owner without a grant.
func (r Roles) reach(member OID, follow func(*Membership) bool) []OID {
	found := []OID{member}
	add := func(id OID) {
		if !slices.Contains(found, id) {
			found = append(found, id)
		}
	}
	database, _ := r.image.object(r.database).(*Database)
	for i := 0; i < len(found); i++ { //nolint:intrange // The list grows as it is walked.
		for m := range r.HeldBy(found[i]) {
			if follow(m) {
				add(m.Role)
			}
		}
		if database != nil && database.Owner == found[i] {
			add(DatabaseOwnerRole)
		}
	}
	return found
}

func (r Roles) reaches(member, role OID, follow func(*Membership) bool) bool {
	return member == role || r.IsSuperuser(member) || slices.Contains(r.reach(member, follow), role)
}

// inheritedBy returns a role and those whose privileges it inherits, the nearest first.
// Being a superuser adds nothing to them.
func (r Roles) inheritedBy(member OID) []OID { return r.reach(member, inherited) }

// containing is like inheritedBy, for memberships of every kind.
func (r Roles) containing(member OID) []OID { return r.reach(member, anyGrant) }

// HasPrivilegesOf reports whether member is the role, inherits from it or is a superuser.
func (r Roles) HasPrivilegesOf(member, role OID) bool { return r.reaches(member, role, inherited) }

// IsMember is like HasPrivilegesOf, for memberships of every kind.
func (r Roles) IsMember(member, role OID) bool { return r.reaches(member, role, anyGrant) }

// CanSet reports whether member may become the role.
func (r Roles) CanSet(member, role OID) bool { return r.reaches(member, role, settable) }

// IsAdmin reports whether member is a superuser or, through memberships of any kind, has
// the ADMIN option on a role. No other role administers itself.
func (r Roles) IsAdmin(member, role OID) bool {
	return r.IsSuperuser(member) || member != role && r.adminAmong(r.containing(member), role) != 0
}

// Admin returns the nearest role that has the ADMIN option on a role and whose privileges
// member has by inheritance, or zero.
func (r Roles) Admin(member, role OID) OID {
	if member == role {
		return 0
	}
	return r.adminAmong(r.inheritedBy(member), role)
}

func (r Roles) adminAmong(candidates []OID, role OID) OID {
	for _, id := range candidates {
		for m := range r.HeldBy(id) {
			if m.Role == role && m.Admin {
				return id
			}
		}
	}
	return 0
}

const membersAspect = "members"

// LockMembers must come before any change to the grants of a role. It keeps others from
// making one, and from dropping the role.
func (t *Txn) LockMembers(ctx context.Context, role OID) error {
	err := t.UseRole(ctx, role)
	if err == nil {
		_, err = t.locks.Acquire(ctx, sharedTag(role, membersAspect), lock.Exclusive)
	}
	return err
}

// Contains reports whether member is a role or belongs to it, directly or not, and keeps the
// answer true until the transaction ends. So no two grants can close a cycle between them.
func (t *Txn) Contains(ctx context.Context, role, member OID) (bool, error) {
	seen := map[OID]bool{role: true}
	for pending := []OID{role}; len(pending) > 0 && !seen[member]; pending = pending[1:] {
		if _, err := t.locks.Acquire(ctx, sharedTag(pending[0], membersAspect), lock.Share); err != nil {
			return false, err
		}
		for _, m := range t.Roles().Members(pending[0]) {
			if !seen[m.Member] {
				seen[m.Member], pending = true, append(pending, m.Member)
			}
		}
	}
	return seen[member], nil
}

// PutMembership adds a grant whose OID is zero, or replaces one, after LockMembers.
func (t *Txn) PutMembership(ctx context.Context, m Membership) (err error) {
	for _, id := range m.names() {
		if err := t.UseRole(ctx, id); err != nil {
			return err
		}
	}
	if m.OID == 0 {
		if m.OID, err = t.catalog.newID(); err != nil {
			return err
		}
	}
	t.PutShared(&m)
	return nil
}

// DropMemberships removes the grants of a role and those to it, after LockRole.
func (t *Txn) DropMemberships(ctx context.Context, role OID) error {
	for _, m := range t.Roles().Naming(role) {
		if m.Role != role && m.Member != role {
			continue
		}
		if err := t.LockMembers(ctx, m.Role); err != nil && t.Roles().ByID(m.Role) != nil {
			return err
		}
		t.DropShared(m.OID)
	}
	return nil
}
