package bind

import (
	"cmp"
	"context"
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

var inTriggerCondition = clause{name: "trigger WHEN conditions", noSubquery: "trigger WHEN condition"}

func (b *binder) createTrigger(n *ast.CreateTrigStmt) (ir.Statement, error) {
	rel, err := b.guardedRelation(n.Relation, lock.ShareRowExclusive, catalog.Needing(catalog.MayTrigger))
	if err != nil {
		return nil, err
	}
	t := &catalog.Trigger{
		Table: rel.OID, Name: n.Trigname, Args: identifiers(n.Args), Enabled: catalog.EnabledOnOrigin,
		Timing: catalog.Timing(n.Timing), Events: catalog.Events(n.Events), ForEachRow: n.Row,
		IsConstraint: n.Isconstraint, Deferrable: n.Deferrable, InitiallyDeferred: n.Initdeferred,
	}
	if err := cmp.Or(checkTriggerTable(t, rel), checkTriggerForm(t, n), nameTransitions(t, rel, n)); err != nil {
		return nil, err
	}
	if n.Constrrel != nil {
		from, err := b.guardedRelation(n.Constrrel, lock.AccessShare, catalog.Needing(catalog.MayTrigger))
		if err != nil {
			return nil, err
		}
		t.From = from.OID
	}
	if n.WhenClause != nil {
		if err := b.triggerCondition(t, rel, n.WhenClause); err != nil {
			return nil, err
		}
	}
	if t.Function, err = b.triggerFunction(n.Funcname); err != nil {
		return nil, err
	}
	for _, name := range identifiers(n.Columns) {
		switch id := rel.Column(name); {
		case id < 0:
			return nil, catalog.ErrNoColumn(rel, name)
		case slices.Contains(t.Columns, id):
			return nil, errCopyColumnTwice(name)
		default:
			t.Columns = append(t.Columns, id)
		}
	}
	return &ir.CreateTrigger{Trigger: t, Replace: n.Replace}, nil
}

func checkTriggerTable(t *catalog.Trigger, rel *catalog.Relation) error {
	var detail string
	switch {
	case rel.Kind == catalog.Table && t.Timing == catalog.InsteadOf:
		detail = "Tables cannot have INSTEAD OF triggers."
	case rel.Kind == catalog.Table:
		return nil
	case rel.Kind != catalog.View:
		return catalog.WrongKind(rel, `relation "%s" cannot have triggers`)
	case t.ForEachRow && t.Timing != catalog.InsteadOf:
		detail = "Views cannot have row-level BEFORE or AFTER triggers."
	case t.Events&catalog.OnTruncate != 0:
		detail = "Views cannot have TRUNCATE triggers."
	default:
		return nil
	}
	return pgerr.New(pgerr.WrongObjectType, `"%s" is a %s`, rel.Name, rel.Kind).WithDetail("%s", detail)
}

func checkTriggerForm(t *catalog.Trigger, n *ast.CreateTrigStmt) error {
	var message string
	switch {
	case t.ForEachRow && t.Events&catalog.OnTruncate != 0:
		message = "TRUNCATE FOR EACH ROW triggers are not supported"
	case t.Timing != catalog.InsteadOf:
		return nil
	case !t.ForEachRow:
		message = "INSTEAD OF triggers must be FOR EACH ROW"
	case n.WhenClause != nil:
		message = "INSTEAD OF triggers cannot have WHEN conditions"
	case len(n.Columns) > 0:
		message = "INSTEAD OF triggers cannot have column lists"
	default:
		return nil
	}
	return pgerr.New(pgerr.FeatureNotSupported, "%s", message)
}

// nameTransitions reads the REFERENCING clause.
func nameTransitions(t *catalog.Trigger, rel *catalog.Relation, n *ast.CreateTrigStmt) error {
	const invalid, unsupported = pgerr.InvalidObjectDefinition, pgerr.FeatureNotSupported
	for _, node := range n.TransitionRels {
		table := node.GetTriggerTransition()
		name, keyword, lacking, events := &t.OldTable, "OLD", catalog.OnInsert, "a DELETE or UPDATE"
		if table.IsNew {
			name, keyword, lacking, events = &t.NewTable, "NEW", catalog.OnDelete, "an INSERT or UPDATE"
		}
		switch {
		case !table.IsTable:
			return pgerr.New(unsupported, "ROW variable naming in the REFERENCING clause is not supported").
				WithHint("Use OLD TABLE or NEW TABLE for naming transition tables.")
		case rel.Kind == catalog.View:
			return pgerr.New(pgerr.WrongObjectType, `"%s" is a view`, rel.Name).WithDetail("Triggers on views cannot have transition tables.")
		case t.Timing != catalog.After:
			return pgerr.New(invalid, "transition table name can only be specified for an AFTER trigger")
		case t.Events&catalog.OnTruncate != 0:
			return pgerr.New(unsupported, "TRUNCATE triggers with transition tables are not supported")
		case t.Events&(t.Events-1) != 0:
			return pgerr.New(unsupported, "transition tables cannot be specified for triggers with more than one event")
		case len(n.Columns) > 0:
			return pgerr.New(unsupported, "transition tables cannot be specified for triggers with column lists")
		case t.Events == lacking:
			return pgerr.New(invalid, "%s TABLE can only be specified for %s trigger", keyword, events)
		case *name != "":
			return pgerr.New(invalid, "%s TABLE cannot be specified multiple times", keyword)
		}
		*name = table.Name
	}
	if t.OldTable != "" && t.OldTable == t.NewTable {
		return pgerr.New(invalid, "OLD TABLE name and NEW TABLE name cannot be the same")
	}
	return nil
}

func (b *binder) triggerFunction(nodes []*ast.Node) (catalog.OID, error) {
	name, err := b.dottedName(nodes, nowhere)
	if err != nil {
		return 0, err
	}
	wrongResult := pgerr.New(pgerr.InvalidObjectDefinition, "function %s must return type trigger", name)
	if mayBeBuiltin(name) && slices.ContainsFunc(builtin.Functions(name.Name), func(f *ir.Func) bool { return len(f.Args) == 0 }) {
		return 0, wrongResult
	}
	for _, f := range b.env.Catalog.Functions(name) {
		switch {
		case len(f.Inputs()) > 0:
		case f.Result != systype.Trigger:
			return 0, wrongResult
		default:
			return f.OID, nil
		}
	}
	if mayBeBuiltin(name) && chars.HasWord("suppress_redundant_updates_trigger tsvector_update_trigger tsvector_update_trigger_column", name.Name) {
		return 0, pgerr.Unsupported("function %s", name.Name)
	}
	return 0, pgerr.New(pgerr.UndefinedFunction, "function %s() does not exist", name)
}

// triggerCondition binds WHEN as a query over the table twice, so that its canonical
// SQL follows changes to the table as a view's does.
func (b *binder) triggerCondition(t *catalog.Trigger, rel *catalog.Relation, node *ast.Node) error {
	defer func(outer *scope, env Env, params []sqltype.Type) { b.scope, b.env, b.params = outer, env, params }(b.scope, b.env, b.params)
	b.env.Function, b.env.InferParams, b.params = nil, false, nil
	s := b.pushScope()
	old, next := b.newScan(rel, "old"), b.newScan(rel, "new")
	for _, scan := range [...]*ir.TableScan{old, next} {
		it, err := b.newItem(scan.Alias, scan.Columns, nil)
		if err != nil {
			return err
		}
		it.relation, it.aliased = rel, true
		s.visible = append(s.visible, expose(it)...)
	}
	condition, err := b.condition(inTriggerCondition, node, "WHEN")
	if err != nil {
		return err
	}
	for _, m := range b.mentions {
		isThis := func(c ir.Column) bool { return c.ID == m.ref.Column.ID }
		if refusal := checkTriggerReference(t, rel, slices.IndexFunc(next.Columns, isThis)); refusal != nil {
			return b.errorAt(m.at, refusal)
		}
	}
	q := &ir.Query{From: &ir.Join{Left: old, Right: next}, Targets: []ir.Target{b.newTarget("when", condition)}}
	t.When, t.Uses = deparse.Query(q), deparse.Dependencies(q)
	return nil
}

// checkTriggerReference judges a reference to a column of NEW or, if id is negative, to one of OLD.
func checkTriggerReference(t *catalog.Trigger, rel *catalog.Relation, id int) *pgerr.Error {
	const code = pgerr.InvalidObjectDefinition
	switch {
	case !t.ForEachRow:
		return pgerr.New(code, "statement trigger's WHEN condition cannot reference column values")
	case id < 0 && t.Events&catalog.OnInsert != 0:
		return pgerr.New(code, "INSERT trigger's WHEN condition cannot reference OLD values")
	case id >= 0 && t.Events&catalog.OnDelete != 0:
		return pgerr.New(code, "DELETE trigger's WHEN condition cannot reference NEW values")
	case id >= 0 && t.Timing == catalog.Before && rel.Rules[id].Generated != "":
		return pgerr.New(code, "BEFORE trigger's WHEN condition cannot reference NEW generated columns").
			WithDetail(`Column "%s" is a generated column.`, rel.Schema.Columns[id].Name)
	}
	return nil
}

// TriggerCondition binds a trigger's WHEN, as the only target of a query that joins the
// old row, on the left, with the new.
func TriggerCondition(ctx context.Context, env Env, t *catalog.Trigger) (*ir.Query, error) {
	q, _, err := BoundTriggerCondition(ctx, env, t)
	return q, err
}

// BoundTriggerCondition is TriggerCondition with what evaluating it needs, given the rows.
func BoundTriggerCondition(ctx context.Context, env Env, t *catalog.Trigger) (q *ir.Query, bound *ir.Bound, err error) {
	defer work.Recover(&err)
	b := newBinder(ctx, env, &parse.Statement{Text: t.When})
	defer b.enterStored()()
	node, err := parseStored(t.When)
	if err != nil {
		return nil, nil, err
	}
	if q, err = b.query(node); err != nil {
		return nil, nil, err
	}
	rows := q.From.(*ir.Join)
	rows.Left.(*ir.TableScan).Alias, rows.Right.(*ir.TableScan).Alias = "old", "new"
	b.relations = slices.DeleteFunc(b.relations, func(use ir.Use) bool { return use.Relation.OID == t.Table })
	bound, err = b.finish(nil)
	return q, bound, err
}

// enablements has the forms of ALTER TABLE that act on triggers.
var enablements = map[ast.AlterTableType]catalog.Enablement{
	ast.AlterTableType_AT_EnableTrig:        catalog.EnabledOnOrigin,
	ast.AlterTableType_AT_EnableTrigAll:     catalog.EnabledOnOrigin,
	ast.AlterTableType_AT_EnableTrigUser:    catalog.EnabledOnOrigin,
	ast.AlterTableType_AT_EnableAlwaysTrig:  catalog.EnabledAlways,
	ast.AlterTableType_AT_EnableReplicaTrig: catalog.EnabledOnReplica,
	ast.AlterTableType_AT_DisableTrig:       catalog.Disabled,
	ast.AlterTableType_AT_DisableTrigAll:    catalog.Disabled,
	ast.AlterTableType_AT_DisableTrigUser:   catalog.Disabled,
}

func enableTriggers(c *ast.AlterTableCmd) *ir.EnableTriggers {
	all := c.Subtype == ast.AlterTableType_AT_EnableTrigAll || c.Subtype == ast.AlterTableType_AT_DisableTrigAll
	return &ir.EnableTriggers{Name: c.Name, Enabled: enablements[c.Subtype], ForeignKeys: all}
}

// triggerName reads the name of a trigger, which is that of its table and then its own.
func (b *binder) triggerName(n objectSyntax) (o ir.ObjectName, err error) {
	o.Class = ir.TriggerClass
	if n.relation != nil {
		o.Trigger = n.node.GetString_().GetSval()
		o.Name, err = b.name(n.relation)
		return o, err
	}
	parts := n.node.GetList().GetItems()
	o.Trigger = lastName(parts)
	o.Name, err = b.objectName(parts[:len(parts)-1], "relation")
	return o, err
}

// transition returns the transition table that a name stands for, if any.
func (b *binder) transition(r *ast.RangeVar) ir.Transition {
	switch {
	case r.Schemaname != "" || b.stored:
	case r.Relname == b.env.Transitions.Old:
		return ir.OldRows
	case r.Relname == b.env.Transitions.New:
		return ir.NewRows
	}
	return ir.NoTransition
}

// fromTransition reads a transition table as a WITH query whose rows are given.
func (b *binder) fromTransition(r *ast.RangeVar) (fromItem, error) {
	rel, shape := b.env.Transitions.Relation, new(ir.Query)
	for _, id := range rel.LiveColumns() {
		c := &rel.Schema.Columns[id]
		shape.Targets = append(shape.Targets, b.newTarget(c.Name, ir.Null(c.Type)))
	}
	// The binding holds only for triggers on this table, which its lock records.
	b.relations = append(b.relations, ir.Use{Relation: rel, Mode: lock.AccessShare})
	name := aliasOr(r.Alias, r.Relname)
	q := b.project(b.scanCTE(&ir.CTE{Name: r.Relname, Query: shape, Transition: b.transition(r)}))
	f, err := b.show(&ir.Subselect{Query: q, Alias: name, With: true}, q.Columns(), name, r.Alias)
	if err == nil {
		f.exposures[0].relation, f.exposures[0].aliased = rel, true
	}
	return f, err
}
