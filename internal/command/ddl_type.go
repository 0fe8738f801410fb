package command

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

func (x *execution) createType(ctx context.Context, s *ir.CreateType) error {
	schema, t := x.schema(), s.Type.Clone()
	n, err := x.creationSchema(ctx, catalog.Name{Schema: s.Schema, Name: t.Name})
	if err != nil {
		return err
	}
	t.Namespace = n.OID
	if existing, err := schema.Claim(ctx, t, lock.None); existing != nil {
		return errTaken(t, existing)
	} else if err != nil {
		return err
	}
	if t.OID, err = schema.NewID(ctx); err != nil {
		return err
	}
	t.Checks, t.NotNull, t.NotNullName = nil, false, ""
	if s.Type.NotNull {
		if err := requireValue(t, s.Type.NotNullName); err != nil {
			return err
		}
	}
	for _, check := range s.Type.Checks {
		if err := x.addDomainCheck(ctx, t, check); err != nil {
			return err
		}
	}
	return schema.Put(ctx, t)
}

// enumToAlter returns a clone of an enum. Its lock lets others go on using the type.
func (x *execution) enumToAlter(ctx context.Context, name ir.ObjectName) (*catalog.Type, error) {
	if t, ok := x.namedType(name.Name); ok {
		if d := x.catalog().TypeDefinition(t.ID()); d == nil || d.Kind != catalog.Enum {
			return nil, pgerr.New(pgerr.WrongObjectType, "%s is not an enum", t)
		}
	}
	o, err := x.object(ctx, name, lock.ShareUpdateExclusive)
	if t, ok := o.(*catalog.Type); ok && t.Kind == catalog.Enum {
		return t.Clone(), nil
	} else if err == nil {
		err = pgerr.New(pgerr.WrongObjectType, "%s is not an enum", name.Name)
	}
	return nil, err
}

func errLabelExists(label string) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateObject, `enum label "%s" already exists`, label)
}

func errNoLabel(label string) error {
	return pgerr.New(pgerr.InvalidParameterValue, `"%s" is not an existing enum label`, label)
}

func (x *execution) addLabel(ctx context.Context, s *ir.AddLabel) error {
	t, err := x.enumToAlter(ctx, s.Object)
	if err != nil {
		return err
	}
	at, after := t.Label(s.Neighbour), s.After
	switch {
	case t.Label(s.Label) >= 0:
		return x.skipIf(s.IfNotExists, errLabelExists(s.Label))
	case s.Neighbour == "":
		at, after = len(t.Labels), true
	case at < 0:
		return errNoLabel(s.Neighbour)
	case after:
		at++
	}
	if err := t.InsertLabel(s.Label, at, after); err != nil {
		return err
	}
	t.Labels[at].Uncommitted = !x.schema().IsNew(t.OID)
	return x.schema().Put(ctx, t)
}

func (x *execution) renameLabel(ctx context.Context, s *ir.RenameLabel) error {
	t, err := x.enumToAlter(ctx, s.Object)
	switch {
	case err != nil:
		return err
	case t.Label(s.From) < 0:
		return errNoLabel(s.From)
	case t.Label(s.To) >= 0:
		return errLabelExists(s.To)
	}
	t.Labels[t.Label(s.From)].Name = s.To
	return x.schema().Put(ctx, t)
}

// A typedColumn is a column, of a table or an index, that stores values of some type.
type typedColumn struct {
	table  *catalog.Relation
	column int
	// nested is set if those values are inside arrays or rows.
	nested bool
}

// columnsHolding returns the columns of tables and indexes that hold the type that an
// object defines, under any number of domains. It locks nothing.
func (x *execution) columnsHolding(o catalog.Object) (found []typedColumn) {
	type visit struct {
		id     catalog.OID
		nested bool
	}
	queue, seen := []visit{{o.ID(), false}}, map[visit]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		defined := catalog.DefinedType(x.schema().Object(v.id))
		if seen[v] || defined.Base == nil {
			continue
		}
		seen[v] = true
		for _, p := range x.schema().Dependents(v.id) {
			switch user := p.Object.(type) {
			case *catalog.Type:
				if user.Kind == catalog.Domain && catalog.Owner(user.Over.ID()) == v.id {
					queue = append(queue, visit{user.OID, v.nested || user.Over.ID() != defined.ID()})
				}
			case *catalog.Relation:
				for id, c := range user.Schema.Columns {
					if catalog.Owner(c.Type.ID()) != v.id || p.Column != catalog.WholeObject && (!p.Typed || p.Column != id) {
						continue
					}
					if queue = append(queue, visit{user.OID, true}); user.Indexable() || user.Index != nil {
						found = append(found, typedColumn{user, id, v.nested || c.Type.ID() != defined.ID()})
					}
				}
			}
		}
	}
	return found
}

func (c typedColumn) String() string {
	return c.table.Name + "." + c.table.Schema.Columns[c.column].Name
}

// lockIndexesHolding locks the tables of the indexes that have rows of a relation among
// their columns, at any depth, and returns those indexes.
func (x *execution) lockIndexesHolding(ctx context.Context, rel *catalog.Relation, mode lock.Mode) (indexes []catalog.OID, err error) {
	for _, c := range x.columnsHolding(rel) {
		if c.table.Index == nil || slices.Contains(indexes, c.table.OID) {
			continue
		}
		if _, err := x.schema().Lock(ctx, c.table.Index.Table, mode); err != nil {
			return nil, err
		}
		if index := x.relation(c.table.OID); index != nil {
			if err := x.checkUnused(x.relation(index.Index.Table), "ALTER TABLE"); err != nil {
				return nil, err
			}
			indexes = append(indexes, index.OID)
		}
	}
	return indexes, nil
}

// rekeyIndexes rebuilds the indexes whose keys have fields that have just been dropped.
func (x *execution) rekeyIndexes(ctx context.Context, casualties []catalog.Casualty) error {
	var stale []catalog.OID
	for _, c := range casualties {
		if !c.Typed {
			continue
		}
		indexes, err := x.lockIndexesHolding(ctx, x.relation(c.Object.ID()), lock.AccessExclusive)
		if err != nil {
			return err
		}
		stale = append(stale, indexes...)
	}
	slices.Sort(stale)
	for _, id := range slices.Compact(stale) {
		index := x.relation(id)
		if !index.Index.Valid {
			continue
		}
		if err := x.maintainAs(ctx, index, func(s *engine.Statement) error { return s.RekeyIndex(ctx, x.relation(index.Index.Table), index) }); err != nil {
			return err
		}
	}
	return nil
}
