package sqlgen

import (
	"fmt"
	"slices"
	"strings"
)

// setUpLarge makes a table that fills many blocks, and more than a small memory limit.
// Its columns u and w have few rows for each value, and w is wide.
func (g *Generator) setUpLarge() []string {
	t := &table{name: "large", lastID: 3000 + g.random.IntN(3000), columns: []column{{"k", kindNamed("small")}, {"s", kindNamed("text")}}}
	for range 3 {
		t.columns = append(t.columns, column{g.name("c"), pick(g, kinds)})
	}
	values := []string{"i"}
	for _, c := range t.columns {
		// Long runs of a value give blocks narrow bounds.
		value := g.fill("CASE i {* 7|/ 3|/ 400|* i / 5} % 11")
		for i := range 11 {
			value += fmt.Sprintf(" WHEN %d THEN %s", i, g.literal(c.kind))
		}
		values = append(values, value+" END")
	}
	create := strings.TrimSuffix(g.create(t), ")") + ", u int, w text)"
	g.large, t.columns = t, append(t.columns, column{"u", kindNamed("int")})
	return []string{
		create,
		fmt.Sprintf("INSERT INTO large SELECT %s, nullif(i * 7919 %% 4001, i %% 3), repeat(md5((i * 13 %% 3001)::text), 9) FROM generate_series(1, %d) i",
			strings.Join(values, ", "), t.lastID),
		g.index(t), "ANALYZE large",
	}
}

// bulkForms read the large table as a and b, with $a and $b for conditions on them.
// PostgreSQL runs each in about linear time.
var bulkForms = list(`SELECT a.id, b.id, a.w < b.w FROM large a {|LEFT|RIGHT|FULL} JOIN large b ON {a.u = b.id|a.w = b.w|a.u = b.u AND a.k = b.k} AND $b ;;
	SELECT b.k, count(*), min(a.w), max(b.w) FROM large a {|LEFT|RIGHT} JOIN large b ON a.w = b.w AND a.id {<|<>} b.id WHERE $a GROUP BY 1 ;;
	SELECT a.id FROM large a WHERE {|NOT} EXISTS (SELECT FROM large b WHERE {b.w = a.w|b.id = a.u} AND b.id {<>|>} a.id AND $b) AND $a ;;
	SELECT a.id, a.w IN (SELECT b.w FROM large b WHERE $b) FROM large a WHERE a.u {|NOT} IN (SELECT b.id * 2 FROM large b WHERE $b) ;;
	SELECT a.id, (SELECT {count(*)|max(b.w)|sum(b.k)} FROM large b WHERE b.id = a.u AND $b) FROM large a WHERE $a ;;
	SELECT a.id, c.* FROM large a {|LEFT} JOIN LATERAL (SELECT b.k, b.w FROM large b WHERE b.id = a.u AND $b LIMIT 1) c ON true ;;
	SELECT t2.id, (SELECT {count(*)|min(b.u)} FROM large b WHERE {b.k = t2.k|b.u = t2.id|b.s = t2.s}) FROM t2 ;;
	SELECT t0.id, b.w FROM t0 {|LEFT} JOIN large b ON b.id = t0.id * 50 + t0.k AND $b WHERE {|NOT} EXISTS (SELECT FROM large a WHERE a.id = t0.id * 99 AND $a) ;;
	SELECT a.w, a.k FROM large a WHERE $a {UNION|INTERSECT|EXCEPT} {|ALL} SELECT b.w, b.k FROM large b WHERE $b ;;
	SELECT a.w, count({|DISTINCT} a.k), sum(a.u), array_agg(a.id ORDER BY a.id DESC) FROM large a WHERE $a GROUP BY {a.w|ROLLUP (a.w)|a.w, a.s} ;;
	SELECT a.k, count(DISTINCT a.w), md5(string_agg(a.w, '' ORDER BY a.w)), mode() WITHIN GROUP (ORDER BY a.w) FROM large a WHERE $a GROUP BY 1 ;;
	SELECT DISTINCT ON (a.w) a.* FROM large a WHERE $a ORDER BY a.w, a.id {|DESC} ;;
	SELECT a.id, lag(a.w, 700) OVER o, sum(a.u) OVER (o ROWS {900|UNBOUNDED} PRECEDING), ntile(7) OVER o FROM large a WHERE $a WINDOW o AS (ORDER BY a.w, a.id) ;;
	WITH c AS MATERIALIZED (SELECT * FROM large a WHERE $a) SELECT x.id, y.id FROM c x JOIN c y ON x.w = y.w`)

// bulk returns a query of the large table, and whether its rows have a fixed order.
func (g *Generator) bulk() (sql string, ordered bool) {
	g.nesting = 0
	from := g.scanOf(g.large)
	switch g.random.IntN(10) {
	case 0:
		return g.grouped(from), false
	case 1:
		return g.windowed(from, from.ids[0]+g.fill(" {/ 40|% 97}")), false
	case 2:
		g.nesting = 1
		small := g.scanOf(g.tables[0])
		return g.over(source{sql: from.sql + g.fill(" {|LEFT} JOIN ") + small.sql + " ON " + g.link(from.columns, small.columns), columns: slices.Concat(from.columns, small.columns)},
			func() (string, string) { return g.flat(func() string { return g.several(3, g.aggregate) }), "" }), false
	case 3:
		return g.over(from, func() (string, string) {
			return "*", " ORDER BY " + g.fill("{T}") + g.direction() + ", id" + g.maybe(50, " LIMIT 10", " LIMIT 5 OFFSET 2500")
		}), true
	}
	return strings.NewReplacer("$a", g.largeCondition("a"), "$b", g.largeCondition("b")).Replace(g.fill(pick(g, bulkForms))), false
}

func (g *Generator) largeCondition(alias string) string {
	if g.chance(50) {
		return alias + g.fill(".id {>|<>} {100|700}")
	}
	var scope []column
	for _, c := range g.large.columns {
		scope = append(scope, column{alias + "." + c.name, c.kind})
	}
	return g.within(scope, g.condition)
}

// bulkChange writes to many rows of the large table, and reads it.
func (g *Generator) bulkChange() []Statement {
	g.nesting = 0
	change := g.convert(g.large)
	if where := g.largeCondition("a"); g.chance(80) {
		change = Statement{SQL: strings.ReplaceAll(g.fill(pick(g, list(`UPDATE large a SET k = id % 5, u = u + 1 WHERE id % {2|9} = 0 AND $a ;;
			DELETE FROM large a WHERE u % 17 = {0|5|9} AND $a ;; UPDATE large a SET s = b.s FROM large b WHERE b.id = a.u AND $a ;; VACUUM {|FULL} large`))), "$a", where)}
	}
	return []Statement{change, {SQL: "SELECT md5(a::text) FROM large a", Query: true}}
}
