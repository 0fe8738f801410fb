package sqlgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// source is a FROM clause.
type source struct {
	sql     string
	columns []column
	// ids tell its rows apart. They are missing if some item has none.
	ids []string
}

func (g *Generator) scan() source { return g.scanOf(pick(g, g.tables)) }

func (g *Generator) scanOf(t *table) source {
	alias := g.name("r")
	s := source{sql: t.name + " " + alias, columns: []column{{alias + ".id", kindNamed("int")}}, ids: []string{alias + ".id"}}
	for _, c := range t.columns {
		s.columns = append(s.columns, column{alias + "." + c.name, c.kind})
	}
	if !t.view {
		// Any share between would depend on how the rows are stored.
		s.sql += g.maybe(3, g.fill(" TABLESAMPLE {SYSTEM|BERNOULLI} ({100|100|100|0})"))
	}
	s.columns = append(s.columns, g.wholeRow(alias)...)
	return s
}

// wholeRow now and then returns an expression over all of a row, to serve as a column.
func (g *Generator) wholeRow(alias string) []column {
	if !g.chance(12) {
		return nil
	}
	form, k, _ := strings.Cut(pick(g, list("(%s::text)=text ;; to_jsonb(%s)=jsonb ;; row_to_json(%s)=json ;; (%s IS NULL)=bool ;; (%s IS NOT NULL)=bool")), "=")
	return []column{{fmt.Sprintf(form, alias), kindNamed(k)}}
}

// link returns a condition between two lists of columns, usually an equality.
func (g *Generator) link(a, b []column) string {
	for range 20 {
		if x, y := pick(g, a), pick(g, b); x.kind == y.kind && x.kind.name != "bool" && !x.kind.unordered {
			return x.name + " = " + y.name
		}
	}
	return g.within(a, func() string { return g.expr(kindNamed("small"), 0) }) + " = " + g.within(b, func() string { return g.expr(kindNamed("small"), 0) })
}

// derived returns a subquery in FROM.
func (g *Generator) derived(lateral []column) source {
	alias, shape := g.name("d"), g.shape()
	var s source
	var names []string
	for i, k := range shape {
		names = append(names, "c"+strconv.Itoa(i))
		s.columns = append(s.columns, column{alias + "." + names[i], k})
	}
	g.nesting--
	s.sql = fmt.Sprintf("(%s) %s (%s)", g.within(lateral, func() string { return g.keyed(shape) }), alias, strings.Join(names, ", "))
	g.nesting++
	s.columns = append(s.columns, g.wholeRow(alias)...)
	return s
}

func (g *Generator) shape() []*kind {
	shape := []*kind{kindNamed("small")}
	for g.chance(50) && len(shape) < 4 {
		shape = append(shape, g.keyKind())
	}
	return shape
}

func (g *Generator) function(lateral []column) source {
	alias := g.name("f")
	call, k, _ := strings.Cut(pick(g, list(`unnest({ints})=int ;; unnest({texts})=text ;; generate_series(1, {small})=int ;; string_to_table({text}, ',')=text ;;
		jsonb_array_elements(jsonb_build_array({jsonb}, 1))=jsonb ;; generate_subscripts({ints}, 1)=int ;; countdown({small})=int ;;
		ROWS FROM (unnest({ints}), generate_series(1, 2))=int ;; json_array_elements(json_build_array({json}))=json`)), "=")
	call = g.within(lateral, func() string { return g.flat(func() string { return g.fill(call) }) })
	return source{sql: call + " WITH ORDINALITY " + alias + " (v)", columns: []column{{alias + ".v", kindNamed(k)}, {alias + ".ordinality", kindNamed("big")}}}
}

// outer now and then returns the columns in scope, for use elsewhere than in WHERE.
func (g *Generator) outer() []column {
	if g.chance(25) {
		return g.scope
	}
	return nil
}

// from returns a FROM clause of up to so many items, which are all tables if plain is set.
func (g *Generator) from(items int, plain bool) source {
	s := g.scan()
	if !plain && g.nesting > 0 && g.chance(15) {
		s = g.derived(g.outer())
	}
	for range g.random.IntN(items) {
		next, join, on := g.scan(), pick(g, list("JOIN ;; JOIN ;; LEFT JOIN ;; LEFT JOIN ;; RIGHT JOIN ;; FULL JOIN")), ""
		switch n := g.random.IntN(10); {
		case plain:
		case n == 0 && g.nesting > 0:
			next, join, on = g.derived(s.columns), g.maybe(50, "LEFT ")+"JOIN LATERAL", "true"
		case n == 1:
			next, join, on = g.function(s.columns), g.maybe(50, "LEFT ")+"JOIN LATERAL", "true"
		case n == 2 && g.nesting > 0:
			next = g.derived(g.outer())
		case n == 3 && items > 2:
			// A join on the right needs no parentheses, as its ON comes first.
			next = g.from(2, false)
		}
		both := slices.Concat(s.columns, next.columns)
		if on == "" {
			// Whether a full join can do without an equality would depend on what folds away.
			if on = g.link(s.columns, next.columns); join == "FULL JOIN" && strings.Contains(on, "(") {
				join = "LEFT JOIN"
			}
		}
		if g.chance(25) {
			on += " AND " + g.within(slices.Concat(both, g.outer()), func() string { return g.joinCondition(join) })
		}
		s = source{s.sql + " " + join + " " + next.sql + " ON " + on, both, slices.Concat(s.ids, next.ids)}
	}
	return s
}

// joinCondition has no subquery in a full join, where PostgreSQL cannot always plan one.
func (g *Generator) joinCondition(join string) string {
	if join == "FULL JOIN" {
		return g.flat(g.condition)
	}
	return g.condition()
}

// chain joins more tables than the planner tries every order of, mostly by their keys.
func (g *Generator) chain() source {
	s := g.scan()
	for range 3 + g.random.IntN(9) {
		next := g.scan()
		on := next.ids[0] + " = " + pick(g, s.ids) + g.maybe(25, " + 1", " % 7 + 1") + g.maybe(8, " AND "+g.within(next.columns, g.condition))
		s = source{s.sql + g.fill(" {JOIN|LEFT JOIN|LEFT JOIN} ") + next.sql + " ON " + on, slices.Concat(s.columns, next.columns), append(s.ids, next.ids[0])}
	}
	return s
}

// merged joins two tables on columns of the same name.
func (g *Generator) merged() source {
	a, b := g.scan(), g.scan()
	return source{
		sql:     a.sql + g.fill(" {|LEFT|RIGHT|FULL} JOIN ") + b.sql + g.fill(" USING ({k|id, k}) AS u"),
		columns: slices.Concat(a.columns, b.columns, slices.Repeat([]column{{"u.k", kindNamed("small")}}, 4)),
	}
}
