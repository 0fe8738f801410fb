package command

import (
	"context"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// This file finds the objects that statements name, and names them in messages.

// object finds and locks an object that must exist, and that the role must own. For a type
// that is the object which defines it. The kind of a relation is left to the caller.
func (x *execution) object(ctx context.Context, name ir.ObjectName, mode lock.Mode) (catalog.Object, error) {
	return x.guardedObject(ctx, name, mode, catalog.Rights.CheckOwner)
}

// guardedObject is object with another demand than ownership.
func (x *execution) guardedObject(ctx context.Context, name ir.ObjectName, mode lock.Mode, guard catalog.Guard) (catalog.Object, error) {
	if name.Class == ir.TriggerClass {
		return x.trigger(ctx, name, mode, guard)
	}
	if name.Kind != 0 {
		rel, err := x.lockIndex(ctx, name.Name, lock.ShareUpdateExclusive, mode, guard)
		if err == nil && rel != nil && rel.Index == nil {
			rel, err = x.schema().GuardedRelation(ctx, name.Name, mode, guard)
		}
		if rel == nil && err == nil {
			err = x.errNoRelation(name.Name)
		}
		if err != nil {
			return nil, err
		}
		return rel, nil
	}
	if err := catalog.CheckQualifier(x.catalog(), name.Name); err != nil {
		return nil, err
	}
	if name.Class == ir.TypeClass {
		guard = calling("type", guard)
	}
	for {
		seen, err := x.lookUp(name)
		if err == nil {
			err = guard(x.schema().Rights(), seen)
		}
		if err != nil {
			return nil, err
		}
		if _, err := x.schema().Lock(ctx, seen.ID(), mode); err != nil {
			return nil, err
		}
		// If it was dropped or renamed while we waited, the name may now mean another.
		if o, err := x.lookUp(name); err != nil {
			return nil, err
		} else if o.ID() == seen.ID() {
			if err := guard(x.schema().Rights(), o); err != nil {
				return nil, err
			}
			return o, nil
		}
	}
}

func (x *execution) lookUp(name ir.ObjectName) (catalog.Object, error) {
	switch name.Class {
	case ir.SchemaClass:
		if n := x.catalog().Namespace(name.Name.Name); n != nil && name.Name.Name != catalog.TemporaryAlias {
			return n, nil
		}
		return nil, catalog.ErrNoSchema(name.Name.Name)
	case ir.ExtensionClass:
		if e := x.catalog().Extension(name.Name.Name); e != nil {
			return e, nil
		}
		return nil, pgerr.New(pgerr.UndefinedObject, `extension "%s" does not exist`, name.Name.Name)
	case ir.TypeClass, ir.DomainClass:
		return x.lookUpType(name)
	}
	return x.lookUpRoutine(name)
}

func namesSystem(name catalog.Name) bool { return name.Schema == "" || name.Schema == "pg_catalog" }

// namedType finds any type.
func (x *execution) namedType(name catalog.Name) (sqltype.Type, bool) {
	if t, ok := systype.ByName(name.Name); ok && namesSystem(name) && catalog.Owner(t.OID) != catalog.CitextExtension {
		return t, true
	}
	return x.catalog().Type(name)
}

func (x *execution) lookUpType(name ir.ObjectName) (catalog.Object, error) {
	t, ok := x.namedType(name.Name)
	if !ok {
		return nil, x.missing(name.Name, pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, name.Name))
	}
	o := x.schema().Object(catalog.Owner(t.ID()))
	switch {
	case name.Class == ir.DomainClass && t.Domain == nil:
		return nil, pgerr.New(pgerr.WrongObjectType, "%s is not a domain", t)
	case t.Domain == nil && t.Category == sqltype.Array:
		return nil, pgerr.New(pgerr.WrongObjectType, "cannot alter array type %s", t).
			WithHint("You can alter type %s, which will alter the array type as well.", t.Elem())
	case catalog.DefinedType(o).Base == nil:
		return nil, pgerr.Unsupported("changing built-in type %s", t)
	}
	return o, nil
}

func (x *execution) lookUpRoutine(name ir.ObjectName) (catalog.Object, error) {
	if name.MissingType != "" {
		return nil, x.missing(name.Name, pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, name.MissingType))
	}
	isOfClass := func(f *catalog.Function) bool { return name.Class == ir.RoutineClass || string(name.Class) == f.Kind() }
	takes := func(params []catalog.Param) bool {
		return slices.EqualFunc(params, name.Params, func(p catalog.Param, t sqltype.Type) bool { return p.Type.ID() == t.ID() })
	}
	var found []*catalog.Function
	for _, f := range x.catalog().Functions(name.Name) {
		// A procedure may be named with the types of its outputs too.
		if name.AnyParams && isOfClass(f) || !name.AnyParams && (takes(f.Inputs()) || f.Procedure && isOfClass(f) && takes(f.Params)) {
			found = append(found, f)
		}
	}
	switch {
	case len(found) == 0 && name.AnyParams:
		word := strings.Replace(string(name.Class), "routine", "function", 1)
		return nil, x.missing(name.Name, pgerr.New(pgerr.UndefinedFunction, `could not find a %s named "%s"`, word, name.Name))
	case len(found) == 0:
		word := strings.Replace(string(name.Class), "routine", "function", 1)
		return nil, x.missing(name.Name, pgerr.New(pgerr.UndefinedFunction, "%s %s does not exist", word, signature(name, ", ")))
	case len(found) > 1:
		return nil, pgerr.New(pgerr.AmbiguousFunction, `%s name "%s" is not unique`, name.Class, name.Name).
			WithHint("Specify the argument list to select the %s unambiguously.", name.Class)
	case !isOfClass(found[0]):
		return nil, pgerr.New(pgerr.WrongObjectType, "%s is not a %s", signature(name, ", "), name.Class)
	}
	return found[0], nil
}

func signature(name ir.ObjectName, separator string) string {
	types := make([]string, len(name.Params))
	for i, t := range name.Params {
		t.Mod = sqltype.NoMod
		types[i] = t.String()
	}
	return name.Name.String() + "(" + strings.Join(types, separator) + ")"
}

// isAbsence reports whether an error says that a name has found nothing.
func isAbsence(err error) bool {
	return slices.Contains([]pgerr.Code{pgerr.UndefinedTable, pgerr.UndefinedObject, pgerr.UndefinedFunction, pgerr.InvalidSchemaName}, pgerr.CodeOf(err))
}

// objectToAlter locks the object of an ALTER statement, or returns nil to skip it.
func (x *execution) objectToAlter(ctx context.Context, s ir.AlterObject, mode lock.Mode) (catalog.Object, error) {
	o, err := x.object(ctx, s.Object, mode)
	if s.IfExists && isAbsence(err) {
		return nil, x.skipIf(true, catalog.ErrNoRelation(catalog.Name{Name: s.Object.Name.Name}))
	}
	if rel, ok := o.(*catalog.Relation); ok && s.Object.Kind == 0 && rel.Kind != catalog.CompositeType {
		return nil, pgerr.New(pgerr.WrongObjectType, "%s is a table's row type", rel.RowType()).WithHint("Use ALTER TABLE instead.")
	}
	return o, err
}
