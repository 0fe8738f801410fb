package sysview

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// constraint is one of a table or, with no Table, of a domain.
type constraint struct {
	*catalog.Constraint
	domain *catalog.Type
	// owner and subject tell where its comment is kept.
	owner   catalog.OID
	subject catalog.Subject
}

// notNull is the kind of the constraints that the catalog keeps with their columns.
const notNull catalog.ConstraintKind = 'n'

func constraints(s *Source, objects []catalog.Object) (rows []constraint) {
	for _, o := range objects {
		switch o := o.(type) {
		case *catalog.Constraint:
			rows = append(rows, constraint{Constraint: o, owner: o.OID})
		case *catalog.Trigger:
			if o.IsConstraint {
				rows = append(rows, trigger{o, s.relation(o.Table)}.constraint())
			}
		case *catalog.Type:
			rows = appendDomainConstraints(rows, o)
		case relation:
			for id, rules := range o.Rules {
				if rules.NotNull && o.Kind == catalog.Table && !o.Schema.Columns[id].Dropped {
					rows = append(rows, constraint{&catalog.Constraint{
						OID: partID(o.OID, id), Table: o.OID, Namespace: o.Namespace, Name: rules.NotNullName,
						Kind: notNull, Columns: []int{id}, Validated: true,
					}, nil, o.OID, catalog.NotNullSubject(id)})
				}
			}
		}
	}
	return rows
}

func appendDomainConstraints(rows []constraint, d *catalog.Type) []constraint {
	if d.NotNull {
		rows = append(rows, constraint{&catalog.Constraint{
			OID: partID(d.OID, 0), Namespace: d.Namespace, Name: d.NotNullName, Kind: notNull, Validated: true,
		}, d, d.OID, catalog.NotNullSubject(0)})
	}
	for i, c := range d.Checks {
		rows = append(rows, constraint{&catalog.Constraint{
			OID:       choose(d.Namespace == catalog.InformationSchema, c.OID, partID(d.OID, i+1)),
			Namespace: d.Namespace, Name: c.Name, Kind: catalog.Check, Expr: c.Expr, Uses: c.Uses, Validated: c.Validated,
		}, d, d.OID, catalog.CheckSubject(c)})
	}
	return rows
}

// constraint finds one by its id.
func (s *Source) constraint(id catalog.OID) (constraint, bool) {
	for _, c := range constraints(s, s.around(id)) {
		if c.OID == id {
			return c, true
		}
	}
	return constraint{}, false
}

func defineConstraints() {
	keyLetter := func(name string, value func(constraint) byte) column[constraint] {
		return letter(name, func(c constraint) byte { return choose(c.Kind == catalog.ForeignKey, value(c), ' ') })
	}
	positions := func(name string, ids func(constraint) []int) column[constraint] {
		return numbers(name, systype.Int2Array, func(c constraint) []int { return each(ids(c), func(id int) int { return id + 1 }) })
	}
	define(view[constraint]{oid: constraintCatalog, name: "pg_constraint", rows: constraints, keys: []string{"oid", "conrelid", "contypid"}, usedKey: "confrelid", columns: []column[constraint]{
		oid("oid", func(c constraint) catalog.OID { return c.OID }),
		identifier("conname", func(_ *Source, c constraint) string { return c.Name }),
		oid("connamespace", func(c constraint) catalog.OID { return c.Namespace }),
		letter("contype", func(c constraint) catalog.ConstraintKind { return c.Kind }),
		flag("condeferrable", func(c constraint) bool { return c.Deferrable }),
		flag("condeferred", func(c constraint) bool { return c.InitiallyDeferred }),
		always[constraint]("conenforced"),
		flag("convalidated", func(c constraint) bool { return c.Validated }),
		oid("conrelid", func(c constraint) catalog.OID { return c.Table }),
		oid("contypid", func(c constraint) catalog.OID { return choose(c.domain != nil, c.owner, 0) }),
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
		null[constraint]("conpfeqop", oidArray),
		null[constraint]("conppeqop", oidArray),
		null[constraint]("conffeqop", oidArray),
		positions("confdelsetcols", func(c constraint) []int { return c.SetColumns }),
		null[constraint]("conexclop", oidArray),
		nodeTree("conbin", func(c constraint) string { return choose(c.Expr != "", tree{checkTree, c.OID, 0}.String(), "") }),
	}})
}
