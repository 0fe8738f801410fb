package bind

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// whyNotSimple says why a view with a query cannot pass writes on, or returns nothing.
// With assigns, it must have a column to assign.
func whyNotSimple(q *ir.Query, assigns bool) string {
	returnsSet := func(t ir.Target) bool { return ir.Contains(t.Expr, ir.ReturnsSet) }
	var views string
	switch _, isSetOp := q.From.(*ir.SetOp); {
	case q.Distinct:
		views = "containing DISTINCT"
	case len(q.GroupBy) > 0 || q.Sets != nil:
		views = "containing GROUP BY"
	case q.Having != nil:
		views = "containing HAVING"
	case isSetOp:
		views = "containing UNION, INTERSECT, or EXCEPT"
	case len(q.With) > 0 || isWithQuery(q.From):
		views = "containing WITH"
	case q.Limit != nil || q.Offset != nil:
		views = "containing LIMIT or OFFSET"
	case q.Grouped:
		views = "that return aggregate functions"
	case len(q.Windows) > 0:
		views = "that return window functions"
	case slices.ContainsFunc(q.Targets, returnsSet) || slices.ContainsFunc(q.Hidden, returnsSet):
		views = "that return set-returning functions"
	case isSample(q.From):
		views = "containing TABLESAMPLE"
	case relationOf(q.From) == nil:
		views = "that do not select from a single table or view"
	case assigns && !slices.ContainsFunc(columnSources(q), func(id int) bool { return id >= 0 }):
		views = "that have no updatable columns"
	default:
		return ""
	}
	return "Views " + views + " are not automatically updatable."
}

func isWithQuery(s ir.Source) bool {
	sub, ok := s.(*ir.Subselect)
	return ok && sub.With
}

func isSample(s ir.Source) bool {
	_, ok := s.(*ir.Sample)
	return ok
}

// relationOf returns the table or the view that a source is, or nil.
func relationOf(s ir.Source) *catalog.Relation {
	switch s := s.(type) {
	case *ir.TableScan:
		if s.Relation.Kind == catalog.Table {
			return s.Relation
		}
	case *ir.Subselect:
		return s.View
	}
	return nil
}

// columnSources returns for each column of a query over one relation the id of the column
// that it shows, or -1.
func columnSources(q *ir.Query) []int {
	below := q.From.Output()
	if scan, ok := q.From.(*ir.TableScan); ok {
		below = scan.Columns
	}
	sources := make([]int, len(q.Targets))
	for i, t := range q.Targets {
		ref, ok := t.Expr.(*ir.Ref)
		sources[i] = slices.IndexFunc(below, func(c ir.Column) bool { return ok && c.ID == ref.Column.ID })
	}
	return sources
}

func errNotUpdatable(view *catalog.Relation, verb string, event catalog.Events) *pgerr.Error {
	words := map[catalog.Events][2]string{
		catalog.OnInsert: {"insert into", "inserting into"}, catalog.OnUpdate: {"update", "updating"}, catalog.OnDelete: {"delete from", "deleting from"},
	}[event]
	err := pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot %s view "%s"`, words[0], view.Name)
	if verb == "MERGE" {
		return err.WithHint("To enable %s the view using MERGE, provide an INSTEAD OF %s trigger.", words[1], event)
	}
	return err.WithHint("To enable %s the view, provide an INSTEAD OF %s trigger.", words[1], event)
}

// checkCheckable refuses a check option for a view with a query that is not simple.
func checkCheckable(q *ir.Query) error {
	if reason := whyNotSimple(q, true); reason != "" {
		return pgerr.New(pgerr.FeatureNotSupported, "WITH CHECK OPTION is supported only on automatically updatable views").WithHint("%s", reason)
	}
	return nil
}

// ViewUpdatability reports whether writes to a view reach a table without the help of
// triggers, and which of its columns they can assign.
func ViewUpdatability(ctx context.Context, env Env, view *catalog.Relation) (columns []bool, updatable bool, err error) {
	columns = make([]bool, len(view.Schema.Columns))
	var d destination
	for rel := view; rel.Kind == catalog.View; {
		q, err := ViewQuery(ctx, env, rel)
		if err != nil || whyNotSimple(q, false) != "" {
			return columns, false, err
		}
		d.layers, rel = append(d.layers, layer{view: rel, sources: columnSources(q)}), relationOf(q.From)
	}
	for id := range columns {
		_, refusal := d.column(id)
		columns[id] = refusal == nil
	}
	return columns, true, nil
}
