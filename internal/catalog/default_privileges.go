package catalog

import (
	"context"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/storage/lock"
)

// DefaultPrivileges is what ALTER DEFAULT PRIVILEGES has set for the objects of one class
// that a role creates. It is immutable.
type DefaultPrivileges struct {
	OID  OID
	Role OID
	// Namespace is zero if ACL replaces the default of the class in every schema. Otherwise
	// ACL is added to that.
	Namespace OID
	Class     Securable
	ACL       ACL
}

// ID returns the OID.
func (d *DefaultPrivileges) ID() OID { return d.OID }

func (d *DefaultPrivileges) key() nameKey {
	return nameKey{defaultPrivilegesClass, d.Namespace, "\x00" + string(d.Class) + strconv.FormatUint(uint64(d.Role), 10)}
}

// Dependencies returns nothing.
func (*DefaultPrivileges) Dependencies() []Dependency { return nil }

// unaltered returns the ACL that needs no record.
func (d *DefaultPrivileges) unaltered() ACL {
	if d.Namespace != 0 {
		return ACL{}
	}
	return d.Class.Default(d.Role)
}

func (m *image) defaultPrivileges(role, namespace OID, class Securable) DefaultPrivileges {
	d := DefaultPrivileges{Role: role, Namespace: namespace, Class: class}
	if found := m.named(d.key()); len(found) > 0 {
		return *found[0].(*DefaultPrivileges)
	}
	d.ACL = d.unaltered()
	return d
}

// defaultACL returns the ACL of a role's new object, which is nil unless it is unusual.
func (m *image) defaultACL(role, namespace OID, class Securable) ACL {
	if class == 0 {
		return nil
	}
	acl := m.defaultPrivileges(role, 0, class).ACL
	if namespace != 0 {
		acl = acl.Plus(m.defaultPrivileges(role, namespace, class).ACL...)
	}
	if acl = acl.sorted(); slices.Equal(acl, class.Default(role)) {
		return nil
	}
	return acl
}

// ChangeDefaults is ChangeAccess for default privileges. The roles and the schema, unless it
// is zero, must be locked against dropping.
func (t *Txn) ChangeDefaults(ctx context.Context, role, namespace OID, class Securable, change func(ACL) (ACL, error)) (err error) {
	if namespace == BargeSchema {
		return errBargeSchema
	}
	key := (&DefaultPrivileges{Role: role, Namespace: namespace, Class: class}).key()
	if _, err := t.locks.Acquire(ctx, lock.Tag{Kind: lock.Name, ID: uint64(namespace), Name: key.name}, lock.AccessExclusive); err != nil {
		return err
	}
	d := t.image().defaultPrivileges(role, namespace, class)
	if d.ACL, err = change(d.ACL); err != nil {
		return err
	}
	if d.ACL = d.ACL.sorted(); slices.Equal(d.ACL, d.unaltered()) {
		if d.OID != 0 {
			t.Remove(d.OID)
		}
		return nil
	}
	if d.OID == 0 {
		if d.OID, err = t.NewID(ctx); err != nil {
			return err
		}
	}
	t.set(d.OID, &d)
	return nil
}

// ResetDefaults removes some default privileges.
func (t *Txn) ResetDefaults(ctx context.Context, d *DefaultPrivileges) error {
	return t.ChangeDefaults(ctx, d.Role, d.Namespace, d.Class, func(ACL) (ACL, error) { return d.unaltered(), nil })
}
