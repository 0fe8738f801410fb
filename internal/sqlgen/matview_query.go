package sqlgen

import (
	"fmt"
	"slices"
	"strings"
)

// maxJoinRows bounds the estimated size of a join.
const maxJoinRows = 4000

// Role is the part that a column plays in a view's outermost GROUP BY or DISTINCT.
type Role uint8

// The roles.
const (
	Other Role = iota
	Key
	Minimum
	NumericSum
)

// A relation is a query, an item of FROM, or something with a name.
type relation struct {
	sql     string
	columns []term
	// rows is a generous estimate.
	rows  int
	reads []string
	joins [][2][]string
	roles []Role
	// spellings are as in View.
	spellings []Spelling
}

// from starts a query on some relations.
func from(inputs ...relation) (r relation) {
	for _, in := range inputs {
		r.reads, r.joins, r.rows = append(r.reads, in.reads...), append(r.joins, in.joins...), r.rows+in.rows
	}
	return r
}

func outputName(i int) string { return fmt.Sprint("c", i+1) }

// output gives the relation its columns, and returns its select list.
func (r *relation) output(terms []term) string {
	list := make([]string, len(terms))
	for i, t := range terms {
		list[i] = t.sql + " AS " + outputName(i)
		t.sql, t.serial = outputName(i), false
		r.columns = append(r.columns, t)
	}
	return strings.Join(list, ", ")
}

func (v *Views) item(depth int) relation {
	var r relation
	switch {
	case v.wanted != nil:
		r, v.wanted = *v.wanted, nil
	case depth > 0 && v.g.chance(35):
		r = v.query(depth - 1)
		r.sql = "(" + r.sql + ")"
	case v.g.chance(4):
		r.sql, r.rows = "(VALUES (1), (2), (2), (NULL))", 4
		r.columns = []term{{sql: "column1", family: families[0]}}
	case len(v.named) > 0 && v.g.chance(35):
		r = pick(v.g, v.named)
	default:
		r = pick(v.g, v.tables).relation
	}
	alias := v.g.name("x")
	r.sql, r.columns = r.sql+" "+alias, slices.Clone(r.columns)
	for i := range r.columns {
		r.columns[i].sql = alias + "." + r.columns[i].sql
	}
	return r
}

// source returns what follows FROM, up to GROUP BY. It always has a WHERE.
func (v *Views) source(depth int) relation {
	left, where := v.item(depth), "true"
	for v.g.chance(40) {
		right := v.item(depth)
		on, rows := v.joinCondition(left, right)
		if rows > maxJoinRows {
			break
		}
		joined := from(left, right)
		joined.joins = append(joined.joins, [2][]string{left.reads, right.reads})
		joined.columns, joined.rows = slices.Concat(left.columns, right.columns), rows
		if joined.sql = left.sql + " JOIN " + right.sql + " ON " + on; v.g.chance(25) {
			joined.sql, where = left.sql+" CROSS JOIN "+right.sql, where+" AND "+on
		}
		left = joined
	}
	if v.g.chance(6) {
		alias, n := v.g.name("x"), v.g.term(families[0], left.columns, 0).sql
		left.sql += fmt.Sprintf(" CROSS JOIN "+pick(v.g, []string{"generate_series(0, %s %% 3)", "unnest(ARRAY[%s, 1])"})+" %s (g)", n, alias)
		left.columns, left.rows = append(slices.Clone(left.columns), term{sql: alias + ".g", family: families[0]}), 2*left.rows
	}
	if v.g.chance(35) {
		where += " AND " + v.g.predicate(left.columns)
	}
	left.sql += " WHERE " + strings.TrimPrefix(where, "true AND ")
	return left
}

func (v *Views) joinCondition(left, right relation) (sql string, rows int) {
	var shared []*family
	for _, c := range right.columns {
		if !c.unordered && slices.ContainsFunc(left.columns, func(t term) bool { return t.family == c.family }) {
			shared = append(shared, c.family)
		}
	}
	if len(shared) == 0 {
		return "true", left.rows * right.rows
	}
	f := shared[0]
	if v.g.chance(30) {
		f = pick(v.g, shared)
	}
	a, b := v.g.term(f, left.columns, v.g.random.IntN(2)), v.g.term(f, right.columns, 0)
	switch rows = left.rows * right.rows; {
	case v.g.chance(15):
		return a.sql + pick(v.g, []string{" < ", " IS NOT DISTINCT FROM ", " <> "}) + b.sql, rows
	case b.serial:
		rows = 2 * left.rows
	default:
		rows = max(rows/3, 1)
	}
	if sql = a.sql + " = " + b.sql; v.g.chance(20) {
		sql += " AND " + v.g.predicate(slices.Concat(left.columns, right.columns))
	}
	return sql, rows
}

func (v *Views) query(depth int) relation {
	switch n := v.g.random.IntN(100); {
	case n < 10 && depth > 0:
		return v.with(depth)
	case n < 25 && v.wanted == nil:
		return v.summary()
	case n < 60:
		return v.grouped(depth)
	case n < 73:
		return v.union(depth)
	case n < 82:
		in := v.source(depth)
		return distinct(project(in, v.terms(in, 3, v.g.orderedFamily)), "SELECT", "SELECT DISTINCT")
	}
	in := v.source(depth)
	terms := v.terms(in, 4, v.g.someFamily)
	switch n := v.g.random.IntN(10); {
	case n == 0:
		terms = append(terms, v.g.compose(families[0], "unnest({int[]})", in.columns, 1))
	case n < 4 && in.rows < 400:
		terms = in.columns
	}
	return project(in, terms)
}

func (v *Views) with(depth int) relation {
	common := v.query(depth - 1)
	definition := common.sql
	common.sql = v.g.name("w")
	outside := v.named
	v.named, v.wanted = append(slices.Clone(outside), common, common, common), &common
	r := v.query(depth - 1)
	v.named = outside
	prefix := fmt.Sprintf("WITH %s AS %s(%s) SELECT * FROM (", common.sql, v.g.maybe(40, "MATERIALIZED ", "NOT MATERIALIZED "), definition)
	r.sql, r.spellings = prefix+r.sql+") body", nil
	return r
}

func (v *Views) terms(in relation, most int, family func([]term) *family) []term {
	terms := make([]term, 1+v.g.random.IntN(most))
	for i := range terms {
		terms[i] = v.g.term(family(in.columns), in.columns, 2)
	}
	return terms
}

func project(in relation, terms []term) relation {
	r := from(in)
	r.sql = "SELECT " + r.output(terms) + " FROM " + in.sql
	return r
}

// distinct removes a query's duplicates by replacing the first of some words in it.
func distinct(r relation, old, with string) relation {
	all := r.sql
	r.sql = strings.Replace(all, old, with, 1)
	for i, c := range r.columns {
		r.columns[i], r.roles = c.merged(), append(r.roles, Key)
		if !c.loose && c.canonical != "" {
			r.spellings = append(r.spellings, Spelling{column: i, Candidates: all})
		}
	}
	return r
}

func (v *Views) union(depth int) relation {
	in := v.source(depth)
	first := project(in, v.terms(in, 3, v.g.someFamily))
	in = v.source(depth)
	var terms []term
	for i, c := range first.columns {
		t := v.g.term(c.family, in.columns, 1)
		terms = append(terms, t)
		first.columns[i].loose, first.columns[i].rounded = c.loose || t.loose, c.rounded || t.rounded
	}
	second := project(in, terms)
	r := from(first, second)
	// The comment tells this operator from those in subqueries.
	operator := fmt.Sprintf(" UNION ALL /* %s */ ", v.g.name("u"))
	r.sql, r.columns = first.sql+operator+second.sql, first.columns
	if v.g.chance(35) && !slices.ContainsFunc(r.columns, func(t term) bool { return t.unordered }) {
		return distinct(r, operator, " UNION ")
	}
	r.sql = strings.Replace(r.sql, operator, " UNION ALL ", 1)
	return r
}

// summary is the commonest kind of view, in which most changes show.
func (v *Views) summary() relation {
	t := pick(v.g, v.tables).relation
	r := from(t)
	integer, numeric := families[0], families[1]
	k := term{sql: "k", family: integer}
	key := pick(v.g, []term{k, k, {sql: "id % 9", family: integer}, {sql: "n", family: numeric}, {sql: "doc", family: familyNamed("varchar")}})
	if key.canonical != "" {
		r.spellings = []Spelling{{Candidates: project(t, []term{key}).sql}}
	}
	list := r.output([]term{key.merged(), {sql: "min(v)", family: integer}, {sql: "sum(n)", family: numeric}, {sql: "avg(n)", family: numeric}})
	r.sql, r.roles = "SELECT "+list+" FROM "+t.sql+" GROUP BY 1", []Role{Key, Minimum, NumericSum, Other}
	return r
}

func (v *Views) grouped(depth int) relation {
	in := v.source(depth)
	r := from(in)
	var keys, terms []term
	var positions []string
	if v.g.chance(85) {
		keys = v.terms(in, 2, v.g.orderedFamily)
	} else {
		r.rows = 1
	}
	// candidates lists the rows of the groups, with an argument in place of an aggregate.
	candidates := func(list []term, filter string) string {
		return project(in, list).sql + " AND " + filter
	}
	for i, key := range keys {
		terms, r.roles, positions = append(terms, key.merged()), append(r.roles, Key), append(positions, fmt.Sprint(i+1))
		if !key.loose && key.canonical != "" {
			r.spellings = append(r.spellings, Spelling{column: i, Candidates: candidates(keys, "true")})
		}
	}
	for range max(v.g.random.IntN(5), 1-len(keys)) {
		filter := "true"
		if v.g.chance(20) {
			filter = v.g.predicate(in.columns)
		}
		t, role, argument := v.aggregate(in.columns)
		if argument != nil && !argument.loose && t.loose {
			list := append(slices.Clone(keys), slices.Repeat([]term{*argument}, len(terms)-len(keys)+1)...)
			r.spellings = append(r.spellings, Spelling{column: len(terms), Candidates: candidates(list, filter)})
		}
		if filter != "true" {
			t.sql += " FILTER (WHERE " + filter + ")"
		}
		terms, r.roles = append(terms, t), append(r.roles, role)
	}
	if aggregates := terms[len(keys):]; len(aggregates) > 0 && v.g.chance(20) {
		terms, r.roles = append(terms, v.g.term(pick(v.g, aggregates).family, aggregates, 2)), append(r.roles, Other)
	}
	r.sql = "SELECT " + r.output(terms) + " FROM " + in.sql
	if len(keys) > 0 {
		r.sql += " GROUP BY " + strings.Join(positions, ", ")
	}
	if v.g.chance(25) {
		t, _, _ := v.aggregate(in.columns)
		r.sql += " HAVING " + pick(v.g, []string{"count(*) > 1", "count(*) % 2 = 1", v.g.predicate([]term{t})})
	}
	return r
}

// aggregate returns a call, and the argument of one that picks among its values.
func (v *Views) aggregate(scope []term) (call term, role Role, argument *term) {
	f := v.g.orderedFamily(scope)
	if !f.noExtremes && (len(f.aggregates) == 0 || v.g.chance(35)) {
		t, name := v.g.term(f, scope, 1), "max"
		if v.g.chance(60) {
			name, role = "min", Minimum
		}
		call = t.merged()
		call.sql = name + "(" + t.sql + ")"
		return call, role, &t
	}
	if len(f.aggregates) == 0 {
		f = families[0]
	}
	form := pick(v.g, f.aggregates)
	call = v.g.compose(f, form, slices.DeleteFunc(slices.Clone(scope), func(t term) bool { return t.rounded }), 1)
	if strings.HasPrefix(form, "sum(DISTINCT") {
		call = call.merged()
	}
	// Sums of reals are exact only while they are small.
	call.rounded = f.name == "float8" && (strings.HasPrefix(form, "avg") || strings.Contains(form, "real"))
	if form == "sum({numeric})" && !call.loose {
		role = NumericSum
	}
	return call, role, nil
}
