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
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// The steps in this file change descriptors only, and note what the rows will need.

func (a *alteration) addColumn(ctx context.Context, s *ir.AddColumn) error {
	rel := a.table()
	if err := checkNotWithin(rel, s.Column.Type); err != nil {
		return err
	}
	// A writer that does not know of the new field would leave it out of keys.
	if _, err := a.lockIndexesHolding(ctx, rel, lock.Share); err != nil {
		return err
	}
	a.later = append(a.later, s.Constraints)
	return a.edit(ctx, a.id, func(r *catalog.Relation) {
		r.Schema.Columns, r.Rules = append(r.Schema.Columns, s.Column), append(r.Rules, s.Rules)
	})
}

// checkNotWithin refuses a column whose values would hold rows of its own relation.
func checkNotWithin(rel *catalog.Relation, column sqltype.Type) error {
	seen := map[catalog.OID]bool{}
	for types := []sqltype.Type{column}; len(types) > 0; types = types[1:] {
		t := types[0]
		switch {
		case t.OID == rel.RowType().OID:
			return pgerr.New(pgerr.InvalidTableDefinition, "composite type %s cannot be made a member of itself", t)
		case seen[t.OID]:
		case t.Category == sqltype.Array:
			types = append(types, t.Elem())
		default:
			for _, f := range t.Fields {
				types = append(types, f.Type)
			}
		}
		seen[t.OID] = true
	}
	return nil
}

// checkRowsNotStored refuses a change to the values of a relation's rows while another
// table holds such rows, which would not follow.
func (a *alteration) checkRowsNotStored() error {
	rel := a.table()
	switch users := a.columnsHolding(rel); {
	case users == nil:
		return nil
	case rel.Kind == catalog.CompositeType:
		return pgerr.New(pgerr.FeatureNotSupported, `cannot alter type "%s" because column "%s" uses it`, rel.Name, users[0])
	default:
		return pgerr.New(pgerr.FeatureNotSupported, `cannot alter table "%s" because column "%s" uses its row type`, rel.Name, users[0])
	}
}

// fillColumn computes once a default that is the same for all rows, which then need not
// be touched.
func (a *alteration) fillColumn(ctx context.Context, id int) error {
	rel := a.table()
	if !rel.HasStorage() {
		return nil
	}
	rules := rel.Rules[id]
	if rules.Default != "" || rules.Generated != "" {
		if err := a.checkRowsNotStored(); err != nil {
			return err
		}
	}
	if rules.Generated != "" || bind.IsConstrained(a.catalog(), rel.Schema.Columns[id].Type) {
		a.changed[id] = ""
		return nil
	}
	bound, err := bind.DefaultOf(ctx, a.storedEnv(), rel, id)
	if err != nil {
		return err
	} else if bound.Refusal != nil {
		return bound.Refusal
	}
	q := bound.Statement.(*ir.Select).Query
	// Until the rewrite, a function that read the table would meet rows of the old types.
	if q.Contains(ir.IsVolatile) || len(bound.Functions) > 0 && len(a.changed) > 0 {
		a.changed[id] = ""
		return nil
	}
	inner := a.running(bound, a.snapshot)
	batches, err := inner.collectQuery(ctx, q)
	if err != nil {
		return err
	}
	value, err := vector.Values(batches[0].Columns[0], batches[0].Sel, new(vector.Vector))
	if err != nil || value.IsNull(0) {
		if rules.NotNull {
			a.notNull = append(a.notNull, id)
		}
		return err
	}
	missing := vector.New(rel.Schema.Columns[id].Type)
	missing.AppendRow(value, 0)
	return a.edit(ctx, a.id, func(r *catalog.Relation) { r.Schema.Columns[id].Missing = missing })
}

func (a *alteration) setExpression(ctx context.Context, s *ir.SetExpression) error {
	a.changed[s.Column] = ""
	return a.edit(ctx, a.id, func(r *catalog.Relation) { r.Rules[s.Column].Generated, r.Rules[s.Column].DefaultUses = s.Expr, s.Uses })
}

func (a *alteration) setType(ctx context.Context, s *ir.SetType) error {
	rel := a.table().Clone()
	column := &rel.Schema.Columns[s.Column]
	if slices.Contains(a.retyped, s.Column) {
		return pgerr.New(pgerr.FeatureNotSupported, `cannot alter type of column "%s" twice`, column.Name)
	}
	if err := cmp.Or(checkNotWithin(rel, s.Type), a.checkRowsNotStored(), a.checkRetypable(rel, s.Column)); err != nil {
		return err
	}
	a.retyped = append(a.retyped, s.Column)
	column.Type, column.Storage, column.Compression = s.Type, s.Type.Storage, 0
	if s.Using != "" {
		a.changed[s.Column], column.Missing = s.Using, nil
	} else if column.Missing != nil {
		column.Missing = new(*column.Missing)
		column.Missing.Type = s.Type
	}
	if rel.Rules[s.Column].Identity != catalog.NoIdentity {
		if err := a.retypeIdentity(ctx, rel.SequenceOf(s.Column), s.Type); err != nil {
			return err
		}
	}
	if err := bind.RetypeRules(ctx, a.storedEnv(), rel, s.Column); err != nil {
		return err
	}
	return a.schema().Put(ctx, rel)
}

func (a *alteration) retypeIdentity(ctx context.Context, seq *catalog.Relation, t sqltype.Type) error {
	seq, err := a.schema().RelationByID(ctx, seq.OID, lock.ShareRowExclusive)
	if err != nil {
		return err
	}
	return a.configureSequence(ctx, seq.Clone(), ir.SequenceOptions{Type: t})
}

// checkRetypable refuses a column on whose type another object's meaning rests.
func (a *alteration) checkRetypable(rel *catalog.Relation, column int) error {
	_, others, err := a.schema().ColumnUsers(rel, column, bind.ColumnsRead)
	name := rel.Schema.Columns[column].Name
	for _, p := range others {
		const message = "cannot alter type of a column used by %s"
		switch o := p.Object.(type) {
		case *catalog.Trigger:
			return pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used in a trigger definition").
				WithDetail(`%s depends on column "%s"`, a.describeObject(o), name)
		case *catalog.Constraint:
			if o.Kind != catalog.ForeignKey {
				return pgerr.New(pgerr.FeatureNotSupported, message, a.describeObject(o))
			}
		case *catalog.Relation:
			if p.Typed {
				return pgerr.New(pgerr.FeatureNotSupported, message, "a generated column").
					WithDetail(`Column "%s" is used by generated column "%s".`, name, o.Schema.Columns[p.Column].Name)
			}
			return pgerr.New(pgerr.FeatureNotSupported, message, "a view or rule").
				WithDetail(`rule _RETURN on %s depends on column "%s"`, a.describeObject(o), name)
		default:
			return pgerr.New(pgerr.FeatureNotSupported, message, "a function or procedure").
				WithDetail(`%s depends on column "%s"`, a.describeObject(o), name)
		}
	}
	return err
}
