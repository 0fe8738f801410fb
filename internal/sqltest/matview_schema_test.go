package sqltest

import (
	"fmt"
	"slices"

	"github.com/barge/barge/internal/sqlgen"
)

// These are the steps of TestRandomIncrementalViews that change the schema.

func (r *viewRun) createView(a *actor) {
	materialized := r.IntN(5) > 0
	v := &modelView{View: r.sql.View(materialized), materialized: materialized, incremental: r.IntN(12) > 0}
	r.views = append(r.views, v)
	if !materialized {
		r.do(a, v.Name, "CREATE VIEW "+v.Name+" AS "+v.Query)
		return
	}
	sql := fmt.Sprintf("CREATE MATERIALIZED VIEW %s %sWITH (incremental = %v) AS %s", v.Name, oneOf(r, "", "", "", "USING heap ", "USING hybrid "), v.incremental, v.Query)
	r.do(a, v.Name, sql+oneOf(r, "", "", "", " WITH NO DATA; REFRESH MATERIALIZED VIEW "+v.Name))
	r.checkRefresh(a, v)
}

// alterView runs alone, since a definition does not belong to a snapshot.
func (r *viewRun) alterView(a *actor) {
	r.settle()
	v := oneOf(r, r.views...)
	switch n := r.IntN(5); {
	case n == 0 && len(r.views) < mostViews:
		r.createView(a)
	case !v.materialized:
		v.View = r.sql.Narrowed(v.View)
		r.do(a, v.Name, "CREATE OR REPLACE VIEW "+v.Name+" AS "+v.Query)
		r.record(a, event{relation: v.Name, replaces: true})
	case n == 1:
		v.View, v.unheld = r.sql.Narrowed(v.View), len(r.events)
		r.do(a, v.Name, fmt.Sprintf("CALL barge.replace_matview('%s', $$%s$$)", v.Name, v.Query))
		r.checkRefresh(a, v)
	case n == 2:
		v.unheld = len(r.events)
		r.do(a, v.Name, fmt.Sprintf("REFRESH MATERIALIZED VIEW %s WITH NO DATA; REFRESH MATERIALIZED VIEW %[1]s", v.Name))
		r.checkRefresh(a, v)
	case n == 3:
		r.do(a, v.Name, "ALTER MATERIALIZED VIEW "+v.Name+" RESET (incremental)")
		r.write(a)
		r.vacuum(a)
		r.do(a, v.Name, "ALTER MATERIALIZED VIEW "+v.Name+" SET (incremental = true)")
		v.incremental, v.unheld = true, len(r.events)
	default:
		r.do(a, v.Name, fmt.Sprintf("BEGIN; %s; ROLLBACK", oneOf(r, "DROP MATERIALIZED VIEW "+v.Name+" CASCADE", "ALTER MATERIALIZED VIEW "+v.Name+" RESET (incremental)")))
	}
}

func (r *viewRun) alterTable(a *actor) {
	table := oneOf(r, r.sql.Tables()...)
	if !a.open && r.IntN(2) == 0 {
		if sql, added := r.sql.AddColumn(table); r.do(a, "", sql) {
			added()
		}
		return
	}
	if !r.do(a, "", "TRUNCATE "+table) {
		return
	}
	r.record(a, event{relation: table, replaces: true})
	if r.IntN(3) == 0 {
		r.refresh(a)
	}
	r.change(a, table, r.sql.Load(table))
}

func (r *viewRun) index(a *actor) {
	// Only the first transaction may hold the locks for long.
	if a.open && r.commits > 1 {
		return
	}
	if len(r.indexes) > 0 && r.IntN(4) == 0 {
		if name := oneOf(r, r.indexes...); r.do(a, "", "DROP INDEX "+name) {
			r.indexes = slices.DeleteFunc(r.indexes, func(other string) bool { return other == name })
		}
		return
	}
	name, on, view := fmt.Sprint("i", len(r.log)), oneOf(r, r.sql.Tables()...), sqlgen.View{}
	if v := r.someView(a); v != nil && r.IntN(2) == 0 {
		on, view = v.Name, v.View
	}
	if sql := r.sql.Index(name, on, view); sql != "" && r.do(a, view.Name, sql) {
		r.indexes = append(r.indexes, name)
	}
}
