package sysview

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// The columns of information_schema are declared with the types that its domains constrain.
var yesOrNo = sqltype.Varchar.WithLength(3)

func self[R any](row R) R { return row }

// characters is a string, which is NULL if it would be empty.
//
//go:noinline
func characters[R any](name string, value func(R) string) column[R] {
	return optional(name, sqltype.Varchar, func(_ *Source, row R) string { return value(row) })
}

//go:noinline
func yesNo[R any](name string, value func(R) bool) column[R] {
	return optional(name, yesOrNo, func(_ *Source, row R) string { return choose(value(row), "YES", "NO") })
}

//go:noinline
func no[R any](name string) column[R] { return fixed[R](name, yesOrNo, "NO") }

// fullName gives the three columns that name an object, which are NULL if it has no name.
//
//go:noinline
func fullName[R any](prefix string, value func(*Source, R) (schema catalog.OID, name string)) []column[R] {
	part := func(suffix string, pick func(s *Source, schema catalog.OID, name string) string) column[R] {
		return optional(prefix+suffix, systype.Name, func(s *Source, row R) string {
			if schema, name := value(s, row); name != "" {
				return pick(s, schema, name)
			}
			return ""
		})
	}
	return []column[R]{
		part("_catalog", func(s *Source, _ catalog.OID, _ string) string { return s.Database }),
		part("_schema", func(s *Source, schema catalog.OID, _ string) string { return s.namespaceName(schema) }),
		part("_name", func(_ *Source, _ catalog.OID, name string) string { return name }),
	}
}

//go:noinline
func relationName[R any](prefix string, pick func(R) relation) []column[R] {
	return fullName(prefix, func(_ *Source, row R) (catalog.OID, string) { return pick(row).Namespace, pick(row).Name })
}

// typeNames is fullName for a type, which may be missing.
//
//go:noinline
func typeNames[R any](prefix string, pick func(*Source, R) sqltype.Type) []column[R] {
	return fullName(prefix, func(s *Source, row R) (catalog.OID, string) {
		if t := pick(s, row); t.Base != nil {
			return s.typeNamespace(t), typeName(t)
		}
		return 0, ""
	})
}

// inReach leaves out the temporary relations of other sessions.
func inReach(list func(*Source, []catalog.Object) []relation) func(*Source, []catalog.Object) []relation {
	return func(s *Source, objects []catalog.Object) []relation {
		return slices.DeleteFunc(list(s, objects), func(r relation) bool { return r.Persistence == catalog.Temporary && s.isOthers(r.Namespace) })
	}
}

// underneath returns the type that a domain is defined over, or any other type itself.
func (s *Source) underneath(t sqltype.Type) sqltype.Type {
	if t.Domain != nil {
		return s.Catalog.TypeDefinition(t.Domain.OID).Over
	}
	return t
}

// dataType gives the standard's name of a type, or nothing for none.
func dataType(t sqltype.Type) string {
	switch {
	case t.Base == nil:
		return ""
	case isArray(t):
		return "ARRAY"
	case isCitext(t), !t.IsBuiltin() && t.ID() != systype.Record.OID:
		return "USER-DEFINED"
	}
	return t.SQLName
}

// typeFacets gives the columns that describe the type of a column or of a domain.
//
//go:noinline
func typeFacets[R any](pick func(R) sqltype.Type) []column[R] {
	facet := func(name string, value func(sqltype.Type) (int, bool)) column[R] {
		return maybe(name, sqltype.Int4, func(row R) (int, bool) { return value(pick(row)) })
	}
	return slices.Concat(
		typeNames("udt", func(s *Source, row R) sqltype.Type { return s.underneath(pick(row)) }),
		fullName("collation", func(_ *Source, row R) (catalog.OID, string) { return catalog.SystemSchema, collationName(pick(row)) }),
		[]column[R]{
			optional("data_type", sqltype.Varchar, func(s *Source, row R) string { return dataType(s.underneath(pick(row))) }),
			facet("character_maximum_length", func(t sqltype.Type) (int, bool) { return t.Length(), isCharacter(t) && t.Mod != sqltype.NoMod }),
			facet("character_octet_length", func(t sqltype.Type) (int, bool) {
				return choose(t.Mod == sqltype.NoMod, 1<<30, t.Length()*utf8.UTFMax), isCharacter(t)
			}),
			facet("numeric_precision", numericPrecision),
			facet("numeric_precision_radix", func(t sqltype.Type) (int, bool) {
				_, binary := binaryPrecisions[t.Base]
				return choose(binary, 2, 10), binary || t.Is(sqltype.Numeric)
			}),
			facet("numeric_scale", numericScale),
			facet("datetime_precision", timePrecision),
			characters("interval_type", func(row R) string { return intervalFields(pick(row)) }),
		})
}

func isCharacter(t sqltype.Type) bool {
	return t.Is(sqltype.Text) || t.Is(sqltype.Varchar) || t.Is(sqltype.Bpchar)
}

var binaryPrecisions = map[*sqltype.Base]int{
	sqltype.Int2.Base: 16, sqltype.Int4.Base: 32, sqltype.Int8.Base: 64, sqltype.Float4.Base: 24, sqltype.Float8.Base: 53,
}

func numericPrecision(t sqltype.Type) (int, bool) {
	if bits, ok := binaryPrecisions[t.Base]; ok {
		return bits, true
	}
	precision, _ := t.PrecisionScale()
	return precision, t.Is(sqltype.Numeric) && t.Mod != sqltype.NoMod
}

func numericScale(t sqltype.Type) (int, bool) {
	if _, ok := binaryPrecisions[t.Base]; ok {
		return 0, t.Kind == sqltype.Int
	}
	_, scale := t.PrecisionScale()
	return scale, t.Is(sqltype.Numeric) && t.Mod != sqltype.NoMod
}

func timePrecision(t sqltype.Type) (int, bool) {
	const fullPrecision = 6
	if t.Is(sqltype.Date) {
		return 0, true
	}
	// An interval has its fields in the upper half, and all ones for no precision.
	return min(int(uint16(t.Mod)), fullPrecision), t.Category == sqltype.DateTime || t.Category == sqltype.Timespan
}

// intervalFields gives nothing unless the type is an interval that names its fields.
func intervalFields(t sqltype.Type) string {
	fields, ok := strings.CutPrefix(builtin.IntervalModifier(t), " ")
	return choose(ok && t.Is(sqltype.Interval), strings.ToUpper(fields), "")
}
