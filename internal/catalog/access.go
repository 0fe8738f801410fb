package catalog

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/barge/barge/internal/storage/lock"
)

// Access says who owns an object, and what has been granted on it and on its parts. It is
// an object of its own that goes with that one, so a GRANT neither waits for those who use
// or maintain a table nor overwrites their changes. It is immutable.
//
// An object that has none is as InitialAccess says, so the bootstrap role's objects cost
// nothing more to create. Whoever changes one locks its object against dropping, and then
// its name.
type Access struct {
	OID, On OID
	Owner   OID
	// ACLs has no entry for what has its default ACL.
	ACLs map[Subject]ACL
}

// ID returns the OID of the record, not that of its object.
func (a *Access) ID() OID { return a.OID }

func (a *Access) key() nameKey { return nameKey{class: accessClass, namespace: a.On} }

// Dependencies returns nothing.
func (*Access) Dependencies() []Dependency { return nil }

// ACL returns the grants on the object or on a part of it, which is of the given class.
func (a *Access) ACL(class Securable, about Subject) ACL {
	if acl, ok := a.ACLs[about]; ok {
		return acl
	}
	return class.Default(a.Owner)
}

// Subjects returns the keys of ACLs, in order.
func (a *Access) Subjects() []Subject { return slices.Sorted(maps.Keys(a.ACLs)) }

// Column returns the id of the column that is the subject, or -1.
func (s Subject) Column() int {
	if s == RowType {
		return WholeObject
	}
	return int(s) - 1
}

// Names reports whether a role is a grantee or a grantor in any of the ACLs.
func (a *Access) Names(role OID) bool {
	for _, acl := range a.ACLs {
		if acl.Names(role) {
			return true
		}
	}
	return false
}

// Transfer gives the object, and all that its owner has granted or holds, to a role.
func (a *Access) Transfer(to OID) {
	for about, acl := range a.ACLs {
		a.ACLs[about] = acl.transferred(a.Owner, to)
	}
	a.Owner = to
}

func initial(owner OID, class Securable, others ...Grant) *Access {
	for i := range others {
		others[i].Grantor = owner
	}
	return &Access{Owner: owner, ACLs: map[Subject]ACL{Itself: class.Default(owner).Plus(others...)}}
}

var (
	plainAccess        = &Access{Owner: BootstrapRole}
	publicSchemaAccess = initial(DatabaseOwnerRole, OnSchemas, Grant{Privileges: MayUse})
	systemSchemaAccess = initial(BootstrapRole, OnSchemas, Grant{Privileges: MayUse})
	catalogAccess      = initial(BootstrapRole, OnTables, Grant{Privileges: MaySelect})
	settingsAccess     = initial(BootstrapRole, OnTables, Grant{Privileges: MaySelect | MayUpdate})
	secretAccess       = initial(BootstrapRole, OnTables)
)

// secretCatalogs are those that PUBLIC cannot read.
var secretCatalogs = strings.Fields(`pg_authid pg_shadow pg_statistic pg_statistic_ext_data pg_user_mapping pg_largeobject pg_config
	pg_file_settings pg_hba_file_rules pg_ident_file_mappings pg_replication_origin_status`)

// InitialAccess returns the access to an object of the bootstrap role before any GRANT.
func InitialAccess(o Object) *Access {
	switch o := o.(type) {
	case *Namespace:
		if o.IsSystem() {
			return systemSchemaAccess
		} else if o.OID == PublicSchema {
			return publicSchemaAccess
		}
	case *Relation:
		switch {
		case !o.IsSystem() || o.Index != nil:
		case o.Name == "pg_settings":
			return settingsAccess
		case slices.Contains(secretCatalogs, o.Name):
			return secretAccess
		default:
			return catalogAccess
		}
	}
	return plainAccess
}

// holderOf returns the object whose Access counts for o: the table of an index, a constraint
// or a trigger, and otherwise o.
func (m *image) holderOf(o Object) Object {
	if tables := tablesOf(o); tables != nil {
		if table := m.relationByID(tables[0]); table != nil {
			return table
		}
	}
	return o
}

// HolderOf returns the table of an index, a constraint or a trigger, and any other object itself.
func (t *Txn) HolderOf(o Object) Object { return t.image().holderOf(o) }

func (m *image) storedAccess(id OID) *Access {
	if found := m.named(nameKey{class: accessClass, namespace: id}); len(found) > 0 {
		return found[0].(*Access)
	}
	return nil
}

// AccessTo returns the owner and the ACLs of an object. It takes no lock. An index, a
// constraint and a trigger have the owner of their table, and no ACL.
func (t *Txn) AccessTo(o Object) *Access {
	switch o := o.(type) {
	case *Database:
		return o.access()
	case *DefaultPrivileges:
		return &Access{Owner: o.Role, ACLs: map[Subject]ACL{Itself: o.ACL}}
	}
	m := t.image()
	if table := m.holderOf(o); table != o {
		return &Access{Owner: t.AccessTo(table).Owner}
	}
	if a := m.storedAccess(o.ID()); a != nil {
		return a
	}
	return InitialAccess(o)
}

func (d *Database) access() *Access {
	a := &Access{Owner: d.Owner}
	if d.ACL != nil {
		a.ACLs = map[Subject]ACL{Itself: d.ACL}
	}
	return a
}

// OwnerOf returns the role that owns an object.
func (t *Txn) OwnerOf(o Object) OID { return t.AccessTo(o).Owner }

func (a *Access) clone() *Access {
	c := *a
	c.ACLs = map[Subject]ACL{}
	maps.Copy(c.ACLs, a.ACLs)
	return &c
}

// ChangeAccess waits for others who are changing the access to an object, and lets change
// work on a copy of what they have left. The object must be locked against dropping, and so
// must the roles that change adds.
func (t *Txn) ChangeAccess(ctx context.Context, o Object, change func(*Access) error) (err error) {
	if d, ok := o.(*Database); ok {
		return t.changeDatabaseAccess(ctx, d, change)
	}
	if _, err := t.locks.Acquire(ctx, lock.Tag{Kind: lock.Name, ID: uint64(o.ID())}, lock.AccessExclusive); err != nil {
		return err
	}
	old := t.AccessTo(o)
	a := old.clone()
	if err := change(a); err != nil || a.Owner == old.Owner && maps.EqualFunc(a.ACLs, old.ACLs, slices.Equal) {
		return err
	}
	return t.putAccess(ctx, o, a)
}

func (t *Txn) putAccess(ctx context.Context, o Object, a *Access) (err error) {
	if a.On = o.ID(); a.OID == 0 {
		if a.OID, err = t.NewID(ctx); err != nil {
			return err
		}
	}
	t.set(a.OID, a)
	return nil
}

func (t *Txn) changeDatabaseAccess(ctx context.Context, d *Database, change func(*Access) error) (refusal error) {
	err := t.AlterDatabase(ctx, d.Number, func(d *Database) {
		a := d.access().clone()
		if refusal = change(a); refusal == nil {
			d.Owner, d.ACL = a.Owner, a.ACLs[Itself]
		}
	})
	if err != nil {
		return err
	}
	return refusal
}

// forgetColumnAccess removes the ACL of a column of an exclusively locked relation.
func (t *Txn) forgetColumnAccess(id OID, column int) {
	if old := t.image().storedAccess(id); old != nil && old.ACLs[ColumnSubject(column)] != nil {
		a := old.clone()
		delete(a.ACLs, ColumnSubject(column))
		t.set(a.OID, a)
	}
}

// adopt gives an object that has just been created its owner, and the privileges that the
// owner has chosen as defaults.
func (t *Txn) adopt(ctx context.Context, o Object, owner OID) error {
	a := &Access{Owner: owner}
	rel, _ := o.(*Relation)
	about := Itself
	if rel != nil && rel.Kind == CompositeType {
		about = RowType
	}
	if acl := t.image().defaultACL(owner, NamespaceOf(o), SecurableOf(o, about)); acl != nil {
		a.ACLs = map[Subject]ACL{about: acl}
		for _, g := range acl {
			if err := t.UseRole(ctx, g.Grantee); err != nil {
				return err
			}
		}
	} else if owner == BootstrapRole {
		return nil
	}
	if err := t.UseRole(ctx, owner); err != nil {
		return err
	}
	return t.putAccess(ctx, o, a)
}

// Governed returns the object that an Access is about.
func (t *Txn) Governed(a *Access) Object {
	for _, l := range [...]Language{SQL, PLpgSQL} {
		if a.On == l.ID() {
			return l
		}
	}
	return t.Definer(a.On)
}

// Involving returns the objects of this database that a role owns or is named in an ACL of,
// and the DefaultPrivileges that are its own or name it, oldest first.
func (t *Txn) Involving(role OID) (found []Object) {
	for _, o := range t.Objects() {
		switch o := o.(type) {
		case *Access:
			if o.Owner == role || o.Names(role) {
				found = append(found, t.Governed(o))
			}
		case *DefaultPrivileges:
			if o.Role == role || o.ACL.Names(role) {
				found = append(found, o)
			}
		}
	}
	slices.SortFunc(found, func(a, b Object) int { return int(a.ID()) - int(b.ID()) })
	return found
}
