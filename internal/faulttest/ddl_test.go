package faulttest

import (
	"fmt"
	"maps"
)

// The most that one client has of each kind.
const maxTables, maxIndexes, maxViews, maxDatabases, maxLabels = 1, 2, 1, 2, 4

// standalone is what cannot run inside a transaction block, or seldom does.
var standalone = []weighted{
	{24, (*client).vacuum},
	{12, (*client).checkpoint},
	{6, (*client).createIndexConcurrently},
	{4, (*client).reindex},
	{2, (*client).alterSequence},
	{1, (*client).createDatabase},
	{1, (*client).renameDatabase},
	{8, (*client).dropDatabase},
}

func (*client) checkpoint(*state) statement { return statement{sql: "CHECKPOINT"} }

func (c *client) alterSequence(*state) statement {
	return sqlf("ALTER SEQUENCE numbers INCREMENT BY %d", 1+c.rand.IntN(3))
}

func (c *client) vacuum(s *state) statement {
	name, _ := c.pick(s, anyTable|view)
	if c.oneIn(8) {
		name = pick(c.rand, "", "tally")
	}
	if name != "" && c.oneIn(5) {
		return sqlf("VACUUM FULL %s", name)
	}
	return sqlf("VACUUM %s %s", pick(c.rand, "", "", "(FREEZE)", "(ANALYZE)"), name)
}

// createTable makes room for itself, after it has read the table that it replaces.
func (c *client) createTable(s *state) statement {
	from, source := c.pick(s, anyTable)
	name, old := c.newName('t'), s.names(ownTable)
	st := sqlf("CREATE TABLE %s USING %s AS SELECT id, v, note FROM %s WHERE %s", name, c.method(), from, c.mine())
	if c.oneIn(3) {
		st, source.rows = sqlf("CREATE TABLE %s (id int, v int, note text) USING %s", name, c.method()), rows{}
	}
	if len(old) >= maxTables {
		if c.oneIn(2) {
			return statement{}
		}
		s.drop(old[0])
		st.sql += "; DROP TABLE " + old[0] + " CASCADE"
	}
	s.objects[name] = object{kind: ownTable, rows: source.rows}
	return st
}

func (c *client) alterTable(s *state) statement {
	name, o := c.pick(s, ownTable)
	switch {
	case name == "":
		return statement{}
	case c.oneIn(3):
		return sqlf("ALTER TABLE %s SET ACCESS METHOD %s", name, c.method())
	case c.oneIn(3):
		return c.renameTable(s, name)
	case o.extra == 0:
		o.extra = 1 + c.value()
		s.objects[name] = o
		return sqlf("ALTER TABLE %s ADD %s int DEFAULT %d", name, o.lastColumn(), o.extra)
	case c.oneIn(2):
		return sqlf("ALTER TABLE %s ALTER %s TYPE %s", name, o.lastColumn(), pick(c.rand, "int", "bigint", "numeric"))
	}
	s.objects[name] = object{kind: ownTable, rows: o.rows}
	return sqlf("ALTER TABLE %s DROP %s", name, o.lastColumn())
}

func (c *client) renameTable(s *state, old string) statement {
	name := c.newName('t')
	for dependent, o := range s.objects {
		if o.on == old {
			o.on = name
			s.objects[dependent] = o
		}
	}
	s.objects[name] = s.objects[old]
	delete(s.objects, old)
	return sqlf("ALTER TABLE %s RENAME TO %s", old, name)
}

// truncate may go on to load the table, whose rows are then born frozen.
func (c *client) truncate(s *state) statement {
	name, _ := c.pick(s, ownTable)
	if name == "" {
		return statement{}
	}
	all := s.edit(name)
	if clear(all); c.oneIn(2) {
		return sqlf("TRUNCATE %s; %s", name, c.generate(all, name))
	}
	return sqlf("TRUNCATE %s", name)
}

func (c *client) createIndex(s *state) statement             { return c.index(s, "") }
func (c *client) createIndexConcurrently(s *state) statement { return c.index(s, "CONCURRENTLY") }

// index counts only valid ones. What a failed concurrent build leaves goes with its table.
func (c *client) index(s *state, how string) statement {
	table, _ := c.pick(s, ownTable)
	if table == "" || len(s.names(index)) >= maxIndexes {
		return statement{}
	}
	name, unique := c.newName('i'), c.oneIn(3)
	s.objects[name] = object{kind: index, on: table, unique: unique}
	if unique {
		return sqlf("CREATE UNIQUE INDEX %s %s ON %s (id)", how, name, table)
	}
	return sqlf("CREATE INDEX %s %s ON %s %s", how, name, table, pick(c.rand, "(v)", "(left(note, 400))", "(v, id) WHERE v > 500"))
}

func (c *client) reindex(s *state) statement {
	name, o := c.pick(s, index|sharedTable)
	if o.kind == sharedTable {
		return sqlf("REINDEX TABLE %s", name)
	}
	return sqlf("REINDEX INDEX %s %s", pick(c.rand, "", "CONCURRENTLY"), name)
}

func (c *client) createView(s *state) statement {
	if len(s.names(view)) >= maxViews {
		return statement{}
	}
	table, source := c.pick(s, anyTable)
	name, grouped := c.newName('v'), c.oneIn(2)
	s.objects[name] = object{kind: view, on: table, rows: source.rows, grouped: grouped}
	query := fmt.Sprintf("SELECT id, v, note FROM %s WHERE %s", table, c.mine())
	if grouped {
		query = fmt.Sprintf("SELECT id %% %d AS k, count(*), sum(v), max(v) FROM %s WHERE %s GROUP BY 1", groups, table, c.mine())
	}
	return sqlf("CREATE MATERIALIZED VIEW %s USING %s WITH (incremental = %t) AS %s", name, c.method(), !c.oneIn(3), query)
}

// refresh may leave it to the database to know whether the view is stale.
func (c *client) refresh(s *state) statement {
	name, o := c.pick(s, view)
	if name == "" {
		return statement{}
	}
	o.rows = s.objects[o.on].rows
	s.objects[name] = o
	return sqlf(pick(c.rand, "REFRESH MATERIALIZED VIEW %s", "CALL barge.refresh_stale('%s')"), name)
}

func (c *client) dropRelation(s *state) statement {
	name, o := c.pick(s, ownTable|index|view)
	if name == "" {
		return statement{}
	}
	s.drop(name)
	return sqlf("DROP %s %s CASCADE", map[kind]string{ownTable: "TABLE", index: "INDEX", view: "MATERIALIZED VIEW"}[o.kind], name)
}

// changeRole changes the catalog that all databases share.
func (c *client) changeRole(s *state) statement {
	if name, _ := c.pick(s, role); name != "" {
		s.drop(name)
		return sqlf("DROP ROLE %s", name)
	}
	name := c.newName('r')
	s.objects[name] = object{kind: role}
	return sqlf("CREATE ROLE %s", name)
}

func (c *client) changeLabel(s *state) statement {
	old, _ := c.pick(s, label)
	name := c.newName('l')
	if s.objects[name] = (object{kind: label}); len(s.names(label)) <= maxLabels {
		return sqlf("ALTER TYPE labels ADD VALUE '%s' BEFORE 'last'", name)
	}
	s.drop(old)
	return sqlf("ALTER TYPE labels RENAME VALUE '%s' TO '%s'", old, name)
}

func (c *client) createDatabase(s *state) statement {
	if len(s.names(database)) >= maxDatabases {
		return statement{}
	}
	template, source := c.pick(s, database)
	if template == "" {
		template = "template0" // a copy of template1 would wait for the others to leave it
	}
	name := c.newName('d')
	s.objects[name] = object{kind: database, rows: maps.Clone(source.rows)}
	return sqlf("CREATE DATABASE %s TEMPLATE %s", name, template)
}

func (c *client) renameDatabase(s *state) statement {
	old, o := c.pick(s, database)
	if old == "" {
		return statement{}
	}
	name := c.newName('d')
	s.drop(old)
	s.objects[name] = o
	return sqlf("ALTER DATABASE %s RENAME TO %s", old, name)
}

// dropDatabase first gives a database with rows the chance to be copied.
func (c *client) dropDatabase(s *state) statement {
	name, o := c.pick(s, database)
	if name == "" {
		return statement{}
	}
	if o.rows != nil && c.oneIn(4) {
		return c.createDatabase(s)
	}
	s.drop(name)
	return sqlf("DROP DATABASE %s", name)
}
