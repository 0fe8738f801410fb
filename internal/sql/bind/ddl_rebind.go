package bind

import (
	"context"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// This file binds what ALTER TABLE needs once it has changed a table's columns: the
// stored SQL that reads them, and the query that makes the new rows.

// overTable binds one stored expression over the columns of rel.
func overTable(ctx context.Context, env Env, rel *catalog.Relation, canonical string) (*binder, ir.Expr, error) {
	b := newBinder(ctx, env, &parse.Statement{})
	exprs, err := b.storedOver(b.rowColumns(rel), canonical)
	if err != nil {
		return nil, nil, err
	}
	return b, exprs[0], nil
}

// RetypeRules makes the default or the generation expression of a column, in a clone of
// its table, suit the column's new type.
func RetypeRules(ctx context.Context, env Env, rel *catalog.Relation, id int) (err error) {
	defer work.Recover(&err)
	rules, column := &rel.Rules[id], rel.Schema.Columns[id]
	sql, what := &rules.Default, "default"
	if rules.Generated != "" {
		sql, what = &rules.Generated, "generation expression"
	} else if rules.Default == "" {
		return nil
	}
	b, e, err := overTable(ctx, env, rel, *sql)
	if err != nil {
		return err
	}
	if !canCoerce(e.Type(), column.Type, builtin.Assignment) {
		return pgerr.New(pgerr.DatatypeMismatch, `%s for column "%s" cannot be cast automatically to type %s`, what, column.Name, typeWord(column.Type))
	}
	if e, err = b.coerce(e, column.Type, builtin.Assignment); err == nil {
		*sql, rules.DefaultUses = deparse.Assigned(e), deparse.ExprDependencies(e)
	}
	return err
}

// RetypeCheck returns a check of rel as it must be for the present types of its columns,
// which have changed from those in old.
func RetypeCheck(ctx context.Context, env Env, old, rel *catalog.Relation, check catalog.Constraint) (_ *catalog.Constraint, err error) {
	defer work.Recover(&err)
	e, err := storedCondition(ctx, env, rel, check.Expr, "CHECK")
	if pgerr.CodeOf(err) == pgerr.UndefinedFunction {
		if _, before, oldErr := overTable(ctx, env, old, check.Expr); oldErr == nil {
			e, err = storedCondition(ctx, env, rel, withListsAsText(before), "CHECK")
		}
	}
	if err != nil {
		return nil, err
	}
	check.Expr, check.Uses = deparse.Expr(e), deparse.ExprDependencies(e)
	return &check, nil
}

// withListsAsText returns the canonical SQL of e, which it uses up, with the cast to
// text that IN implies for a varchar. That cast serves whatever the column becomes.
func withListsAsText(e ir.Expr) string {
	ir.Contains(e, func(e ir.Expr) bool {
		if in, ok := e.(*ir.In); ok && in.Operand.Type.Is(sqltype.Varchar) {
			in.Operand.Expr = &ir.Cast{Arg: in.Operand.Expr, T: sqltype.Text, Explicit: true}
		}
		return false
	})
	return deparse.Expr(e)
}

func storedCondition(ctx context.Context, env Env, rel *catalog.Relation, canonical, construct string) (ir.Expr, error) {
	b, e, err := overTable(ctx, env, rel, canonical)
	if err != nil {
		return nil, err
	}
	return b.require(operand{e, nowhere}, sqltype.Bool, construct)
}

// RetypeIndex is RetypeCheck for an index.
func RetypeIndex(ctx context.Context, env Env, rel, index *catalog.Relation) (_ *catalog.Relation, err error) {
	defer work.Recover(&err)
	index = index.Clone()
	ix := index.Index
	index.Uses, ix.Columns = nil, slices.Clone(ix.Columns)
	if ix.Predicate != "" {
		e, err := storedCondition(ctx, env, rel, ix.Predicate, "WHERE")
		if err != nil {
			return nil, err
		}
		if ix.Predicate, err = indexSQL(index, e, inIndexPredicate); err != nil {
			return nil, err
		}
	}
	for i := range ix.Columns {
		if err := retypeIndexColumn(ctx, env, rel, index, i); err != nil {
			return nil, err
		}
	}
	slices.Sort(index.Uses)
	index.Uses = slices.Compact(index.Uses)
	return index, nil
}

func retypeIndexColumn(ctx context.Context, env Env, rel, index *catalog.Relation, i int) error {
	c, column := &index.Index.Columns[i], &index.Schema.Columns[i]
	own := collation.Of(column.Type)
	if c.Column >= 0 {
		column.Type = rel.Schema.Columns[c.Column].Type
	} else {
		_, e, err := overTable(ctx, env, rel, c.Expr)
		if err != nil {
			return err
		}
		if c.Expr, err = indexSQL(index, e, inIndexColumn); err != nil {
			return err
		}
		column.Type = e.Type()
	}
	if c.Collated = c.Collated && collation.AppliesTo(column.Type); c.Collated {
		column.Type = collation.With(column.Type, own)
	} else if column.Type.Collation == collation.Indeterminate {
		return errIndeterminate("index expression")
	}
	if column.Storage = column.Type.Storage; i >= index.Index.Keys {
		return nil
	}
	key := new(ast.IndexElem)
	if c.Class != "" {
		key.Opclass = []*ast.Node{stringNode(c.Class)}
	}
	_, err := newBinder(ctx, env, &parse.Statement{}).keyClass(key, column.Type)
	return err
}

// CheckOnColumn returns a check of a domain as canonical SQL over a column of a table.
func CheckOnColumn(ctx context.Context, env Env, d *catalog.Type, check string, column int) (_ string, err error) {
	defer work.Recover(&err)
	b := newBinder(ctx, env, &parse.Statement{})
	exprs, err := b.storedOver([]ir.Column{{ID: ir.ColumnID(column + 1), Type: b.inherit(d.Over, systype.Unknown)}}, check)
	if err != nil {
		return "", err
	}
	// VALUE does not have the collation of the column.
	var uncollated func(ir.Expr) ir.Expr
	uncollated = func(e ir.Expr) ir.Expr {
		if ref, ok := e.(*ir.Ref); ok && int(ref.Column.ID) == column+1 && collation.AppliesTo(d.Over) && !b.collates {
			return &ir.Cast{Arg: e, T: e.Type(), Collate: true}
		}
		return ir.MapChildren(e, uncollated)
	}
	return deparse.Expr(uncollated(exprs[0])), nil
}

// DefaultOf returns a query for the default of a column.
func DefaultOf(ctx context.Context, env Env, rel *catalog.Relation, column int) (_ *ir.Bound, err error) {
	defer work.Recover(&err)
	b := newBinder(ctx, env, &parse.Statement{})
	e, err := b.columnDefault(rel, column)
	if err != nil {
		return nil, err
	}
	return b.finish(&ir.Select{Query: &ir.Query{Targets: []ir.Target{b.newTarget("", e)}}})
}

// Reshaping says how the rows of an altered table follow from those that it had.
type Reshaping struct {
	Old, New *catalog.Relation
	// Changed has the columns that get new values: canonical SQL over the old row or,
	// where that is empty, their default or generation expression.
	Changed map[int]string
}

// Reshaped returns a query for the rows of an altered table.
func Reshaped(ctx context.Context, env Env, r Reshaping) (_ *ir.Bound, err error) {
	defer work.Recover(&err)
	b := newBinder(ctx, env, &parse.Statement{})
	scan := b.newScan(r.Old, r.Old.Name)
	// Generated columns read the new values of the others.
	inner, columns := &ir.Query{From: scan}, make([]ir.Column, len(r.New.Rules))
	isGenerated := func(id int) bool {
		_, changed := r.Changed[id]
		return changed && r.New.Rules[id].Generated != ""
	}
	for _, id := range slices.DeleteFunc(r.New.LiveColumns(), isGenerated) {
		e, err := b.reshapedValue(r, scan, id)
		if err != nil {
			return nil, err
		}
		target := b.newTarget(r.New.Schema.Columns[id].Name, e)
		inner.Targets, columns[id] = append(inner.Targets, target), target.Column
	}
	outer := &ir.Query{From: &ir.Subselect{Query: inner}}
	for _, id := range r.New.LiveColumns() {
		var e ir.Expr = columns[id].Ref()
		if isGenerated(id) {
			if e, err = b.assignedOver(columns, r.New.Rules[id].Generated, r.New.Schema.Columns[id].Type); err != nil {
				return nil, err
			}
		}
		outer.Targets = append(outer.Targets, b.newTarget(r.New.Schema.Columns[id].Name, e))
	}
	return b.finish(&ir.Select{Query: outer})
}

func (b *binder) reshapedValue(r Reshaping, scan *ir.TableScan, id int) (ir.Expr, error) {
	column := r.New.Schema.Columns[id]
	switch using, changed := r.Changed[id]; {
	case using != "":
		return b.assignedOver(scan.Columns, using, column.Type)
	case changed:
		return b.columnDefault(r.New, id)
	case id < len(scan.Columns) && scan.Columns[id].Type == column.Type:
		return scan.Columns[id].Ref(), nil
	case id < len(scan.Columns):
		return relabel(scan.Columns[id].Ref(), column.Type, false), nil
	case column.Missing != nil:
		return &ir.Const{Value: column.Missing}, nil
	}
	return ir.Null(column.Type), nil
}

func (b *binder) assignedOver(columns []ir.Column, canonical string, t sqltype.Type) (ir.Expr, error) {
	exprs, err := b.storedOver(columns, canonical)
	if err != nil {
		return nil, err
	}
	return b.coerce(exprs[0], t, builtin.Assignment)
}
