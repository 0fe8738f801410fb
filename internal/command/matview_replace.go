package command

import (
	"context"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

const replaceCommand = "replace the query of"

// replaceMatview gives a materialized view another query, and the rows of that if it has any.
// Readers go on with the old descriptor and the old rows, unless it gains columns.
func (x *execution) replaceMatview(ctx context.Context, old *catalog.Relation, query string) error {
	old, err := x.lockToReplace(ctx, old)
	if err != nil {
		return err
	}
	view, err := x.withQuery(ctx, old, query)
	if err != nil {
		return err
	}
	if err := x.schema().CheckAcyclic(ctx, view); err != nil {
		return err
	}
	if len(view.Schema.Columns) > len(old.Schema.Columns) {
		if err := x.lockToWiden(ctx, old); err != nil {
			return err
		}
	}
	if err := x.schema().Put(ctx, view); err != nil {
		return err
	}
	view = x.relation(view.OID)
	if err := x.checkIncremental(ctx, view); err != nil || !x.Txn.IsPopulated(view) {
		return err
	}
	// The record of the last refresh knows its query, so an incremental view starts anew.
	base, err := x.newSnapshot(ctx)
	if err != nil {
		return err
	}
	defer base.Release()
	if err := x.refreshView(ctx, view, base); err != nil {
		return x.inRefreshOf(view, err)
	}
	return nil
}

// lockToReplace checks ownership before the wait, so that others cannot hold up the view, and after it.
func (x *execution) lockToReplace(ctx context.Context, view *catalog.Relation) (_ *catalog.Relation, err error) {
	if err := x.schema().Rights().CheckOwner(view); err != nil {
		return nil, err
	}
	if _, err := x.schema().Lock(ctx, view.OID, lock.Exclusive); err != nil {
		return nil, err
	}
	if view, err = x.matview(view.OID); err != nil {
		return nil, err
	}
	if err := x.schema().Rights().CheckOwner(view); err != nil {
		return nil, err
	}
	return view, x.Txn.CheckIdle(view, replaceCommand)
}

// lockToWiden takes the locks of ADD COLUMN.
func (x *execution) lockToWiden(ctx context.Context, view *catalog.Relation) error {
	if _, err := x.schema().Lock(ctx, view.OID, lock.AccessExclusive); err != nil {
		return err
	}
	if _, err := x.lockIndexesHolding(ctx, view, lock.Share); err != nil {
		return err
	}
	return x.checkUnused(view, replaceCommand)
}

// withQuery returns the descriptor that a view would have with another query.
func (x *execution) withQuery(ctx context.Context, old *catalog.Relation, query string) (*catalog.Relation, error) {
	bound, err := x.bind(ctx, func(ctx context.Context, env bind.Env) (*ir.Bound, error) {
		return bind.MaterializedView(ctx, env, old.Name, query)
	})
	if err != nil {
		return nil, parse.Inside(pgerr.From(err), query, 0)
	} else if bound.Refusal != nil {
		return nil, bound.Refusal
	}
	defined := bound.Statement.(*ir.CreateAs).Create.Relation
	if slices.ContainsFunc(defined.Uses, x.isTemporary) {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "materialized views must not use temporary tables or views")
	}
	if err := checkKeepsColumns(old, defined); err != nil {
		return nil, err
	}
	view, kept := old.Clone(), len(old.Schema.Columns)
	view.Query, view.Uses = defined.Query, defined.Uses
	view.Schema.Columns, view.Rules = append(view.Schema.Columns, defined.Schema.Columns[kept:]...), append(view.Rules, defined.Rules[kept:]...)
	return view, nil
}

// checkKeepsColumns lets a view gain columns at its end, which its users never notice.
func checkKeepsColumns(old, view *catalog.Relation) error {
	if len(view.Schema.Columns) < len(old.Schema.Columns) {
		return pgerr.New(pgerr.InvalidTableDefinition, "cannot drop columns from view")
	}
	for i, was := range old.Schema.Columns {
		switch c := view.Schema.Columns[i]; {
		case c.Name != was.Name:
			return pgerr.New(pgerr.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`, was.Name, c.Name).
				WithHint("Use ALTER %s ... RENAME COLUMN ... to change name of view column instead.", strings.ToUpper(old.Kind.String()))
		case c.Type.ID() != was.Type.ID() || c.Type.Mod != was.Type.Mod:
			return pgerr.New(pgerr.InvalidTableDefinition, `cannot change data type of view column "%s" from %s to %s`, c.Name, was.Type, c.Type)
		case collation.OID(c.Type) != collation.OID(was.Type):
			return pgerr.New(pgerr.InvalidTableDefinition, `cannot change collation of view column "%s" from "%s" to "%s"`,
				c.Name, collation.Name(collation.Of(was.Type)), collation.Name(collation.Of(c.Type)))
		}
	}
	return nil
}
