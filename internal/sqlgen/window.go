package sqlgen

import (
	"strings"
)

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
