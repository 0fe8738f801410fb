package sqltype

import (
	"cmp"
	"math"
	"slices"
)

// Label is a value of an enum. Its word is what vectors hold: words order as the
// labels do, and never change.
type Label struct {
	_ struct{}

	Name string
	Word int64
	// Uncommitted marks a label that cannot be read from text yet.
	Uncommitted bool
}

// Field is a field of a composite type or a record. A dropped one keeps its place,
// so that stored values keep their meaning.
type Field struct {
	_ struct{}

	Name    string
	Type    Type
	Dropped bool
}

// Domain identifies a domain. Its rules are in the catalog.
type Domain struct {
	_ struct{}

	OID           OID
	Name, SQLName string
	// Array is the type of arrays of the domain.
	Array *Base
}

// New completes the description of a type, and describes arrays of it too unless arrayOID is zero.
// An empty SQLName becomes the Name, and a zero Storage becomes Plain. No database learns of the type.
func New(b Base, arrayOID OID) Type {
	b.SQLName, b.Storage = cmp.Or(b.SQLName, b.Name), cmp.Or(b.Storage, Plain)
	b.include(b.Element)
	for _, f := range b.Fields {
		b.include(f.Type)
	}
	t := Type{Base: &b, Mod: NoMod}
	if arrayOID != 0 {
		b.Array = New(Base{
			OID: arrayOID, Name: "_" + b.Name, SQLName: b.SQLName + "[]",
			Kind: Bytes, Size: -1, Category: Array, Storage: Extended, Element: t, Custom: b.Custom,
		}, 0).Base
	}
	return t
}

func (b *Base) include(part Type) {
	if part.Base != nil {
		b.depth, b.parts = max(b.depth, part.depth+1), min(b.parts+part.parts+1, math.MaxInt32/2)
	}
}

// Nesting returns how many levels of arrays and rows t has, and the number of elements and fields
// at all levels together, which stops rising at about a billion.
func (t Type) Nesting() (depth, parts int) {
	if t.Base == nil {
		return 0, 0
	}
	return t.depth, t.parts
}

// recordOID is shared by all rows that have no name.
const recordOID = 2249

// sameCustom reports whether two descriptions are of one type that is not built in.
// Records without a name are the same if the types of their fields are.
func sameCustom(a, b *Base) bool {
	switch {
	case a == nil || b == nil || !a.Custom || !b.Custom || a.OID != b.OID:
		return false
	case a.Category == Array:
		return a.Element.Is(b.Element)
	}
	return a.OID != recordOID || slices.EqualFunc(a.Fields, b.Fields, func(f, g Field) bool { return f.Type.Is(g.Type) })
}

// ID returns the OID that SQL knows t by: its domain's, if it has one.
func (t Type) ID() OID {
	if t.Domain != nil {
		return t.Domain.OID
	}
	return t.OID
}

// IsBuiltin reports whether t is neither a user's type nor a record of a known shape.
func (t Type) IsBuiltin() bool { return !t.Custom && t.Domain == nil }

// IsRow reports whether t is a composite type or a record of any shape.
func (t Type) IsRow() bool { return t.Category == Composite || t.OID == recordOID }

// LabelOf returns the name of an enum's value.
func (t Type) LabelOf(word int64) (name string, ok bool) {
	if name, ok = findLabel(t.Labels, word); ok || t.Latest == nil || t.Latest.Load() == nil {
		return name, ok
	}
	return findLabel(*t.Latest.Load(), word)
}

func findLabel(labels []Label, word int64) (name string, ok bool) {
	place, ok := slices.BinarySearchFunc(labels, word, func(l Label, word int64) int { return cmp.Compare(l.Word, word) })
	if !ok {
		return "", false
	}
	return labels[place].Name, true
}

// Contains reports whether match holds for t, or for an element or a field at any depth.
func (t Type) Contains(match func(Type) bool) bool {
	switch {
	case match(t):
		return true
	case t.Category == Array:
		return t.Elem().Contains(match)
	}
	return slices.ContainsFunc(t.Fields, func(f Field) bool { return !f.Dropped && f.Type.Contains(match) })
}

// ArrayOf returns the type of arrays of t, which takes over t's modifier. Its Base is
// nil if there is none.
func (t Type) ArrayOf() Type {
	if t.Domain != nil {
		return Type{Base: t.Domain.Array, Mod: NoMod, Collation: t.Collation}
	}
	return Type{Base: t.Array, Mod: t.Mod, Collation: t.Collation}
}

// Elem returns the type of the elements of an array.
func (t Type) Elem() Type {
	e := t.Element
	if e.Domain == nil {
		e.Mod = t.Mod
	}
	e.Collation = cmp.Or(t.Collation, e.Collation)
	return e
}
