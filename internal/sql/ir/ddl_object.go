package ir

import (
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
)

// ObjectClass is a kind of object, in the word that statements have for it.
type ObjectClass string

// The classes of object. RelationClass gives the others.
const (
	SchemaClass    ObjectClass = "schema"
	FunctionClass  ObjectClass = "function"
	ProcedureClass ObjectClass = "procedure"
	RoutineClass   ObjectClass = "routine"
	TypeClass      ObjectClass = "type"
	DomainClass    ObjectClass = "domain"
	TriggerClass   ObjectClass = "trigger"
	ExtensionClass ObjectClass = "extension"
)

// RelationClass returns the class of a kind of relation.
func RelationClass(kind catalog.RelationKind) ObjectClass {
	if kind == catalog.CompositeType {
		return TypeClass
	}
	return ObjectClass(kind.String())
}

func (c ObjectClass) keyword() string { return strings.ToUpper(string(c)) }

// ObjectName names an object, which is looked up when its statement runs.
type ObjectName struct {
	Class ObjectClass
	// Kind is set for the classes of relations.
	Kind catalog.RelationKind
	Name catalog.Name
	// Trigger is the name of a trigger, whose table has Name.
	Trigger string
	// Params are the parameter types of a routine, unless AnyParams is set.
	// WrittenParams is that list as the statement spells it.
	Params        []sqltype.Type
	WrittenParams string
	AnyParams     bool
	// MissingType is a parameter type that does not exist, under IF EXISTS.
	MissingType string
}

// Drop removes one or more objects of one class.
type Drop struct {
	Targets                         []ObjectName
	IfExists, Cascade, Concurrently bool
}

// Command returns DROP and the class of object.
func (s *Drop) Command() string { return "DROP " + s.Targets[0].Class.keyword() }

// Member names a column or a constraint of an object. The zero Member is the object.
type Member struct{ Column, Constraint string }

// AlterObject is what the statements that alter any class of object have in common.
type AlterObject struct {
	Object   ObjectName
	IfExists bool
}

// Command returns ALTER and the class of object.
func (s *AlterObject) Command() string { return "ALTER " + s.Object.Class.keyword() }

// Rename is ALTER ... RENAME.
type Rename struct {
	AlterObject
	Member Member
	To     string
}

// SetSchema is ALTER ... SET SCHEMA.
type SetSchema struct {
	AlterObject
	Schema string
}

// AlterOwner is ALTER ... OWNER TO.
type AlterOwner struct {
	AlterObject
	Role RoleSpec
}

// Comment is COMMENT ON. An empty Text removes the comment.
type Comment struct {
	Object ObjectName
	Member Member
	Text   string
}

// Command returns "COMMENT".
func (*Comment) Command() string { return "COMMENT" }

// CreateExtension is CREATE EXTENSION. Schema and Version are empty unless given.
type CreateExtension struct {
	Name, Schema, Version string
	IfNotExists           bool
}

// Command returns "CREATE EXTENSION".
func (*CreateExtension) Command() string { return "CREATE EXTENSION" }

// UpdateExtension is ALTER EXTENSION ... UPDATE. Version is empty unless given.
type UpdateExtension struct {
	AlterObject
	Version string
}
