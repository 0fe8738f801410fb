package systable

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// The catalog's tables. A table's generation number is its index plus one. Rows
// that are parts of an object come after the rows of the objects.
const (
	namespaces = iota
	relations
	functions
	constraints
	types
	extensions
	comments
	databases
	roles
	memberships
	defaults
	triggers
	access
	defaultPrivileges
	labels
	domainChecks
	columns
	options
	parameters
	dependencies
	indexes
	indexColumns
	sequences
	refreshes
	tableCount
)

// A record is a row that knows its place in an object.
type record interface {
	row
	owner() catalog.OID
	// attach adds what the row says to the entry of its owner.
	attach(e *Entry) error
}

var layouts = [tableCount]struct {
	name string
	new  func() record
}{
	namespaces:        {"namespaces", func() record { return namespaceRow{new(catalog.Namespace)} }},
	relations:         {"relations", func() record { return &relationRow{Relation: &catalog.Relation{Schema: new(tableam.Schema)}} }},
	functions:         {"functions", func() record { return functionRow{new(catalog.Function)} }},
	constraints:       {"constraints", func() record { return constraintRow{new(catalog.Constraint)} }},
	indexes:           {"indexes", func() record { return &indexRow{Index: new(catalog.Index)} }},
	indexColumns:      {"index_columns", func() record { return new(indexColumnRow) }},
	sequences:         {"sequences", func() record { return &sequenceRow{Sequence: new(catalog.Sequence)} }},
	types:             {"types", func() record { return typeRow{new(catalog.Type)} }},
	extensions:        {"extensions", func() record { return extensionRow{new(catalog.Extension)} }},
	comments:          {"comments", func() record { return new(commentRow) }},
	databases:         {"databases", func() record { return databaseRow{new(catalog.Database)} }},
	roles:             {"roles", func() record { return roleRow{new(catalog.Role)} }},
	memberships:       {"memberships", func() record { return membershipRow{new(catalog.Membership)} }},
	defaults:          {"defaults", func() record { return new(defaultRow) }},
	access:            {"access", func() record { return new(accessRow) }},
	defaultPrivileges: {"default_privileges", func() record { return defaultPrivilegesRow{new(catalog.DefaultPrivileges)} }},
	triggers:          {"triggers", func() record { return triggerRow{new(catalog.Trigger)} }},
	labels:            {"labels", func() record { return new(labelRow) }},
	domainChecks:      {"domain_checks", func() record { return new(domainCheckRow) }},
	columns:           {"columns", func() record { return new(columnRow) }},
	options:           {"options", func() record { return new(optionRow) }},
	parameters:        {"parameters", func() record { return new(parameterRow) }},
	dependencies:      {"dependencies", func() record { return new(dependencyRow) }},
	refreshes:         {"refreshes", func() record { return new(refreshRow) }},
}

// records calls emit for each row of an entry.
func (e Entry) records(emit func(table int, r record)) {
	switch o := e.Object.(type) {
	case nil:
		return
	case *catalog.Namespace:
		emit(namespaces, namespaceRow{o})
	case *catalog.Relation:
		emit(relations, &relationRow{o, e.Storage})
		for i, c := range o.Schema.Columns {
			emit(columns, &columnRow{item{o.OID, i}, c, o.Rules[i]})
		}
		for i, option := range o.Options() {
			emit(options, &optionRow{item{o.OID, i}, option})
		}
		if o.Index != nil {
			emit(indexes, &indexRow{o.OID, o.Index})
			for i, c := range o.Index.Columns {
				emit(indexColumns, &indexColumnRow{item{o.OID, i}, c})
			}
		}
		if o.Sequence != nil {
			emit(sequences, &sequenceRow{o.OID, o.Sequence})
		}
		if e.Refresh != nil {
			emit(refreshes, &refreshRow{o.OID, *e.Refresh})
		}
	case *catalog.Constraint:
		emit(constraints, constraintRow{o})
	case *catalog.Type:
		emit(types, typeRow{o})
		for i, label := range o.Labels {
			emit(labels, &labelRow{item{o.OID, i}, label})
		}
		for i, check := range o.Checks {
			emit(domainChecks, &domainCheckRow{item{o.OID, i}, check})
		}
	case *catalog.Database:
		emit(databases, databaseRow{o})
	case *catalog.Role:
		emit(roles, roleRow{o})
	case *catalog.Membership:
		emit(memberships, membershipRow{o})
	case *catalog.Defaults:
		for i, setting := range o.Settings {
			emit(defaults, &defaultRow{item{o.OID, i}, o.Database, o.Role, setting})
		}
	case *catalog.Access:
		emitAccess(o, emit)
	case *catalog.DefaultPrivileges:
		emit(defaultPrivileges, defaultPrivilegesRow{o})
	case *catalog.Trigger:
		emit(triggers, triggerRow{o})
	case *catalog.Extension:
		emit(extensions, extensionRow{o})
	case *catalog.Comments:
		for subject, text := range o.Text {
			emit(comments, &commentRow{o.ID(), o.On, subject, text})
		}
	case *catalog.Function:
		emit(functions, functionRow{o})
		for i, p := range o.Params {
			emit(parameters, &parameterRow{item{o.OID, i}, p})
		}
	}
	for _, d := range e.Object.Dependencies() {
		emit(dependencies, &dependencyRow{item{e.Object.ID(), d.Column}, d.On})
	}
}

func (e *Entry) setObject(o catalog.Object) error {
	if e.Object != nil {
		return pgerr.Corrupt("the catalog has object %d twice", o.ID())
	}
	e.Object = o
	return nil
}

type namespaceRow struct{ *catalog.Namespace }

func (r namespaceRow) fields(c *codec) {
	c.oid("id", &r.OID)
	c.text("name", &r.Name)
}

func (r namespaceRow) owner() catalog.OID    { return r.OID }
func (r namespaceRow) attach(e *Entry) error { return e.setObject(r.Namespace) }

type relationRow struct {
	*catalog.Relation
	Storage
}

func (r *relationRow) fields(c *codec) {
	c.oid("id", &r.OID)
	c.oid("namespace", &r.Namespace)
	c.text("name", &r.Name)
	integer(c, "kind", sqltype.Int2, &r.Kind)
	integer(c, "persistence", sqltype.Int2, &r.Persistence)
	c.text("method", &r.Method)
	c.text("query", &r.Query)
	integer(c, "replica_identity", sqltype.Int2, &r.ReplicaIdentity)
	c.oid("replica_index", &r.ReplicaIndex)
	integer(c, "generation", sqltype.Int8, &r.Generation)
	c.boolean("populated", &r.Populated)
}

func (r *relationRow) owner() catalog.OID { return r.OID }

func (r *relationRow) attach(e *Entry) error {
	e.Storage = r.Storage
	return e.setObject(r.Relation)
}

// An item is a numbered part of an object.
type item struct {
	object   catalog.OID
	position int
}

func (r *item) fields(c *codec) {
	c.oid("object", &r.object)
	integer(c, "position", sqltype.Int4, &r.position)
}

func (r *item) owner() catalog.OID { return r.object }

func (r *item) stray() error {
	return pgerr.Corrupt("the catalog has a stray part %d of object %d", r.position, r.object)
}

// place sets an element, lengthening the slice, since rows come in any order.
func place[T any](s *[]T, i int, x T) {
	if missing := i + 1 - len(*s); missing > 0 {
		*s = append(*s, make([]T, missing)...)
	}
	(*s)[i] = x
}

type columnRow struct {
	item
	tableam.Column
	catalog.ColumnRules
}

func (r *columnRow) fields(c *codec) {
	r.item.fields(c)
	c.text("name", &r.Name)
	c.sqlType("type", &r.Type)
	c.boolean("dropped", &r.Dropped)
	integer(c, "storage", sqltype.Int2, &r.Storage)
	integer(c, "compression", sqltype.Int2, &r.Compression)
	c.boolean("not_null", &r.NotNull)
	c.text("not_null_name", &r.NotNullName)
	c.text("default", &r.Default)
	c.text("generated", &r.Generated)
	c.boolean("virtual", &r.Virtual)
	integer(c, "identity", sqltype.Int2, &r.Identity)
	integer(c, "statistics", sqltype.Int2, &r.Statistics)
	c.value("missing", r.Type, &r.Missing)
}

func (r *columnRow) attach(e *Entry) error {
	rel, ok := e.Object.(*catalog.Relation)
	if !ok || r.position < 0 {
		return r.stray()
	}
	place(&rel.Schema.Columns, r.position, r.Column)
	place(&rel.Rules, r.position, r.ColumnRules)
	return nil
}

type optionRow struct {
	item
	tableam.Option
}

func (r *optionRow) fields(c *codec) {
	r.item.fields(c)
	c.text("name", &r.Name)
	c.text("value", &r.Value)
}

func (r *optionRow) attach(e *Entry) error {
	rel, ok := e.Object.(*catalog.Relation)
	if !ok || r.position < 0 {
		return r.stray()
	}
	all := rel.Options()
	place(&all, r.position, r.Option)
	rel.SetOptions(all)
	return nil
}

// The position of a dependencyRow is a column id, or catalog.WholeObject.
type dependencyRow struct {
	item
	on catalog.OID
}

func (r *dependencyRow) fields(c *codec) {
	r.item.fields(c)
	c.oid("depends_on", &r.on)
}

func (r *dependencyRow) attach(e *Entry) error {
	var uses *[]catalog.OID
	switch o := e.Object.(type) {
	case *catalog.Function:
		uses = &o.Uses
	case *catalog.Trigger:
		uses = &o.Uses
	case *catalog.Constraint:
		uses = &o.Uses
	case *catalog.Type:
		if r.position == catalog.WholeObject {
			uses = &o.Uses
		} else if r.position >= 0 && r.position < len(o.Checks) {
			uses = &o.Checks[r.position].Uses
		}
	case *catalog.Relation:
		if r.position == catalog.WholeObject {
			uses = &o.Uses
		} else if r.position >= 0 && r.position < len(o.Rules) {
			uses = &o.Rules[r.position].DefaultUses
		}
	}
	if uses == nil {
		return r.stray()
	}
	*uses = append(*uses, r.on)
	return nil
}
