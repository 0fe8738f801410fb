package command

import (
	"cmp"
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// Stored SQL names objects by id and columns by position, so a new name or schema
// changes nothing but the object's own descriptor.

// lockToMove returns the mode that keeps others from changing an object. Readers are
// kept out only of relations, whose names their results and errors show.
func lockToMove(name ir.ObjectName) lock.Mode {
	if name.Class == ir.SchemaClass || name.Kind == catalog.IndexRelation {
		return lock.ShareUpdateExclusive
	}
	return lock.AccessExclusive
}

func (x *execution) rename(ctx context.Context, s *ir.Rename) error {
	found, err := x.objectToAlter(ctx, s.AlterObject, lockToMove(s.Object))
	if _, isType := found.(*catalog.Type); found != nil && err == nil && !isType && s.Member == (ir.Member{}) && s.Object.Class != ir.TriggerClass {
		err = x.checkCreateBeside(found)
	}
	if err != nil {
		return err
	}
	switch o := found.(type) {
	case nil:
		return nil
	case *catalog.Relation:
		if s.Member.Column != "" {
			return x.renameColumn(ctx, o, s.Member.Column, s.To)
		} else if s.Member.Constraint != "" {
			return x.renameConstraint(ctx, o, s.Member.Constraint, s.To)
		}
		return x.renameRelation(ctx, o, s)
	case *catalog.Type:
		if s.Member.Constraint != "" {
			return x.renameDomainConstraint(ctx, o.Clone(), s.Member.Constraint, s.To)
		}
	case *catalog.Trigger:
		if rel := x.relation(o.Table); s.To == o.Name {
			return nil
		} else if rel.Trigger(s.To) != nil {
			return errTriggerExists(rel, s.To)
		}
	case *catalog.Namespace:
		if o.IsSystem() || o.Temporary {
			return pgerr.Unsupported("renaming a system schema")
		}
		if err := checkSchemaName(s.To); err != nil {
			return err
		}
	}
	return x.move(ctx, found, catalog.NamespaceOf(found), s.To)
}

// move gives a locked object another schema or name.
func (x *execution) move(ctx context.Context, old catalog.Object, namespace catalog.OID, name string) error {
	o := catalog.Moved(old, namespace, name)
	if _, ok := o.(*catalog.Constraint); !ok {
		rival, err := x.schema().Claim(ctx, o, lock.None)
		if _, isExtension := o.(*catalog.Extension); rival != nil && !isExtension {
			taken := errTaken(o, rival)
			if _, isFunction := o.(*catalog.Function); isFunction || namespace != catalog.NamespaceOf(old) {
				taken.Message += ` in schema "` + x.catalog().NamespaceByID(namespace).Name + `"`
			}
			err = taken
		}
		if err != nil {
			return err
		}
	}
	return x.schema().Put(ctx, o)
}

// errTaken returns the error for an object that wants the name of a rival.
func errTaken(o, rival catalog.Object) *pgerr.Error {
	switch o := o.(type) {
	case *catalog.Namespace:
		return errSchemaExists(o.Name)
	case *catalog.Function:
		return pgerr.New(pgerr.DuplicateFunction, "function %s already exists", o.Signature())
	case *catalog.Relation:
		if other, ok := rival.(*catalog.Relation); ok && (o.Kind != catalog.CompositeType || !other.HasRowType()) {
			return pgerr.New(pgerr.DuplicateTable, `relation "%s" already exists`, o.Name)
		}
	}
	return pgerr.New(pgerr.DuplicateObject, `type "%s" already exists`, catalog.NameOf(o))
}

func (x *execution) renameRelation(ctx context.Context, rel *catalog.Relation, s *ir.Rename) error {
	// ALTER INDEX may rename any relation.
	switch kind := s.Object.Kind; {
	case kind == catalog.IndexRelation && rel.Index == nil:
		if _, err := x.schema().Lock(ctx, rel.OID, lock.AccessExclusive); err != nil {
			return err
		}
	case kind != 0:
		if err := catalog.CheckAlterAs(rel, kind); err != nil {
			return err
		}
	}
	if rel.Index != nil {
		if key := x.keyOf(rel); key != nil {
			return x.renameConstraint(ctx, x.relation(key.Table), key.Name, s.To)
		}
	}
	return x.move(ctx, rel, rel.Namespace, s.To)
}

func (x *execution) renameColumn(ctx context.Context, rel *catalog.Relation, from, to string) error {
	if rel.Sequence != nil {
		return catalog.WrongKind(rel, `cannot rename columns of relation "%s"`)
	}
	id, err := bind.ColumnToChange(rel, from, "rename")
	if pgerr.CodeOf(err) == pgerr.UndefinedColumn {
		return pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, from)
	} else if err != nil {
		return err
	}
	if taken := bind.CheckColumnName(rel, to); taken != nil {
		return taken
	}
	return x.edit(ctx, rel.OID, func(r *catalog.Relation) { r.Schema.Columns[id].Name = to })
}

// renameConstraint renames a key's index with it.
func (x *execution) renameConstraint(ctx context.Context, rel *catalog.Relation, from, to string) error {
	if !hasConstraint(rel, from) {
		return errNoTableConstraint(rel, from)
	}
	c := rel.Constraint(from)
	if c != nil && c.Index != 0 && c.Kind != catalog.ForeignKey {
		if err := x.move(ctx, x.relation(c.Index), rel.Namespace, to); err != nil {
			return err
		}
	}
	switch {
	case hasConstraint(rel, to):
		return errConstraintExists(rel, to)
	case c == nil:
		return x.edit(ctx, rel.OID, func(r *catalog.Relation) { r.Rules[notNullColumn(rel, from)].NotNullName = to })
	}
	return x.move(ctx, c, c.Namespace, to)
}

func (x *execution) setSchema(ctx context.Context, s *ir.SetSchema) error {
	o, err := x.objectToAlter(ctx, s.AlterObject, lock.AccessExclusive)
	if o == nil {
		return err
	}
	if err := x.checkMovable(o, s.Object.Kind); err != nil {
		return err
	}
	to, err := x.creationSchema(ctx, catalog.Name{Schema: s.Schema, Name: catalog.NameOf(o)})
	switch {
	case err != nil:
		return err
	case to.Temporary || x.schema().IsTemporary(o):
		return pgerr.New(pgerr.FeatureNotSupported, "cannot move objects into or out of temporary schemas")
	case to.OID == catalog.NamespaceOf(o):
		return nil
	}
	moving := []catalog.Object{o}
	if rel, ok := o.(*catalog.Relation); ok {
		for _, owned := range slices.Concat(rel.Indexes, rel.Sequences) {
			moving = append(moving, owned)
		}
		for _, c := range rel.Constraints {
			moving = append(moving, c)
		}
	}
	for _, o := range moving {
		if o, err = x.schema().Lock(ctx, o.ID(), lock.AccessExclusive); o != nil {
			err = x.move(ctx, o, to.OID, catalog.NameOf(o))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkMovable refuses to move what must stay with another object.
func (x *execution) checkMovable(o catalog.Object, named catalog.RelationKind) error {
	if o.ID() == catalog.PLpgSQLExtension {
		return pgerr.New(pgerr.FeatureNotSupported, `extension "%s" does not support SET SCHEMA`, catalog.NameOf(o))
	}
	rel, ok := o.(*catalog.Relation)
	if !ok {
		return nil
	}
	switch err := catalog.CheckAlterAs(rel, cmp.Or(named, rel.Kind)); {
	case err != nil:
		return err
	case rel.Index != nil:
		return pgerr.New(pgerr.WrongObjectType, `cannot change schema of index "%s"`, rel.Name).WithHint("Change the schema of the table instead.")
	case rel.Sequence != nil && rel.Sequence.Owner != 0:
		return pgerr.New(pgerr.FeatureNotSupported, "cannot move an owned sequence into another schema").
			WithDetail(`Sequence "%s" is linked to table "%s".`, rel.Name, x.relation(rel.Sequence.Owner).Name)
	}
	return nil
}
