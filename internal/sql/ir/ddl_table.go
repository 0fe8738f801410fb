package ir

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// AlterRelation is ALTER TABLE and its like.
type AlterRelation struct {
	// Kind is the one that the statement names, and Name is as written.
	Kind catalog.RelationKind
	Name catalog.Name
	// Relation is nil if IF EXISTS found none.
	Relation *catalog.Relation
	// Columns has the subcommands that decide what the rows hold, and Rules the others,
	// which find the rows in their new form. Each is in the order in which they apply.
	Columns, Rules []Subcommand
}

// Subcommand is one subcommand of ALTER TABLE, for the table as it is by then.
type Subcommand = Deferred[*catalog.Relation, []Alteration]

// Command returns ALTER and the kind of relation.
func (s *AlterRelation) Command() string { return "ALTER " + RelationClass(s.Kind).keyword() }

// Alteration is one step of altering a table, or of completing a new one. What
// an earlier step could change is looked up when it runs. Its implementations
// are the pointer types that embed step.
type Alteration interface{ isAlteration() }

type step struct{}

func (step) isAlteration() {}

// AddColumn adds a column at the end. The steps that follow give it its sequence, and
// then FillColumn its values.
type AddColumn struct {
	step
	Column tableam.Column
	Rules  catalog.ColumnRules
	// Constraints waits until all columns have been added.
	Constraints Subcommand
}

// FillColumn gives the existing rows the default or the generated value of a column.
type FillColumn struct {
	step
	Column int
}

// DropColumn is DROP COLUMN or DROP ATTRIBUTE.
type DropColumn struct {
	step
	Column  int
	Cascade bool
}

// SetType is ALTER COLUMN ... TYPE.
type SetType struct {
	step
	Column int
	Type   sqltype.Type
	// Using is canonical SQL over the table as it was before the statement. It is empty
	// if the stored values serve as they are, and for a generated column.
	Using string
}

// SetExpression gives a generated column another expression in canonical SQL.
type SetExpression struct {
	step
	Column int
	Expr   string
	Uses   []catalog.OID
}

// SetMethod is SET ACCESS METHOD. The name is empty for DEFAULT.
type SetMethod struct {
	step
	Method string
}

// SetPersistence is SET LOGGED or SET UNLOGGED.
type SetPersistence struct {
	step
	Persistence catalog.Persistence
}

// SetStatistics is ALTER COLUMN ... SET STATISTICS. The default is -1.
type SetStatistics struct {
	step
	Column, Target int
}

// SetOwner is OWNER TO.
type SetOwner struct {
	step
	Role RoleSpec
}

// SetReplicaIdentity is REPLICA IDENTITY, with PostgreSQL's letter.
type SetReplicaIdentity struct {
	step
	Identity byte
	Index    string
}

// SetComment comments on a part of the table.
type SetComment struct {
	step
	About catalog.Subject
	Text  string
}

// SetStorage changes how new values of a column are stored.
type SetStorage struct {
	step
	Column  int
	Storage sqltype.Storage
}

// SetCompression changes how new values of a column are compressed.
type SetCompression struct {
	step
	Column      int
	Compression tableam.Compression
}

// SetDefault gives a column a default in canonical SQL, or none.
type SetDefault struct {
	step
	Column  int
	Default string
	Uses    []catalog.OID
}

// SetNotNull adds a not-null constraint, whose name may be empty.
type SetNotNull struct {
	step
	Column int
	Name   string
}

// DropNotNull is ALTER COLUMN ... DROP NOT NULL.
type DropNotNull struct {
	step
	Column int
}

// DropExpression makes a generated column an ordinary one.
type DropExpression struct {
	step
	Column   int
	IfExists bool
}

// AddSequence makes a column an identity or, with NoIdentity, a serial.
type AddSequence struct {
	step
	Column   int
	Identity catalog.Identity
	Options  SequenceOptions
}

// SetIdentity alters an identity column. NoIdentity leaves its kind alone.
type SetIdentity struct {
	step
	Column   int
	Identity catalog.Identity
	Options  SequenceOptions
}

// DropIdentity makes an identity column an ordinary one.
type DropIdentity struct {
	step
	Column   int
	IfExists bool
}

// AddIndex adds an index, as in CreateIndex.
type AddIndex struct {
	step
	Index   *catalog.Relation
	Comment string
}

// AddConstraint adds a check, a key or a foreign key.
type AddConstraint struct {
	step
	// Constraint lacks every OID and ReferencedColumns, and may lack a name.
	Constraint catalog.Constraint
	// A key has a new Index, as in CreateIndex, or the name of an existing one.
	Index      *catalog.Relation
	UsingIndex string
	// Target is what a foreign key references: with no columns, the primary key.
	Target        catalog.Name
	TargetColumns []string
	// Comment and IndexComment are those that LIKE has copied.
	Comment, IndexComment string
}

// DropConstraint is DROP CONSTRAINT.
type DropConstraint struct {
	step
	Name              string
	IfExists, Cascade bool
}

// ValidateConstraint is VALIDATE CONSTRAINT.
type ValidateConstraint struct {
	step
	Name string
}

// AlterConstraint changes when a foreign key is checked.
type AlterConstraint struct {
	step
	Name                          string
	Deferrable, InitiallyDeferred bool
}

// SetOptions sets or resets options of WITH (...).
type SetOptions struct {
	step
	Options []tableam.Option
	Reset   bool
}

// ClusterOn marks the index with a name as the one to cluster by, or none.
type ClusterOn struct {
	step
	Index string
}

// CreateIndex is CREATE INDEX.
type CreateIndex struct {
	Table *catalog.Relation
	// Index lacks all that follows from its table, and may lack a name.
	Index                     *catalog.Relation
	IfNotExists, Concurrently bool
}

// Command returns "CREATE INDEX".
func (*CreateIndex) Command() string { return "CREATE INDEX" }

// Reindex builds indexes anew. Its name is looked up when it runs.
type Reindex struct {
	Scope                 ReindexScope
	Name                  catalog.Name
	Concurrently, Verbose bool
}

// ReindexScope is what a Reindex names, in the statement's own word.
type ReindexScope string

// The scopes of REINDEX.
const (
	ReindexIndex    ReindexScope = "INDEX"
	ReindexTable    ReindexScope = "TABLE"
	ReindexSchema   ReindexScope = "SCHEMA"
	ReindexDatabase ReindexScope = "DATABASE"
)

// Command returns "REINDEX".
func (*Reindex) Command() string { return "REINDEX" }

// SetConstraints says when some constraints, or all if none is named, are checked.
type SetConstraints struct {
	Names    []catalog.Name
	Deferred bool
}

// Command returns "SET CONSTRAINTS".
func (*SetConstraints) Command() string { return "SET CONSTRAINTS" }

// SequenceOptions are the options of a sequence as written.
type SequenceOptions struct {
	// Type is zero unless given.
	Type                                       sqltype.Type
	Start, Restart, Increment, Min, Max, Cache Setting
	Cycle                                      *bool
	// Name is SEQUENCE NAME, for an identity.
	Name catalog.Name
	// OwnedBy is nil unless given, and zero for NONE.
	OwnedBy *ColumnName
}

// Setting is a numeric option. NO MAXVALUE is given, but has no value.
type Setting struct {
	Given, HasValue bool
	Value           int64
}

// ColumnName names a column of a table.
type ColumnName struct {
	Table  catalog.Name
	Column string
}

// CreateSequence is CREATE SEQUENCE.
type CreateSequence struct {
	Create  *CreateRelation
	Options SequenceOptions
}

// Command returns "CREATE SEQUENCE".
func (*CreateSequence) Command() string { return "CREATE SEQUENCE" }

// AlterSequence is ALTER SEQUENCE. Its name is looked up when it runs.
type AlterSequence struct {
	Name     catalog.Name
	IfExists bool
	Options  SequenceOptions
}

// Command returns "ALTER SEQUENCE".
func (*AlterSequence) Command() string { return "ALTER SEQUENCE" }
