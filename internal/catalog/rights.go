package catalog

import (
	"slices"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// Rights answers what one role may do, from the catalog as it is at each question. Those
// of a superuser look nothing up. The zero value may do anything.
type Rights struct {
	txn  *Txn
	Role OID
	// limited is clear for a superuser.
	limited bool
}

// RightsOf returns the rights of a role, or of Public.
func (t *Txn) RightsOf(role OID) Rights {
	return Rights{t, role, role != BootstrapRole && !t.Roles().IsSuperuser(role)}
}

// Superuser reports whether no privilege needs checking.
func (r Rights) Superuser() bool { return !r.limited }

// OfOwner returns the rights of whoever owns an object.
func (r Rights) OfOwner(o Object) Rights {
	if r.txn == nil {
		return r
	}
	return r.txn.RightsOf(r.txn.OwnerOf(o))
}

// Inherits reports whether the role has the privileges of another.
func (r Rights) Inherits(role OID) bool {
	return !r.limited || r.Role == role || r.Role != Public && r.txn.Roles().HasPrivilegesOf(r.Role, role)
}

// Owns reports whether the role may act as the owner of an object.
func (r Rights) Owns(o Object) bool { return !r.limited || r.Inherits(r.txn.OwnerOf(o)) }

// Held returns the privileges that the role has on an object or on a part of it, and those
// that it may pass on. A column has those of its relation too.
func (r Rights) Held(o Object, about Subject) (privileges, options Privileges) {
	class := SecurableOf(o, about)
	if !r.limited {
		return class.All(), class.All()
	}
	a := r.txn.AccessTo(o)
	if acl, explicit := a.ACLs[about]; explicit {
		privileges, options = acl.held(r.txn.Roles(), r.Role, a.Owner)
	} else if privileges = class.Public(); r.Inherits(a.Owner) && class != OnColumns {
		return class.All(), class.All()
	}
	if class == OnColumns {
		whole, wholeOptions := r.Held(o, Itself)
		privileges, options = privileges|whole, options|wholeOptions
	} else if privileges != class.All() {
		privileges |= r.implied(o, class)
	}
	return privileges & class.All(), options & class.All()
}

// implied returns the privileges that no ACL lists.
func (r Rights) implied(o Object, class Securable) (privileges Privileges) {
	switch class {
	case OnTables, OnSequences:
		if r.Inherits(ReadAllDataRole) {
			privileges |= MaySelect
		}
		if r.Inherits(WriteAllDataRole) && !o.(*Relation).IsSystem() {
			privileges |= MayInsert | MayUpdate | MayDelete
		}
		if r.Inherits(MaintainRole) {
			privileges |= MayMaintain
		}
	case OnSchemas:
		if n := o.(*Namespace); n.Temporary && n.Name == r.txn.tempName {
			if privileges = MayUse; r.Has(r.txn.Database(), MayCreateTemporary) {
				privileges |= MayCreate
			}
		} else if r.Inherits(ReadAllDataRole) || r.Inherits(WriteAllDataRole) {
			privileges = MayUse
		}
	}
	return privileges
}

// Has reports whether the role has any of some privileges on an object.
func (r Rights) Has(o Object, p Privileges) bool {
	if !r.limited {
		return true
	}
	// The common cases need no walk through memberships.
	a := r.txn.AccessTo(o)
	acl, explicit := a.ACLs[Itself]
	direct := func(g Grant) bool { return (g.Grantee == r.Role || g.Grantee == Public) && g.Privileges&p != 0 }
	return !explicit && a.Owner == r.Role || slices.ContainsFunc(acl, direct) || r.hasOn(o, Itself, p)
}

func (r Rights) hasOn(o Object, about Subject, p Privileges) bool {
	held, _ := r.Held(o, about)
	return held&p != 0
}

// HasOnColumn is Has for the column with an id.
func (r Rights) HasOnColumn(rel *Relation, column int, p Privileges) bool {
	return !r.limited || r.hasOn(rel, ColumnSubject(column), p)
}

// HasOnColumns reports whether the role has a privilege on each of some columns or, if there
// are none, on any column.
func (r Rights) HasOnColumns(rel *Relation, columns []int, p Privileges) bool {
	has := func(column int) bool { return r.HasOnColumn(rel, column, p) }
	switch {
	case r.Has(rel, p):
		return true
	case len(columns) == 0:
		return slices.ContainsFunc(rel.LiveColumns(), has)
	}
	return !slices.ContainsFunc(columns, func(column int) bool { return !has(column) })
}

// Check fails unless the role has any of some privileges on an object.
func (r Rights) Check(o Object, p Privileges) error {
	if r.Has(o, p) {
		return nil
	}
	return ErrDenied(o)
}

// CheckOwner fails unless the role may act as the owner of an object.
func (r Rights) CheckOwner(o Object) error {
	if r.Owns(o) {
		return nil
	}
	return ErrNotOwner(kindOf(o), NameOf(o))
}

// CheckDropper is CheckOwner, but lets the owner of the object's schema through as well.
func (r Rights) CheckDropper(o Object) error {
	if _, isExtension := o.(*Extension); r.limited && !isExtension {
		if n, ok := r.txn.Object(NamespaceOf(o)).(*Namespace); ok && r.Owns(n) {
			return nil
		}
	}
	return r.CheckOwner(o)
}

// CheckCanSet fails unless the role could SET ROLE to another, as it must to give it an object.
func (r Rights) CheckCanSet(role OID) error {
	if !r.limited || r.txn.Roles().CanSet(r.Role, role) {
		return nil
	}
	return pgerr.New(pgerr.InsufficientPrivilege, `must be able to SET ROLE "%s"`, r.txn.Roles().Name(role))
}

// TypeHolder returns the object, and the part of it, that has the ACL of a type or of its
// elements. It is nil for a built-in type.
func (t *Txn) TypeHolder(id OID) (Object, Subject) {
	if _, builtin := systype.ByOID(id); !builtin {
		switch o := t.image().definerOf(id).(type) {
		case *Type:
			return o, Itself
		case *Relation:
			return o, RowType
		}
	}
	return nil, Itself
}

// CheckType fails unless the role may make an object that depends on a type.
func (r Rights) CheckType(t sqltype.Type) error {
	if !r.limited || t.Base == nil {
		return nil
	}
	if o, about := r.txn.TypeHolder(t.ID()); o != nil && !r.hasOn(o, about, MayUse) {
		return ErrDeniedAs("type", DefinedType(o).String())
	}
	return nil
}

// ErrDenied returns the error for a missing privilege on an object.
func ErrDenied(o Object) *pgerr.Error { return ErrDeniedAs(kindOf(o), NameOf(o)) }

// ErrDeniedAs is ErrDenied with another word for the kind of object.
func ErrDeniedAs(kind, name string) *pgerr.Error {
	return pgerr.New(pgerr.InsufficientPrivilege, "permission denied for %s %s", kind, name)
}

// ErrNotOwner returns the error for doing what only the owner of an object may.
func ErrNotOwner(kind, name string) *pgerr.Error {
	return pgerr.New(pgerr.InsufficientPrivilege, "must be owner of %s %s", kind, name)
}

// kindOf names the kind of an object as messages about privileges do.
func kindOf(o Object) string {
	switch o := o.(type) {
	case *Relation:
		switch {
		case o.Kind == CompositeType:
			return "table"
		case o.IsSystem() && o.OID >= FirstSystemView:
			return "view"
		}
		return o.Kind.String()
	case *Function:
		return o.Kind()
	case *Namespace:
		return "schema"
	case *Database:
		return "database"
	case *Extension:
		return "extension"
	case Language:
		return "language"
	}
	return "type"
}

// FirstSystemView is where PostgreSQL's ids of catalogs end and those of its views begin.
const FirstSystemView = 12000
