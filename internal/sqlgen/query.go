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

// ranked returns a query with a window function for one of its columns.
func (g *Generator) ranked(shape []*kind) string {
	return g.over(g.from(2, false), func() (string, string) {
		keys, at := g.flatKeys(shape), g.random.IntN(len(shape))
		call := "first_value(" + keys[at] + ")"
		if shape[at].name == "small" || shape[at].name == "int" {
			call = g.fill("({rank()|dense_rank()|count(*)}")
		}
		call += " OVER (" + g.maybe(70, "PARTITION BY "+pick(g, keys)) + " ORDER BY " + keys[at] + g.direction() + ")"
		if keys[at] = call; call[0] == '(' {
			keys[at] += " % 9)::int"
		}
		return strings.Join(keys, ", "), ""
	})
}

// having may return a condition on groups.
func (g *Generator) having() string {
	if !g.chance(30) {
		return ""
	}
	k := g.keyKind()
	aggregates := []column{{"count(*)", kindNamed("big")}, {g.aggregateOf(k), k}}
	// In a subquery, an aggregate's text could belong to another level.
	return " HAVING " + g.within(aggregates, func() string { return g.flat(g.condition) }) + g.maybe(50, " OR count(*) > 1")
}

func (g *Generator) flatKeys(shape []*kind) (keys []string) {
	g.flat(func() string {
		keys = g.keys(shape)
		return ""
	})
	return keys
}

// aggregateOf returns an aggregate of a kind that key can write.
func (g *Generator) aggregateOf(k *kind) string {
	key := g.flatKeys([]*kind{k})[0]
	switch k.name {
	case "big":
		return g.flat(func() string { return g.fill(pick(g, list("count(*) ;; count({T}) ;; sum({int})"))) })
	case "bool":
		return g.fill("bool_{and|or}(") + key + ")"
	case "uuid", "citext":
		return "mode() WITHIN GROUP (ORDER BY " + key + ")"
	case "pair":
		return "(array_agg(" + key + " ORDER BY " + key + "))[1]"
	}
	return g.fill("{min|max}(") + key + ")"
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

// plainAggregates do not depend on the order of their rows.
var plainAggregates = list(`count(*) ;; count({T}) ;; {sum|avg}({int}) ;; {sum|avg}({big}) ;; {sum|avg}({num}) ;; {sum|avg}({span}) ;; bool_{and|or}({bool}) ;; bit_{and|or|xor}({int}) ;;
	{min|max}({int}) ;; {min|max}({text}) ;; {min|max}({date}) ;; {min|max}({ints}) ;; {var_pop|var_samp|stddev}({int}) ;; regr_count({float}, {float})`)

func (g *Generator) aggregate() string {
	k := g.keyKind()
	key := g.key(k)
	call := g.fill(pick(g, plainAggregates))
	switch g.random.IntN(12) {
	case 0:
		call = "count(DISTINCT " + g.fill("{T}") + ")"
	case 1:
		call = g.fill("{jsonb_agg|json_agg}(") + key + " ORDER BY " + key + g.direction() + ")"
	case 2:
		call = "string_agg(DISTINCT (" + key + ")::text, ',')"
	case 3:
		call = g.fill("{mode()|percentile_disc(0.5)|percentile_disc(1)}") + " WITHIN GROUP (ORDER BY " + key + g.direction() + ")"
	case 4:
		call = g.fill("{percentile_cont(0.25)|rank(2)|dense_rank(2)|cume_dist(1)} WITHIN GROUP (ORDER BY {small})")
	case 5:
		key = g.key(kindNamed("text"))
		call = "array_agg(" + key + " ORDER BY " + key + g.direction() + ")"
	}
	return call + g.maybe(15, g.fill(" FILTER (WHERE {bool})"))
}

func (g *Generator) grouped(from source) string {
	return g.over(from, func() (list, rest string) {
		// Grouping sets are over columns, as a constant among them would be a position.
		keys := slices.DeleteFunc(slices.Clone(g.scope), func(c column) bool { return !c.kind.exact })
		aggregates := g.flat(func() string { return g.several(3, g.aggregate) })
		having := g.having()
		if g.chance(15) {
			aggregates += g.fill(", {sum(count(*)) OVER ()|rank() OVER (ORDER BY count(*))}")
		}
		switch n := g.random.IntN(10); {
		case n < 2 || len(keys) == 0:
			return aggregates, having
		case n < 5:
			a, b := pick(g, keys).name, pick(g, keys).name
			sets := strings.NewReplacer("$a", a, "$b", b).Replace(pick(g, groupings))
			if !strings.Contains(a, "(") {
				grouped := slices.DeleteFunc(keys, func(c column) bool { return c.name != a })
				aggregates += ", " + g.within(grouped, func() string { return g.expr(g.kind(), 2) })
			}
			return fmt.Sprintf("%s, %s, grouping(%[1]s, %[2]s), %s", a, b, aggregates), " GROUP BY " + sets + having
		}
		return g.key(g.keyKind()) + ", " + g.key(g.keyKind()) + ", " + aggregates, " GROUP BY 1, 2" + having
	})
}

var groupings = list("ROLLUP ($a, $b) ;; CUBE ($a, $b) ;; GROUPING SETS (($a), ($b), ()) ;; $a, ROLLUP ($b) ;; DISTINCT ROLLUP ($a), CUBE ($a, $b)")

// window returns a call whose partitions are also split by within, unless that is empty.
func (g *Generator) window(ids []string, within string) string {
	partition := g.maybe(70, "PARTITION BY "+g.key(g.keyKind()))
	if within != "" {
		partition = "PARTITION BY " + within + g.maybe(30, ", "+g.key(g.keyKind()))
	}
	order := " ORDER BY " + g.key(kindNamed("small")) + g.direction()
	frame := func(units string) string {
		return g.fill(" " + units + pick(g, list(`BETWEEN {UNBOUNDED|2|1|0} PRECEDING AND {UNBOUNDED FOLLOWING|1 FOLLOWING|CURRENT ROW|1 PRECEDING} ;;
			BETWEEN CURRENT ROW AND {UNBOUNDED|2} FOLLOWING ;; BETWEEN 1 FOLLOWING AND 3 FOLLOWING ;; {UNBOUNDED|2} PRECEDING`)) +
			g.maybe(30, " EXCLUDE {CURRENT ROW|GROUP|TIES}"))
	}
	call := g.fill(pick(g, plainAggregates)) + g.maybe(10, g.fill(" FILTER (WHERE {bool})"))
	switch g.random.IntN(6) {
	case 0:
		order = g.maybe(50, order)
	case 1:
		order += frame("{RANGE|GROUPS} ")
	case 2:
		call, order = g.fill("{rank|dense_rank|percent_rank|cume_dist}()"), " ORDER BY "+g.fill("{T}")+g.direction()
	case 3:
		if g.chance(25) {
			order = g.fill(pick(g, ranges))
			break
		}
		order += ", " + strings.Join(ids, ", ") + frame("ROWS ")
	default:
		call = g.fill(pick(g, list(`row_number() ;; ntile(3) ;; {lag|lead}({T}) ;; {lag|lead}({T}, {small}, {T}) ;; {first_value|last_value}({T}) ;; nth_value({T}, 2) ;;
			array_agg({int}) ;; string_agg({text}, '/')`)))
		order += ", " + strings.Join(ids, ", ") + g.maybe(50, frame("{ROWS|GROUPS} "))
	}
	return call + " OVER (" + partition + order + ")"
}

// ranges are frames whose offsets are of other types than int.
var ranges = []string{
	" ORDER BY {num} {|DESC} RANGE BETWEEN {0|1.5|1e30} PRECEDING AND {0|1} FOLLOWING", " ORDER BY {float} {|DESC} RANGE {0|2.5|'Infinity'} PRECEDING",
	" ORDER BY {big} {|DESC} RANGE BETWEEN CURRENT ROW AND {2|9223372036854775807} FOLLOWING", " ORDER BY {time} {|DESC} RANGE '{6|13} hours' PRECEDING",
	" ORDER BY {date} {|DESC} RANGE BETWEEN '1 {day|month}' PRECEDING AND '1 {day|year}' FOLLOWING", " ORDER BY {ts} {|DESC} RANGE '1 {second|month}' PRECEDING",
}

// windowed returns a query with window functions over rows that ids tell apart.
func (g *Generator) windowed(from source, within string) string {
	return g.over(from, func() (string, string) {
		return from.ids[0] + ", " + g.flat(func() string { return g.several(3, func() string { return g.window(from.ids, within) }) }), ""
	})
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
