package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// A destination is where the changes of a statement go. A write to a simple view is
// bound as one to the relation below it, whose rows the statement sees through the view.
type destination struct {
	verb string
	// named is what the statement names. rel is a table, or a view with INSTEAD OF triggers.
	named, rel *catalog.Relation
	// layers has the views between the two, from named down.
	layers []layer
}

// A layer is a simple view.
type layer struct {
	view  *catalog.Relation
	query *ast.SelectStmt
	// below is what it selects from, and sources has the id there of each column, or -1.
	below   *catalog.Relation
	sources []int
	// unreadable is set if its query could not be run, which matters only to a statement that
	// reads its columns.
	unreadable error
}

// destinationOf goes down through simple views for some kinds of change.
func (b *binder) destinationOf(verb string, events catalog.Events, named *catalog.Relation) (d destination, err error) {
	d = destination{verb: verb, named: named, rel: named}
	for d.rel.Kind == catalog.View {
		lacking := slices.DeleteFunc([]catalog.Events{catalog.OnInsert, catalog.OnUpdate, catalog.OnDelete}, func(e catalog.Events) bool {
			return events&e == 0 || d.rel.HasRowTrigger(catalog.InsteadOf, e)
		})
		if len(lacking) == 0 {
			break
		}
		l, err := b.layerOf(d.rel, verb, lacking[0])
		if err != nil {
			return d, err
		}
		if d.rel.HasRowTrigger(catalog.InsteadOf, events) {
			return d, pgerr.New(pgerr.FeatureNotSupported, `cannot merge into view "%s"`, d.rel.Name).
				WithDetail("MERGE is not supported for views with INSTEAD OF triggers for some actions but not all.").
				WithHint("To enable merging into the view, either provide a full set of INSTEAD OF triggers or drop the existing INSTEAD OF triggers.")
		}
		d.layers, d.rel = append(d.layers, l), l.below
	}
	return d, nil
}

// layerOf locks what a view selects from, or says why an event cannot go there.
func (b *binder) layerOf(view *catalog.Relation, verb string, event catalog.Events) (l layer, err error) {
	var q *ir.Query
	unreadable := b.aside(func() { q, err = b.storedQuery(view) })
	if err != nil {
		return l, err
	}
	if reason := whyNotSimple(q, event != catalog.OnDelete); reason != "" {
		return l, errNotUpdatable(view, verb, event).WithDetail("%s", reason)
	}
	defer b.enterStored()()
	node, err := parseStored(view.Query)
	if err != nil {
		return l, err
	}
	l = layer{view: view, query: node.GetSelectStmt(), sources: columnSources(q), unreadable: unreadable}
	l.below, err = b.relation(l.query.FromClause[0].GetRangeVar(), lock.RowExclusive)
	return l, err
}

// column returns the id in rel of a column of named, if it can be assigned.
func (d *destination) column(id int) (int, error) {
	for _, l := range d.layers {
		if l.sources[id] < 0 {
			action := map[string]string{"INSERT": "insert into", "UPDATE": "update", "MERGE": "merge into"}[d.verb]
			return 0, pgerr.New(pgerr.FeatureNotSupported, `cannot %s column "%s" of view "%s"`, action, l.view.Schema.Columns[id].Name, l.view.Name).
				WithDetail("View columns that are not columns of their base relation are not updatable.")
		}
		id = l.sources[id]
	}
	return id, nil
}

// withDefaults returns rel with the defaults that an INSERT uses: for each column, that
// of the first view to have one.
func (d *destination) withDefaults() *catalog.Relation {
	if len(d.layers) == 0 {
		return d.rel
	}
	rel := d.rel.Clone()
	for i := len(d.layers) - 1; i >= 0; i-- {
		lower := destination{layers: d.layers[i:]}
		for id, rules := range d.layers[i].view.Rules {
			if rules.Default == "" {
				continue
			}
			if column, err := lower.column(id); err == nil && !isComputed(&rel.Rules[column]) {
				rel.Rules[column].Default = rules.Default
			}
		}
	}
	return rel
}

// checks reports for each layer whether new rows must meet its condition.
func (d *destination) checks() []bool {
	checked, cascaded := make([]bool, len(d.layers)), false
	for i, l := range d.layers {
		option := l.view.CheckOption()
		cascaded = cascaded || option == "cascaded"
		checked[i] = (cascaded || option != "") && l.query.WhereClause != nil
	}
	return checked
}

// seenThrough returns a row of rel as named shows it, and the condition of each layer on
// that row, nil if it has none. source is the row's scan, or nil.
func (b *binder) seenThrough(d *destination, fields []field, source ir.Source) (_ []field, conditions []ir.Expr, err error) {
	conditions = make([]ir.Expr, len(d.layers))
	for i, l := range slices.Backward(d.layers) {
		if fields, conditions[i], err = b.bindLayer(l, fields, source); err != nil {
			return nil, nil, err
		}
		source = nil
	}
	return fields, conditions, nil
}

func (b *binder) bindLayer(l layer, below []field, source ir.Source) (fields []field, condition ir.Expr, err error) {
	defer b.enterStored()()
	defer func(mentions int) { b.mentions = b.mentions[:mentions] }(len(b.mentions))
	b.reader = b.readerWithin(l.view)
	alias := l.query.FromClause[0].GetRangeVar().Alias.GetAliasname()
	b.scope.visible = expose(&item{name: alias, fields: below, relation: l.below, aliased: true, source: source, scope: b.scope})
	for i, c := range l.view.Schema.Columns {
		x, err := b.exprIn(inTargets, l.query.TargetList[i].GetResTarget().Val)
		if err != nil {
			return nil, nil, err
		}
		e, err := b.convert(x, c.Type, builtin.Assignment)
		if err != nil {
			return nil, nil, err
		}
		fields = append(fields, field{name: c.Name, position: i + 1, expr: e})
	}
	if l.query.WhereClause != nil {
		condition, err = b.condition(inWhere, l.query.WhereClause, "WHERE")
	}
	return fields, condition, err
}

// throughViews keeps a bound change to the rows that the views show, and adds their
// check options.
func (c changing) throughViews() error {
	if len(c.layers) == 0 {
		return nil
	}
	for i, condition := range c.conditions {
		if condition == nil || c.Verb == "INSERT" {
			continue
		}
		if c.layers[i].view.IsSecurityBarrier() {
			c.On = behind(condition, c.On)
		}
		c.On = both(condition, c.On)
		for j := range c.Actions {
			if a := &c.Actions[j]; a.Match == ir.TargetOnly {
				a.Condition = both(condition, a.Condition)
			}
		}
	}
	checked := c.checks()
	if !slices.Contains(checked, true) || c.Verb == "DELETE" {
		return nil
	}
	columns, row := c.newRow("new")
	_, conditions, err := c.seenThrough(&c.destination, row.fields, nil)
	c.Checked = columns
	for i := len(conditions) - 1; i >= 0; i-- {
		if checked[i] {
			c.Checks = append(c.Checks, ir.ViewCheck{View: c.layers[i].view.Name, Condition: conditions[i]})
		}
	}
	return err
}

// blankMissing makes the computed columns of a view NULL, as the others are, in the old
// version of an inserted row and the new version of a deleted one.
func (c changing) blankMissing(before, after *item) {
	if len(c.layers) == 0 {
		return
	}
	before.fields = slices.Clone(before.fields)
	inserted := &ir.Is{Arg: c.Target.RowID.Ref(), Test: ir.IsNull}
	for i, f := range before.fields {
		if t := f.expr.Type(); !isA[*ir.Ref](f.expr) {
			before.fields[i].expr = &ir.Case{Whens: []ir.When{{Cond: inserted, Then: ir.Null(t)}}, Else: f.expr, T: t}
			if c.Verb == "DELETE" {
				after.fields[i].expr = ir.Null(t)
			}
		}
	}
}

// both returns x AND y, where y may be nil.
func both(x, y ir.Expr) ir.Expr {
	if y == nil {
		return x
	}
	return &ir.Logic{Op: ir.And, Args: []ir.Expr{x, y}}
}

// behind keeps the parts of a condition that could leak values from the rows that fail a barrier.
func behind(barrier, condition ir.Expr) ir.Expr {
	if and, ok := condition.(*ir.Logic); ok && and.Op == ir.And {
		return ir.MapChildren(and, func(e ir.Expr) ir.Expr { return behind(barrier, e) })
	}
	if condition == nil || !ir.MayLeak(condition) {
		return condition
	}
	return &ir.Case{Whens: []ir.When{{Cond: barrier, Then: condition}}, Else: ir.Null(condition.Type()), T: condition.Type()}
}

// viewRows returns the rows of a view with INSTEAD OF triggers, under the columns of
// its scan. They have no ids, so RowID only tells them from padding.
func (b *binder) viewRows(scan *ir.TableScan) (ir.Source, error) {
	source, columns, err := b.scan(scan.Relation, scan.Alias)
	if err != nil {
		return nil, err
	}
	q := &ir.Query{From: source}
	for i, c := range columns {
		q.Targets = append(q.Targets, ir.Target{Column: scan.Columns[i], Expr: c.Ref()})
	}
	q.Targets = append(q.Targets, ir.Target{Column: scan.RowID, Expr: ir.Int(scan.RowID.Type, 1)})
	return &ir.Subselect{Query: q}, nil
}
