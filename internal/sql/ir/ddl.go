package ir

import (
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
)

// CreateSchema is CREATE SCHEMA.
type CreateSchema struct {
	// Name is empty to use the owner's, and Owner is empty for the current user.
	Name, Owner string
	IfNotExists bool
}

// Command returns "CREATE SCHEMA".
func (*CreateSchema) Command() string { return "CREATE SCHEMA" }

// CreateRelation creates an empty table or a view.
type CreateRelation struct {
	// Schema is as written, and may be empty.
	Schema string
	// Relation lacks its OID and Namespace, and its Method unless one was named.
	Relation *catalog.Relation
	// OnCommit says that there was an ON COMMIT clause.
	OnCommit             bool
	IfNotExists, Replace bool
	// Steps add a table's sequences, constraints and indexes.
	Steps []Alteration
}

// Command returns "CREATE TABLE", "CREATE VIEW" or "CREATE MATERIALIZED VIEW".
func (s *CreateRelation) Command() string {
	return "CREATE " + strings.ToUpper(s.Relation.Kind.String())
}

// CreateAs creates a table or a materialized view, and fills it.
type CreateAs struct {
	Create *CreateRelation
	// Query is nil for WITH NO DATA.
	Query      *Query
	SelectInto bool
}

// Command returns "CREATE TABLE AS", "SELECT INTO" or "CREATE MATERIALIZED VIEW".
func (s *CreateAs) Command() string {
	switch {
	case s.SelectInto:
		return "SELECT INTO"
	case s.Create.Relation.Kind == catalog.Table:
		return "CREATE TABLE AS"
	}
	return s.Create.Command()
}

// Load returns the new relation's name and the query.
func (s *CreateAs) Load() (string, *Query) { return s.Create.Relation.Name, s.Query }

// Refresh replaces the contents of a materialized view.
type Refresh struct {
	Relation *catalog.Relation
	// Query is nil for WITH NO DATA.
	Query        *Query
	Concurrently bool
}

// Command returns "REFRESH MATERIALIZED VIEW".
func (*Refresh) Command() string { return "REFRESH MATERIALIZED VIEW" }

// Load returns the view's name and its query.
func (s *Refresh) Load() (string, *Query) { return s.Relation.Name, s.Query }

// CreateFunction is CREATE [OR REPLACE] FUNCTION.
type CreateFunction struct {
	// Schema is as written, and may be empty.
	Schema string
	// Function lacks its OID and Namespace.
	Function *catalog.Function
	Replace  bool
}

// Command returns "CREATE FUNCTION".
func (*CreateFunction) Command() string { return "CREATE FUNCTION" }

// Drop removes objects of one class. Their names are looked up when it runs.
type Drop struct {
	Class DropClass
	// Kind is set for DropRelations.
	Kind                            catalog.RelationKind
	Targets                         []DropTarget
	IfExists, Cascade, Concurrently bool
}

// DropClass is what a Drop removes.
type DropClass uint8

// The classes of object.
const (
	DropRelations DropClass = iota
	DropSchemas
	DropFunctions
	DropRoutines
)

// DropTarget names one object.
type DropTarget struct {
	Name catalog.Name
	// Params are the parameter types of a function, unless AnyParams is set.
	// WrittenParams is that list as the statement spells it.
	Params        []sqltype.Type
	WrittenParams string
	AnyParams     bool
	// MissingType is a parameter type that does not exist, under IF EXISTS.
	MissingType string
}

// Command returns DROP and the kind of object.
func (s *Drop) Command() string {
	switch s.Class {
	case DropSchemas:
		return "DROP SCHEMA"
	case DropFunctions:
		return "DROP FUNCTION"
	case DropRoutines:
		return "DROP ROUTINE"
	default:
		return "DROP " + strings.ToUpper(s.Kind.String())
	}
}

// Truncate empties tables. Their names are looked up when it runs.
type Truncate struct {
	Tables                   []catalog.Name
	Cascade, RestartIdentity bool
}

// Command returns "TRUNCATE TABLE".
func (*Truncate) Command() string { return "TRUNCATE TABLE" }

// Checkpoint is CHECKPOINT.
type Checkpoint struct{}

// Command returns "CHECKPOINT".
func (*Checkpoint) Command() string { return "CHECKPOINT" }
