package catalog

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/barge/barge/pgerr"
)

// ErrInvalidPrivilege returns the error for a privilege that a kind of object does not have.
func ErrInvalidPrivilege(p Privileges, kind string) error {
	name := p.String()
	if p == MayCreateTemporary {
		name = "TEMP"
	}
	return pgerr.New(pgerr.InvalidGrantOperation, "invalid privilege type %s for %s", name, kind)
}

// Grant is what one role has given to another, or to Public: an aclitem.
type Grant struct {
	Grantee, Grantor OID
	// Options has those of the privileges that the grantee may pass on.
	Privileges, Options Privileges
}

// ACL lists the grants on something, at most one for each pair of roles, oldest first.
// It is immutable. Nil stands for the default of the class, and empty for no grants.
type ACL []Grant

// Names reports whether a role has given or been given anything.
func (acl ACL) Names(role OID) bool {
	return slices.ContainsFunc(acl, func(g Grant) bool { return g.Grantee == role || g.Grantor == role })
}

// held returns what the grants give to a role, directly or through the roles that it
// inherits from. An owner may pass on anything.
func (acl ACL) held(roles Roles, role, owner OID) (privileges, options Privileges) {
	for _, g := range acl {
		if g.Grantee == Public || g.Grantee == role || role != Public && roles.HasPrivilegesOf(role, g.Grantee) {
			privileges, options = privileges|g.Privileges, options|g.Options
		}
	}
	if role == owner || role != Public && roles.HasPrivilegesOf(role, owner) {
		options = ^Privileges(0)
	}
	return privileges, options
}

// Grantor chooses the role in whose name a role grants or revokes some privileges: among
// those that it inherits from, one that may pass on most of them. It returns those too.
func (acl ACL) Grantor(roles Roles, role, owner OID, wanted Privileges) (grantor OID, options Privileges) {
	if role == owner || roles.IsSuperuser(role) {
		return owner, wanted
	}
	grantor = role
	for _, candidate := range roles.inheritedBy(role) {
		var own Privileges
		for _, g := range acl {
			if g.Grantee == candidate {
				own |= g.Options & wanted
			}
		}
		if candidate == owner {
			own = wanted
		}
		if bits.OnesCount32(uint32(own)) > bits.OnesCount32(uint32(options)) {
			grantor, options = candidate, own
		}
	}
	return grantor, options
}

func (acl ACL) find(g Grant) int {
	return slices.IndexFunc(acl, func(other Grant) bool { return other.Grantee == g.Grantee && other.Grantor == g.Grantor })
}

// Plus returns the list with some more grants.
func (acl ACL) Plus(grants ...Grant) ACL {
	acl = append(ACL{}, acl...)
	for _, g := range grants {
		if i := acl.find(g); i >= 0 {
			acl[i].Privileges |= g.Privileges
			acl[i].Options |= g.Options
		} else if g.Privileges != 0 {
			acl = append(acl, g)
		}
	}
	return acl
}

// Grant returns the list with another grant. It refuses an option that the grantor has
// only through the grantee, since nobody could then revoke either.
func (acl ACL) Grant(roles Roles, owner OID, g Grant) (ACL, error) {
	if g.Options != 0 && g.Grantor != owner {
		without := acl
		for _, old := range acl {
			if old.Grantee == g.Grantee && old.Options != 0 {
				without, _ = without.Revoke(roles, owner, old, true) // CASCADE cannot fail
			}
		}
		if _, options := without.held(roles, g.Grantor, owner); g.Options&^options != 0 {
			return nil, pgerr.New(pgerr.InvalidGrantOperation, "grant options cannot be granted back to your own grantor")
		}
	}
	return acl.Plus(g), nil
}

// Revoke returns the list without the privileges and the options of g. What the grantee has
// passed on under an option that it loses goes too with cascade, and is an error without.
func (acl ACL) Revoke(roles Roles, owner OID, g Grant, cascade bool) (ACL, error) {
	acl = append(ACL{}, acl...)
	for pending := []Grant{g}; len(pending) > 0; pending = pending[1:] {
		g := pending[0]
		i := acl.find(g)
		if i < 0 {
			continue
		}
		lost := acl[i].Options & g.Options
		acl[i].Options &^= g.Options
		if acl[i].Privileges &^= g.Privileges; acl[i].Privileges == 0 {
			acl = slices.Delete(acl, i, i+1)
		}
		_, kept := acl.held(roles, g.Grantee, owner)
		lost &^= kept
		for _, passed := range acl {
			if passed.Grantor != g.Grantee || passed.Privileges&lost == 0 {
				continue
			}
			if !cascade {
				return nil, pgerr.New(pgerr.DependentObjectsStillExist, "dependent privileges exist").WithHint("Use CASCADE to revoke them too.")
			}
			pending = append(pending, Grant{passed.Grantee, passed.Grantor, lost, lost})
		}
	}
	return acl, nil
}

// transferred returns the list as it is once a new owner has taken the place of the old.
func (acl ACL) transferred(from, to OID) ACL {
	if acl == nil {
		return nil
	}
	moved := slices.Clone(acl)
	for i := range moved {
		for _, role := range [...]*OID{&moved[i].Grantee, &moved[i].Grantor} {
			if *role == from {
				*role = to
			}
		}
	}
	return ACL{}.Plus(moved...)
}

func (acl ACL) sorted() ACL {
	acl = append(ACL{}, acl...)
	slices.SortFunc(acl, func(a, b Grant) int {
		return cmp.Or(cmp.Compare(a.Grantee, b.Grantee), cmp.Compare(a.Grantor, b.Grantor))
	})
	return acl
}
