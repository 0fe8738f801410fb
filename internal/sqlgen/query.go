package sqlgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// over returns a select list, a FROM and a WHERE that is tied to the columns in scope.
// targets is called with those of FROM in scope, and may return later clauses too.
func (g *Generator) over(s source, targets func() (list, rest string)) string {
	var conditions []string
	outer := g.scope
	if len(outer) != 0 && g.chance(80) {
		link := g.link(outer, s.columns)
		conditions = append(conditions, strings.Replace(link, " = ", g.fill(" {=|=|=|=|=|=|=|=|=|<|>=|IS NOT DISTINCT FROM} "), 1))
		if g.chance(12) {
			conditions[0] = "(" + link + g.fill(" {AND|OR} ") + g.link(outer, s.columns) + ")"
		}
	}
	for percent := 50; g.chance(percent); percent = 15 {
		conditions = append(conditions, g.within(slices.Concat(s.columns, outer), g.condition))
	}
	where := ""
	if conditions != nil {
		where = " WHERE " + strings.Join(conditions, " AND ")
	}
	return g.within(s.columns, func() string {
		list, rest := targets()
		return "SELECT " + list + " FROM " + s.sql + where + rest
	})
}

func (g *Generator) direction() string {
	return g.maybe(40, " DESC") + g.maybe(25, " NULLS FIRST", " NULLS LAST")
}

// orderAll sorts by each of so many columns.
func (g *Generator) orderAll(columns int) string {
	keys := make([]string, columns)
	for i, at := range g.random.Perm(columns) {
		keys[i] = strconv.Itoa(at+1) + g.direction()
	}
	return " ORDER BY " + strings.Join(keys, ", ")
}

func (g *Generator) keys(shape []*kind) []string {
	keys := make([]string, len(shape))
	for i, k := range shape {
		keys[i] = g.key(k)
	}
	return keys
}

// keyed returns a query with some kinds of columns, whose equal values print alike.
func (g *Generator) keyed(shape []*kind) string {
	plain := func() string {
		outer := g.outer()
		return g.over(g.from(2, false), func() (string, string) {
			return g.maybe(20, "DISTINCT ") + g.within(slices.Concat(g.scope, outer), func() string { return strings.Join(g.keys(shape), ", ") }), ""
		})
	}
	switch g.random.IntN(14) {
	case 0:
		return "(" + plain() + ") " + g.fill("{UNION|INTERSECT|EXCEPT} {|ALL}") + " (" + plain() + ")"
	case 4:
		row := func() string { return "(" + strings.Join(g.keys(shape), ", ") + ")" }
		return g.maybe(50, "("+plain()+") UNION ALL ") + "VALUES " + g.several(3, row)
	case 5:
		return g.common(shape[0], plain)
	case 6:
		return g.over(g.from(2, false), func() (string, string) {
			targets := make([]string, len(shape))
			for i, k := range shape {
				targets[i] = g.aggregateOf(k)
			}
			return strings.Join(targets, ", "), g.maybe(25, " HAVING count(*) > 1", " HAVING count(*) = 0")
		})
	case 7:
		return g.ranked(shape)
	case 1:
		return plain() + g.orderAll(len(shape)) + g.fill(" {LIMIT 1|LIMIT 3|LIMIT 2 OFFSET 1|OFFSET 2|FETCH FIRST 2 ROWS WITH TIES}")
	case 2:
		return g.over(g.from(2, false), func() (string, string) {
			targets := []string{g.key(shape[0])}
			for _, k := range shape[1:] {
				targets = append(targets, g.aggregateOf(k))
			}
			return strings.Join(targets, ", "), g.fill(" GROUP BY {1|1|1|ROLLUP (1)}") + g.having()
		})
	case 3:
		return g.over(g.from(1, false), func() (string, string) {
			keys := g.flatKeys(shape)
			return "DISTINCT ON (" + keys[0] + ") " + strings.Join(keys, ", "), " ORDER BY " + strings.Join(keys, ", ")
		})
	}
	return plain()
}

// common returns a query that filters a common table by its first column, of kind k.
func (g *Generator) common(k *kind, body func() string) string {
	name := g.name("w")
	head, test := "WITH "+name+" (n) AS ", "n {>=|<=|=} (SELECT {min|max}(n) FROM %s again"
	switch g.random.IntN(4) {
	case 0:
		// Computing the body again for each row could take minutes.
		head, test = head+"MATERIALIZED", fmt.Sprintf(g.fill(test+" WHERE again.n <> %[1]s.n)"), name)
	case 1:
		head, test = head+"NOT MATERIALIZED", fmt.Sprintf(g.fill(test+")"), name)
	default:
		head += g.maybe(50, "MATERIALIZED")
		test = g.within(slices.Concat([]column{{name + ".n", k}}, g.outer()), g.condition)
	}
	return fmt.Sprintf("%s (%s) SELECT * FROM %s WHERE %s", head, body(), name, test)
}

func (g *Generator) flatKeys(shape []*kind) (keys []string) {
	g.flat(func() string {
		keys = g.keys(shape)
		return ""
	})
	return keys
}

// subquery returns an expression that runs a query, mostly one that depends on the row.
func (g *Generator) subquery(k *kind) string {
	g.nesting--
	defer func() { g.nesting++ }()
	switch t := g.keyKind(); {
	case k.name == "bool" && g.chance(40):
		return "(" + g.maybe(40, "NOT ") + "EXISTS (" + g.keyed(g.shape()) + "))"
	case k.name == "bool" && g.chance(20):
		return "((" + strings.Join(g.flatKeys([]*kind{t, k}), ", ") + ")" + g.maybe(50, " NOT") + " IN (" + g.keyed([]*kind{t, k}) + "))"
	case k.name == "bool":
		return "(" + g.expr(t, 0) + g.fill(" {IN|IN|NOT IN|< ANY|>= ALL} (") + g.keyed([]*kind{t}) + "))"
	case k.name == "ints":
		return "ARRAY(SELECT * FROM (" + g.keyed([]*kind{kindNamed("int")}) + ") q ORDER BY 1 LIMIT 5)"
	case !k.exact && k.canonical == "":
		return "(" + g.leaf(k) + ")"
	case g.chance(50):
		return "(" + g.over(g.from(2, false), func() (string, string) { return g.aggregateOf(k), "" }) + ")"
	}
	return "(" + g.over(g.from(1, false), func() (string, string) { return g.key(k), g.orderAll(1) + " LIMIT 1" }) + ")"
}

func (g *Generator) recursive() string {
	s := g.scan()
	small := g.within(s.columns, func() string { return g.key(kindNamed("small")) })
	if g.chance(50) {
		return fmt.Sprintf("WITH RECURSIVE w (n) AS (SELECT 1 UNION SELECT %s FROM w JOIN %s ON %s %% 5 = w.n) SELECT * FROM w", small, s.sql, s.ids[0])
	}
	return fmt.Sprintf("WITH RECURSIVE w (n, path) AS (SELECT 1, ARRAY[0] UNION ALL SELECT %s, path || %s FROM w, %s WHERE %[2]s = w.n + 1 AND cardinality(path) < 5) TABLE w",
		small, s.ids[0], s.sql)
}

// fallible returns a query with an expression that may fail. SQL does not say whether an
// operand is computed when a constant beside it settles the result. So either only the
// outermost operation can fail, or the planner is shown no constants.
func (g *Generator) fallible() Statement {
	// The view may have constant columns. Other tables may be empty, and without a row it
	// is the planner's choice whether a constant expression is computed.
	t, k := pick(g, g.tables[1:3]), pick(g, kinds)
	for k.risky == nil {
		k = pick(g, kinds)
	}
	forms, depth := k.risky, 1+g.random.IntN(2)
	switch g.nesting = 0; g.random.IntN(4) {
	case 0:
		g.risky, g.operands = true, []string{"1"}
	case 1:
		g.blind, forms, depth = true, slices.Concat(k.risky, k.safe, anyKind), 0
	}
	s := Statement{Query: true, MayFail: g.risky || g.blind}
	s.SQL = "SELECT " + g.within(t.columns, func() string { return g.expand(pick(g, forms), g.kind(), depth) }) + " FROM " + t.name
	if g.risky {
		s.SQL += ", (SELECT " + strings.Join(g.operands, ", ") + " OFFSET 0) operands"
	}
	g.risky, g.operands, g.blind = false, nil, false
	if g.chance(20) {
		s.MayFail = true
	} else {
		// A filter on its own column is applied before any target is computed.
		s.SQL += fmt.Sprintf(" WHERE id = (SELECT id FROM %s ORDER BY id * %d %% 47, id LIMIT 1)", t.name, g.random.IntN(47))
	}
	return s
}

// targets is a select list of any expressions.
func (g *Generator) targets() (list, rest string) {
	list = g.several(4, func() string { return g.expr(g.kind(), 2) })
	return list + g.maybe(5, g.flat(func() string { return g.fill(", unnest({ints}), generate_series(1, {small})") })), ""
}

func (g *Generator) query() Statement {
	g.nesting = 2
	s := Statement{Query: true}
	switch n := g.random.IntN(100); {
	case n < 3 && g.large != nil:
		s.SQL, s.Ordered = g.bulk()
	case n < 16:
		return g.fallible()
	case n < 24:
		g.nesting = 3
		s.SQL = g.over(g.derived(nil), g.targets)
	case n < 25:
		from := g.scanOf(pick(g, g.tables[:4]))
		s.SQL = g.over(from, g.targets) + g.fill(" FOR {UPDATE|SHARE|KEY SHARE} {|NOWAIT|SKIP LOCKED}")
	case n < 38:
		s.SQL = g.over(g.from(4, false), g.targets)
	case n < 41:
		g.nesting = 1
		s.SQL = g.over(g.chain(), g.targets)
	case n < 44:
		s.SQL = g.over(g.merged(), g.targets)
	case n < 61:
		s.SQL = g.grouped(g.from(3, false))
	case n < 75:
		s.SQL = g.windowed(g.from(2, true), "")
	case n < 78:
		s.SQL = g.recursive()
	case n < 84:
		s.SQL = fmt.Sprintf("WITH w (n) AS %s (%s) SELECT a.*, b.* FROM w a %s JOIN w b ON a.n = b.n + 1 WHERE a.n IS DISTINCT FROM (SELECT max(n) FROM w)",
			g.maybe(50, "MATERIALIZED", "NOT MATERIALIZED"), g.keyed(g.shape()), g.maybe(70, "LEFT", "FULL"))
	default:
		shape := g.shape()
		s.SQL, s.Ordered = "SELECT * FROM ("+g.keyed(shape)+") q"+g.orderAll(len(shape))+g.maybe(40, " LIMIT 5", " LIMIT 7 OFFSET 2"), true
	}
	return s
}
