package catalog

import (
	"strings"

	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/sqltype"
)

// Index is what a relation of kind IndexRelation has beyond its Schema, which
// lists the key columns and then the included ones.
type Index struct {
	Table OID
	// Columns has an entry for each column of the index's Schema, and Keys says
	// how many of them are keys.
	Columns                  []IndexColumn
	Keys                     int
	Unique, NullsNotDistinct bool
	// Deferrable is set if uniqueness is checked only at the end of a statement or
	// a transaction, as the index's Constraint says.
	Deferrable bool
	// Predicate is the canonical SQL of a partial index's condition, or empty.
	Predicate string
	// Valid is clear while the index is being built concurrently: writers maintain
	// it, and nobody reads it.
	Valid bool
	// Retired is set while it is being dropped concurrently: its table no longer
	// lists it, but statements that began earlier may still use its storage.
	Retired   bool
	Clustered bool
}

// IndexColumn is a column of the table or an expression over them.
type IndexColumn struct {
	// Column is the id of the table's column, or -1 if Expr has canonical SQL.
	Column           int
	Expr             string
	Desc, NullsFirst bool
	// Class names an operator class that is not the default.
	Class string
	// Collated is set if the collation of the column's type is the index's own choice.
	Collated bool
}

// SortsAs returns the type in whose order the column keeps values of its type t.
func (c IndexColumn) SortsAs(t sqltype.Type) sqltype.Type {
	if strings.HasSuffix(c.Class, "_pattern_ops") {
		return collation.With(t, collation.C)
	}
	return t
}

// ConstraintKind tells constraints apart, with PostgreSQL's letters.
type ConstraintKind byte

// The kinds of constraint.
const (
	Check      ConstraintKind = 'c'
	PrimaryKey ConstraintKind = 'p'
	Unique     ConstraintKind = 'u'
	ForeignKey ConstraintKind = 'f'
)

// Constraint is a rule about the rows of a table. It is immutable.
type Constraint struct {
	OID   OID
	Table OID
	// Namespace is that of the table.
	Namespace OID
	Name      string
	Kind      ConstraintKind
	// Columns has the ids of the key's columns, or of those that a check reads.
	Columns []int
	// Expr is the canonical SQL of a check, and Uses lists the objects it names.
	Expr string
	Uses []OID
	// Index enforces a primary or unique key. For a foreign key it is the unique
	// index of the referenced table, whose columns may be in another order.
	Index                         OID
	Deferrable, InitiallyDeferred bool
	// Validated is clear after NOT VALID.
	Validated bool

	// The rest describes a foreign key.
	Referenced         OID
	ReferencedColumns  []int
	MatchFull          bool
	OnUpdate, OnDelete Action
	// SetColumns, if any, are the only ones that ON DELETE SET changes.
	SetColumns []int
	// ReferringOff and ReferencedOff say that DISABLE TRIGGER ALL has exempted the writes to
	// that table.
	ReferringOff, ReferencedOff bool
}

// Action is what a foreign key does when its referenced row goes, with
// PostgreSQL's letters.
type Action byte

// The referential actions.
const (
	NoAction   Action = 'a'
	Restrict   Action = 'r'
	Cascade    Action = 'c'
	SetNull    Action = 'n'
	SetDefault Action = 'd'
)

// Identity says whether a column is an identity, with PostgreSQL's letters.
type Identity byte

// The kinds of identity.
const (
	NoIdentity        Identity = 0
	IdentityAlways    Identity = 'a'
	IdentityByDefault Identity = 'd'
)

// Sequence is what a relation of kind SequenceRelation has.
type Sequence struct {
	Type                              sqltype.Type
	Start, Increment, Min, Max, Cache int64
	Cycle                             bool
	// Owner, unless zero, is the table with whose column OwnerColumn it is dropped.
	Owner       OID
	OwnerColumn int
}
