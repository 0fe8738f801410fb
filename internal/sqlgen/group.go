package sqlgen

import (
	"fmt"
	"slices"
	"strings"
)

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
