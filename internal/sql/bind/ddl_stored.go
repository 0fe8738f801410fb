package bind

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
)

var inStoredRow = clause{name: "stored expressions"}

// Stored binds the canonical SQL of checks, generated columns, and the
// expressions and predicates of indexes. They read input, the live columns of
// rel. If types are given, each result is assigned to its type.
func Stored(ctx context.Context, env Env, rel *catalog.Relation, canonical []string, types ...sqltype.Type) (exprs []ir.Expr, input []ir.Column, bound *ir.Bound, err error) {
	defer work.Recover(&err)
	b := newBinder(ctx, env, &parse.Statement{})
	columns := b.rowColumns(rel)
	if exprs, err = b.storedOver(columns, canonical...); err != nil {
		return nil, nil, nil, err
	}
	for i, t := range types {
		if exprs[i], err = b.coerce(exprs[i], t, builtin.Assignment); err != nil {
			return nil, nil, nil, err
		}
	}
	bound, err = b.finish(nil)
	return exprs, slices.DeleteFunc(columns, func(c ir.Column) bool { return c.ID == 0 }), bound, err
}

// rowColumns returns a column for each that rel has ever had, zero if dropped.
// In a new binder their ids are their positions, which canonical SQL spells.
func (b *binder) rowColumns(rel *catalog.Relation) []ir.Column {
	columns := make([]ir.Column, len(rel.Schema.Columns))
	for id, c := range rel.Schema.Columns {
		if column := b.newColumn(c.Name, c.Type); !c.Dropped {
			columns[id] = column
		}
	}
	return columns
}

// storedOver binds stored expressions over a table's columns, which are indexed
// by their permanent ids, as those of a TableScan are.
func (b *binder) storedOver(columns []ir.Column, canonical ...string) ([]ir.Expr, error) {
	defer b.enterStored()()
	row := &item{fields: make([]field, 0, len(columns))}
	for i, c := range columns {
		if c.ID != 0 {
			row.fields = append(row.fields, field{name: c.Name, position: i + 1, expr: c.Ref()})
		}
	}
	b.scope.visible = expose(row)
	defer func(mentions int) { b.mentions = b.mentions[:mentions] }(len(b.mentions))
	exprs := make([]ir.Expr, len(canonical))
	for i, sql := range canonical {
		b.textSize += len(sql)
		node, err := parseStoredExpr(sql)
		if err != nil {
			return nil, err
		}
		x, err := b.exprIn(inStoredRow, node)
		if err != nil {
			return nil, err
		}
		exprs[i] = x.Expr
	}
	return exprs, nil
}
