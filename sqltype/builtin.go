package sqltype

import (
	"cmp"
	"maps"
	"slices"
)

// The built-in types.
//
// Booleans are 0 or 1. Dates count days, and timestamps microseconds, from
// 2000-01-01 (UTC, with a time zone); the ends of their ranges are the
// infinities. An interval is the 16 bytes of its binary wire form. A time
// counts microseconds from midnight.
var (
	Bool          = define(1000, Base{OID: 16, Name: "bool", SQLName: "boolean", Kind: Int, Size: 1, Category: Boolean, Preferred: true})
	Bytea         = define(1001, Base{OID: 17, Name: "bytea", Kind: Bytes, Size: -1, Category: UserDefined, Storage: Extended, Bytewise: true})
	Char          = define(1002, Base{OID: 18, Name: "char", SQLName: `"char"`, Kind: Bytes, Size: 1, Category: Internal, Bytewise: true})
	Name          = define(1003, Base{OID: 19, Name: "name", Kind: Bytes, Size: 64, Category: String, Bytewise: true})
	Int8          = define(1016, Base{OID: 20, Name: "int8", SQLName: "bigint", Kind: Int, Size: 8, Category: Number})
	Int2          = define(1005, Base{OID: 21, Name: "int2", SQLName: "smallint", Kind: Int, Size: 2, Category: Number})
	Int4          = define(1007, Base{OID: 23, Name: "int4", SQLName: "integer", Kind: Int, Size: 4, Category: Number})
	Text          = define(1009, Base{OID: 25, Name: "text", Kind: Bytes, Size: -1, Category: String, Preferred: true, Storage: Extended, Bytewise: true})
	Oid           = define(1028, Base{OID: 26, Name: "oid", Kind: Int, Size: 4, Unsigned: true, Category: Number, Preferred: true})
	Tid           = define(1010, Base{OID: 27, Name: "tid", Kind: Int, Size: 8, Category: UserDefined})
	Xid           = define(1011, Base{OID: 28, Name: "xid", Kind: Int, Size: 4, Unsigned: true, Category: UserDefined})
	Float4        = define(1021, Base{OID: 700, Name: "float4", SQLName: "real", Kind: Float, Size: 4, Category: Number})
	Float8        = define(1022, Base{OID: 701, Name: "float8", SQLName: "double precision", Kind: Float, Size: 8, Category: Number, Preferred: true})
	Unknown       = define(0, Base{OID: 705, Name: "unknown", Kind: Bytes, Size: -2, Category: Untyped, Bytewise: true})
	Bpchar        = define(1014, Base{OID: 1042, Name: "bpchar", SQLName: "character", Kind: Bytes, Size: -1, Category: String, Storage: Extended})
	Varchar       = define(1015, Base{OID: 1043, Name: "varchar", SQLName: "character varying", Kind: Bytes, Size: -1, Category: String, Storage: Extended, Bytewise: true})
	Date          = define(1182, Base{OID: 1082, Name: "date", Kind: Int, Size: 4, Category: DateTime})
	Timestamp     = define(1115, Base{OID: 1114, Name: "timestamp", SQLName: "timestamp without time zone", Kind: Int, Size: 8, Category: DateTime})
	Timestamptz   = define(1185, Base{OID: 1184, Name: "timestamptz", SQLName: "timestamp with time zone", Kind: Int, Size: 8, Category: DateTime, Preferred: true})
	Interval      = define(1187, Base{OID: 1186, Name: "interval", Kind: Bytes, Size: 16, Category: Timespan, Preferred: true})
	Numeric       = define(1231, Base{OID: 1700, Name: "numeric", Kind: Decimal, Size: -1, Category: Number, Storage: Main})
	Regclass      = define(2210, Base{OID: 2205, Name: "regclass", Kind: Int, Size: 4, Unsigned: true, Category: Number})
	Regtype       = define(2211, Base{OID: 2206, Name: "regtype", Kind: Int, Size: 4, Unsigned: true, Category: Number})
	Regnamespace  = define(4090, Base{OID: 4089, Name: "regnamespace", Kind: Int, Size: 4, Unsigned: true, Category: Number})
	Regproc       = define(1008, Base{OID: 24, Name: "regproc", Kind: Int, Size: 4, Unsigned: true, Category: Number})
	Regprocedure  = define(2207, Base{OID: 2202, Name: "regprocedure", Kind: Int, Size: 4, Unsigned: true, Category: Number})
	Regrole       = define(4097, Base{OID: 4096, Name: "regrole", Kind: Int, Size: 4, Unsigned: true, Category: Number})
	Regoper       = define(2208, Base{OID: 2203, Name: "regoper", Kind: Int, Size: 4, Unsigned: true, Category: Number})
	Regoperator   = define(2209, Base{OID: 2204, Name: "regoperator", Kind: Int, Size: 4, Unsigned: true, Category: Number})
	Regconfig     = define(3735, Base{OID: 3734, Name: "regconfig", Kind: Int, Size: 4, Unsigned: true, Category: Number})
	Regdictionary = define(3770, Base{OID: 3769, Name: "regdictionary", Kind: Int, Size: 4, Unsigned: true, Category: Number})
	Regcollation  = define(4192, Base{OID: 4191, Name: "regcollation", Kind: Int, Size: 4, Unsigned: true, Category: Number})
	Time          = define(1183, Base{OID: 1083, Name: "time", SQLName: "time without time zone", Kind: Int, Size: 8, Category: DateTime})
	Timetz        = define(1270, Base{OID: 1266, Name: "timetz", SQLName: "time with time zone", Kind: Bytes, Size: 12, Category: DateTime})
	UUID          = define(2951, Base{OID: 2950, Name: "uuid", Kind: Bytes, Size: 16, Category: UserDefined, Bytewise: true})
	JSON          = define(199, Base{OID: 114, Name: "json", Kind: Bytes, Size: -1, Category: UserDefined, Storage: Extended})
	JSONB         = define(3807, Base{OID: 3802, Name: "jsonb", Kind: Bytes, Size: -1, Category: UserDefined, Storage: Extended})
	Inet          = define(1041, Base{OID: 869, Name: "inet", Kind: Bytes, Size: -1, Category: Network, Preferred: true, Storage: Main})
	Cidr          = define(651, Base{OID: 650, Name: "cidr", Kind: Bytes, Size: -1, Category: Network, Storage: Main})
	ACLItem       = define(1034, Base{OID: 1033, Name: "aclitem", Kind: Bytes, Size: 16, Category: UserDefined, Bytewise: true})
	Refcursor     = define(2201, Base{OID: 1790, Name: "refcursor", Kind: Bytes, Size: -1, Category: UserDefined, Storage: Extended, Bytewise: true})
	// Citext can be named only where its extension has been created.
	Citext = define(13101, Base{OID: 13100, Name: "citext", Kind: Bytes, Size: -1, Category: String, Storage: Extended})
	// Any is the parameter type of functions that take every type as it is.
	Any  = define(0, Base{OID: 2276, Name: "any", SQLName: `"any"`, Kind: Int, Size: 4, Category: Pseudo})
	Void = define(0, Base{OID: 2278, Name: "void", Kind: Int, Size: 4, Category: Pseudo})
)

// The types that stand for others in the signatures of functions.
var (
	// Record is a row of any shape. RecordOf gives the type of a known shape.
	Record                = declare(2287, Base{OID: 2249, Name: "record", Kind: Bytes, Size: -1, Category: Pseudo, Storage: Extended})
	Trigger               = pseudo(2279, "trigger")
	AnyElement            = pseudo(2283, "anyelement")
	AnyArray              = pseudo(2277, "anyarray")
	AnyNonArray           = pseudo(2776, "anynonarray")
	AnyEnum               = pseudo(3500, "anyenum")
	AnyCompatible         = pseudo(5077, "anycompatible")
	AnyCompatibleArray    = pseudo(5078, "anycompatiblearray")
	AnyCompatibleNonArray = pseudo(5079, "anycompatiblenonarray")
)

// The arrays of the system catalogs that count from 0 and print without braces.
var (
	Int2Vector = declare(1006, Base{OID: 22, Name: "int2vector", Kind: Bytes, Size: -1, Category: Array, Element: Int2})
	OidVector  = declare(1013, Base{OID: 30, Name: "oidvector", Kind: Bytes, Size: -1, Category: Array, Element: Oid})
)

// The types that only the system catalogs and their functions have.
var (
	LSN      = declare(3221, Base{OID: 3220, Name: "pg_lsn", Kind: Int, Size: 8, Category: UserDefined})
	NodeTree = opaque(194, "pg_node_tree")
	_, _, _  = opaque(3361, "pg_ndistinct"), opaque(3402, "pg_dependencies"), opaque(5017, "pg_mcv_list")
	CString  = declare(1263, Base{OID: 2275, Name: "cstring", Kind: Bytes, Size: -2, Category: Pseudo})
	// InternalState is a parameter or a result that SQL can have no value of.
	InternalState = pseudo(2281, "internal")
)

// RegTypes has the types whose values are OIDs that are read and written as names.
var RegTypes = []Type{
	Regclass, Regtype, Regnamespace, Regproc, Regprocedure, Regrole, Regoper, Regoperator, Regconfig, Regdictionary, Regcollation,
}

// Arrays that are often named.
var (
	NameArray    = Name.ArrayOf()
	Int2Array    = Int2.ArrayOf()
	TextArray    = Text.ArrayOf()
	ACLItemArray = ACLItem.ArrayOf()
)

var (
	scalars []Type
	byOID   = map[OID]Type{}
	byName  = map[string]Type{}
)

func pseudo(oid OID, name string) Type {
	return declare(0, Base{OID: oid, Name: name, Kind: Bytes, Size: -1, Category: Pseudo})
}

func opaque(oid OID, name string) Type {
	return declare(0, Base{OID: oid, Name: name, Kind: Bytes, Size: -1, Category: Internal, Storage: Extended, Bytewise: true})
}

func define(array OID, b Base) Type {
	t := declare(array, b)
	scalars = append(scalars, t)
	return t
}

// declare makes a type, and one of arrays of it unless that OID is zero.
func declare(array OID, b Base) Type {
	t := newType(array, b)
	byOID[t.OID], byName[t.Name] = t, t
	if array != 0 {
		byOID[array], byName[t.Array.Name] = t.ArrayOf(), t.ArrayOf()
	}
	return t
}

// All returns the built-in types, without arrays, records and the polymorphic types.
func All() []Type { return slices.Clone(scalars) }

// Builtins returns every built-in type, in the order of their OIDs.
func Builtins() []Type {
	return slices.SortedFunc(maps.Values(byOID), func(a, b Type) int { return cmp.Compare(a.OID, b.OID) })
}

// ByOID finds a built-in type.
func ByOID(oid OID) (Type, bool) {
	t, ok := byOID[oid]
	return t, ok
}

// ByName finds a built-in type by its catalog name.
func ByName(name string) (Type, bool) {
	t, ok := byName[name]
	return t, ok
}
