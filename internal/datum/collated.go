package datum

import (
	"slices"

	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// languageOf returns nil unless t is a string type that a language orders.
func languageOf(t sqltype.Type) *collation.Order {
	if t.Category != sqltype.String {
		return nil
	}
	return collation.OrderOf(t.Collation)
}

// significant returns what counts of a string when it is compared.
func significant(t sqltype.Type, s []byte) []byte {
	switch t.Base {
	case sqltype.Bpchar.Base:
		return trimBlanks(s)
	case sqltype.Citext.Base:
		s = slices.Clone(s)
		for i, c := range s {
			s[i] = lowerByte(c)
		}
	}
	return s
}

func collatedComparer(t sqltype.Type, order *collation.Order) func(*vector.Vector, int, *vector.Vector, int) int {
	return func(a *vector.Vector, i int, b *vector.Vector, j int) int {
		return order.Compare(significant(t, a.Bytes(i)), significant(t, b.Bytes(j)))
	}
}

func collatedKey(t sqltype.Type, order *collation.Order) func([]byte, *vector.Vector, int) []byte {
	return func(dst []byte, v *vector.Vector, i int) []byte {
		return order.AppendKey(dst, significant(t, v.Bytes(i)))
	}
}

// Uncollated returns t in the order of its bytes, at every depth. The same values are
// equal under it, their keys are cheaper, and those do not depend on t's collations.
func Uncollated(t sqltype.Type) sqltype.Type {
	switch {
	case !t.Contains(func(part sqltype.Type) bool { return languageOf(part) != nil }):
		return t
	case t.Category == sqltype.Array && t.Element.IsRow():
		return Uncollated(t.Elem()).ArrayOf()
	case t.Category != sqltype.Composite:
		t.Collation = collation.C
		return t
	}
	fields := slices.Clone(t.Fields)
	for i, f := range fields {
		if !f.Dropped {
			fields[i].Type = Uncollated(f.Type)
		}
	}
	return systype.RecordOf(fields)
}
