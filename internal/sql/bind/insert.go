package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// insertion is an INSERT being bound.
type insertion struct {
	*binder
	stmt *ast.InsertStmt
	rel  *catalog.Relation
	// columns has the index in the table of the column that each value goes to.
	columns []int
	// defaults has the default of each column, once a value has asked for it.
	defaults []ir.Expr
}

func (b *binder) insert(n *ast.InsertStmt) (ir.Statement, error) {
	switch {
	case n.OnConflictClause != nil:
		return nil, b.refuseAt(n.OnConflictClause.Location, "ON CONFLICT")
	case n.ReturningClause != nil:
		return nil, pgerr.Unsupported("RETURNING")
	}
	defer func(outer *scope) { b.scope = outer }(b.scope)
	if err := b.with(n.WithClause); err != nil {
		return nil, err
	}
	rel, err := b.relation(n.Relation, lock.RowExclusive)
	switch {
	case err != nil:
		return nil, err
	case rel.Kind == catalog.MaterializedView:
		return nil, pgerr.New(pgerr.WrongObjectType, `cannot change materialized view "%s"`, rel.Name)
	case rel.Kind == catalog.View:
		return nil, b.refuseAt(n.Relation.Location, `inserting into view "%s"`, rel.Name)
	}
	in := &insertion{binder: b, stmt: n, rel: rel, defaults: make([]ir.Expr, len(rel.Schema.Columns))}
	if err := in.resolveColumns(); err != nil {
		return nil, err
	}
	q, err := in.source()
	if err != nil {
		return nil, err
	}
	return &ir.Insert{Relation: rel, Query: q}, nil
}

func (in *insertion) resolveColumns() error {
	all := in.rel.Schema.Columns
	for _, node := range in.stmt.Cols {
		t := node.GetResTarget()
		i := slices.IndexFunc(all, func(c tableam.Column) bool { return c.Name == t.Name && !c.Dropped })
		switch {
		case i < 0:
			return in.failAt(t.Location, pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, t.Name, in.rel.Name)
		case len(t.Indirection) > 0:
			return in.refuseAt(t.Location, "assigning to part of a column")
		case slices.Contains(in.columns, i):
			return in.failAt(t.Location, pgerr.DuplicateColumn, `column "%s" specified more than once`, t.Name)
		}
		in.columns = append(in.columns, i)
	}
	for i, c := range all {
		if len(in.stmt.Cols) == 0 && !c.Dropped {
			in.columns = append(in.columns, i)
		}
	}
	return nil
}

func (in *insertion) source() (*ir.Query, error) {
	n := in.stmt.SelectStmt.GetSelectStmt()
	switch {
	case n == nil:
		return in.complete(nil, nil)
	case !isPlainValues(n):
		return in.fromQuery(n)
	}
	in.pushScope()
	if len(n.ValuesLists) > 1 {
		return in.fromRows(n.ValuesLists)
	}
	row, err := in.row(inOnlyRow, n.ValuesLists[0], true)
	if err != nil {
		return nil, err
	}
	values, err := in.assignRow(row)
	if err != nil {
		return nil, err
	}
	return in.complete(nil, values)
}

// complete returns the query that computes every column of the table: values
// for the columns given, and defaults for the others.
func (in *insertion) complete(from ir.Source, values []ir.Expr) (*ir.Query, error) {
	exprs := make([]ir.Expr, len(in.rel.Schema.Columns))
	for j, e := range values {
		exprs[in.columns[j]] = e
	}
	q := &ir.Query{From: from, Targets: make([]ir.Target, 0, len(exprs))}
	for i, c := range in.rel.Schema.Columns {
		if c.Dropped {
			continue
		}
		if exprs[i] == nil {
			var err error
			if exprs[i], err = in.defaultOf(i); err != nil {
				return nil, err
			}
		}
		q.Targets = append(q.Targets, in.newTarget(c.Name, exprs[i]))
	}
	return q, nil
}

func (in *insertion) defaultOf(i int) (_ ir.Expr, err error) {
	if in.defaults[i] == nil {
		in.defaults[i], err = in.columnDefault(in.rel, i)
	}
	return in.defaults[i], err
}

func (in *insertion) checkWidth(row []operand) error {
	if len(row) > len(in.columns) {
		return in.failAt(row[len(in.columns)].at, pgerr.SyntaxError, "INSERT has more expressions than target columns")
	}
	if len(row) < len(in.stmt.Cols) {
		return in.failAt(in.stmt.Cols[len(row)].GetResTarget().Location, pgerr.SyntaxError, "INSERT has more target columns than expressions")
	}
	return nil
}

func (in *insertion) assignRow(row []operand) ([]ir.Expr, error) {
	if err := in.checkWidth(row); err != nil {
		return nil, err
	}
	values := make([]ir.Expr, len(row))
	for j, x := range row {
		var err error
		if values[j], err = in.assign(x, in.columns[j]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// assign converts a value to the type of column i.
func (in *insertion) assign(x operand, i int) (ir.Expr, error) {
	if x.Expr == nil {
		return in.defaultOf(i)
	}
	c := &in.rel.Schema.Columns[i]
	if !canCoerce(x.Type(), c.Type, builtin.Assignment) {
		return nil, in.errorAt(x.at, mismatch(c.Name, c.Type, "expression", x.Type()))
	}
	e, err := in.convert(x, c.Type, builtin.Assignment)
	if err != nil {
		return nil, err
	}
	return in.foldCasts(e), nil
}

func (in *insertion) fromQuery(n *ast.SelectStmt) (*ir.Query, error) {
	s, err := in.selectStmt(n)
	if err != nil {
		return nil, err
	}
	row := make([]operand, len(s.Targets))
	for j := range row {
		if j < len(in.columns) && isUnknown(s.Targets[j].Type) {
			e, err := in.convertBase(s.output(j), in.rel.Schema.Columns[in.columns[j]].Type, builtin.Assignment)
			if err != nil {
				return nil, err
			}
			s.setOutput(j, e)
		}
		row[j] = operand{s.Targets[j].Ref(), s.locations[j]}
	}
	values, err := in.assignRow(row)
	if err != nil {
		return nil, err
	}
	q, err := in.complete(&ir.Subselect{Query: s.Query}, values)
	if err != nil {
		return nil, err
	}
	if slices.EqualFunc(q.Targets, row, func(t ir.Target, x operand) bool { return t.Expr == x.Expr }) {
		return s.Query, nil
	}
	return q, nil
}
