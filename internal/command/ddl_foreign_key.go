package command

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// reference completes a foreign key with what it refers to.
func (a *alteration) reference(ctx context.Context, c *catalog.Constraint, s *ir.AddConstraint) error {
	rel := a.table()
	if c.Name == "" {
		c.Name = a.constraintName(rel, joinedNames(rel, c.Columns), "fkey")
	}
	target, err := a.guarded(ctx, s.Target, lock.ShareRowExclusive, referring)
	if err != nil {
		return err
	}
	if err := checkReferable(rel, target); err != nil {
		return err
	}
	c.Referenced = target.OID
	if len(s.TargetColumns) == 0 {
		err = referToPrimaryKey(c, target)
	} else {
		err = referToColumns(c, target, s.TargetColumns)
	}
	if err != nil {
		return err
	}
	if !a.schema().Rights().HasOnColumns(target, c.ReferencedColumns, catalog.MayReference) {
		return catalog.ErrDenied(target)
	}
	return checkForeignKey(c, rel, target)
}

func checkReferable(rel, target *catalog.Relation) error {
	var allowed string
	switch {
	case target.Index != nil:
		return catalog.WrongKind(target, `cannot open relation "%s"`)
	case target.Kind != catalog.Table:
		return pgerr.New(pgerr.WrongObjectType, `referenced relation "%s" is not a table`, target.Name)
	case rel.Persistence == target.Persistence:
		return nil
	case rel.Persistence == catalog.Permanent:
		allowed = "permanent tables may reference only permanent"
	case rel.Persistence == catalog.Temporary:
		allowed = "temporary tables may reference only temporary"
	case target.Persistence == catalog.Temporary:
		allowed = "unlogged tables may reference only permanent or unlogged"
	default:
		return nil
	}
	return pgerr.New(pgerr.InvalidTableDefinition, "constraints on %s tables", allowed)
}

func referToPrimaryKey(c *catalog.Constraint, target *catalog.Relation) error {
	key := target.PrimaryKey()
	switch {
	case key == nil:
		return pgerr.New(pgerr.UndefinedObject, `there is no primary key for referenced table "%s"`, target.Name)
	case key.Deferrable:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot use a deferrable primary key for referenced table "%s"`, target.Name)
	}
	c.Index, c.ReferencedColumns = key.Index, key.Columns
	return nil
}

func referToColumns(c *catalog.Constraint, target *catalog.Relation, names []string) (err error) {
	if c.ReferencedColumns, err = bind.ForeignKeyColumns(target, names); err != nil {
		return err
	}
	wanted := slices.Compact(slices.Sorted(slices.Values(c.ReferencedColumns)))
	if len(wanted) < len(names) {
		return pgerr.New(pgerr.InvalidForeignKey, "foreign key referenced-columns list must not contain duplicates")
	}
	err = pgerr.New(pgerr.InvalidForeignKey, `there is no unique constraint matching given keys for referenced table "%s"`, target.Name)
	for _, index := range target.Indexes {
		switch ix := index.Index; {
		case !ix.Unique || !ix.Valid || ix.Predicate != "" || !slices.Equal(wanted, slices.Sorted(slices.Values(keyColumns(ix)))):
		case ix.Deferrable:
			err = pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot use a deferrable unique constraint for referenced table "%s"`, target.Name)
		default:
			c.Index = index.OID
			return nil
		}
	}
	return err
}

func checkForeignKey(c *catalog.Constraint, rel, target *catalog.Relation) error {
	if slices.ContainsFunc(c.Columns, func(id int) bool { return rel.Rules[id].Generated != "" }) {
		const message = "invalid %s action for foreign key constraint containing generated column"
		if c.OnUpdate != catalog.NoAction && c.OnUpdate != catalog.Restrict {
			return pgerr.New(pgerr.SyntaxError, message, "ON UPDATE")
		}
		if c.OnDelete == catalog.SetNull || c.OnDelete == catalog.SetDefault {
			return pgerr.New(pgerr.SyntaxError, message, "ON DELETE")
		}
	}
	if len(c.Columns) != len(c.ReferencedColumns) {
		return pgerr.New(pgerr.InvalidForeignKey, "number of referencing and referenced columns for foreign key disagree")
	}
	for i, id := range c.Columns {
		if from, to := rel.Schema.Columns[id], target.Schema.Columns[c.ReferencedColumns[i]]; !canReference(from.Type, to.Type) {
			return pgerr.New(pgerr.DatatypeMismatch, `foreign key constraint "%s" cannot be implemented`, c.Name).
				WithDetail(`Key columns "%s" of the referencing table and "%s" of the referenced table are of incompatible types: %s and %s.`,
					from.Name, to.Name, from.Type.SQLName, to.Type.SQLName)
		}
	}
	return nil
}

// keyFamilies are the groups of types that one index compares with each other.
var keyFamilies = [][]sqltype.Type{
	{sqltype.Int2, sqltype.Int4, sqltype.Int8},
	{sqltype.Float4, sqltype.Float8},
	{sqltype.Text, sqltype.Varchar, systype.Name},
	{sqltype.Date, sqltype.Timestamp, sqltype.Timestamptz},
}

func canReference(from, to sqltype.Type) bool {
	together := func(family []sqltype.Type) bool {
		return slices.ContainsFunc(family, from.Is) && slices.ContainsFunc(family, to.Is)
	}
	if from.Is(to) || slices.ContainsFunc(keyFamilies, together) {
		return true
	}
	_, context, ok := builtin.Cast(from.WithMod(sqltype.NoMod), to.WithMod(sqltype.NoMod))
	return ok && context == builtin.Implicit
}
