package command

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// The steps in this file change what holds for a table as a whole.

func (a *alteration) setMethod(ctx context.Context, s *ir.SetMethod) error {
	if a.methodSet {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot have multiple SET ACCESS METHOD subcommands")
	}
	rel := a.table().Clone()
	rel.Method, a.methodSet = s.Method, true
	if err := a.chooseMethod(rel); err != nil {
		return err
	}
	return a.schema().Put(ctx, rel)
}

// setPersistence leaves the rows alone, since unlogged tables are stored like others.
func (a *alteration) setPersistence(ctx context.Context, to catalog.Persistence) error {
	const message = `could not change table "%s" to %s because it %s table "%s"`
	rel := a.table()
	if rel.Persistence == catalog.Temporary {
		return pgerr.New(pgerr.InvalidTableDefinition, `cannot change logged status of table "%s" because it is temporary`, rel.Name)
	}
	for _, c := range slices.Concat(rel.Constraints, rel.ReferencedBy) {
		switch {
		case c.Kind != catalog.ForeignKey || c.Table == c.Referenced:
		case to == catalog.Permanent && c.Table == rel.OID && a.relation(c.Referenced).Persistence != to:
			return pgerr.New(pgerr.InvalidTableDefinition, message, rel.Name, "logged", "references unlogged", a.relation(c.Referenced).Name)
		case to == catalog.Unlogged && c.Table != rel.OID && a.relation(c.Table).Persistence != to:
			return pgerr.New(pgerr.InvalidTableDefinition, message, rel.Name, "unlogged", "references logged", a.relation(c.Table).Name)
		}
	}
	for _, r := range slices.Concat([]*catalog.Relation{rel}, rel.Indexes, rel.Sequences) {
		o, err := a.schema().Lock(ctx, r.OID, lock.AccessExclusive)
		if o != nil {
			err = a.edit(ctx, r.OID, func(r *catalog.Relation) { r.Persistence = to })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *alteration) setReplicaIdentity(ctx context.Context, s *ir.SetReplicaIdentity) error {
	var id catalog.OID
	if s.Index != "" {
		index, err := a.sibling(ctx, a.table(), s.Index)
		if err != nil {
			return err
		}
		if err := checkReplicaIndex(a.table(), index, s.Index); err != nil {
			return err
		}
		id = index.OID
	}
	return a.edit(ctx, a.id, func(r *catalog.Relation) { r.ReplicaIdentity, r.ReplicaIndex = s.Identity, id })
}

func checkReplicaIndex(rel, index *catalog.Relation, name string) error {
	const unfit = `cannot use %s index "%s" as replica identity`
	switch {
	case index == nil:
		return pgerr.New(pgerr.UndefinedObject, `index "%s" for table "%s" does not exist`, name, rel.Name)
	case index.Index == nil || index.Index.Table != rel.OID:
		return pgerr.New(pgerr.WrongObjectType, `"%s" is not an index for table "%s"`, name, rel.Name)
	case !index.Index.Unique:
		return pgerr.New(pgerr.WrongObjectType, unfit, "non-unique", name)
	case index.Index.Deferrable:
		return pgerr.New(pgerr.FeatureNotSupported, unfit, "non-immediate", name)
	case slices.Contains(keyColumns(index.Index), -1):
		return pgerr.New(pgerr.FeatureNotSupported, unfit, "expression", name)
	case index.Index.Predicate != "":
		return pgerr.New(pgerr.FeatureNotSupported, unfit, "partial", name)
	}
	for _, id := range keyColumns(index.Index) {
		if !rel.Rules[id].NotNull {
			return pgerr.New(pgerr.WrongObjectType, `index "%s" cannot be used as replica identity because column "%s" is nullable`, name, rel.Schema.Columns[id].Name)
		}
	}
	return nil
}
