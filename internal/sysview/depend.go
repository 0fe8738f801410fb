package sysview

import (
	"cmp"
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
)

// address is an object, or with a position from 1 a column, in one of the catalogs.
type address struct {
	catalog, id catalog.OID
	position    int
}

func addressOf(o catalog.Object) address { return address{catalogOf(o), shownID(o), 0} }

func columnAddress(table catalog.OID, id int) address { return address{classCatalog, table, id + 1} }

// A dependency's kind says what dropping the used object does, with PostgreSQL's letters.
const (
	// normal needs CASCADE.
	normal = 'n'
	// automatic drops the user too, and internal also forbids dropping the user alone.
	automatic = 'a'
	internal  = 'i'
	// member ties a thing to its extension.
	member = 'e'
)

type dependency struct {
	user, used address
	kind       byte
}

func defineDependencies() {
	side := func(prefix string, pick func(dependency) address) []column[dependency] {
		return []column[dependency]{
			oid(prefix+"classid", func(d dependency) catalog.OID { return pick(d).catalog }),
			oid(prefix+"objid", func(d dependency) catalog.OID { return pick(d).id }),
			number(prefix+"objsubid", sqltype.Int4, func(d dependency) int { return pick(d).position }),
		}
	}
	define(view[dependency]{oid: 2608, name: "pg_depend", load: dependencies, keys: []string{"objid"}, usedKey: "refobjid", columns: slices.Concat(
		side("", func(d dependency) address { return d.user }),
		side("ref", func(d dependency) address { return d.used }),
		[]column[dependency]{letter("deptype", func(d dependency) byte { return d.kind })},
	)})
}

// A survey collects dependencies. As in PostgreSQL, none is on what is built in.
type survey struct {
	*Source
	rows []dependency
	err  error
}

func dependencies(ctx context.Context, s *Source, objects []catalog.Object) ([]dependency, error) {
	v := &survey{Source: s}
	for _, o := range objects {
		if v.object(o); v.err != nil {
			return nil, v.err
		}
		if err := work.Err(ctx); err != nil {
			return nil, err
		}
	}
	// The members of an extension have no objects that a key could find.
	for _, r := range extensionRoutines() {
		if e := s.Catalog.Extension(r.builtin.Extension); e != nil {
			v.add(address{routineCatalog, r.OID, 0}, addressOf(e), member)
		}
	}
	return v.rows, nil
}

func (v *survey) add(user, used address, kind byte) {
	v.rows = append(v.rows, dependency{user, used, kind})
}

func (v *survey) object(o catalog.Object) {
	switch o := o.(type) {
	case relation:
		if !o.IsSystem() {
			v.relation(o)
		}
	case *catalog.Type:
		v.inSchema(addressOf(o), o.Namespace)
		v.usesType(addressOf(o), o.Over)
		v.uses(addressOf(o), o.Uses, "")
		v.arrayOf(o.SQLType())
	case *catalog.Function:
		v.function(o)
	case *catalog.Trigger:
		v.trigger(trigger{o, v.Source.relation(o.Table)})
	case *catalog.Extension:
		if v.inSchema(addressOf(o), o.Namespace); o.OID == catalog.CitextExtension {
			v.add(address{typeCatalog, sqltype.Citext.OID, 0}, addressOf(o), member)
			v.add(address{typeCatalog, sqltype.Citext.Array.OID, 0}, addressOf(o), member)
			v.citextMembers(addressOf(o))
		} else if o.OID == catalog.PLpgSQLExtension {
			v.add(address{languageCatalog, plpgsqlLanguage.id, 0}, addressOf(o), member)
		}
	}
	for _, c := range constraints(v.Source, []catalog.Object{o}) {
		v.constraint(c)
	}
}

func (v *survey) citextMembers(extension address) {
	v.add(address{familyCatalog, citextFamily.id, 0}, extension, member)
	v.add(address{classesCatalog, citextFamily.classes[0].id, 0}, extension, member)
	for _, o := range operators(v.Source) {
		if o.Extension == "citext" {
			v.add(address{operatorCatalog, builtin.FunctionOID(o), 0}, extension, member)
		}
	}
	for _, c := range casts(v.Source) {
		if isCitext(c.From) || isCitext(c.To) {
			v.add(address{castCatalog, c.id, 0}, extension, member)
		}
	}
}

func (v *survey) inSchema(user address, schema catalog.OID) {
	if schema != catalog.SystemSchema {
		v.add(user, address{schemaCatalog, schema, 0}, normal)
	}
}

func (v *survey) arrayOf(t sqltype.Type) {
	v.add(address{typeCatalog, t.ArrayOf().OID, 0}, address{typeCatalog, t.ID(), 0}, internal)
}

func (v *survey) usesType(user address, t sqltype.Type) {
	if t.Base == nil || t.ID() < catalog.PLpgSQLExtension {
		return
	}
	if d := (dependency{user, address{typeCatalog, t.ID(), 0}, normal}); !v.repeats(d) {
		v.rows = append(v.rows, d)
	}
}

// repeats reports whether the user in hand already has a dependency.
func (v *survey) repeats(d dependency) bool {
	for i := len(v.rows) - 1; i >= 0 && v.rows[i].user == d.user; i-- {
		if v.rows[i] == d {
			return true
		}
	}
	return false
}

// columnsRead is a catalog.ColumnFinder that takes no query for one that reads nothing.
func (v *survey) columnsRead(query string, relation catalog.OID, overRow bool) []int {
	if query == "" {
		return nil
	}
	ids, err := bind.ColumnsRead(query, relation, overRow)
	v.err = cmp.Or(v.err, err)
	return ids
}

// rowColumns returns the columns that an expression over a table's row reads.
func (v *survey) rowColumns(table catalog.OID, expr string) []int {
	return v.columnsRead(choose(expr == "", "", "SELECT "+expr), table, true)
}

// onColumns adds a dependency on each of some columns, or on their table if there are none.
func (v *survey) onColumns(user address, table catalog.OID, columns []int, kind byte) {
	if len(columns) == 0 {
		v.add(user, address{classCatalog, table, 0}, kind)
	}
	for _, id := range columns {
		v.add(user, columnAddress(table, id), kind)
	}
}

// uses adds the objects that stored SQL names. Of a relation that a query reads, it adds
// the columns.
func (v *survey) uses(user address, ids []catalog.OID, query string) {
	for _, id := range ids {
		if t, ok := v.Catalog.TypeByID(id); ok {
			v.usesType(user, t)
		} else if rel := v.Source.relation(id); rel != nil && !rel.IsSystem() {
			v.onColumns(user, id, v.columnsRead(query, id, false), normal)
		} else if f := v.Catalog.FunctionByID(id); f != nil {
			v.add(user, addressOf(f), normal)
		} else if o := v.Catalog.Object(id); catalogOf(o) == constraintCatalog || catalogOf(o) == extensionCatalog {
			v.add(user, addressOf(o), normal)
		}
	}
}

func (v *survey) relation(r relation) {
	if r.Index != nil {
		v.index(r)
		return
	}
	self, rowType := addressOf(r), address{typeCatalog, r.RowType().OID, 0}
	switch {
	case r.Kind == catalog.CompositeType:
		v.add(self, rowType, internal)
		v.inSchema(rowType, r.Namespace)
	case r.Sequence != nil:
		if v.inSchema(self, r.Namespace); r.Sequence.Owner != 0 {
			v.add(self, columnAddress(r.Sequence.Owner, r.Sequence.OwnerColumn), choose[byte](v.isIdentity(r), internal, automatic))
		}
		return
	default:
		v.inSchema(self, r.Namespace)
		v.add(rowType, self, internal)
	}
	v.arrayOf(r.RowType())
	for _, a := range attributes(v.Source, []catalog.Object{r}) {
		if !a.Dropped {
			v.attribute(a)
		}
	}
	if r.Query != "" {
		rule := address{ruleCatalog, partID(r.OID, rulePart), 0}
		v.add(rule, self, internal)
		v.uses(rule, r.Uses, r.Query)
	}
}

func (v *survey) attribute(a attribute) {
	self := columnAddress(a.table.OID, a.id)
	if v.usesType(self, a.Type); a.expression() == "" {
		return
	}
	value := address{defaultCatalog, a.defaultID(), 0}
	v.add(value, self, choose[byte](a.Generated != "", internal, automatic))
	v.uses(value, a.DefaultUses, "")
	for _, id := range v.rowColumns(a.table.OID, a.Generated) {
		v.add(value, columnAddress(a.table.OID, id), normal)
	}
}

func (v *survey) index(r relation) {
	self, x := addressOf(r), r.Index
	if key := v.Source.relation(x.Table).KeyOf(r.OID); key != nil {
		v.add(self, addressOf(key), internal)
		return
	}
	columns := v.rowColumns(x.Table, x.Predicate)
	for _, c := range x.Columns {
		if columns = append(columns, v.rowColumns(x.Table, c.Expr)...); c.Column >= 0 {
			columns = append(columns, c.Column)
		}
	}
	if len(columns) > 0 && !slices.ContainsFunc(x.Columns, func(c catalog.IndexColumn) bool { return c.Column >= 0 }) {
		v.onColumns(self, x.Table, nil, automatic)
	}
	slices.Sort(columns)
	v.onColumns(self, x.Table, slices.Compact(columns), automatic)
	v.uses(self, r.Uses, "")
}

func (v *survey) constraint(c constraint) {
	self := address{constraintCatalog, c.OID, 0}
	switch {
	case c.domain != nil:
		v.add(self, addressOf(c.domain), automatic)
	case c.Kind == catalog.PrimaryKey || c.Kind == catalog.Unique:
		v.onColumns(self, c.Table, each(v.Source.relation(c.Index).Index.Columns, func(c catalog.IndexColumn) int { return c.Column }), automatic)
	default:
		v.onColumns(self, c.Table, c.Columns, automatic)
	}
	switch {
	case c.Kind == catalog.ForeignKey:
		v.onColumns(self, c.Referenced, c.ReferencedColumns, normal)
		v.add(self, address{classCatalog, c.Index, 0}, normal)
	case c.Kind == catalog.Check && len(c.Columns) > 0:
		v.onColumns(self, c.Table, c.Columns, normal)
	}
	v.uses(self, c.Uses, "")
}

func (v *survey) trigger(t trigger) {
	self := addressOf(t.Trigger)
	v.add(self, address{routineCatalog, t.Function, 0}, normal)
	v.add(self, addressOf(t.table), automatic)
	if t.From != 0 {
		v.add(self, address{classCatalog, t.From, 0}, automatic)
	}
	if t.IsConstraint {
		v.add(address{constraintCatalog, t.constraintID(), 0}, self, internal)
	}
	for _, id := range slices.Concat(t.Columns, v.columnsRead(t.When, t.Table, false)) {
		v.add(self, columnAddress(t.Table, id), normal)
	}
	v.uses(self, slices.DeleteFunc(slices.Clone(t.Uses), func(id catalog.OID) bool { return id == t.Table }), "")
}

func (v *survey) function(f *catalog.Function) {
	self := addressOf(f)
	if v.inSchema(self, f.Namespace); f.Language == catalog.PLpgSQL {
		v.add(self, address{languageCatalog, plpgsqlLanguage.id, 0}, normal)
	}
	v.usesType(self, f.Result)
	for _, p := range f.Params {
		v.usesType(self, p.Type)
	}
	v.uses(self, f.Uses, choose(f.Canonical, f.Body, ""))
}
