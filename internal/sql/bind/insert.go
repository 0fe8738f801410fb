package bind

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// insertion is the new rows of an INSERT or a MERGE, being bound.
type insertion struct {
	*binder
	rel      *catalog.Relation
	names    []*ast.Node
	override ast.OverridingKind
	// columns has the index in the table of the column that each value goes to.
	columns []int
	// refusal, if set, is the error for more values than columns, up to width of them:
	// the next column of a view cannot be assigned.
	refusal error
	width   int
	// given is the number of values in each row.
	given int
	// parts has the place in its column of each value that is not the whole of it.
	parts map[int]*part
	// defaults has the default of each column, once a value has asked for it.
	defaults []ir.Expr
}

func (b *binder) insert(n *ast.InsertStmt) (ir.Statement, error) {
	d, err := b.writable("INSERT", catalog.OnInsert, n.WithClause, n.Relation)
	if err != nil {
		return nil, err
	}
	in, err := b.newInsertion(&d, n.Cols, n.Override)
	if err != nil {
		return nil, err
	}
	q, err := in.source(n.SelectStmt.GetSelectStmt())
	if err != nil {
		return nil, err
	}
	in.needToInsert(&d)
	if n.OnConflictClause == nil && n.ReturningClause == nil && d.rel.Kind == catalog.Table && !slices.Contains(d.checks(), true) {
		return &ir.Insert{Relation: d.rel, Query: q}, nil
	}
	c, err := b.newChange(d, n.Relation)
	if err != nil {
		return nil, err
	}
	insertFrom(c.Change, q)
	b.scope.visible = expose(c.target)
	if err := c.onConflict(n.OnConflictClause); err != nil {
		return nil, err
	}
	if err := c.returning(n.ReturningClause); err != nil {
		return nil, err
	}
	return c.Change, c.throughViews()
}

// insertFrom makes c insert the rows of a query.
func insertFrom(c *ir.Change, q *ir.Query) {
	values := make([]ir.Expr, len(q.Targets))
	for i, t := range q.Targets {
		values[i] = t.Ref()
	}
	c.Source, c.Actions = &ir.Subselect{Query: q}, []ir.Action{{Match: ir.SourceOnly, Kind: ir.DoInsert, Values: values}}
}

func (b *binder) newInsertion(d *destination, names []*ast.Node, override ast.OverridingKind) (*insertion, error) {
	rel := d.withDefaults()
	all := rel.Schema.Columns
	in := &insertion{
		binder: b, rel: rel, names: names, override: override,
		columns: make([]int, 0, len(all)), defaults: make([]ir.Expr, len(all)),
	}
	for j, node := range names {
		t := node.GetResTarget()
		named := d.named.Column(t.Name)
		if named < 0 {
			return nil, b.errorAt(t.Location, catalog.ErrNoColumn(d.named, t.Name))
		}
		i, err := d.column(named)
		switch earlier := slices.Index(in.columns, i); {
		case err != nil:
			return nil, err
		case earlier >= 0 && names[earlier].GetResTarget().Name != t.Name:
			return nil, errAssignedTwice(all[i].Name)
		case earlier >= 0 && (len(t.Indirection) == 0 || in.parts[earlier] == nil):
			return nil, b.failAt(t.Location, pgerr.DuplicateColumn, `column "%s" specified more than once`, t.Name)
		case len(t.Indirection) > 0:
			if err := in.addPart(j, t, all[i].Type); err != nil {
				return nil, err
			}
		}
		in.columns = append(in.columns, i)
	}
	if len(names) == 0 {
		in.takeAll(d)
	}
	return in, nil
}

// takeAll lists the columns of the named relation, as far as they can be assigned.
func (in *insertion) takeAll(d *destination) {
	for id, c := range d.named.Schema.Columns {
		if c.Dropped {
			continue
		}
		if in.width++; in.refusal != nil {
			continue
		}
		switch i, err := d.column(id); {
		case err != nil:
			in.refusal = err
		case len(d.layers) > 0 && slices.Contains(in.columns, i):
			in.refusal = errAssignedTwice(in.rel.Schema.Columns[i].Name)
		default:
			in.columns = append(in.columns, i)
		}
	}
}

func errAssignedTwice(column string) error {
	return pgerr.New(pgerr.SyntaxError, `multiple assignments to same column "%s"`, column)
}

func (in *insertion) addPart(j int, target *ast.ResTarget, t sqltype.Type) (err error) {
	if in.parts == nil {
		in.parts = map[int]*part{}
	}
	defer func(outer clause) { in.scope.clause = outer }(in.scope.clause)
	in.scope.clause = clause{name: "INSERT"}
	in.parts[j], err = in.partOf(target.Name, t, target.Indirection, target.Location)
	return err
}

// valueType returns the type that value j of a row is assigned to.
func (in *insertion) valueType(j int) sqltype.Type {
	if p := in.parts[j]; p != nil {
		return p.t
	}
	return in.rel.Schema.Columns[in.columns[j]].Type
}

func (in *insertion) source(n *ast.SelectStmt) (*ir.Query, error) {
	switch {
	case n == nil:
		return in.complete(nil, nil)
	case !isPlainValues(n):
		return in.fromQuery(n)
	case len(n.ValuesLists) > 1:
		return in.fromRows(n.ValuesLists)
	}
	row, err := in.row(inOnlyRow, n.ValuesLists[0].GetList().Items, true)
	if err != nil {
		return nil, err
	}
	values, err := in.assignRow(row)
	if err != nil {
		return nil, err
	}
	return in.complete(nil, values)
}

// complete returns the query that computes every column of the table.
func (in *insertion) complete(from ir.Source, values []ir.Expr) (*ir.Query, error) {
	row, err := in.fullRow(values)
	if err != nil {
		return nil, err
	}
	q := &ir.Query{From: from, Targets: make([]ir.Target, 0, len(row))}
	for i := range in.rel.Schema.Columns {
		if c := &in.rel.Schema.Columns[i]; !c.Dropped {
			q.Targets = append(q.Targets, in.newTarget(c.Name, row[len(q.Targets)]))
		}
	}
	return q, nil
}

// fullRow returns an expression for each live column: values for the columns
// given, and defaults for the others.
func (in *insertion) fullRow(values []ir.Expr) (_ []ir.Expr, err error) {
	columns := in.rel.Schema.Columns
	exprs := make([]ir.Expr, len(columns))
	for j, e := range values {
		i := in.columns[j]
		if p := in.parts[j]; p == nil {
			exprs[i] = e
		} else if exprs[i], err = in.replace(cmp.Or[ir.Expr](exprs[i], ir.Null(withoutDomain(columns[i].Type))), p.steps, e); err != nil {
			return nil, err
		}
	}
	for i, e := range exprs {
		switch {
		case columns[i].Dropped:
		case e == nil:
			exprs[i], err = in.defaultOf(i)
		case in.parts != nil:
			exprs[i], err = in.coerce(e, columns[i].Type, builtin.Assignment)
		}
		if err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(exprs, func(e ir.Expr) bool { return e == nil }), nil
}

func (in *insertion) defaultOf(i int) (_ ir.Expr, err error) {
	if in.defaults[i] == nil {
		in.defaults[i], err = in.columnDefault(in.rel, i)
	}
	return in.defaults[i], err
}

func (in *insertion) checkWidth(row []operand) error {
	in.given = len(row)
	if len(row) > len(in.columns) && len(row) <= in.width {
		return in.refusal
	}
	if len(row) > len(in.columns) {
		return in.failAt(row[len(in.columns)].at, pgerr.SyntaxError, "INSERT has more expressions than target columns")
	}
	if len(row) < len(in.names) {
		return in.failAt(in.names[len(row)].GetResTarget().Location, pgerr.SyntaxError, "INSERT has more target columns than expressions")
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
		if values[j], err = in.assign(x, j); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// assign converts value j of a row to its type.
func (in *insertion) assign(x operand, j int) (e ir.Expr, err error) {
	i := in.columns[j]
	switch {
	case in.parts[j] != nil:
		e, err = in.assignToPart(x, in.parts[j])
	case x.Expr == nil:
		return in.defaultOf(i)
	default:
		e, err = in.assignTo(x, &in.rel.Schema.Columns[i])
	}
	switch {
	case err != nil:
		return nil, err
	case in.ignores(i):
		return in.defaultOf(i)
	case !in.refuses(i):
		return e, nil
	}
	refusal := errComputed(in.rel, i, `cannot insert a non-DEFAULT value into column "%s"`)
	if in.rel.Rules[i].Generated == "" {
		refusal = refusal.WithHint("Use OVERRIDING SYSTEM VALUE to override.")
	}
	return nil, refusal
}

// ignores reports whether column i takes its default whatever value is given.
func (in *insertion) ignores(i int) bool {
	return in.override == ast.OverridingKind_OVERRIDING_USER_VALUE && in.rel.Rules[i].Identity != catalog.NoIdentity
}

// refuses reports whether giving a value for column i is an error, unless it is
// ignored.
func (in *insertion) refuses(i int) bool {
	rules := &in.rel.Rules[i]
	return isComputed(rules) && (rules.Generated != "" || in.override != ast.OverridingKind_OVERRIDING_SYSTEM_VALUE)
}

func (in *insertion) fromQuery(n *ast.SelectStmt) (*ir.Query, error) {
	s, err := in.selectStmt(n)
	if err != nil {
		return nil, err
	}
	row := make([]operand, len(s.Targets))
	for j := range row {
		if j < len(in.columns) && isUnknown(s.Targets[j].Type) {
			e, err := in.convertBase(s.output(j), in.valueType(j), builtin.Assignment)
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
