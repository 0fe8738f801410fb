// Package sysview computes the relations of pg_catalog, information_schema and barge, and
// the functions that describe objects, from the catalog image.
//
// A view is a function that lists its rows and a table of columns, each a
// function of a row. Importing the package makes the views known to the catalog,
// under PostgreSQL's ids, and the functions to the binder. A statement reads them all
// from one image, without locking the objects that they describe. A column is computed
// only when it is read, for a batch at a time, so a filter spares the others most of
// their work. An equality on a key spares the listing too.
//
// An expression tree only points at an expression, which pg_get_expr then finds.
package sysview

import (
	"context"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Source is what the views of one statement are computed from.
type Source struct {
	// Catalog must be frozen.
	Catalog  *catalog.Scope
	Txn      *engine.Txn
	Snapshot tableam.Snapshot
	Database string
	// Role is the current role.
	Role catalog.OID
	// Style says how the constants in definitions are written.
	Style   *datum.Style
	Session Session
	// AsksForBarge is what the function of that name says of the statement.
	AsksForBarge bool
}

// Read opens a system relation, or passes any other on to the transaction. It is
// safe for concurrent use.
func (s *Source) Read(rel *catalog.Relation, snapshot tableam.Snapshot) (tableam.Table, error) {
	if rel.IsSystem() {
		return table{source: s, view: views[rel.OID]}, nil
	}
	return s.Txn.Read(rel, snapshot)
}

// views is filled in while the package is initialized.
var views = map[catalog.OID]definition{}

// definition is a view with any type of row.
type definition interface {
	// kind is what PostgreSQL's relation of the same name is.
	kind() catalog.RelationKind
	// nameOf finds the second column by the first, which is an id, among a view's own rows.
	nameOf(ctx context.Context, s *Source, id catalog.OID) (string, error)
	scan(ctx context.Context, t table, o tableam.ScanOptions) (tableam.Scan, error)
}

type view[R any] struct {
	oid  catalog.OID
	name string
	// rows lists the rows that describe some objects. A view that must read their SQL
	// to do so has load instead, and one that describes no objects has own.
	rows func(s *Source, objects []catalog.Object) []R
	load func(ctx context.Context, s *Source, objects []catalog.Object) ([]R, error)
	own  func(*Source) []R
	// keys names the columns that hold the id or the name of the object that a row comes
	// from, or of the table that it belongs to. The column called usedKey holds the id of
	// something that the object uses.
	keys    []string
	usedKey string
	columns []column[R]
}

func (v *view[R]) kind() catalog.RelationKind {
	if v.oid >= catalog.FirstSystemView && !strings.HasPrefix(v.name, "sql_") {
		return catalog.View
	}
	return catalog.Table
}

func viewSchema(id catalog.OID) catalog.OID {
	if catalog.IsBarge(id) {
		return catalog.BargeSchema
	}
	return choose(id > catalog.InformationSchema, catalog.InformationSchema, catalog.SystemSchema)
}

func define[R any](v view[R]) {
	rel := &catalog.Relation{
		OID: v.oid, Name: v.name, Kind: catalog.Table, Persistence: catalog.Permanent,
		Namespace: viewSchema(v.oid),
		Method:    "catalog", Schema: &tableam.Schema{}, Rules: make([]catalog.ColumnRules, len(v.columns)),
	}
	v.columns = slices.Clone(v.columns)
	for i := range v.columns {
		c := &v.columns[i]
		if rel.Namespace == catalog.InformationSchema {
			c.t = standardType(v.name, c.name, c.t)
		}
		rel.Schema.Columns = append(rel.Schema.Columns, tableam.Column{Name: c.name, Type: c.t, Storage: c.t.Storage})
	}
	catalog.DefineSystem(rel)
	views[v.oid] = &v
}

func init() {
	defineStandardTypes()
	defineRelations()
	defineColumns()
	defineIndexes()
	defineConstraints()
	defineDatabase()
	defineStatistics()
	defineTypes()
	defineRoutines()
	defineSequences()
	defineTriggers()
	defineDependencies()
	defineComments()
	defineExtensions()
	defineRoles()
	defineSession()
	defineBackends()
	defineLocks()
	defineCounts()
	defineACLs()
	defineOperators()
	defineInstallation()
	defineAbsent()
	defineUncounted()
	defineStandardTables()
	defineStandardConstraints()
	defineStandardRoutines()
	defineStandardFunctions()
	defineMatviews()
	provideDefinitions()
	provideProperties()
	provideIdentities()
	provideSupport()
	provideInquiries()
	provideSignals()
	providePrivileges()
}

// kindOf returns the kind that a relation shows.
func kindOf(rel *catalog.Relation) catalog.RelationKind {
	if rel.IsSystem() {
		return views[rel.OID].kind()
	}
	return rel.Kind
}

func (s *Source) relation(id catalog.OID) *catalog.Relation {
	// A frozen catalog takes no lock, and so cannot fail.
	rel, _ := s.Catalog.RelationByID(context.Background(), id, lock.None)
	return rel
}

func (s *Source) schemaName(rel *catalog.Relation) string { return s.namespaceName(rel.Namespace) }

func (s *Source) namespaceName(id catalog.OID) string { return s.Catalog.NamespaceByID(id).Name }

// ofType returns the objects of one type.
func ofType[T catalog.Object](_ *Source, objects []catalog.Object) (found []T) {
	for _, o := range objects {
		if t, ok := o.(T); ok {
			found = append(found, t)
		}
	}
	return found
}

// ofKind lists the relations of one kind.
func ofKind(kind catalog.RelationKind) func(*Source, []catalog.Object) []*catalog.Relation {
	return func(s *Source, objects []catalog.Object) []*catalog.Relation {
		return slices.DeleteFunc(ofType[*catalog.Relation](s, objects), func(r *catalog.Relation) bool { return kindOf(r) != kind })
	}
}

type column[R any] struct {
	name string
	t    sqltype.Type
	// put appends a row's value to out.
	put func(ctx context.Context, s *Source, row R, out *vector.Vector) error
	// costly marks a column that opens storage or binds SQL.
	costly bool
}
