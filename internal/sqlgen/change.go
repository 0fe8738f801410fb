package sqlgen

import (
	"fmt"
	"slices"
	"strings"
)

// Setup returns the statements that make a schema and its rows, in an empty database.
func (g *Generator) Setup() (statements []Statement) {
	sql := slices.Clone(preamble)
	for i, rows := range []int{8, 20, 45, g.random.IntN(3) * 60} {
		t := &table{name: fmt.Sprintf("t%d", i), columns: []column{{"k", kindNamed("small")}, {"s", kindNamed("text")}}}
		for range 3 + g.random.IntN(5) {
			t.columns = append(t.columns, column{g.name("c"), pick(g, kinds)})
		}
		sql = append(sql, g.create(t))
		for range g.random.IntN(3) {
			sql = append(sql, g.index(t))
		}
		if rows > 0 {
			sql = append(sql, g.insert(t, rows))
		}
		g.tables = append(g.tables, t)
	}
	for _, form := range triggers {
		sql = append(sql, g.fill(form))
	}
	if g.chance(40) {
		sql = append(sql, g.setUpLarge()...)
	}
	base := g.tables[2]
	view := &table{name: "v", view: true, columns: []column{{"k", kindNamed("small")}, {"x", g.kind()}, {"y", g.kind()}}}
	sql = append(sql, g.within(base.columns, func() string {
		return fmt.Sprintf("CREATE VIEW v (id, k, x, y) AS SELECT id, k, %s, %s FROM t2 WHERE id < 9 OR %s",
			g.expr(view.columns[1].kind, 2), g.expr(view.columns[2].kind, 2), g.fill("{bool}"))
	}))
	g.tables = append(g.tables, view)
	for _, s := range sql {
		statements = append(statements, Statement{SQL: s})
	}
	return statements
}

var triggers = list(`CREATE TRIGGER noted {BEFORE|AFTER} INSERT OR UPDATE OR DELETE ON t1 FOR EACH ROW EXECUTE FUNCTION note() ;;
	CREATE TRIGGER moved {BEFORE|AFTER} UPDATE {|OF k} ON t2 FOR EACH ROW WHEN (OLD.k {<|IS DISTINCT FROM} NEW.k) EXECUTE FUNCTION note() ;;
	CREATE TRIGGER tallied AFTER {INSERT|UPDATE} ON {t0|t1|t2} REFERENCING NEW TABLE changed EXECUTE FUNCTION tally() ;;
	CREATE TRIGGER mourned AFTER {UPDATE|DELETE} ON {t0|t1|t2} REFERENCING OLD TABLE changed EXECUTE FUNCTION tally()`)

func (g *Generator) create(t *table) string {
	definitions := []string{"id int PRIMARY KEY"}
	for _, c := range t.columns {
		declared := c.kind.sql
		if c.kind.declared != nil && g.chance(25) {
			declared = pick(g, c.kind.declared)
		}
		definitions = append(definitions, c.name+" "+declared)
	}
	return fmt.Sprintf("CREATE TABLE %s (%s)", t.name, strings.Join(definitions, ", "))
}

func (g *Generator) index(t *table) string {
	columns := slices.DeleteFunc(slices.Clone(t.columns), func(c column) bool { return c.kind.unordered })
	return fmt.Sprintf("CREATE INDEX ON %s (%s)%s", t.name, g.several(2, func() string { return pick(g, columns).name + g.direction() }), g.maybe(15, " WHERE k > 1"))
}

func (g *Generator) row(t *table, id int) string {
	values := []string{fmt.Sprint(id)}
	for _, c := range t.columns {
		values = append(values, g.literal(c.kind))
	}
	return "(" + strings.Join(values, ", ") + ")"
}

func (g *Generator) insert(t *table, rows int) string {
	values := make([]string, rows)
	for i := range values {
		t.lastID++
		values[i] = g.row(t, t.lastID)
	}
	return "INSERT INTO " + t.name + " VALUES " + strings.Join(values, ", ")
}

// Next returns a query, or some changes followed by reads of what they have changed.
func (g *Generator) Next() []Statement {
	if g.chance(94) {
		s := g.query()
		if !s.MayFail && g.chance(8) {
			return g.stored(s.SQL)
		}
		return []Statement{s}
	}
	t := pick(g, g.tables[:4])
	var statements []Statement
	if g.large != nil && g.chance(8) {
		return g.bulkChange()
	}
	if g.chance(10) {
		statements = append(statements, g.convert(t))
	}
	for _, sql := range g.changes(t) {
		statements = append(statements, Statement{SQL: sql})
	}
	return append(statements, Statement{SQL: "SELECT * FROM " + t.name, Query: true},
		Statement{SQL: "SELECT what, count(*), sum(id) FROM audit GROUP BY 1", Query: true})
}

// redefine makes a view anew from its own definition. PostgreSQL cannot read all of its own:
// it leaves a column of USING unqualified even where that is ambiguous.
const redefine = `DO $$ BEGIN IF to_regclass('kept') IS NOT NULL THEN EXECUTE 'CREATE OR REPLACE VIEW kept AS ' || pg_get_viewdef('kept'); END IF; END $$`

// stored runs a query from the form in which the catalog keeps it, or from a function.
func (g *Generator) stored(query string) []Statement {
	query = "SELECT whole::text FROM (" + query + ") whole"
	if g.chance(60) {
		statements := []Statement{{SQL: "CREATE OR REPLACE VIEW kept AS " + query}}
		if g.chance(50) {
			statements = append(statements, Statement{SQL: redefine, BargeOnly: true})
		}
		return append(statements, Statement{SQL: "TABLE kept", Query: true}, Statement{SQL: "DROP VIEW kept"})
	}
	body := pick(g, list(`sql BEGIN ATOMIC %s; END ;; plpgsql AS $f$ BEGIN RETURN QUERY %s; END $f$ ;;
		plpgsql AS $f$ DECLARE line text; BEGIN FOR line IN %s LOOP RETURN NEXT line; END LOOP; END $f$`))
	return []Statement{
		{SQL: "CREATE FUNCTION kept() RETURNS SETOF text LANGUAGE " + fmt.Sprintf(body, query)}, {SQL: "SELECT kept()", Query: true}, {SQL: "DROP FUNCTION kept"},
	}
}

func (g *Generator) convert(t *table) Statement {
	return Statement{SQL: "ALTER TABLE " + t.name + g.fill(" SET ACCESS METHOD {heap|hybrid}"), BargeOnly: true}
}

// assigned returns an expression that fits a column. Text and arrays are kept from
// growing without end.
func (g *Generator) assigned(c column) string {
	switch e := g.expr(c.kind, 1); c.kind.name {
	case "text":
		return "left(" + e + ", 12)"
	case "small", "int", "big", "bool", "float", "time", "uuid", "inet", "mood":
		return e
	}
	return g.leaf(c.kind)
}

func (g *Generator) changes(t *table) []string {
	g.nesting = 1
	own := []column{{t.name + ".id", kindNamed("int")}}
	for _, c := range t.columns {
		own = append(own, column{t.name + "." + c.name, c.kind})
	}
	target, other := pick(g, t.columns), g.scan()
	set := func(scope []column) string {
		return target.name + " = " + g.within(scope, func() string { return g.assigned(target) })
	}
	where := g.within(own, g.condition)
	both := slices.Concat(own, other.columns)
	returning := g.maybe(50, " RETURNING old.k, new."+target.name)
	update := fmt.Sprintf("UPDATE %s SET %s WHERE %s%s", t.name, set(own), where, returning)
	remove := fmt.Sprintf("DELETE FROM %s WHERE id %% 7 = %d AND %s%s", t.name, g.random.IntN(7), where, returning)
	switch g.random.IntN(21) {
	case 0, 1:
		return []string{g.insert(t, 1+g.random.IntN(4))}
	case 2:
		return []string{remove}
	case 3:
		return []string{fmt.Sprintf("UPDATE %s SET %s FROM %s WHERE %s = %[1]s.id + 1", t.name, set(both), other.sql, other.ids[0])}
	case 4:
		return []string{fmt.Sprintf("INSERT INTO %s VALUES %s ON CONFLICT (id) DO UPDATE SET %s = excluded.%[3]s WHERE %s", t.name,
			g.row(t, 1+g.random.IntN(max(t.lastID, 1))), target.name, where), g.skipID(t)}
	case 5:
		return []string{fmt.Sprintf("MERGE INTO %s USING %s ON %s = %[1]s.id WHEN MATCHED AND %[1]s.id %% 9 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET %[4]s "+
			"WHEN NOT MATCHED AND %[3]s <= %[5]d THEN INSERT (id, k) VALUES (%[3]s, 1)", t.name, other.sql, other.ids[0], set(both), t.lastID)}
	case 6:
		return []string{"BEGIN", update, "SAVEPOINT s", remove, g.fill("{ROLLBACK TO s|RELEASE s}"), g.fill("{COMMIT|ROLLBACK}")}
	case 7:
		added := column{g.name("c"), pick(g, kinds)}
		t.columns = append(t.columns, added)
		return []string{fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s %s DEFAULT %s", t.name, added.name, added.kind.sql, g.literal(added.kind))}
	case 8:
		return []string{g.alter(t)}
	case 9:
		return []string{pick(g, []string{g.index(t), "VACUUM " + t.name, "VACUUM FULL " + t.name, "ANALYZE " + t.name})}
	case 10:
		what := pick(g, list("TABLE ;; VIEW ;; MATERIALIZED VIEW"))
		shape := g.shape()
		return []string{fmt.Sprintf("CREATE %s made (%s) AS %s", what, strings.Join(list("a ;; b ;; c ;; d")[:len(shape)], ", "), g.keyed(shape)), "TABLE made", "DROP " + what + " made"}
	case 11:
		return []string{
			fmt.Sprintf("PREPARE p (int) AS SELECT id FROM %s WHERE k = $1 OR %s", t.name, where), "EXECUTE p(" + g.literal(kindNamed("small")) + ")", "DEALLOCATE p",
			"BEGIN", "DECLARE c SCROLL CURSOR FOR SELECT * FROM " + t.name + " ORDER BY id", "FETCH 3 c", g.fill("FETCH {PRIOR|LAST|RELATIVE 2|BACKWARD 2} c"), "COMMIT",
		}
	case 12:
		return []string{g.fill("UPDATE v SET k = {1|2|NULL} WHERE id {=|>} {2|5|30} RETURNING *"), g.fill("DELETE FROM v WHERE id = {11|17|30}"), "TABLE t2"}
	case 13:
		return []string{fmt.Sprintf("CALL shift('%s', %d%s)", t.name, g.random.IntN(5), g.maybe(50, ", total => 7"))}
	case 14:
		return []string{fmt.Sprintf("DO $$ DECLARE n int; BEGIN UPDATE %s SET %s WHERE %s; GET DIAGNOSTICS n = ROW_COUNT; IF n %% 3 = 1 THEN RAISE 'undo'; END IF; "+
			"INSERT INTO audit VALUES (n, 'kept'); EXCEPTION WHEN raise_exception THEN INSERT INTO audit VALUES (n, SQLERRM); END $$", t.name, set(own), where)}
	case 15:
		return []string{fmt.Sprintf("WITH gone AS (DELETE FROM %s USING %s WHERE %s = %[1]s.id * 2 AND %[4]s RETURNING %[1]s.id) INSERT INTO audit SELECT id, 'gone' FROM gone",
			t.name, other.sql, other.ids[0], g.within(both, g.condition))}
	case 17:
		return []string{g.fill(pick(g, list(`SET timezone = '{UTC|America/New_York|Asia/Kolkata}' ;; SET intervalstyle = {postgres|iso_8601|sql_standard} ;;
			SET datestyle = '{ISO|SQL, DMY|German}'`)))}
	case 18:
		// Both must also agree on whether the expression is immutable. It has no literals,
		// since PostgreSQL asks that only of what is left once constants are folded.
		e := "NULL::"
		for strings.Contains(e, "NULL::") || strings.Contains(e, "'::") {
			e = g.within(t.columns, func() string { return g.flatKeys([]*kind{g.keyKind()})[0] })
		}
		return []string{
			fmt.Sprintf("CREATE INDEX computed ON %s ((%s))", t.name, e), update, fmt.Sprintf("SELECT id FROM %s ORDER BY %s, id LIMIT 1", t.name, e), "DROP INDEX computed",
		}
	case 16:
		values := []string{fmt.Sprintf("%s + %d", other.ids[0], t.lastID)}
		for _, c := range t.columns {
			values = append(values, g.within(other.columns, func() string { return g.assigned(c) }))
		}
		t.lastID += 5
		return []string{fmt.Sprintf("INSERT INTO %s SELECT %s FROM %s WHERE %s <= 5", t.name, strings.Join(values, ", "), other.sql, other.ids[0])}
	}
	return []string{update}
}

// skipID keeps later rows clear of an id that an upsert may have taken.
func (g *Generator) skipID(t *table) string {
	t.lastID++
	return "SELECT count(*) FROM " + t.name
}

// alter renames, drops or retypes a column. The view depends on those of its own table.
func (g *Generator) alter(t *table) string {
	last := &t.columns[len(t.columns)-1]
	old := last.name
	switch n := g.random.IntN(3); {
	case n == 0 || t == g.tables[2] || len(t.columns) < 4:
		if len(t.columns) == 2 {
			return "ANALYZE " + t.name
		}
		last.name = g.name("c")
		return fmt.Sprintf("ALTER TABLE %s RENAME %s TO %s", t.name, old, last.name)
	case n == 1:
		t.columns = t.columns[:len(t.columns)-1]
		return fmt.Sprintf("ALTER TABLE %s DROP %s", t.name, old)
	}
	last.kind = kindNamed("text")
	return fmt.Sprintf("ALTER TABLE %s ALTER %s DROP DEFAULT, ALTER %[2]s TYPE text USING left(%[2]s::text, 12)", t.name, old)
}
