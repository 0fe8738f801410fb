package ir

import (
	"context"

	"github.com/barge/barge/internal/catalog"
)

// Deferred is a piece of a statement that is bound only when its turn comes, since its
// meaning depends on what the pieces before it have done to its subject.
type Deferred[Subject, Result any] func(context.Context, catalog.Resolver, Subject) (Result, error)

// CreateSchema is CREATE SCHEMA.
type CreateSchema struct {
	// Name is empty to use the owner's.
	Name        string
	Owner       RoleSpec
	IfNotExists bool
	// Elements are bound for the new schema, which must be first on the search path.
	Elements []Deferred[*catalog.Namespace, *Bound]
}

// Command returns "CREATE SCHEMA".
func (*CreateSchema) Command() string { return "CREATE SCHEMA" }

// CreateRelation creates an empty table, a view or a composite type.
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

// Command returns CREATE and the kind of relation.
func (s *CreateRelation) Command() string {
	return "CREATE " + RelationClass(s.Relation.Kind).keyword()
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
	Query *Query
	// Rows, a scan of the view, is set beside Query if it is incremental.
	Rows         *TableScan
	Concurrently bool
}

// Command returns "REFRESH MATERIALIZED VIEW".
func (*Refresh) Command() string { return "REFRESH MATERIALIZED VIEW" }

// Load returns the view's name and its query.
func (s *Refresh) Load() (string, *Query) { return s.Relation.Name, s.Query }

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
