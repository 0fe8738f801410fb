package sysview

import (
	"slices"
	"sync"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// typeRow is a type with the object that defines it, which is nil if it is built in.
type typeRow struct {
	sqltype.Type
	definer catalog.Object
}

func isCitext(t sqltype.Type) bool {
	return t.Domain == nil && (t.Is(sqltype.Citext) || t.Is(sqltype.Citext.ArrayOf()))
}

var builtinTypes = sync.OnceValue(func() []typeRow {
	return each(slices.DeleteFunc(systype.Builtins(), isCitext), func(t sqltype.Type) typeRow { return typeRow{Type: t} })
})

// typesOf lists the types that some objects define.
func typesOf(objects []catalog.Object) (rows []typeRow) {
	for _, o := range objects {
		t := choose(o.ID() == catalog.CitextExtension, sqltype.Citext, catalog.DefinedType(o))
		if t.Base != nil {
			rows = append(rows, typeRow{t, o}, typeRow{t.ArrayOf(), o})
		}
	}
	return rows
}

func types(_ *Source, objects []catalog.Object) []typeRow {
	return slices.Concat(builtinTypes(), typesOf(objects))
}

// domain returns the rules of a domain, which are empty for any other type.
func (t typeRow) domain() *catalog.Type {
	if t.Domain == nil {
		return &catalog.Type{}
	}
	return t.definer.(*catalog.Type)
}

func defineTypes() {
	support := func(name, suffix string) column[typeRow] {
		return supportedBy(name, func(t typeRow) string { return supportFunction(t.Type, suffix) })
	}
	modifier := func(name, suffix string) column[typeRow] {
		return supportedBy(name, func(t typeRow) string {
			base := choose(isArray(t.Type), t.Element, t.Type)
			return choose(base.Domain == nil && slices.ContainsFunc(modifiable, base.Is), base.Name+suffix, "")
		})
	}
	define(view[typeRow]{oid: typeCatalog, name: "pg_type", rows: types, keys: []string{"oid", "typname", "typrelid"}, columns: []column[typeRow]{
		oid("oid", typeRow.ID),
		identifier("typname", func(_ *Source, t typeRow) string { return typeName(t.Type) }),
		foundID("typnamespace", func(s *Source, t typeRow) catalog.OID { return s.typeNamespace(t.Type) }),
		ownerOf("typowner", typeRow.holding),
		number("typlen", sqltype.Int2, func(t typeRow) int16 { return length(t.Type) }),
		flag("typbyval", func(t typeRow) bool { return byValue(t.Type) }),
		letter("typtype", func(t typeRow) byte { return typeKind(t.Type) }),
		letter("typcategory", func(t typeRow) sqltype.Category {
			return choose(t.Base == systype.Record.Array, sqltype.Pseudo, t.Category)
		}),
		flag("typispreferred", func(t typeRow) bool { return t.Preferred && t.Domain == nil }),
		always[typeRow]("typisdefined"),
		fixed[typeRow]("typdelim", systype.Char, ","),
		oid("typrelid", func(t typeRow) catalog.OID {
			if typeKind(t.Type) != 'c' {
				return 0
			}
			return t.definer.ID()
		}),
		supportedBy("typsubscript", func(t typeRow) string {
			return choose(isArray(t.Type), "array_subscript_handler", choose(t.Type == sqltype.JSONB, "jsonb_subscript_handler",
				choose(t.Type == systype.Name, "raw_array_subscript_handler", "")))
		}),
		oid("typelem", func(t typeRow) catalog.OID {
			return choose(t.Type == systype.Name, systype.Char.OID, idOf(choose(t.Domain == nil, t.Element, sqltype.Type{})))
		}),
		oid("typarray", func(t typeRow) catalog.OID { return idOf(t.ArrayOf()) }),
		support("typinput", "in"), support("typoutput", "out"), support("typreceive", "recv"), support("typsend", "send"),
		modifier("typmodin", "typmodin"), modifier("typmodout", "typmodout"),
		supportedBy("typanalyze", func(t typeRow) string {
			return choose(isArray(t.Type) && !systype.IsVector(t.Type), "array_typanalyze", "")
		}),
		letter("typalign", func(t typeRow) byte { return alignment(t.Type) }),
		letter("typstorage", func(t typeRow) sqltype.Storage { return t.Storage }),
		flag("typnotnull", func(t typeRow) bool { return t.domain().NotNull }),
		oid("typbasetype", func(t typeRow) catalog.OID { return idOf(t.domain().Over) }),
		number("typtypmod", sqltype.Int4, func(t typeRow) int32 { return choose(t.domain().Over.Domain == nil, t.Mod, sqltype.NoMod) }),
		number("typndims", sqltype.Int4, func(t typeRow) int { return choose(t.Domain != nil && isArray(t.domain().Over), 1, 0) }),
		oid("typcollation", func(t typeRow) catalog.OID { return collation.OID(t.Type) }),
		nodeTree("typdefaultbin", func(t typeRow) string {
			return choose(t.domain().Default != "", tree{defaultTree, t.ID(), 0}.String(), "")
		}),
		definitionText("typdefault", sqltype.Text, func(p speller, t typeRow) (string, error) { return p.domainDefault(t.domain()) }),
		aclOf("typacl", typeRow.holding),
	}})
	define(view[label]{oid: 3501, name: "pg_enum", rows: labels, keys: []string{"enumtypid"}, columns: []column[label]{
		oid("oid", func(l label) catalog.OID { return partID(l.enum.OID, l.place) }),
		oid("enumtypid", func(l label) catalog.OID { return l.enum.OID }),
		fraction("enumsortorder", func(l label) float64 { return float64(l.place + 1) }),
		identifier("enumlabel", func(_ *Source, l label) string { return l.enum.Labels[l.place].Name }),
	}})
	defineCollations()
}

type label struct {
	enum  *catalog.Type
	place int
}

func labels(s *Source, objects []catalog.Object) (rows []label) {
	for _, t := range ofType[*catalog.Type](s, objects) {
		for place := range t.Labels {
			rows = append(rows, label{t, place})
		}
	}
	return rows
}

var modifiable = []sqltype.Type{
	sqltype.Bpchar, sqltype.Varchar, sqltype.Numeric, sqltype.Time, sqltype.Timetz, sqltype.Timestamp, sqltype.Timestamptz, sqltype.Interval,
}

// idOf gives zero for no type.
func idOf(t sqltype.Type) catalog.OID {
	if t.Base == nil {
		return 0
	}
	return t.ID()
}

func isArray(t sqltype.Type) bool { return t.Domain == nil && t.Category == sqltype.Array }

func typeName(t sqltype.Type) string {
	if t.Domain != nil {
		return t.Domain.Name
	}
	return datum.ClipName(t.Name)
}

func (s *Source) typeNamespace(t sqltype.Type) catalog.OID {
	if t.IsBuiltin() && !isCitext(t) {
		return catalog.SystemSchema
	}
	if o := s.owner(t.ID()); o != nil {
		return catalog.NamespaceOf(o)
	}
	return catalog.SystemSchema
}

func typeKind(t sqltype.Type) byte {
	switch {
	case t.Domain != nil:
		return byte(catalog.Domain)
	case t.Category == sqltype.Enum:
		return byte(catalog.Enum)
	case t.Category == sqltype.Composite:
		return 'c'
	case t.Category == sqltype.Pseudo, t.Category == sqltype.Untyped, t.Base == systype.Record.Array:
		return 'p'
	}
	return 'b'
}

// length, byValue and alignment tell how PostgreSQL would store a value.
func length(t sqltype.Type) int16 {
	switch {
	case t.Is(systype.Tid):
		return 6
	case t.Is(systype.CString):
		return t.Size
	case t.Is(systype.InternalState):
		return 8
	case t.Category == sqltype.Enum, t.Category == sqltype.Pseudo && !t.IsRow() && !t.Is(systype.AnyArray) && !t.Is(systype.AnyCompatibleArray):
		return 4
	}
	return t.Size
}

func byValue(t sqltype.Type) bool { return slices.Contains([]int16{1, 2, 4, 8}, length(t)) }

func alignment(t sqltype.Type) byte {
	switch size := length(t); {
	case t.Category == sqltype.Array && !systype.IsVector(t):
		return choose[byte](alignment(t.Element) == 'd', 'd', 'i')
	case size == 1, t.Is(systype.Name), t.Is(sqltype.UUID), t.Is(systype.Unknown), t.Is(systype.CString):
		return 'c'
	case size == 2, t.Is(systype.Tid):
		return 's'
	case size >= 8, size < 0 && (t.IsRow() || t.Category == sqltype.Pseudo):
		return 'd'
	}
	return 'i'
}
