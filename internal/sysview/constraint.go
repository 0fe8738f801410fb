package sysview

import (
	"context"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
)

type constraint = *catalog.Constraint

// notNull is the kind of the constraints that the catalog keeps with their columns.
const notNull catalog.ConstraintKind = 'n'

func constraints(s *Source, objects []catalog.Object) (rows []constraint) {
	for _, table := range ofType[relation](s, objects) {
		rows = append(rows, table.Constraints...)
		for id, rules := range table.Rules {
			if rules.NotNull && table.Kind == catalog.Table && !table.Schema.Columns[id].Dropped {
				rows = append(rows, &catalog.Constraint{
					OID: notNullID(table.OID, id), Table: table.OID, Namespace: table.Namespace, Name: rules.NotNullName,
					Kind: notNull, Columns: []int{id}, Validated: true,
				})
			}
		}
	}
	return rows
}

// notNullID makes up an id in the upper half, which is distinct among the first
// million objects.
func notNullID(table catalog.OID, column int) catalog.OID {
	const columnBits = 11
	return 1<<31 | table<<columnBits | catalog.OID(column)
}

func defineConstraints() {
	keyLetter := func(name string, value func(constraint) byte) column[constraint] {
		return letter(name, func(c constraint) byte { return choose(c.Kind == catalog.ForeignKey, value(c), ' ') })
	}
	positions := func(name string, ids func(constraint) []int) column[constraint] {
		return numbers(name, sqltype.Int2Array, func(c constraint) []int { return each(ids(c), func(id int) int { return id + 1 }) })
	}
	define(view[constraint]{oid: 2606, name: "pg_constraint", rows: constraints, key: "conrelid", columns: []column[constraint]{
		oid("oid", constraint.ID),
		identifier("conname", func(_ *Source, c constraint) string { return c.Name }),
		oid("connamespace", func(c constraint) catalog.OID { return c.Namespace }),
		letter("contype", func(c constraint) catalog.ConstraintKind { return c.Kind }),
		flag("condeferrable", func(c constraint) bool { return c.Deferrable }),
		flag("condeferred", func(c constraint) bool { return c.InitiallyDeferred }),
		always[constraint]("conenforced"),
		flag("convalidated", func(c constraint) bool { return c.Validated }),
		oid("conrelid", func(c constraint) catalog.OID { return c.Table }),
		noID[constraint]("contypid"),
		oid("conindid", func(c constraint) catalog.OID { return c.Index }),
		noID[constraint]("conparentid"),
		oid("confrelid", func(c constraint) catalog.OID { return c.Referenced }),
		keyLetter("confupdtype", func(c constraint) byte { return byte(c.OnUpdate) }),
		keyLetter("confdeltype", func(c constraint) byte { return byte(c.OnDelete) }),
		keyLetter("confmatchtype", func(c constraint) byte { return choose[byte](c.MatchFull, 'f', 's') }),
		always[constraint]("conislocal"),
		fixed[constraint]("coninhcount", sqltype.Int2, "0"),
		flag("connoinherit", func(c constraint) bool { return c.Kind != catalog.Check && c.Kind != notNull }),
		never[constraint]("conperiod"),
		positions("conkey", func(c constraint) []int { return c.Columns }),
		positions("confkey", func(c constraint) []int { return c.ReferencedColumns }),
		positions("confdelsetcols", func(c constraint) []int { return c.SetColumns }),
		definitionText("conbin", func(ctx context.Context, s *Source, c constraint) (string, error) {
			texts, err := s.spell(ctx, c.Table, c.Expr)
			return strings.Join(texts, ""), err
		}),
	}})
}
