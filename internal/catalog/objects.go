package catalog

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// OID identifies a schema object.
type OID = sqltype.OID

// Name is a name as written. An empty Schema means the search path.
type Name struct{ Schema, Name string }

func (n Name) String() string {
	if n.Schema == "" {
		return n.Name
	}
	return n.Schema + "." + n.Name
}

// Namespace is a schema.
type Namespace struct {
	OID  OID
	Name string
	// Temporary marks the schema of one connection's temporary objects.
	Temporary bool
}

// The schemas of a new database.
const (
	SystemSchema      OID = 11
	PublicSchema      OID = 2200
	InformationSchema OID = 13000
)

const systemSchemaName = "pg_catalog"

// Initial returns the objects of a new database.
func Initial() []Object {
	return []Object{
		&Namespace{OID: SystemSchema, Name: systemSchemaName},
		&Namespace{OID: PublicSchema, Name: "public"},
		&Namespace{OID: InformationSchema, Name: "information_schema"},
		new(available[0]),
		&Comments{On: PublicSchema, Text: map[Subject]string{Itself: "standard public schema"}},
		&Comments{On: PLpgSQLExtension, Text: map[Subject]string{Itself: available[0].Summary()}},
	}
}

// IsSystem reports whether the schema belongs to the database system.
func (n *Namespace) IsSystem() bool { return isSystemSchema(n.OID) }

// RelationKind tells relations apart, with PostgreSQL's letters.
type RelationKind byte

// The kinds of relation.
const (
	Table            RelationKind = 'r'
	View             RelationKind = 'v'
	MaterializedView RelationKind = 'm'
	IndexRelation    RelationKind = 'i'
	SequenceRelation RelationKind = 'S'
	// CompositeType has columns and nothing else.
	CompositeType RelationKind = 'c'
	// StateTable belongs to the incremental view that it Uses.
	StateTable RelationKind = 't'
)

// String names the kind as messages do.
func (k RelationKind) String() string {
	switch k {
	case View:
		return "view"
	case MaterializedView:
		return "materialized view"
	case IndexRelation:
		return "index"
	case SequenceRelation:
		return "sequence"
	case CompositeType:
		return "composite type"
	case StateTable:
		return "state table"
	default:
		return "table"
	}
}

// Persistence says how long a relation lives, with PostgreSQL's letters.
type Persistence byte

// The kinds of persistence. Unlogged tables are as durable as permanent ones.
const (
	Permanent Persistence = 'p'
	Unlogged  Persistence = 'u'
	Temporary Persistence = 't'
)

// Relation describes a table or a view. It is immutable: a change makes a new
// descriptor, so comparing pointers tells whether a plan is still good.
type Relation struct {
	OID         OID
	Namespace   OID
	Name        string
	Kind        RelationKind
	Persistence Persistence
	// Method names the access method. A plain view has none.
	Method string
	// Schema has the columns, and the WITH options but for those of refreshing: see Options.
	Schema *tableam.Schema
	// Rules has an entry for each column of Schema.
	Rules []ColumnRules
	// Query is the canonical SQL of a view.
	Query string
	// Uses lists the objects that Query, or an index, names.
	Uses []OID
	// OnCommit is set only for temporary tables.
	OnCommit OnCommit
	// ReplicaIdentity is PostgreSQL's letter, or zero for the default. With 'i',
	// ReplicaIndex is the index.
	ReplicaIdentity byte
	ReplicaIndex    OID

	// Index and Sequence are set for relations of those kinds.
	Index    *Index
	Sequence *Sequence
	// Indexes has a table's indexes in order of creation, Constraints its own
	// constraints, ReferencedBy the foreign keys that refer to it, and Sequences
	// those that its columns own. The catalog fills them in.
	Indexes, Sequences        []*Relation
	Constraints, ReferencedBy []*Constraint
	// Triggers is filled in likewise, in order of name.
	Triggers []*Trigger

	rowType sqltype.Type
	refresh refreshOptions
}

// OnCommit says what each commit does to a temporary table.
type OnCommit uint8

// The actions at commit.
const (
	PreserveRows OnCommit = iota
	DeleteRows
	DropTable
)

// LiveColumns returns the ids of the columns that have not been dropped.
func (r *Relation) LiveColumns() (ids []int) {
	for id, c := range r.Schema.Columns {
		if !c.Dropped {
			ids = append(ids, id)
		}
	}
	return ids
}

// HasStorage reports whether the relation holds rows of its own.
func (r *Relation) HasStorage() bool { return r.Kind != View && r.Kind != CompositeType }

// Column returns the id of the column with a name, or -1.
func (r *Relation) Column(name string) int {
	return slices.IndexFunc(r.Schema.Columns, func(c tableam.Column) bool { return !c.Dropped && c.Name == name })
}

// Clone returns a copy whose columns and rules may be changed until it is put
// in the catalog.
func (r *Relation) Clone() *Relation {
	c := *r
	c.Schema = &tableam.Schema{Columns: slices.Clone(r.Schema.Columns), Options: r.Schema.Options}
	c.Rules = slices.Clone(r.Rules)
	if r.Index != nil {
		c.Index = new(*r.Index)
	}
	if r.Sequence != nil {
		c.Sequence = new(*r.Sequence)
	}
	return &c
}

// ColumnRules is what SQL knows about a column beyond how it is stored.
type ColumnRules struct {
	NotNull bool
	// NotNullName is the name of that constraint.
	NotNullName string
	// Default is the canonical SQL of an expression, or empty.
	Default string
	// DefaultUses lists the objects that Default or Generated names.
	DefaultUses []OID
	// Generated is the canonical SQL of a generated column, or empty.
	Generated string
	// Virtual says that the column was declared so. It is stored all the same.
	Virtual bool
	// Identity columns have a Default that calls their sequence.
	Identity Identity
	// Statistics is what SET STATISTICS has asked for, plus one. Zero is the default.
	Statistics int
}

// Resolver finds objects for one transaction under one search path.
type Resolver interface {
	// Relation finds a relation and locks it until the transaction ends; the
	// descriptor is the one that holds once the lock is granted. It returns nil
	// if there is none, or no such schema. The role must pass the GuardOf the mode.
	Relation(ctx context.Context, name Name, mode lock.Mode) (*Relation, error)
	// GuardedRelation is Relation with another guard, which may be nil.
	GuardedRelation(ctx context.Context, name Name, mode lock.Mode, guard Guard) (*Relation, error)
	// RelationByID is like Relation, with no guard.
	RelationByID(ctx context.Context, id OID, mode lock.Mode) (*Relation, error)
	// Functions returns the overloads of a name in search path order, leaving
	// out those hidden by an earlier one with the same parameter types.
	Functions(name Name) []*Function
	// FunctionByID returns nil if there is none.
	FunctionByID(id OID) *Function
	// Type finds an enum, a domain, a composite type, the row type of a relation or
	// the type of a created extension, or with a leading underscore the type of arrays
	// of one. It knows no other built-in types, and takes no lock.
	Type(name Name) (sqltype.Type, bool)
	// TypeByID finds any type, built in or not.
	TypeByID(id OID) (sqltype.Type, bool)
	// TypeDefinition returns an enum or a domain, or nil.
	TypeDefinition(id OID) *Type
	// VisibleTypeName is VisibleName for the types that Type finds. For an array type
	// it gives the name of the elements' type.
	VisibleTypeName(id OID) (Name, bool)
	// Extension returns nil unless the extension has been created.
	Extension(name string) *Extension
	// FindsExtension reports whether an extension's members are in a schema or, if
	// that is empty, on the search path.
	FindsExtension(name, schema string) bool
	// Comment returns the comment on an object or on a part of it, or nothing.
	Comment(id OID, about Subject) string
	// Database returns the database that the names are in, or nil if there is none.
	Database() *Database
	// Namespace returns nil if there is none.
	Namespace(name string) *Namespace
	// NamespaceByID returns nil if there is none.
	NamespaceByID(id OID) *Namespace
	// CurrentSchema returns the first schema of the search path that exists.
	CurrentSchema() (string, bool)
	// Schemas returns the schemas of the search path that exist and, if implicit is
	// set, before them those that are searched without being named.
	Schemas(implicit bool) []string
	// VisibleName returns a relation's name, qualified unless the search path
	// finds it. It takes no lock.
	VisibleName(id OID) (Name, bool)
	// DefaultCollation returns the label of text that has no collation of its own.
	DefaultCollation() sqltype.Collation
	// Roles returns the roles of the directory.
	Roles() Roles
	// Rights returns those of the role that lookups are made for.
	Rights() Rights
	// Version changes whenever a lookup might give a different answer.
	Version() uint64
}
