package bind

import (
	"context"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// RejectTable binds what a load has to do with its reject table: an *ir.CreateRelation if that
// is missing, and otherwise an *ir.Copy into those of ir.RejectColumns that it has.
func RejectTable(ctx context.Context, env Env, load *ir.Copy) (bound *ir.Bound, err error) {
	defer work.Recover(&err)
	b := newBinder(ctx, env, &parse.Statement{})
	defer b.release()
	name, err := builtin.ParseRelationName(env.Catalog, load.RejectTable)
	if err != nil {
		return nil, err
	}
	named := &ast.RangeVar{Schemaname: name.Schema, Relname: name.Name, Inh: true, Relpersistence: "p", Location: -1}
	var s ir.Statement
	switch rel, err := b.findRelation(named, lock.RowExclusive, catalog.GuardOf(lock.RowExclusive)); {
	case err != nil:
		return nil, err
	case rel == nil:
		if s, err = b.createRejectTable(named); err != nil {
			return nil, err
		}
	case rel.OID == load.Relation.OID:
		return nil, pgerr.New(pgerr.InvalidParameterValue, `table "%s" cannot be its own reject table`, rel.Name)
	default:
		if s, err = b.fillRejectTable(named, rel); err != nil {
			return nil, err
		}
	}
	return b.finish(s)
}

func (b *binder) createRejectTable(named *ast.RangeVar) (*ir.CreateRelation, error) {
	s, err := b.newRelation(catalog.Table, &ast.IntoClause{Rel: named})
	if err != nil {
		return nil, err
	}
	for _, c := range ir.RejectColumns {
		addColumn(s.Relation, c.Name, c.Type)
	}
	return s, nil
}

func (b *binder) fillRejectTable(named *ast.RangeVar, rel *catalog.Relation) (*ir.Copy, error) {
	if rel.Kind != catalog.Table && rel.Kind != catalog.View {
		return nil, pgerr.New(pgerr.WrongObjectType, `reject table "%s" is not a table`, rel.Name)
	}
	n := &ast.CopyStmt{Relation: named, IsFrom: true}
	var names []string
	for _, c := range ir.RejectColumns {
		names = append(names, c.Name)
		id := rel.Column(c.Name)
		if id < 0 {
			continue
		}
		if t := rel.Schema.Columns[id].Type; !holdsRejected(t, c) {
			return nil, pgerr.New(pgerr.DatatypeMismatch, `column "%s" of reject table "%s" is of type %s, not %s`, c.Name, rel.Name, t, c.Type)
		}
		n.Attlist = append(n.Attlist, &ast.Node{Node: &ast.Node_String_{String_: &ast.String{Sval: c.Name}}})
	}
	if len(n.Attlist) == 0 {
		return nil, pgerr.New(pgerr.UndefinedColumn, `table "%s" has none of the columns of a reject table`, rel.Name).
			WithDetail("Those are %s.", strings.Join(names, ", ")).
			WithHint("Name a table that does not exist, and it is created.")
	}
	s := new(ir.Copy)
	return s, b.copyTable(n, s)
}

// holdsRejected reports whether a type will do for one of ir.RejectColumns.
func holdsRejected(t sqltype.Type, c ir.Column) bool {
	switch {
	case t.Is(sqltype.Text) || t.Is(sqltype.Varchar) || t.Is(sqltype.Bpchar):
		return true
	case c.Type.Is(sqltype.Int8):
		return t.Is(sqltype.Int8) || t.Is(sqltype.Int4) || t.Is(sqltype.Numeric)
	}
	return c.Name == "raw" && t.Is(sqltype.Bytea)
}
