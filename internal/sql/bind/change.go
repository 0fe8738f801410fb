package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// changing is an ir.Change being bound.
type changing struct {
	*binder
	*ir.Change
	destination
	// target is the named relation as names see it, and base has the columns of rel.
	target *item
	base   []field
	// conditions has that of each view on the row as it was, or nil.
	conditions []ir.Expr
}

// change binds an INSERT, UPDATE, DELETE or MERGE.
func (b *binder) change(node *ast.Node) (ir.Statement, error) {
	defer func(outer *scope) { b.scope = outer }(b.scope)
	switch n := node.Node.(type) {
	case *ast.Node_InsertStmt:
		return b.insert(n.InsertStmt)
	case *ast.Node_UpdateStmt:
		return b.update(n.UpdateStmt)
	case *ast.Node_DeleteStmt:
		return b.delete(n.DeleteStmt)
	}
	return b.mergeInto(node.GetMergeStmt())
}

// changeCTE binds a statement that changes rows for another to read.
func (b *binder) changeCTE(name string, node *ast.Node) (*ir.CTE, error) {
	statement, err := b.change(node)
	if err != nil {
		return nil, err
	}
	c, ok := statement.(*ir.Change)
	if !ok {
		insert := statement.(*ir.Insert)
		c = &ir.Change{Verb: "INSERT", Target: b.newScan(insert.Relation, insert.Relation.Name)}
		b.rowID(c.Target)
		insertFrom(c, insert.Query)
	}
	return &ir.CTE{Name: name, Change: c}, nil
}

// writable finds and locks the relation that a statement changes, after its WITH
// clause, and starts the statement's scope.
func (b *binder) writable(verb string, events catalog.Events, with *ast.WithClause, r *ast.RangeVar) (d destination, err error) {
	if err := b.with(with); err != nil {
		return d, err
	}
	b.pushScope()
	if b.transition(r) != ir.NoTransition {
		return d, pgerr.New(pgerr.FeatureNotSupported, `relation "%s" cannot be the target of a modifying statement`, r.Relname)
	}
	rel, err := b.relation(r, lock.RowExclusive)
	switch {
	case err != nil:
		return d, err
	case rel.Kind == catalog.IndexRelation:
		return d, b.errorAt(r.Location, errNotReadable(rel))
	case rel.Kind == catalog.Table || rel.Kind == catalog.View:
		return b.destinationOf(verb, events, rel)
	case verb == "MERGE":
		return d, pgerr.New(pgerr.FeatureNotSupported, `cannot execute MERGE on relation "%s"`, rel.Name).
			WithDetail("This operation is not supported for %ss.", rel.Kind)
	}
	return d, pgerr.New(pgerr.WrongObjectType, `cannot change %s "%s"`, rel.Kind, rel.Name)
}

func errNotReadable(index *catalog.Relation) *pgerr.Error {
	return pgerr.New(pgerr.WrongObjectType, `cannot open relation "%s"`, index.Name).
		WithDetail("This operation is not supported for indexes.")
}

func (b *binder) newChange(d destination, r *ast.RangeVar) (c changing, err error) {
	scan, err := b.tableScan(d.rel, aliasOr(r.Alias, d.named.Name))
	if err != nil {
		return c, err
	}
	it, err := b.newItem(scan.Alias, scan.Columns, nil)
	if err != nil {
		return c, err
	}
	b.rowID(scan)
	c = changing{binder: b, Change: &ir.Change{Verb: d.verb, Target: scan}, destination: d, target: it, base: it.fields}
	it.relation, it.aliased, it.changed = d.named, r.Alias != nil, true
	if d.named.Kind == catalog.Table {
		it.source = scan
		c.conceal(it)
		return c, nil
	}
	var source ir.Source
	if d.rel.Kind == catalog.Table {
		source = scan
	} else if d.verb != "INSERT" {
		if c.ViewRows, err = b.viewRows(scan); err != nil {
			return c, err
		}
	}
	it.fields, c.conditions, err = b.seenThrough(&d, c.base, source)
	c.conceal(it)
	return c, err
}

// startChange binds what UPDATE and DELETE have in common.
func (b *binder) startChange(event catalog.Events, with *ast.WithClause, r *ast.RangeVar, from []*ast.Node, where *ast.Node) (c changing, err error) {
	d, err := b.writable(event.String(), event, with, r)
	if err != nil {
		return c, err
	}
	if c, err = b.newChange(d, r); err != nil {
		return c, err
	}
	s := b.scope
	s.visible = []exposure{{item: c.target, byName: true, byColumn: true, lateralOnly: true, barred: true}}
	if c.Source, err = b.from(from); err != nil {
		return c, err
	}
	s.visible[0].barred = false
	switch {
	case where.GetCurrentOfExpr() != nil && d.named.Kind == catalog.View:
		err = pgerr.Unsupported("WHERE CURRENT OF on a view")
	case where.GetCurrentOfExpr() != nil:
		b.currentOf(c.Target, where.GetCurrentOfExpr().CursorName)
	case where != nil:
		c.On, err = b.condition(inWhere, where, "WHERE")
	}
	return c, err
}

func (b *binder) update(n *ast.UpdateStmt) (ir.Statement, error) {
	c, err := b.startChange(catalog.OnUpdate, n.WithClause, n.Relation, n.FromClause, n.WhereClause)
	if err != nil {
		return nil, err
	}
	if err := c.returning(n.ReturningClause); err != nil {
		return nil, err
	}
	action, err := c.set(n.TargetList)
	if err != nil {
		return nil, err
	}
	c.Actions = []ir.Action{action}
	return c.Change, c.throughViews()
}

func (b *binder) delete(n *ast.DeleteStmt) (ir.Statement, error) {
	c, err := b.startChange(catalog.OnDelete, n.WithClause, n.Relation, n.UsingClause, n.WhereClause)
	if err != nil {
		return nil, err
	}
	c.Actions = []ir.Action{{Kind: ir.DoDelete}}
	b.needToWrite(&c.destination, catalog.MayDelete, noColumns)
	if err := c.returning(n.ReturningClause); err != nil {
		return nil, err
	}
	return c.Change, c.throughViews()
}

// anotherRow is newRow as the named relation shows it.
func (c changing) anotherRow(name string) (columns []ir.Column, it *item, err error) {
	columns, it = c.newRow(name)
	it.fields, _, err = c.seenThrough(&c.destination, it.fields, nil)
	c.conceal(it)
	return columns, it, err
}

// newRow shows, under a name, a new column for each of the table's.
func (c changing) newRow(name string) ([]ir.Column, *item) {
	columns := make([]ir.Column, len(c.base))
	it := &item{name: name, fields: slices.Clone(c.base), relation: c.named, aliased: true, scope: c.scope}
	for i, f := range it.fields {
		columns[i] = c.newColumn(f.name, f.expr.Type())
		it.fields[i].expr = columns[i].Ref()
		c.origins[columns[i].ID] = origin{c.scope, it, f.name}
	}
	return columns, it
}

// returning binds a RETURNING clause, which may be nil. There the table's own
// name stands for the row that the statement leaves.
func (c changing) returning(n *ast.ReturningClause) (err error) {
	if n == nil {
		return nil
	}
	s, visible := c.scope, c.scope.visible
	defer func() { s.visible = visible }()
	var result, after *item
	if c.Result, result, err = c.anotherRow(c.target.name); err != nil {
		return err
	}
	if c.New, after, err = c.anotherRow("new"); err != nil {
		return err
	}
	result.aliased = c.target.aliased
	switch c.Verb {
	case "DELETE":
		result.source = c.target.source
	case "INSERT":
		result.replaced, _ = c.target.source.(*ir.TableScan)
	}
	s.visible = slices.Clone(visible)
	s.visible[slices.IndexFunc(visible, func(e exposure) bool { return e.item == c.target })].item = result
	before := &item{name: "old", fields: c.target.fields, relation: c.named, aliased: true, concealed: c.target.concealed, source: c.target.source, scope: s}
	c.blankMissing(before, after)
	if err := c.exposeVersions(n.Options, before, after); err != nil {
		return err
	}
	list := &selection{Query: &ir.Query{}}
	if err := c.targets(inReturning, list, n.Exprs); err != nil {
		return err
	}
	if len(list.Targets) == 0 {
		return c.failAt(n.Exprs[0].GetResTarget().Location, pgerr.SyntaxError, "RETURNING must have at least one column")
	}
	c.Returning = list.Targets
	return c.typeOutputs(list)
}

// exposeVersions names the old and the new row. A name that the user has not
// chosen gives way to any item that has it.
func (c changing) exposeVersions(options []*ast.Node, before, after *item) error {
	s := c.scope
	taken := func(name string) bool {
		return slices.ContainsFunc(s.visible, func(e exposure) bool { return e.byName && e.name == name })
	}
	unnamed := []*item{before, after}
	for _, node := range options {
		o, it, keyword := node.GetReturningOption(), before, "OLD"
		if o.Option == ast.ReturningOptionKind_RETURNING_OPTION_NEW {
			it, keyword = after, "NEW"
		}
		i := slices.Index(unnamed, it)
		switch {
		case i < 0:
			return c.failAt(o.Location, pgerr.SyntaxError, "%s cannot be specified multiple times", keyword)
		case taken(o.Value):
			return c.failAt(o.Location, pgerr.DuplicateAlias, `table name "%s" specified more than once`, o.Value)
		}
		it.name, unnamed = o.Value, slices.Delete(unnamed, i, i+1)
		s.visible = append(s.visible, exposure{item: it, byName: true})
	}
	for _, it := range unnamed {
		if !taken(it.name) {
			s.visible = append(s.visible, exposure{item: it, byName: true})
		}
	}
	return nil
}
