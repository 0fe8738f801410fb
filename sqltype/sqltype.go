// Package sqltype describes SQL types: their identity, modifier and the
// physical kind in which vectors and access methods hold their values.
//
// It is for the authors of access methods. [Base.Kind] is enough to store any value, and the rest
// helps to store it well. Compare types with [Type.Is]. The variables describe the common built-in
// types, and neither they nor what they point to may be changed. A column may be of a type that has
// no variable here. Its bytes, like any whose form is not given here, are opaque.
package sqltype

import (
	"strconv"
	"strings"
	"sync/atomic"
)

// OID identifies a type or another schema object. Built-in types have
// PostgreSQL's numbers.
type OID uint32

// Kind is the physical form of a value. It is all that an access method needs
// to know about a type.
type Kind uint8

// The physical kinds. Package vector says how each is laid out. There will be no others, so a
// method that stores these four can store every future type.
const (
	// Int is a signed integer of up to 64 bits, ordered as such.
	Int Kind = iota + 1
	// Float is an IEEE 754 number. A real is held widened, which is exact.
	Float
	// Decimal is a scaled integer or, where that does not fit, opaque bytes.
	Decimal
	// Bytes is a byte string.
	Bytes
)

// Category groups types for resolving overloads, with PostgreSQL's letters.
type Category byte

// The type categories. More may be added. As in PostgreSQL, UserDefined holds built-in types such as uuid.
const (
	Array       Category = 'A'
	Boolean     Category = 'B'
	Composite   Category = 'C'
	DateTime    Category = 'D'
	Enum        Category = 'E'
	Network     Category = 'I'
	Number      Category = 'N'
	Pseudo      Category = 'P'
	String      Category = 'S'
	Timespan    Category = 'T'
	UserDefined Category = 'U'
	Untyped     Category = 'X'
	Internal    Category = 'Z'
)

// Storage says what may be done to a large value, with PostgreSQL's letters.
type Storage byte

// The storage modes.
const (
	// Plain keeps a value in its row, as it is.
	Plain Storage = 'p'
	// Main compresses, and moves a value out of line only as a last resort.
	Main Storage = 'm'
	// External moves a value out of line and never compresses.
	External Storage = 'e'
	// Extended compresses, then moves out of line what is still large.
	Extended Storage = 'x'
)

// Base is a type without a modifier. It is immutable. There is one for each
// built-in type; a user's type gets a new one whenever it is altered.
type Base struct {
	OID OID
	// Name is the catalog name, such as int4; SQLName is the one that messages
	// use, such as integer.
	Name, SQLName string
	Kind          Kind
	// Size is the width in bytes of a fixed-width type, and negative otherwise.
	// Every value of an Int or Float type fits its Size as a signed number,
	// unless the type is Unsigned.
	Size     int16
	Unsigned bool
	Category Category
	// Preferred marks the type that wins a tie within its category.
	Preferred bool
	// Storage is the default for columns of this type.
	Storage Storage
	// Bytewise reports that values of a Bytes type compare as their bytes do.
	Bytewise bool
	// Element is set for the category Array.
	Element Type
	// Array is the type of arrays of this one, or nil if there are none.
	Array *Base
	// Labels has an enum's values, in order.
	Labels []Label
	// Latest, unless nil, is shared by all descriptions of an enum, and has the labels of
	// the last change to it. A long statement can meet a value that is newer than itself.
	Latest *atomic.Pointer[[]Label]
	// Fields has the fields of a composite type, or of a record whose shape is known.
	Fields []Field
	// Custom marks a user's type, a record of a known shape, and arrays of either.
	Custom bool

	// depth and parts measure the tree of elements and fields below the type.
	depth, parts int
}

// Type is a base type with its modifier, and with labels that do not affect how
// values are held. The zero Type is no type.
type Type struct {
	*Base
	// Mod is PostgreSQL's typmod, or NoMod.
	Mod int32
	// Collation orders the values of a string type.
	Collation Collation
	// Domain is set if the values have passed a domain's checks. Base and Mod are
	// then those of the type underneath.
	Domain *Domain
}

// Collation is the OID of a collation. Zero is the order of the bytes.
type Collation OID

// NoMod is the modifier of an unconstrained type.
const NoMod = -1

// modHeader is what PostgreSQL adds to length and precision modifiers.
const modHeader = 4

// Is reports whether t and u are the same type, whatever their modifiers
// and labels.
func (t Type) Is(u Type) bool { return t.Base == u.Base || sameCustom(t.Base, u.Base) }

// WithMod returns t, without its domain, with a raw modifier that may be NoMod.
func (t Type) WithMod(mod int32) Type { return Type{Base: t.Base, Mod: mod, Collation: t.Collation} }

// WithLength returns a character type limited to n characters.
func (t Type) WithLength(n int) Type { return t.WithMod(int32(n + modHeader)) }

// Length returns the limit of a character type. It means nothing if Mod is NoMod.
func (t Type) Length() int { return int(t.Mod - modHeader) }

// NumericOf returns numeric(precision, scale). The scale may be negative.
func NumericOf(precision, scale int) Type {
	return Numeric.WithMod(int32(precision<<16|scale&0x7ff) + modHeader)
}

// PrecisionScale returns the two parts of a numeric type's modifier. They mean nothing if Mod
// is NoMod.
func (t Type) PrecisionScale() (precision, scale int) {
	m := int(t.Mod - modHeader)
	return m >> 16, (m&0x7ff ^ 0x400) - 0x400
}

// String spells the type as SQL does, with its modifier.
func (t Type) String() string {
	if t.Base == nil {
		return "-"
	}
	if t.Domain != nil {
		return t.Domain.SQLName
	}
	if t.Mod == NoMod {
		return t.SQLName
	}
	if t.Category == Array {
		return t.Elem().String() + "[]"
	}
	switch t.Base {
	case Varchar.Base, Bpchar.Base:
		return t.SQLName + "(" + strconv.Itoa(t.Length()) + ")"
	case Numeric.Base:
		p, s := t.PrecisionScale()
		return "numeric(" + strconv.Itoa(p) + "," + strconv.Itoa(s) + ")"
	case Timestamp.Base, Timestamptz.Base, Time.Base, Timetz.Base:
		name, zone, _ := strings.Cut(t.SQLName, " ")
		return name + "(" + strconv.Itoa(int(t.Mod)) + ") " + zone
	}
	return t.SQLName
}
