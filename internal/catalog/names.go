package catalog

import (
	"strconv"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/pgerr"
)

// MaxName is the most bytes that a name has.
const MaxName = 63

// DefaultName returns table_columns_label, as PostgreSQL names an object for
// the user. Columns may be empty. Attempts after the first, which is 0, number
// the label. To make it fit, the longer of the other two parts is cut first.
func DefaultName(table, columns, label string, attempt int) string {
	if attempt > 0 {
		label += strconv.Itoa(attempt)
	}
	room := MaxName - len(label) - 1
	if columns == "" {
		return chars.Clip(table, room) + "_" + label
	}
	room--
	forColumns := min(len(columns), max(room/2, room-len(table)))
	return chars.Clip(table, room-forColumns) + "_" + chars.Clip(columns, forColumns) + "_" + label
}

// WithArticle returns "a table", "an index" and so on.
func (k RelationKind) WithArticle() string {
	if k == IndexRelation {
		return "an index"
	}
	return "a " + k.String()
}

// WrongKind returns the error for doing to a relation what its kind does not
// allow. The message is a format for the relation's name.
func WrongKind(rel *Relation, message string) *pgerr.Error {
	plural := rel.Kind.String() + "s"
	if rel.Kind == IndexRelation {
		plural = "indexes"
	}
	return pgerr.New(pgerr.WrongObjectType, message, rel.Name).WithDetail("This operation is not supported for %s.", plural)
}

// CheckAlterAs fails unless the ALTER statement for a kind of relation may name rel.
// ALTER TABLE serves for all but composite types.
func CheckAlterAs(rel *Relation, kind RelationKind) error {
	switch {
	case rel.Kind == CompositeType && kind == Table:
		return pgerr.New(pgerr.WrongObjectType, `"%s" is a composite type`, rel.Name).WithHint("Use ALTER TYPE instead.")
	case kind != Table && kind != rel.Kind:
		return pgerr.New(pgerr.WrongObjectType, `"%s" is not %s`, rel.Name, kind.WithArticle())
	}
	return nil
}

// Moved returns a copy of an object with another schema or name.
func Moved(o Object, namespace OID, name string) Object {
	switch o := o.(type) {
	case *Namespace:
		return &Namespace{OID: o.OID, Name: name}
	case *Relation:
		c := *o
		c.Namespace, c.Name = namespace, name
		return &c
	case *Constraint:
		c := *o
		c.Namespace, c.Name = namespace, name
		return &c
	case *Function:
		c := *o
		c.Namespace, c.Name = namespace, name
		return &c
	case *Type:
		c := *o
		c.Namespace, c.Name = namespace, name
		return &c
	case *Trigger:
		c := *o
		c.Name = name
		return &c
	case *Extension:
		c := *o
		c.Namespace = namespace
		return &c
	}
	return o
}

// ErrNoRelation returns the error for a name that no relation has.
func ErrNoRelation(name Name) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, name)
}

// ErrNoColumn returns the error for a name that none of a relation's columns has.
func ErrNoColumn(rel *Relation, name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, rel.Name)
}
