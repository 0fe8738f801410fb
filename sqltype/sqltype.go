// Package sqltype describes SQL types: their identity, modifier and the
// physical kind in which vectors and access methods hold their values.
package sqltype

import (
	"slices"
	"strconv"
)

// OID identifies a type or another schema object. Built-in types have
// PostgreSQL's numbers.
type OID uint32

// Kind is the physical form of a value. It is all that an access method needs
// to know about a type.
type Kind uint8

// The physical kinds. Package vector says how each is laid out.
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

// The type categories.
const (
	Array       Category = 'A'
	Boolean     Category = 'B'
	DateTime    Category = 'D'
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

// Base is a type without a modifier. There is one per type, so pointers compare.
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
}

// Type is a base type with its modifier. Types compare with ==; the zero Type
// is no type.
type Type struct {
	*Base
	// Mod is PostgreSQL's typmod, or NoMod.
	Mod int32
}

// NoMod is the modifier of an unconstrained type.
const NoMod = -1

// modHeader is what PostgreSQL adds to length and precision modifiers.
const modHeader = 4

// The built-in types.
//
// Booleans are 0 or 1. Dates count days, and timestamps microseconds, from
// 2000-01-01 (UTC, with a time zone); the ends of their ranges are the
// infinities. An interval is the 16 bytes of its binary wire form.
var (
	Bool         = define(Base{OID: 16, Name: "bool", SQLName: "boolean", Kind: Int, Size: 1, Category: Boolean, Preferred: true})
	Bytea        = define(Base{OID: 17, Name: "bytea", Kind: Bytes, Size: -1, Category: UserDefined, Storage: Extended, Bytewise: true})
	Char         = define(Base{OID: 18, Name: "char", SQLName: `"char"`, Kind: Bytes, Size: 1, Category: Internal, Bytewise: true})
	Name         = define(Base{OID: 19, Name: "name", Kind: Bytes, Size: 64, Category: String, Bytewise: true})
	Int8         = define(Base{OID: 20, Name: "int8", SQLName: "bigint", Kind: Int, Size: 8, Category: Number})
	Int2         = define(Base{OID: 21, Name: "int2", SQLName: "smallint", Kind: Int, Size: 2, Category: Number})
	Int4         = define(Base{OID: 23, Name: "int4", SQLName: "integer", Kind: Int, Size: 4, Category: Number})
	Text         = define(Base{OID: 25, Name: "text", Kind: Bytes, Size: -1, Category: String, Preferred: true, Storage: Extended, Bytewise: true})
	Oid          = define(Base{OID: 26, Name: "oid", Kind: Int, Size: 4, Unsigned: true, Category: Number, Preferred: true})
	Tid          = define(Base{OID: 27, Name: "tid", Kind: Int, Size: 8, Category: UserDefined})
	Xid          = define(Base{OID: 28, Name: "xid", Kind: Int, Size: 4, Unsigned: true, Category: UserDefined})
	Float4       = define(Base{OID: 700, Name: "float4", SQLName: "real", Kind: Float, Size: 4, Category: Number})
	Float8       = define(Base{OID: 701, Name: "float8", SQLName: "double precision", Kind: Float, Size: 8, Category: Number, Preferred: true})
	Unknown      = define(Base{OID: 705, Name: "unknown", Kind: Bytes, Size: -2, Category: Untyped, Bytewise: true})
	Bpchar       = define(Base{OID: 1042, Name: "bpchar", SQLName: "character", Kind: Bytes, Size: -1, Category: String, Storage: Extended})
	Varchar      = define(Base{OID: 1043, Name: "varchar", SQLName: "character varying", Kind: Bytes, Size: -1, Category: String, Storage: Extended, Bytewise: true})
	Date         = define(Base{OID: 1082, Name: "date", Kind: Int, Size: 4, Category: DateTime})
	Timestamp    = define(Base{OID: 1114, Name: "timestamp", SQLName: "timestamp without time zone", Kind: Int, Size: 8, Category: DateTime})
	Timestamptz  = define(Base{OID: 1184, Name: "timestamptz", SQLName: "timestamp with time zone", Kind: Int, Size: 8, Category: DateTime, Preferred: true})
	Interval     = define(Base{OID: 1186, Name: "interval", Kind: Bytes, Size: 16, Category: Timespan, Preferred: true})
	Numeric      = define(Base{OID: 1700, Name: "numeric", Kind: Decimal, Size: -1, Category: Number, Storage: Main})
	Regclass     = define(Base{OID: 2205, Name: "regclass", Kind: Int, Size: 4, Unsigned: true, Category: Number})
	Regtype      = define(Base{OID: 2206, Name: "regtype", Kind: Int, Size: 4, Unsigned: true, Category: Number})
	Regnamespace = define(Base{OID: 4089, Name: "regnamespace", Kind: Int, Size: 4, Unsigned: true, Category: Number})
	// Any is the parameter type of functions that take every type as it is.
	Any  = define(Base{OID: 2276, Name: "any", SQLName: `"any"`, Kind: Int, Size: 4, Category: Pseudo})
	Void = define(Base{OID: 2278, Name: "void", Kind: Int, Size: 4, Category: Pseudo})
)

// The lists that the system catalogs show. They have one dimension and no NULL.
var (
	Int2Vector = defineList(22, "int2vector", "int2vector", Int2)
	NameArray  = defineList(1003, "_name", "name[]", Name)
	Int2Array  = defineList(1005, "_int2", "smallint[]", Int2)
	TextArray  = defineList(1009, "_text", "text[]", Text)
)

func defineList(oid OID, name, sqlName string, element Type) Type {
	return define(Base{OID: oid, Name: name, SQLName: sqlName, Kind: Bytes, Size: -1, Category: Array, Bytewise: true, Element: element})
}

var builtins []Type

func define(b Base) Type {
	if b.SQLName == "" {
		b.SQLName = b.Name
	}
	if b.Storage == 0 {
		b.Storage = Plain
	}
	t := Type{&b, NoMod}
	builtins = append(builtins, t)
	return t
}

// All returns the built-in types.
func All() []Type { return slices.Clone(builtins) }

// ByOID finds a built-in type.
func ByOID(oid OID) (Type, bool) { return find(func(t Type) bool { return t.OID == oid }) }

// ByName finds a built-in type by its catalog name.
func ByName(name string) (Type, bool) { return find(func(t Type) bool { return t.Name == name }) }

func find(match func(Type) bool) (Type, bool) {
	if i := slices.IndexFunc(builtins, match); i >= 0 {
		return builtins[i], true
	}
	return Type{}, false
}

// Is reports whether t and u are the same type, whatever their modifiers.
func (t Type) Is(u Type) bool { return t.Base == u.Base }

// WithMod returns t with a raw modifier, which may be NoMod.
func (t Type) WithMod(mod int32) Type { return Type{t.Base, mod} }

// WithLength returns a character type limited to n characters.
func (t Type) WithLength(n int) Type { return t.WithMod(int32(n + modHeader)) }

// Length returns the limit of a character type that has a modifier.
func (t Type) Length() int { return int(t.Mod - modHeader) }

// NumericOf returns numeric(precision, scale). The scale may be negative.
func NumericOf(precision, scale int) Type {
	return Numeric.WithMod(int32(precision<<16|scale&0x7ff) + modHeader)
}

// PrecisionScale returns the two parts of a numeric type's modifier.
func (t Type) PrecisionScale() (precision, scale int) {
	m := int(t.Mod - modHeader)
	return m >> 16, (m&0x7ff ^ 0x400) - 0x400
}

// String spells the type as SQL does, with its modifier.
func (t Type) String() string {
	if t.Base == nil {
		return "-"
	}
	if t.Mod == NoMod {
		return t.SQLName
	}
	switch t.Base {
	case Varchar.Base, Bpchar.Base:
		return t.SQLName + "(" + strconv.Itoa(t.Length()) + ")"
	case Numeric.Base:
		p, s := t.PrecisionScale()
		return "numeric(" + strconv.Itoa(p) + "," + strconv.Itoa(s) + ")"
	case Timestamp.Base, Timestamptz.Base:
		return "timestamp(" + strconv.Itoa(int(t.Mod)) + ")" + t.SQLName[len("timestamp"):]
	}
	return t.SQLName
}
