package catalog

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// This file has the checks that a Scope makes for its role, whichever statement uses it.

// Rights implements Resolver.
func (s *Scope) Rights() Rights {
	if s.Role == 0 {
		return s.RightsOf(BootstrapRole)
	}
	return s.RightsOf(s.Role)
}

// searches reports whether the role may look for names in a schema.
func (s *Scope) searches(n *Namespace) bool { return s.Rights().Has(n, MayUse) }

// CheckQualifier fails if a name is qualified by a schema that the role may not use.
func CheckQualifier(r Resolver, name Name) error {
	if name.Schema == "" {
		return nil
	}
	if rights := r.Rights(); !rights.Superuser() {
		if n := r.Namespace(name.Schema); n != nil {
			return rights.Check(n, MayUse)
		}
	}
	return nil
}

// A Guard says whether a role may lock an object for what it is about to do. It is asked
// before the wait, so that nobody can hold up a table without the right to, and again after.
// Rights.CheckOwner is one.
type Guard func(Rights, Object) error

// Needing returns the guard that asks for any of some privileges.
func Needing(p Privileges) Guard {
	return func(r Rights, o Object) error { return r.Check(o, p) }
}

// Relation implements Resolver.
func (s *Scope) Relation(ctx context.Context, name Name, mode lock.Mode) (*Relation, error) {
	return s.GuardedRelation(ctx, name, mode, GuardOf(mode))
}

// GuardOf returns the usual guard for a lock: none for those of queries, whose privileges
// depend on their columns, and ownership for the rest.
func GuardOf(mode lock.Mode) Guard {
	if mode > lock.RowExclusive {
		return Rights.CheckOwner
	}
	return nil
}

// GuardedRelation implements Resolver.
func (s *Scope) GuardedRelation(ctx context.Context, name Name, mode lock.Mode, guard Guard) (*Relation, error) {
	if err := CheckQualifier(s, name); err != nil {
		return nil, err
	}
	return s.lockRelation(ctx, mode, guard, func(m *image) *Relation { return s.relationIn(m, name) })
}

// Claim is Txn.Claim for a statement. Only its owner may lock a rival in order to replace it.
func (s *Scope) Claim(ctx context.Context, o Object, mode lock.Mode) (existing Object, err error) {
	check := func(rival Object) error {
		if rival == nil || mode <= lock.RowExclusive {
			return nil
		}
		return s.Rights().CheckOwner(rival)
	}
	if err := check(s.image().rival(o)); err != nil {
		return nil, err
	}
	if existing, err = s.Txn.Claim(ctx, o, mode); err != nil {
		return nil, err
	}
	return existing, check(existing)
}

// checkTemporary fails unless the role may make the connection's temporary schema.
func (s *Scope) checkTemporary() error {
	if d := s.Database(); !s.Rights().Has(d, MayCreateTemporary) {
		return pgerr.New(pgerr.InsufficientPrivilege, `permission denied to create temporary tables in database "%s"`, d.Name)
	}
	return nil
}

// Put is Txn.Put for a statement. The role must be allowed to use the types that the object
// gains, and becomes the owner of a new one.
func (s *Scope) Put(ctx context.Context, o Object) error {
	m := s.image()
	old, owned := m.object(o.ID()), m.holderOf(o) == o
	if err := s.checkNewTypes(old, o); owned && err != nil {
		return err
	}
	if err := s.Txn.Put(ctx, o); err != nil || old != nil || !owned || s.Role == 0 {
		return err
	}
	switch o := o.(type) {
	case *Relation:
		if o.Sequence != nil && o.Sequence.Owner != 0 {
			return s.adopt(ctx, o, s.OwnerOf(s.Object(o.Sequence.Owner)))
		}
	case *Namespace, *Function, *Type, *Extension:
	default:
		return nil
	}
	return s.adopt(ctx, o, s.Role)
}

func (s *Scope) checkNewTypes(old, o Object) error {
	rights := s.Rights()
	if rights.Superuser() {
		return nil
	}
	var had []OID
	for _, d := range appendTypeUses(nil, old) {
		had = append(had, d.On)
	}
	for _, t := range typeSlots(o) {
		if err := rights.CheckType(*t); err != nil && !slices.Contains(had, t.ID()) {
			return err
		}
	}
	return nil
}
