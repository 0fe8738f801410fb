package sqlgen

import (
	"fmt"
	"slices"
	"strings"
)

// Views makes tables, changes to them, and views that can be refreshed incrementally.
// No expression in them can fail.
type Views struct {
	g      *Generator
	tables []*viewInput
	// named has the views, and the WITH queries in scope.
	named []relation
	// wanted, unless nil, is the next item of a FROM.
	wanted *relation
}

type viewInput struct {
	relation
	lastID int
}

// View is a definition, with what a test needs to judge its contents.
type View struct {
	Name, Query string
	// Reads has the tables and views that the query names, and Joins those on the two
	// sides of each of its joins.
	Reads []string
	Joins [][2][]string
	// Compared is a select list over the columns, whose text the query determines.
	Compared string
	// Roles has an entry for each column, or none.
	Roles     []Role
	Spellings []Spelling
	columns   []term
}

// Spelling has two queries for a column that Compared blurs, such as a key that is 1.0 in
// one row and 1.00 in another. Each row of Chosen must be among those of Candidates.
type Spelling struct {
	Chosen, Candidates string
	column             int
}

// NewViews returns a generator, and the statements that make its empty tables. The first
// table grows to about mostRows, and the others stay small.
func NewViews(seed uint64, mostRows int) (*Views, []string) {
	v := &Views{g: New(seed)}
	setup := []string{"CREATE EXTENSION citext", "CREATE TYPE mood AS ENUM ('sad', 'calm', 'glad')", "CREATE DOMAIN price AS numeric(8,2)"}
	for _, rows := range []int{mostRows, 20, 10} {
		name := v.g.name("t")
		t := relation{sql: name, rows: rows, reads: []string{name}}
		t.columns = []term{{sql: "id", family: families[0], serial: true}, {sql: "k", family: families[0]}}
		for i, f := range families {
			if i < 2 || f.long || v.g.chance(40) {
				t.columns = append(t.columns, term{sql: f.column, family: f})
			}
		}
		setup = append(setup, fmt.Sprintf("CREATE TABLE %s (%s)", name, eachTerm(t.columns, func(c term) string { return c.sql + " " + c.name })))
		v.tables = append(v.tables, &viewInput{relation: t})
	}
	return v, setup
}

func eachTerm(terms []term, text func(term) string) string {
	texts := make([]string, len(terms))
	for i, t := range terms {
		texts[i] = text(t)
	}
	return strings.Join(texts, ", ")
}

// Tables returns the names of the tables.
func (v *Views) Tables() (names []string) {
	for _, t := range v.tables {
		names = append(names, t.sql)
	}
	return names
}

func (v *Views) table(name string) *viewInput { return v.tables[slices.Index(v.Tables(), name)] }

// View returns a new view, which later ones may read.
func (v *Views) View(materialized bool) View {
	r := v.query(v.g.random.IntN(3))
	view := View{
		Name: v.g.name("v"), Query: r.sql, Reads: r.reads, Joins: r.joins, Roles: r.roles, columns: r.columns,
		Compared: eachTerm(r.columns, term.compared),
	}
	for _, s := range r.spellings {
		var keys []term
		for i, role := range r.roles {
			if role == Key {
				keys = append(keys, r.columns[i])
			}
		}
		column := outputName(s.column)
		list := eachTerm(append(keys, term{sql: column}), term.compared)
		view.Spellings = append(view.Spellings, Spelling{
			Chosen:     fmt.Sprintf("SELECT %s FROM %s WHERE %s IS NOT NULL", list, view.Name, column),
			Candidates: fmt.Sprintf("SELECT %s FROM (%s) q", list, s.Candidates),
		})
	}
	named := relation{sql: view.Name, columns: slices.Clone(r.columns), rows: r.rows, reads: []string{view.Name}}
	for i := range named.columns {
		// A stored value has one spelling.
		named.columns[i].loose = named.columns[i].loose && !materialized
	}
	v.named = append(v.named, named)
	return view
}

// Narrowed returns the view with a query that has the same columns and fewer rows.
func (v *Views) Narrowed(view View) View {
	view.Query = fmt.Sprintf("SELECT * FROM (%s) q WHERE %s", view.Query, v.g.predicate(view.columns))
	return view
}

// Index returns a statement that makes an index on a table, or else on a view, where it
// may be unique. It returns nothing if no column suits.
func (v *Views) Index(name, table string, view View) string {
	columns, unique := view.columns, ""
	if view.Name == "" {
		columns = v.table(table).columns
	}
	var keys []term
	for i, role := range view.Roles {
		if role == Key {
			keys, unique = append(keys, columns[i]), "UNIQUE "
		}
	}
	if len(keys) == 0 || v.g.chance(30) {
		keys, unique = []term{pick(v.g, columns[:min(len(columns), 3)])}, ""
		if v.g.chance(30) {
			keys = append(keys, pick(v.g, columns))
		}
	}
	if slices.ContainsFunc(keys, func(t term) bool { return t.unordered || t.long }) {
		return ""
	}
	return fmt.Sprintf("CREATE %sINDEX %s ON %s (%s)", unique, name, table, eachTerm(keys, func(t term) string { return t.sql }))
}

// AddColumn returns a statement that rewrites nothing, and a function to call once it has
// committed.
func (v *Views) AddColumn(table string) (sql string, added func()) {
	t, c := v.table(table), term{sql: v.g.name("e"), family: pick(v.g, families)}
	return fmt.Sprintf("ALTER TABLE %s ADD %s %s DEFAULT %s", table, c.sql, c.name, v.g.constant(c.family)),
		func() { t.columns = append(t.columns, c) }
}

func (v *Views) stored(c term) string {
	switch {
	case c.long && v.g.chance(40):
		return longText + " || " + v.g.constant(c.family)
	case c.unordered && v.g.chance(10):
		return "json_build_object('a', 3, 'long', " + longText + ")"
	}
	return v.g.constant(c.family)
}

func (v *Views) newRow(t *viewInput) string {
	t.lastID++
	return fmt.Sprintf("%d, %s", t.lastID, eachTerm(t.columns[1:], v.stored))
}

// Load returns a statement that fills about half of a table.
func (v *Views) Load(table string) string {
	t := v.table(table)
	return v.load(t, t.rows/2)
}

func (v *Views) load(t *viewInput, rows int) string {
	list := eachTerm(t.columns[1:], func(c term) string {
		period := 2 + v.g.random.IntN(6)
		sql := fmt.Sprintf("CASE WHEN g %% 61 = 7 THEN %s ELSE CASE g %% %d", v.stored(c), period)
		for i := range period {
			sql += fmt.Sprintf(" WHEN %d THEN %s", i, v.g.constant(c.family))
		}
		return sql + " END END"
	})
	t.lastID += rows
	return fmt.Sprintf("INSERT INTO %s SELECT g, %s FROM generate_series(%d, %d) g", t.sql, list, t.lastID-rows+1, t.lastID)
}

// Change returns a statement that writes to a table, which has some number of rows.
func (v *Views) Change(table string, rows int) string {
	t, g := v.table(table), v.g
	period := 2 + g.random.IntN(2+rows/2)
	where := pick(g, []string{
		fmt.Sprintf("id %% %d = %d", period, g.random.IntN(period)),
		fmt.Sprintf("id %% %d = %d", period, g.random.IntN(period)),
		fmt.Sprintf("id > %d", t.lastID-1-g.random.IntN(4)),
		"k IS NOT DISTINCT FROM " + g.constant(families[0]),
		fmt.Sprintf("%s = (SELECT min(%[1]s) FROM %s)", pick(g, []string{"v", "n", "id"}), table),
	})
	c := pick(g, t.columns[1:])
	set := c.sql + " = " + pick(g, []string{v.stored(c), v.stored(c), v.stored(c), c.sql})
	switch n := g.random.IntN(100); {
	case rows > t.rows:
		return fmt.Sprintf("DELETE FROM %s WHERE id %% 5 IN (%d, %d)", table, g.random.IntN(5), g.random.IntN(5))
	case n < 10 || rows < t.rows/4 && n < 50:
		return v.load(t, 3+g.random.IntN(t.rows/2))
	case n < 30:
		return fmt.Sprintf("INSERT INTO %s VALUES %s", table, g.several(3, func() string { return "(" + v.newRow(t) + ")" }))
	case n < 38:
		return fmt.Sprintf("INSERT INTO %s SELECT * FROM %[1]s WHERE %s", table, where)
	case n < 68:
		return fmt.Sprintf("UPDATE %s SET %s WHERE %s", table, set, where)
	case n < 78:
		return fmt.Sprintf("MERGE INTO %s USING generate_series(%d, %d) g ON id = g WHEN MATCHED AND g %% 3 = 0 THEN DELETE "+
			"WHEN MATCHED THEN UPDATE SET %s WHEN NOT MATCHED THEN INSERT VALUES (g, %s)", table, t.lastID-4, t.lastID, set, eachTerm(t.columns[1:], v.stored))
	case n < 80:
		return "DELETE FROM " + table
	}
	return fmt.Sprintf("DELETE FROM %s WHERE %s", table, where)
}
