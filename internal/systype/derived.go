package systype

import (
	"cmp"

	"github.com/barge/barge/sqltype"
)

// Identity names a type that a user has made.
type Identity struct {
	OID, ArrayOID sqltype.OID
	// Name is the catalog name, and SQLName the same quoted where SQL needs it.
	Name, SQLName string
}

func (id Identity) describe(b sqltype.Base) sqltype.Type {
	b.OID, b.Name, b.SQLName, b.Custom = id.OID, id.Name, id.SQLName, true
	return sqltype.New(b, id.ArrayOID)
}

// NewEnum returns an enum type. The words of the labels must rise.
func NewEnum(id Identity, labels []sqltype.Label) sqltype.Type {
	return id.describe(sqltype.Base{Kind: sqltype.Int, Size: 8, Category: sqltype.Enum, Labels: labels})
}

// NewComposite returns a composite type, which may be that of a table's rows.
func NewComposite(id Identity, fields []sqltype.Field) sqltype.Type {
	return id.describe(sqltype.Base{Kind: sqltype.Bytes, Size: -1, Category: sqltype.Composite, Storage: sqltype.Extended, Fields: fields})
}

// RecordOf returns the type of rows of a known shape that has no name.
func RecordOf(fields []sqltype.Field) sqltype.Type {
	return NewComposite(Identity{OID: Record.OID, ArrayOID: Record.Array.OID, Name: Record.Name}, fields)
}

// NewDomain returns a domain over a type.
func NewDomain(id Identity, over sqltype.Type) sqltype.Type {
	d := &sqltype.Domain{OID: id.OID, Name: id.Name, SQLName: cmp.Or(id.SQLName, id.Name)}
	over.Domain = d
	array := Identity{OID: id.ArrayOID, Name: "_" + d.Name, SQLName: d.SQLName + "[]"}
	d.Array = array.describe(sqltype.Base{Kind: sqltype.Bytes, Size: -1, Category: sqltype.Array, Storage: sqltype.Extended, Element: over}).Base
	return over
}

// The limits on arrays and rows within each other. Code walks a type as a tree, which can double
// with each declaration.
const (
	MaxDepth = 1000
	MaxParts = 100_000
)

// TooComplex reports whether t nests more deeply than MaxDepth, or has more than MaxParts
// elements and fields at all depths together.
func TooComplex(t sqltype.Type) bool {
	depth, parts := t.Nesting()
	return depth > MaxDepth || parts > MaxParts
}

// IsVector reports whether t is int2vector or oidvector.
func IsVector(t sqltype.Type) bool { return t.Base == Int2Vector.Base || t.Base == OidVector.Base }

// HasEquality reports whether values of t can be grouped.
func HasEquality(t sqltype.Type) bool {
	return !t.Contains(func(u sqltype.Type) bool {
		return u.Is(sqltype.JSON) || u.Is(Refcursor) || u.Category == sqltype.Pseudo && !u.Is(Record)
	})
}

// HasOrder reports whether values of t can be sorted.
func HasOrder(t sqltype.Type) bool {
	return HasEquality(t) && !t.Contains(Xid.Is) && !t.Contains(ACLItem.Is)
}
