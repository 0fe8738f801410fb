package command

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

func (x *execution) createTrigger(ctx context.Context, s *ir.CreateTrigger) (err error) {
	t := *s.Trigger
	// The lock on the table keeps the names of its triggers as they are.
	rel := x.relation(t.Table)
	switch old := rel.Trigger(t.Name); {
	case old == nil && t.IsConstraint && hasConstraint(rel, t.Name):
		return errConstraintExists(rel, t.Name)
	case old == nil:
		t.OID, err = x.schema().NewID(ctx)
	case !s.Replace:
		return errTriggerExists(rel, t.Name)
	case old.IsConstraint:
		return pgerr.New(pgerr.DuplicateObject, `trigger "%s" for relation "%s" is a constraint trigger`, t.Name, rel.Name)
	default:
		t.OID = old.OID
	}
	if err != nil {
		return err
	}
	return x.schema().Put(ctx, &t)
}

func errTriggerExists(rel *catalog.Relation, name string) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateObject, `trigger "%s" for relation "%s" already exists`, name, rel.Name)
}

func errNoTrigger(rel *catalog.Relation, name string) error {
	return pgerr.New(pgerr.UndefinedObject, `trigger "%s" for table "%s" does not exist`, name, rel.Name)
}

// trigger finds a trigger, and locks its table.
func (x *execution) trigger(ctx context.Context, name ir.ObjectName, mode lock.Mode, guard catalog.Guard) (catalog.Object, error) {
	rel, err := x.guarded(ctx, name.Name, mode, guard)
	if err != nil {
		return nil, err
	}
	if t := rel.Trigger(name.Trigger); t != nil {
		return t, nil
	}
	return nil, errNoTrigger(rel, name.Trigger)
}

func (a *alteration) enableTriggers(ctx context.Context, s *ir.EnableTriggers) error {
	rel := a.table()
	if s.Name != "" && rel.Trigger(s.Name) == nil {
		return errNoTrigger(rel, s.Name)
	}
	for _, old := range rel.Triggers {
		if t := *old; (s.Name == "" || s.Name == t.Name) && t.Enabled != s.Enabled {
			t.Enabled = s.Enabled
			if err := a.schema().Put(ctx, &t); err != nil {
				return err
			}
		}
	}
	if !s.ForeignKeys {
		return nil
	}
	for _, c := range slices.Concat(rel.Constraints, rel.ReferencedBy) {
		if c.Kind == catalog.ForeignKey && !a.schema().Rights().Superuser() {
			return errDenied(`permission denied: "%s" is enforced by a system trigger`, c.Name)
		} else if c.Kind == catalog.ForeignKey {
			if err := a.enableForeignKey(ctx, c.OID, s.Enabled == catalog.Disabled); err != nil {
				return err
			}
		}
	}
	return nil
}

// enableForeignKey turns the table's side of a foreign key on or off.
func (a *alteration) enableForeignKey(ctx context.Context, id catalog.OID, off bool) error {
	o, err := a.schema().Lock(ctx, id, lock.ShareUpdateExclusive)
	if o == nil {
		return err
	}
	c := *o.(*catalog.Constraint)
	if c.Table == a.id {
		c.ReferringOff = off
	}
	if c.Referenced == a.id {
		c.ReferencedOff = off
	}
	return a.schema().Put(ctx, &c)
}
