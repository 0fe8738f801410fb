package sysview

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/spell"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

type trigger struct {
	*catalog.Trigger
	table relation
}

func triggers(s *Source, objects []catalog.Object) []trigger {
	return each(ofType[*catalog.Trigger](s, objects), func(t *catalog.Trigger) trigger { return trigger{t, s.relation(t.Table)} })
}

// constraintTrigger is the kind of the constraint that a constraint trigger also is.
const constraintTrigger catalog.ConstraintKind = 't'

// constraintID is zero for an ordinary trigger.
func (t trigger) constraintID() catalog.OID { return choose(t.IsConstraint, partID(t.OID, 0), 0) }

func (t trigger) constraint() constraint {
	return constraint{Constraint: &catalog.Constraint{
		OID: t.constraintID(), Table: t.Table, Namespace: t.table.Namespace, Name: t.Name, Kind: constraintTrigger,
		Deferrable: t.Deferrable, InitiallyDeferred: t.InitiallyDeferred, Validated: true,
	}}
}

func (t trigger) level() string { return choose(t.ForEachRow, "ROW", "STATEMENT") }

// events lists them in PostgreSQL's order.
func (t trigger) events() []catalog.Events {
	all := []catalog.Events{catalog.OnInsert, catalog.OnDelete, catalog.OnUpdate, catalog.OnTruncate}
	return slices.DeleteFunc(all, func(e catalog.Events) bool { return t.Events&e == 0 })
}

func defineTriggers() {
	transition := func(name string, value func(trigger) string) column[trigger] {
		return optional(name, systype.Name, func(_ *Source, t trigger) string { return value(t) })
	}
	define(view[trigger]{oid: triggerCatalog, name: "pg_trigger", rows: triggers, keys: []string{"oid", "tgrelid"}, columns: []column[trigger]{
		oid("oid", trigger.ID),
		oid("tgrelid", func(t trigger) catalog.OID { return t.Table }),
		noID[trigger]("tgparentid"),
		identifier("tgname", func(_ *Source, t trigger) string { return t.Name }),
		oid("tgfoid", func(t trigger) catalog.OID { return t.Function }),
		number("tgtype", sqltype.Int2, func(t trigger) int { return int(t.Timing) | int(t.Events) | choose(t.ForEachRow, 1, 0) }),
		letter("tgenabled", func(t trigger) catalog.Enablement { return t.Enabled }),
		never[trigger]("tgisinternal"),
		oid("tgconstrrelid", func(t trigger) catalog.OID { return t.From }),
		noID[trigger]("tgconstrindid"),
		oid("tgconstraint", trigger.constraintID),
		flag("tgdeferrable", func(t trigger) bool { return t.Deferrable }),
		flag("tginitdeferred", func(t trigger) bool { return t.InitiallyDeferred }),
		number("tgnargs", sqltype.Int2, func(t trigger) int { return len(t.Args) }),
		numbers("tgattr", systype.Int2Vector, func(t trigger) []int { return each(t.Columns, func(id int) int { return id + 1 }) }),
		cheap("tgargs", sqltype.Bytea, func(_ *Source, t trigger, out *vector.Vector) {
			out.AppendString(strings.Join(append(slices.Clip(t.Args), ""), "\x00"))
		}),
		nodeTree("tgqual", func(t trigger) string { return t.When }),
		transition("tgoldtable", func(t trigger) string { return t.OldTable }),
		transition("tgnewtable", func(t trigger) string { return t.NewTable }),
	}})
	provideText("pg_get_triggerdef", 1, func(c call) (string, error) {
		if t, ok := c.Catalog.Object(c.id(0)).(*catalog.Trigger); ok {
			return c.speller(1).trigger(trigger{t, c.relation(t.Table)})
		}
		return "", nil
	}, systype.Oid, sqltype.Bool)
	defineStandardTriggers()
}

func (p speller) trigger(t trigger) (string, error) {
	events := each(t.events(), func(e catalog.Events) string {
		return e.String() + choose(e == catalog.OnUpdate && len(t.Columns) > 0, " OF "+strings.Join(columnNames(t.table, t.Columns), ", "), "")
	})
	words := []string{
		choose(t.IsConstraint, "CREATE CONSTRAINT TRIGGER", "CREATE TRIGGER"), quote(t.Name), t.Timing.String(),
		strings.Join(events, " OR "), "ON", p.tableName(t.table),
	}
	add := func(wanted bool, more ...string) {
		if wanted {
			words = append(words, more...)
		}
	}
	add(t.From != 0, "FROM", builtin.RelationName(p.Catalog, t.From))
	add(t.IsConstraint, choose(t.Deferrable, "DEFERRABLE", "NOT DEFERRABLE"), "INITIALLY", choose(t.InitiallyDeferred, "DEFERRED", "IMMEDIATE"))
	add(t.HasTransitions(), "REFERENCING")
	add(t.OldTable != "", "OLD TABLE AS", quote(t.OldTable))
	add(t.NewTable != "", "NEW TABLE AS", quote(t.NewTable))
	add(true, "FOR EACH", t.level())
	condition, err := p.triggerCondition(t)
	add(condition != "", "WHEN", "("+condition+")")
	return strings.Join(append(words, p.triggerAction(t)), " "), err
}

// triggerCondition gives nothing if there is none.
func (p speller) triggerCondition(t trigger) (string, error) {
	if t.When == "" {
		return "", nil
	}
	q, err := bind.TriggerCondition(p.Names.Ctx, p.env, t.Trigger)
	if err != nil {
		return "", err
	}
	return p.Over(q.From, q.Targets[0].Expr), nil
}

func (s *Source) triggerAction(t trigger) string {
	return "EXECUTE FUNCTION " + spell.Function(s.Catalog, s.Catalog.FunctionByID(t.Function)) + "(" + strings.Join(each(t.Args, chars.QuoteText), ", ") + ")"
}

// firing is a trigger with one of its events. The standard has no TRUNCATE.
type firing struct {
	trigger
	event catalog.Events
}

func firings(s *Source, objects []catalog.Object) (rows []firing) {
	for _, t := range triggers(s, objects) {
		for _, e := range t.events() {
			if e != catalog.OnTruncate && !s.isOthers(t.table.Namespace) {
				rows = append(rows, firing{t, e})
			}
		}
	}
	return rows
}

// order counts from 1 among the triggers that fire at the same moment.
func (f firing) order() (n int) {
	for _, t := range f.table.Triggers {
		n += choose(t.Name <= f.Name && t.Timing == f.Timing && t.ForEachRow == f.ForEachRow && t.Events&f.event != 0, 1, 0)
	}
	return n
}

func defineStandardTriggers() {
	define(view[firing]{oid: 13560, name: "triggers", rows: firings, keys: []string{"event_object_table"}, columns: layout(`
		trigger_catalog trigger_schema trigger_name event_manipulation event_object_catalog event_object_schema event_object_table
		action_order action_condition action_statement action_orientation action_timing action_reference_old_table
		action_reference_new_table action_reference_old_row action_reference_new_row created:time_stamp`, slices.Concat(
		fullName("trigger", func(_ *Source, f firing) (catalog.OID, string) { return f.table.Namespace, f.Name }),
		relationName("event_object", func(f firing) relation { return f.table }),
		[]column[firing]{
			characters("event_manipulation", func(f firing) string { return f.event.String() }),
			identifier("event_object_table", func(_ *Source, f firing) string { return f.table.Name }),
			number("action_order", sqltype.Int4, firing.order),
			definitionText("action_condition", sqltype.Varchar, func(p speller, f firing) (string, error) { return p.triggerCondition(f.trigger) }),
			optional("action_statement", sqltype.Varchar, func(s *Source, f firing) string { return s.triggerAction(f.trigger) }),
			characters("action_orientation", firing.level),
			characters("action_timing", func(f firing) string { return f.Timing.String() }),
			optional("action_reference_old_table", systype.Name, func(_ *Source, f firing) string { return f.OldTable }),
			optional("action_reference_new_table", systype.Name, func(_ *Source, f firing) string { return f.NewTable }),
		})...)})
}
