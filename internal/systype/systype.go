// Package systype has the part of the type system that access methods need not know, and that
// package sqltype therefore does not promise: the types of the system catalogs and of function
// signatures, the list of all built-in types, and the making of users' types.
package systype

import (
	"cmp"
	"maps"
	"slices"

	"github.com/barge/barge/sqltype"
)

// The scalar types that users' tables seldom have.
var (
	Char      = sqltype.New(sqltype.Base{OID: 18, Name: "char", SQLName: `"char"`, Kind: sqltype.Bytes, Size: 1, Category: sqltype.Internal, Bytewise: true}, 1002)
	Name      = sqltype.New(sqltype.Base{OID: 19, Name: "name", Kind: sqltype.Bytes, Size: 64, Category: sqltype.String, Bytewise: true}, 1003)
	Oid       = sqltype.New(sqltype.Base{OID: 26, Name: "oid", Kind: sqltype.Int, Size: 4, Unsigned: true, Category: sqltype.Number, Preferred: true}, 1028)
	Tid       = sqltype.New(sqltype.Base{OID: 27, Name: "tid", Kind: sqltype.Int, Size: 8, Category: sqltype.UserDefined}, 1010)
	Xid       = sqltype.New(sqltype.Base{OID: 28, Name: "xid", Kind: sqltype.Int, Size: 4, Unsigned: true, Category: sqltype.UserDefined}, 1011)
	ACLItem   = sqltype.New(sqltype.Base{OID: 1033, Name: "aclitem", Kind: sqltype.Bytes, Size: 16, Category: sqltype.UserDefined, Bytewise: true}, 1034)
	Refcursor = sqltype.New(sqltype.Base{OID: 1790, Name: "refcursor", Kind: sqltype.Bytes, Size: -1, Category: sqltype.UserDefined, Storage: sqltype.Extended, Bytewise: true}, 2201)
	Unknown   = sqltype.New(sqltype.Base{OID: 705, Name: "unknown", Kind: sqltype.Bytes, Size: -2, Category: sqltype.Untyped, Bytewise: true}, 0)
	Void      = sqltype.New(sqltype.Base{OID: 2278, Name: "void", Kind: sqltype.Int, Size: 4, Category: sqltype.Pseudo}, 0)
	// Any is the parameter type of functions that take every type as it is.
	Any = sqltype.New(sqltype.Base{OID: 2276, Name: "any", SQLName: `"any"`, Kind: sqltype.Int, Size: 4, Category: sqltype.Pseudo}, 0)
)

// The members of RegTypes.
var (
	Regclass      = sqltype.New(sqltype.Base{OID: 2205, Name: "regclass", Kind: sqltype.Int, Size: 4, Unsigned: true, Category: sqltype.Number}, 2210)
	Regtype       = sqltype.New(sqltype.Base{OID: 2206, Name: "regtype", Kind: sqltype.Int, Size: 4, Unsigned: true, Category: sqltype.Number}, 2211)
	Regnamespace  = sqltype.New(sqltype.Base{OID: 4089, Name: "regnamespace", Kind: sqltype.Int, Size: 4, Unsigned: true, Category: sqltype.Number}, 4090)
	Regproc       = sqltype.New(sqltype.Base{OID: 24, Name: "regproc", Kind: sqltype.Int, Size: 4, Unsigned: true, Category: sqltype.Number}, 1008)
	Regprocedure  = sqltype.New(sqltype.Base{OID: 2202, Name: "regprocedure", Kind: sqltype.Int, Size: 4, Unsigned: true, Category: sqltype.Number}, 2207)
	Regrole       = sqltype.New(sqltype.Base{OID: 4096, Name: "regrole", Kind: sqltype.Int, Size: 4, Unsigned: true, Category: sqltype.Number}, 4097)
	Regoper       = sqltype.New(sqltype.Base{OID: 2203, Name: "regoper", Kind: sqltype.Int, Size: 4, Unsigned: true, Category: sqltype.Number}, 2208)
	Regoperator   = sqltype.New(sqltype.Base{OID: 2204, Name: "regoperator", Kind: sqltype.Int, Size: 4, Unsigned: true, Category: sqltype.Number}, 2209)
	Regconfig     = sqltype.New(sqltype.Base{OID: 3734, Name: "regconfig", Kind: sqltype.Int, Size: 4, Unsigned: true, Category: sqltype.Number}, 3735)
	Regdictionary = sqltype.New(sqltype.Base{OID: 3769, Name: "regdictionary", Kind: sqltype.Int, Size: 4, Unsigned: true, Category: sqltype.Number}, 3770)
	Regcollation  = sqltype.New(sqltype.Base{OID: 4191, Name: "regcollation", Kind: sqltype.Int, Size: 4, Unsigned: true, Category: sqltype.Number}, 4192)
)

// The types that stand for others in the signatures of functions.
var (
	// Record is a row of any shape. RecordOf gives the type of a known shape.
	Record                = declare(sqltype.Base{OID: 2249, Name: "record", Kind: sqltype.Bytes, Size: -1, Category: sqltype.Pseudo, Storage: sqltype.Extended}, 2287)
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
	Int2Vector = declare(sqltype.Base{OID: 22, Name: "int2vector", Kind: sqltype.Bytes, Size: -1, Category: sqltype.Array, Element: sqltype.Int2}, 1006)
	OidVector  = declare(sqltype.Base{OID: 30, Name: "oidvector", Kind: sqltype.Bytes, Size: -1, Category: sqltype.Array, Element: Oid}, 1013)
)

// The types that only the system catalogs and their functions have.
var (
	LSN      = declare(sqltype.Base{OID: 3220, Name: "pg_lsn", Kind: sqltype.Int, Size: 8, Category: sqltype.UserDefined}, 3221)
	NodeTree = opaque(194, "pg_node_tree")
	_, _, _  = opaque(3361, "pg_ndistinct"), opaque(3402, "pg_dependencies"), opaque(5017, "pg_mcv_list")
	CString  = declare(sqltype.Base{OID: 2275, Name: "cstring", Kind: sqltype.Bytes, Size: -2, Category: sqltype.Pseudo}, 1263)
	// InternalState is a parameter or a result that SQL can have no value of.
	InternalState = pseudo(2281, "internal")
)

// RegTypes has the types whose values are OIDs that are read and written as names.
var RegTypes = []sqltype.Type{
	Regclass, Regtype, Regnamespace, Regproc, Regprocedure, Regrole, Regoper, Regoperator, Regconfig, Regdictionary, Regcollation,
}

// Arrays that are often named.
var (
	NameArray    = Name.ArrayOf()
	Int2Array    = sqltype.Int2.ArrayOf()
	TextArray    = sqltype.Text.ArrayOf()
	ACLItemArray = ACLItem.ArrayOf()
)

var scalars = []sqltype.Type{
	sqltype.Bool, sqltype.Bytea, Char, Name, sqltype.Int8, sqltype.Int2, sqltype.Int4, sqltype.Text, Oid,
	Tid, Xid, sqltype.Float4, sqltype.Float8, Unknown, sqltype.Bpchar, sqltype.Varchar, sqltype.Date, sqltype.Timestamp,
	sqltype.Timestamptz, sqltype.Interval, sqltype.Numeric, Regclass, Regtype, Regnamespace, Regproc, Regprocedure, Regrole,
	Regoper, Regoperator, Regconfig, Regdictionary, Regcollation, sqltype.Time, sqltype.Timetz, sqltype.UUID, sqltype.JSON,
	sqltype.JSONB, sqltype.Inet, sqltype.Cidr, ACLItem, Refcursor, sqltype.Citext, Any, Void,
}

var (
	byOID  = map[sqltype.OID]sqltype.Type{}
	byName = map[string]sqltype.Type{}
)

func init() {
	for _, t := range scalars {
		register(t)
	}
}

func pseudo(oid sqltype.OID, name string) sqltype.Type {
	return declare(sqltype.Base{OID: oid, Name: name, Kind: sqltype.Bytes, Size: -1, Category: sqltype.Pseudo}, 0)
}

func opaque(oid sqltype.OID, name string) sqltype.Type {
	return declare(sqltype.Base{OID: oid, Name: name, Kind: sqltype.Bytes, Size: -1, Category: sqltype.Internal, Storage: sqltype.Extended, Bytewise: true}, 0)
}

func declare(b sqltype.Base, array sqltype.OID) sqltype.Type { return register(sqltype.New(b, array)) }

func register(t sqltype.Type) sqltype.Type {
	byOID[t.OID], byName[t.Name] = t, t
	if t.Array != nil {
		byOID[t.Array.OID], byName[t.Array.Name] = t.ArrayOf(), t.ArrayOf()
	}
	return t
}

// Scalars returns the built-in types, without arrays, records and the polymorphic types.
func Scalars() []sqltype.Type { return slices.Clone(scalars) }

// Builtins returns every built-in type, in the order of their OIDs.
func Builtins() []sqltype.Type {
	return slices.SortedFunc(maps.Values(byOID), func(a, b sqltype.Type) int { return cmp.Compare(a.OID, b.OID) })
}

// ByOID finds a built-in type.
func ByOID(oid sqltype.OID) (sqltype.Type, bool) {
	t, ok := byOID[oid]
	return t, ok
}

// ByName finds a built-in type by its catalog name.
func ByName(name string) (sqltype.Type, bool) {
	t, ok := byName[name]
	return t, ok
}
