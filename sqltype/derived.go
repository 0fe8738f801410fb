package sqltype

import (
	"cmp"
	"slices"
)

// Label is a value of an enum. Its word is what vectors hold: words order as the
// labels do, and never change.
type Label struct {
	Name string
	Word int64
	// Uncommitted marks a label that cannot be read from text yet.
	Uncommitted bool
}

// Field is a field of a composite type or a record. A dropped one keeps its place,
// so that stored values keep their meaning.
type Field struct {
	Name    string
	Type    Type
	Dropped bool
}

// Domain identifies a domain. Its rules are in the catalog.
type Domain struct {
	OID           OID
	Name, SQLName string
	// Array is the type of arrays of the domain.
	Array *Base
}

// Identity names a type that a user has made.
type Identity struct {
	OID, ArrayOID OID
	// Name is the catalog name, and SQLName the same quoted where SQL needs it.
	Name, SQLName string
}

// NewEnum returns an enum type. The words of the labels must rise.
func NewEnum(id Identity, labels []Label) Type {
	return newType(id.ArrayOID, Base{OID: id.OID, Name: id.Name, SQLName: id.SQLName, Kind: Int, Size: 8, Category: Enum, Labels: labels, made: true})
}

// NewComposite returns a composite type, which may be that of a table's rows.
func NewComposite(id Identity, fields []Field) Type {
	return newType(id.ArrayOID, Base{
		OID: id.OID, Name: id.Name, SQLName: id.SQLName, Kind: Bytes, Size: -1, Category: Composite, Storage: Extended, Fields: fields, made: true,
	})
}

// RecordOf returns the type of rows of a known shape that has no name.
func RecordOf(fields []Field) Type {
	return NewComposite(Identity{OID: Record.OID, ArrayOID: Record.Array.OID, Name: Record.Name}, fields)
}

// NewDomain returns a domain over a type.
func NewDomain(id Identity, over Type) Type {
	over.Domain = &Domain{OID: id.OID, Name: id.Name, SQLName: cmp.Or(id.SQLName, id.Name)}
	over.Domain.Array = newArray(id.ArrayOID, id.Name, over.Domain.SQLName, over, true)
	return over
}

func newType(array OID, b Base) Type {
	b.SQLName, b.Storage = cmp.Or(b.SQLName, b.Name), cmp.Or(b.Storage, Plain)
	for _, f := range b.Fields {
		b.include(f.Type)
	}
	t := Type{Base: &b, Mod: NoMod}
	if array != 0 {
		b.Array = newArray(array, b.Name, b.SQLName, t, b.made)
	}
	return t
}

func newArray(oid OID, name, sqlName string, element Type, made bool) *Base {
	b := &Base{OID: oid, Name: "_" + name, SQLName: sqlName + "[]", Kind: Bytes, Size: -1, Category: Array, Storage: Extended, Element: element, made: made}
	b.include(element)
	return b
}

// The limits on arrays and rows within each other. Code walks a type as a tree, which can double
// with each declaration.
const (
	MaxDepth = 1000
	MaxParts = 100_000
)

func (b *Base) include(part Type) {
	if part.Base != nil {
		b.depth, b.parts = max(b.depth, part.depth+1), min(b.parts+part.parts+1, MaxParts+1)
	}
}

// TooComplex reports whether t nests more deeply than MaxDepth, or has more than MaxParts
// elements and fields at all depths together.
func (t Type) TooComplex() bool { return t.Base != nil && (t.depth > MaxDepth || t.parts > MaxParts) }

// sameMade reports whether two descriptions are of one type that is not built in.
// Records without a name are the same if the types of their fields are.
func sameMade(a, b *Base) bool {
	switch {
	case a == nil || b == nil || !a.made || !b.made || a.OID != b.OID:
		return false
	case a.Category == Array:
		return a.Element.Is(b.Element)
	}
	return a.OID != Record.OID || slices.EqualFunc(a.Fields, b.Fields, func(f, g Field) bool { return f.Type.Is(g.Type) })
}

// ID returns the OID that SQL knows t by: its domain's, if it has one.
func (t Type) ID() OID {
	if t.Domain != nil {
		return t.Domain.OID
	}
	return t.OID
}

// IsBuiltin reports whether t is neither a user's type nor a record of a known shape.
func (t Type) IsBuiltin() bool { return !t.made && t.Domain == nil }

// IsRow reports whether t is a composite type or a record of any shape.
func (t Type) IsRow() bool { return t.Category == Composite || t.Base == Record.Base }

// IsVector reports whether t is int2vector or oidvector.
func (t Type) IsVector() bool { return t.Base == Int2Vector.Base || t.Base == OidVector.Base }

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

// HasEquality reports whether values of t can be grouped.
func (t Type) HasEquality() bool {
	return !t.Contains(func(u Type) bool { return u.Is(JSON) || u.Is(Refcursor) || u.Category == Pseudo && !u.Is(Record) })
}

// HasOrder reports whether values of t can be sorted.
func (t Type) HasOrder() bool {
	return t.HasEquality() && !t.Contains(Xid.Is) && !t.Contains(ACLItem.Is)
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
