package sysview

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// keyColumn is a constraint with a table that it concerns, and perhaps a column of that.
type keyColumn struct {
	constraint
	table relation
	// place counts from 0 within the constraint.
	column, place int
}

// tableConstraints lists those of some kinds, each with its own table.
func tableConstraints(kinds ...catalog.ConstraintKind) func(*Source, []catalog.Object) []keyColumn {
	return func(s *Source, objects []catalog.Object) (rows []keyColumn) {
		for _, c := range constraints(s, objects) {
			if c.domain == nil && slices.Contains(kinds, c.Kind) && !s.isOthers(c.Namespace) {
				rows = append(rows, keyColumn{constraint: c, table: s.relation(c.Table)})
			}
		}
		return rows
	}
}

var (
	allConstraints = tableConstraints(catalog.Check, notNull, catalog.PrimaryKey, catalog.Unique, catalog.ForeignKey)
	keyConstraints = tableConstraints(catalog.PrimaryKey, catalog.Unique, catalog.ForeignKey)
)

// referenced gives each foreign key the table and the columns that it refers to.
func (s *Source) referenced(rows []keyColumn) []keyColumn {
	for i, c := range rows {
		if c.Kind == catalog.ForeignKey {
			rows[i].table, rows[i].Constraint = s.relation(c.Referenced), new(*c.Constraint)
			rows[i].Columns = c.ReferencedColumns
		}
	}
	return rows
}

func byColumn(constraints []keyColumn) (rows []keyColumn) {
	for _, c := range constraints {
		for c.place, c.column = range c.Columns {
			rows = append(rows, c)
		}
	}
	return rows
}

var constraintTypes = map[catalog.ConstraintKind]string{
	catalog.Check: "CHECK", notNull: "CHECK", catalog.PrimaryKey: "PRIMARY KEY", catalog.Unique: "UNIQUE", catalog.ForeignKey: "FOREIGN KEY",
}

func defineStandardConstraints() {
	type row = keyColumn
	var (
		named      = fullName("constraint", func(_ *Source, c row) (catalog.OID, string) { return c.Namespace, c.Name })
		table      = relationName("table", func(c row) relation { return c.table })
		columnName = []column[row]{identifier("column_name", func(_ *Source, c row) string { return c.table.Schema.Columns[c.column].Name })}
		timing     = []column[row]{
			yesNo("is_deferrable", func(c row) bool { return c.Deferrable }),
			yesNo("initially_deferred", func(c row) bool { return c.InitiallyDeferred }),
		}
		byTable = []string{"table_name"}
	)
	define(view[row]{oid: 13531, name: "table_constraints", rows: allConstraints, keys: byTable, columns: slices.Concat(named, table,
		[]column[row]{characters("constraint_type", func(c row) string { return constraintTypes[c.Kind] })}, timing,
		[]column[row]{fixed[row]("enforced", yesOrNo, "YES"), optional("nulls_distinct", yesOrNo, nullsDistinct)})})

	keyColumns := func(s *Source, objects []catalog.Object) []row { return byColumn(keyConstraints(s, objects)) }
	define(view[row]{oid: 13449, name: "key_column_usage", rows: keyColumns, keys: byTable, columns: slices.Concat(named, table, columnName,
		[]column[row]{
			number("ordinal_position", sqltype.Int4, func(c row) int { return c.place + 1 }),
			cheap("position_in_unique_constraint", sqltype.Int4, putUniquePosition),
		})})

	usedColumns := func(s *Source, objects []catalog.Object) []row {
		return byColumn(s.referenced(allConstraints(s, objects)))
	}
	define(view[row]{oid: 13421, name: "constraint_column_usage", rows: usedColumns, columns: slices.Concat(table, columnName, named)})
	usedTables := func(s *Source, objects []catalog.Object) []row { return s.referenced(keyConstraints(s, objects)) }
	define(view[row]{oid: 13426, name: "constraint_table_usage", rows: usedTables, columns: slices.Concat(table, named)})

	define(view[row]{
		oid: 13459, name: "referential_constraints", rows: tableConstraints(catalog.ForeignKey), keys: []string{"constraint_name"},
		columns: slices.Concat(named, fullName("unique_constraint", referencedKey), []column[row]{
			characters("match_option", func(c row) string { return choose(c.MatchFull, "FULL", "NONE") }),
			characters("update_rule", func(c row) string { return actionNames[c.OnUpdate] }),
			characters("delete_rule", func(c row) string { return actionNames[c.OnDelete] }),
		}),
	})

	matching := func(match func(constraint) bool) func(*Source, []catalog.Object) []row {
		return func(s *Source, objects []catalog.Object) []row {
			found := slices.DeleteFunc(constraints(s, objects), func(c constraint) bool { return !match(c) })
			return each(found, func(c constraint) row { return row{constraint: c} })
		}
	}
	define(view[row]{
		oid: 13381, name: "check_constraints", rows: matching(func(c constraint) bool { return constraintTypes[c.Kind] == "CHECK" }),
		columns: slices.Concat(named, []column[row]{definitionText("check_clause", sqltype.Varchar, speller.checkClause)}),
	})
	define(view[row]{
		oid: 13431, name: "domain_constraints", rows: matching(func(c constraint) bool { return c.domain != nil }), keys: []string{"domain_name"},
		columns: slices.Concat(named, fullName("domain", func(_ *Source, c row) (catalog.OID, string) { return c.Namespace, c.domain.Name }), timing),
	})
}

func nullsDistinct(s *Source, c keyColumn) string {
	if c.Kind != catalog.Unique {
		return ""
	}
	return choose(s.relation(c.Index).Index.NullsNotDistinct, "NO", "YES")
}

func putUniquePosition(s *Source, c keyColumn, out *vector.Vector) {
	if c.Kind != catalog.ForeignKey {
		out.AppendNull()
		return
	}
	isIt := func(key catalog.IndexColumn) bool { return key.Column == c.ReferencedColumns[c.place] }
	out.AppendInt(int64(slices.IndexFunc(s.relation(c.Index).Index.Columns, isIt) + 1))
}

// referencedKey gives no name if a foreign key rests on a bare unique index.
func referencedKey(s *Source, c keyColumn) (schema catalog.OID, name string) {
	if key := s.relation(c.Referenced).KeyOf(c.Index); key != nil {
		return key.Namespace, key.Name
	}
	return 0, ""
}

func (p speller) checkClause(c keyColumn) (string, error) {
	switch {
	case c.Kind == catalog.Check:
		return p.check(c.constraint)
	case c.domain != nil:
		return "VALUE IS NOT NULL", nil
	}
	return p.relation(c.Table).Schema.Columns[c.Columns[0]].Name + " IS NOT NULL", nil
}
