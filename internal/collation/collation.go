// Package collation gives meaning to sqltype.Collation: the names of collations, the
// order of their strings and what they know of letters.
//
// Every collation is deterministic. Strings that a language cannot tell apart order as
// their bytes do, so equality and hashing never depend on the collation.
//
// The number of a collation is stored with each column and the keys of [Order] are
// stored in indexes, so both are disk formats, pinned by golden tests.
package collation

import (
	"slices"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// The collations that are not those of one language, with PostgreSQL's numbers.
const (
	C           sqltype.Collation = 950
	posix       sqltype.Collation = 951
	ucsBasic    sqltype.Collation = 962
	cUTF8       sqltype.Collation = 811
	unicodeFast sqltype.Collation = 6411
	root        sqltype.Collation = 963
	libcUTF8    sqltype.Collation = 12359
)

// Indeterminate labels a value made of strings with different collations. It is never stored.
const Indeterminate sqltype.Collation = 1

// The default collation has this OID in the catalogs. As a label it is zero or, in a
// database whose locale is not C, the collation of that locale with defaultFlag. So
// what orders values never needs to know their database.
const (
	defaultOID                    = 100
	defaultFlag sqltype.Collation = 1 << 30
)

// IsDefault reports whether c stands for a database's default.
func IsDefault(c sqltype.Collation) bool { return c == 0 || c&defaultFlag != 0 }

// AppliesTo reports whether values of t have a collation.
func AppliesTo(t sqltype.Type) bool {
	return t.Category == sqltype.String || t.Category == sqltype.Array && t.Element.Base != nil && AppliesTo(t.Element)
}

// Of returns the collation of a type: its label or, without one, C for a name.
func Of(t sqltype.Type) sqltype.Collation {
	switch {
	case t.Collation != 0:
		return t.Collation
	case t.Base == systype.Name.Base:
		return C
	case t.Category == sqltype.Array && t.Element.Base != nil:
		return Of(t.Element)
	}
	return 0
}

// With returns t under c.
func With(t sqltype.Type, c sqltype.Collation) sqltype.Type {
	if t.Collation = 0; Of(t) != c {
		t.Collation = c
	}
	return t
}

// OID returns what the catalogs show as the collation of a type, which is zero if it has none.
func OID(t sqltype.Type) sqltype.OID {
	switch c := Of(t); {
	case !AppliesTo(t):
		return 0
	case IsDefault(c):
		return defaultOID
	default:
		return sqltype.OID(c)
	}
}

// Provider is the library whose behaviour a collation has in PostgreSQL, by its letter.
type Provider byte

// The providers.
const (
	Database Provider = 'd'
	Builtin  Provider = 'b'
	Libc     Provider = 'c'
	ICU      Provider = 'i'
)

// Description is a row of pg_collation.
type Description struct {
	OID      sqltype.OID
	Name     string
	Provider Provider
	// Locale is what the provider calls it.
	Locale string
	// AnyEncoding is set if PostgreSQL has it in encodings other than UTF8 too.
	AnyEncoding bool
}

var fixed = []Description{
	{defaultOID, "default", Database, "", true},
	{sqltype.OID(C), "C", Libc, "C", true},
	{sqltype.OID(posix), "POSIX", Libc, "POSIX", true},
	{sqltype.OID(ucsBasic), "ucs_basic", Builtin, "C", false},
	{sqltype.OID(cUTF8), "pg_c_utf8", Builtin, "C.UTF-8", false},
	{sqltype.OID(unicodeFast), "pg_unicode_fast", Builtin, "PG_UNICODE_FAST", false},
	{sqltype.OID(root), "unicode", ICU, "und", true},
	{sqltype.OID(libcUTF8), "C.utf8", Libc, "C.utf8", false},
}

// Named finds a collation. The name "default" gives zero.
func Named(name string) (_ sqltype.Collation, ok bool) {
	if name == "C.UTF-8" {
		return libcUTF8, true
	}
	switch i := slices.IndexFunc(fixed, func(d Description) bool { return d.Name == name }); {
	case i == 0:
		return 0, true
	case i > 0:
		return sqltype.Collation(fixed[i].OID), true
	}
	l, ok := localeNamed(name)
	return l.number(), ok
}

// Describe returns the row of a collation other than Indeterminate.
func Describe(c sqltype.Collation) Description {
	if IsDefault(c) {
		return fixed[0]
	}
	if i := slices.IndexFunc(fixed, func(d Description) bool { return d.OID == sqltype.OID(c) }); i >= 0 {
		return fixed[i]
	}
	return localeOf(c).describe()
}

// Name returns the name of a collation other than Indeterminate.
func Name(c sqltype.Collation) string { return Describe(c).Name }
