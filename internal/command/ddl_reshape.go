package command

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/tableam"
)

// reshape comes after the steps that change columns. It brings indexes and constraints
// into line, and rewrites the rows, once, if any step needs that.
func (a *alteration) reshape(ctx context.Context, old *catalog.Relation) error {
	touched := slices.Concat(a.retyped, slices.Collect(maps.Keys(a.changed)))
	slices.Sort(touched)
	for _, column := range slices.Compact(touched) {
		if err := a.adaptUsers(ctx, old, column); err != nil {
			return err
		}
	}
	rel := a.table()
	switch {
	case !rel.HasStorage() || len(a.changed) == 0 && rel.Method == old.Method:
		return nil
	case !a.Txn.IsPopulated(rel):
		return a.Txn.Reset(rel)
	}
	for column := range a.changed {
		if rel.Rules[column].NotNull {
			a.notNull = append(a.notNull, column)
		}
	}
	bound, err := bind.Reshaped(ctx, a.storedEnv(), bind.Reshaping{Old: old, New: rel, Changed: a.changed})
	if err != nil {
		return err
	} else if bound.Refusal != nil {
		return bound.Refusal
	}
	latest := a.Txn.Latest()
	defer latest.Release()
	inner := a.running(bound, latest)
	env := inner.env(ctx)
	p, err := inner.plan(ctx, bound.Statement.(*ir.Select).Query)
	if err != nil {
		return err
	}
	// Every row is carried over, so a serializable transaction has read nothing.
	env.Reads = nil
	rel, later := a.withoutOwnersCode(rel)
	err = a.maintain(ctx, func(s *engine.Statement) error {
		return s.Reshape(ctx, old, rel, func(w tableam.Writer) error { return exec.Write(ctx, env, p, w) })
	})
	for i := 0; err == nil && i < len(later); i++ {
		err = a.buildIndex(ctx, later[i])
	}
	return err
}

// withoutOwnersCode sets apart the indexes that cannot be filled as the new rows are made.
// Those are made as the current role, but an index's expressions run as the table's owner.
func (a *alteration) withoutOwnersCode(rel *catalog.Relation) (rest *catalog.Relation, apart []*catalog.Relation) {
	if a.OwnerOf(rel) == a.Session.CurrentRole() {
		return rel, nil
	}
	rest = rel.Clone()
	rest.Indexes = nil
	for _, ix := range rel.Indexes {
		if ix.Index.Predicate != "" || slices.ContainsFunc(ix.Index.Columns, func(c catalog.IndexColumn) bool { return c.Expr != "" }) {
			apart = append(apart, ix)
		} else {
			rest.Indexes = append(rest.Indexes, ix)
		}
	}
	return rest, apart
}

// adaptUsers rebinds the indexes and constraints of a column that has a new type or new
// values, and notes the constraints that those values must pass.
func (a *alteration) adaptUsers(ctx context.Context, old *catalog.Relation, column int) error {
	rel := a.table()
	users, others, err := a.schema().ColumnUsers(rel, column, bind.ColumnsRead)
	if err != nil {
		return err
	}
	for _, p := range others {
		if c, ok := p.Object.(*catalog.Constraint); ok {
			users = append(users, c)
		}
	}
	_, rewritten := a.changed[column]
	for _, o := range users {
		var adapted catalog.Object
		switch o := o.(type) {
		case *catalog.Relation:
			if o.Index != nil && slices.Contains(a.retyped, column) {
				adapted, err = bind.RetypeIndex(ctx, a.storedEnv(), rel, o)
			}
		case *catalog.Constraint:
			switch o.Kind {
			case catalog.Check:
				adapted, err = bind.RetypeCheck(ctx, a.storedEnv(), old, rel, *o)
			case catalog.ForeignKey:
				err = a.checkStillReferable(ctx, o)
			}
			if rewritten && o.Validated {
				a.unverified = append(a.unverified, o.OID)
			}
		}
		if err == nil && adapted != nil {
			err = a.schema().Put(ctx, adapted)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *alteration) checkStillReferable(ctx context.Context, c *catalog.Constraint) error {
	for _, id := range []catalog.OID{c.Table, c.Referenced} {
		if _, err := a.schema().Lock(ctx, id, lock.AccessExclusive); err != nil {
			return err
		}
	}
	rel, target := a.relation(c.Table), a.relation(c.Referenced)
	return cmp.Or(a.checkUnused(rel, "ALTER TABLE"), a.checkUnused(target, "ALTER TABLE"), checkForeignKey(c, rel, target))
}
