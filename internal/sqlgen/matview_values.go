package sqlgen

import (
	"regexp"
	"slices"
	"strings"
)

// A family is a type as incremental views meet it. It has few values, so that rows
// repeat, join and fall into the same groups.
type family struct {
	name, column string
	values       []string
	// canonical, for a type whose equal values may print differently, is a form that
	// prints them alike.
	canonical string
	// forms and aggregates give a value of the family. {name} stands for an expression of
	// that family, and {name!} for one whose spelling is determined.
	forms, aggregates []string
	// unordered types have no equality, and long ones do not fit in an index.
	unordered, long, noExtremes bool
}

const longText = "(SELECT string_agg(md5(h::text), '') FROM generate_series(1, 150) h)"

// Floats are multiples of a quarter, so that their sums do not depend on the order.
var families = []*family{
	{
		name: "int", column: "v", values: strings.Fields("-2 0 1 2 3 4 7"),
		forms: []string{"{int} % 3", "{int} + {int}", "-{int}", "{int} / 2", "length({text})", "length({varchar}) % 7", "({json} ->> 'a')::int"},
		aggregates: []string{
			"count(*)", "count(*)", "count({int})", "count({json})", "count(DISTINCT {int})", "count(DISTINCT {numeric})", "count(DISTINCT {varchar})",
			"count(DISTINCT {citext})", "sum({int}::int)", "sum(DISTINCT {int}::int)", "sum(({int} % 5)::smallint)",
		},
	},
	{
		name: "numeric", column: "n", canonical: "trim_scale(@)",
		values: strings.Fields("1 1.0 1.00 2.5 2.50 2.5 -1 0 0.000 0.125 -3.75 7 123456789012345678901234567890.5 NaN Infinity -Infinity"),
		forms:  []string{"{numeric} * 1.5", "{numeric} + {int}", "round({numeric}, 1)", "{int} * 0.10", "{price}::numeric(9,3)"},
		aggregates: []string{
			"sum({numeric})", "sum({numeric})", "sum(DISTINCT {numeric})", "sum({int}::bigint)", "avg({numeric!})", "avg({int})", "avg(DISTINCT {int})",
			"sum({price})", "avg({price}::numeric(8,2))",
		},
	},
	{
		name: "float8", column: "f", canonical: "@ + 0", values: strings.Fields("0 -0 0.25 0.25 1 1 -1 2.5 -7.75 1024 NaN Infinity -Infinity"),
		forms:      []string{"{float8} * 2", "-{float8}", "{int}::float8 / 4"},
		aggregates: []string{"sum({float8})", "sum(DISTINCT {float8})", "avg({float8})", "sum(({int} % 5)::real)", "avg(({int} % 5)::real)"},
	},
	{name: "text", column: "s", values: []string{"", "a", "A", "ab", "é"}, forms: []string{"upper({text})", "left({text} || {text}, 3)", "left({numeric!}::text, 9)", "left({varchar}, 2)"}},
	{
		name: "bool", column: "b", values: []string{"true", "false"}, noExtremes: true,
		forms: []string{
			"{int} > {int}", "{int} <> 2", "{int} IN (0, 1, 3, 7)", "{int} % 2 = 0", "{numeric} >= 1", "{float8} < 2", "{text} LIKE 'a%'", "{int} IS NULL",
			"{text} IS NOT NULL", "{int} IS DISTINCT FROM {int}", "{bool} OR {bool}", "{bool} IS NOT TRUE", "{date} < '2024-03-01'",
		},
	},
	{name: "date", column: "d", values: strings.Fields("2024-02-28 2024-02-29 2024-03-01 infinity"), forms: []string{"{date} + 1"}},
	{
		name: "interval", column: "i", canonical: "extract(epoch FROM @)", values: []string{"1 day", "24 hours", "90 minutes", "-2 days", "0"},
		aggregates: []string{"sum({interval})", "avg({interval!})"},
	},
	{name: "citext", column: "ci", canonical: "lower(@::text)", values: strings.Fields("x X y")},
	{name: "bpchar", column: "ch", canonical: "@::text", values: []string{"x", "x  ", "y"}},
	{name: "numeric[]", column: "na", canonical: "trim_scale((@)[1])", values: []string{"{1}", "{1.0}", "{2}"}},
	{name: "jsonb", column: "jb", canonical: "(@ ->> 'a')::float8", values: []string{`{"a": 1}`, `{"a": 1.0}`, `{"a": 2}`}, noExtremes: true},
	{name: "price", column: "p", values: strings.Fields("0 1 9.99 -0.5 NaN")},
	{name: "mood", column: "m", values: strings.Fields("sad calm glad")},
	{name: "int[]", column: "a", values: []string{"{}", "{1}", "{1,NULL}"}, forms: []string{"ARRAY[{int}::int]"}},
	{name: "json", column: "j", unordered: true, values: []string{`{"a":1}`, `{"a": 1}`, `{"a": 2, "b": []}`, "null"}, forms: []string{"json_build_object('a', {int})"}},
	{name: "varchar", column: "doc", long: true, values: []string{"short", "brief"}},
}

func familyNamed(name string) *family {
	return families[slices.IndexFunc(families, func(f *family) bool { return f.name == name })]
}

// A term is an expression, or a column.
type term struct {
	sql string
	*family
	// loose is set if SQL leaves open which spelling of the value it has.
	loose bool
	// rounded is set for a float whose sums depend on the order.
	rounded bool
	// serial is set for a table's id, in which few rows agree.
	serial bool
}

// compared returns the term in a form whose text is determined.
func (t term) compared() string {
	if t.loose {
		return strings.ReplaceAll(t.canonical, "@", t.sql)
	}
	return t.sql
}

// merged returns the term as one value that stands for several equal ones.
func (t term) merged() term {
	t.loose = t.canonical != ""
	return t
}

func (g *Generator) constant(f *family) string {
	if g.chance(12) {
		return "NULL::" + f.name
	}
	value := pick(g, f.values)
	// A NaN or an infinity hides the other values of a sum.
	if (value == "NaN" || strings.HasSuffix(value, "Infinity")) && g.chance(50) {
		return g.constant(f)
	}
	return "'" + value + "'::" + f.name
}

// someFamily favours the families of the columns at hand, and those that can be summed.
func (g *Generator) someFamily(scope []term) *family {
	if g.chance(40) {
		return pick(g, families[:2])
	}
	return pick(g, scope).family
}

func (g *Generator) orderedFamily(scope []term) *family {
	if f := g.someFamily(scope); !f.unordered {
		return f
	}
	return families[0]
}

func (g *Generator) term(f *family, scope []term, depth int) term {
	columns := slices.DeleteFunc(slices.Clone(scope), func(t term) bool { return t.family != f })
	switch {
	case len(columns) > 0 && (depth == 0 || g.chance(70)):
		return pick(g, columns)
	case depth > 0 && g.chance(20):
		return g.compose(f, strings.ReplaceAll(pick(g, []string{"coalesce(@, @)", "CASE WHEN {bool} THEN @ ELSE @ END"}), "@", "{"+f.name+"}"), scope, depth-1)
	case depth > 0 && len(f.forms) > 0:
		return g.compose(f, "("+pick(g, f.forms)+")", scope, depth-1)
	}
	return term{sql: g.constant(f), family: f}
}

var familyHole = regexp.MustCompile(`\{[a-z8\[\]]+!?\}`)

// compose fills the holes of a form.
func (g *Generator) compose(f *family, form string, scope []term, depth int) term {
	result := term{family: f}
	result.sql = familyHole.ReplaceAllStringFunc(form, func(hole string) string {
		usable := scope
		if strings.Contains(hole, "!") {
			usable = slices.DeleteFunc(slices.Clone(scope), func(t term) bool { return t.loose })
		}
		t := g.term(familyNamed(strings.Trim(hole, "{!}")), usable, depth)
		result.loose = result.loose || t.loose && t.family == f
		result.rounded = result.rounded || t.rounded && t.family == f
		return t.sql
	})
	return result
}

// predicate is a condition that reads a column, if the scope has one that it can.
func (g *Generator) predicate(scope []term) string {
	f := familyNamed("bool")
	for range 5 {
		sql := g.compose(f, pick(g, f.forms), scope, 0).sql
		if slices.ContainsFunc(scope, func(t term) bool { return strings.Contains(sql, t.sql) }) {
			return "(" + sql + ")"
		}
	}
	return "(" + pick(g, scope).sql + " IS NOT NULL)"
}
