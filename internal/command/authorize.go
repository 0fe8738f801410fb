package command

import (
	"cmp"
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// Privileges are checked in three places, none of which a statement can leave out:
//
//   - The binder checks the relations, columns and functions of every query. See ir.Bound.Refusal.
//   - The lookups that DDL needs check what it finds. A catalog.Scope asks for USAGE on a schema
//     that is named, CREATE on one that gains an object, USAGE on that object's types, and
//     ownership of a relation that is locked against other DDL. execution.object asks for
//     ownership of anything else.
//   - authorize has what is left, and keeps a statement that it does not list for superusers.

// authorize checks what a statement needs beyond what binding it and its lookups ask for.
func (x *execution) authorize(statement ir.Statement) error {
	schema := x.schema()
	rights := schema.Rights()
	if rights.Superuser() {
		return nil
	}
	switch s := statement.(type) {
	case *ir.Prepare:
		return x.checkUnrestricted("execute PREPARE")
	case *ir.CloseCursor:
		return x.checkUnrestricted("execute CLOSE")
	case *ir.DeclareCursor:
		if s.Hold {
			return x.checkUnrestricted("create a cursor WITH HOLD")
		}
		return nil
	case *ir.Fetch, *ir.SetConstraints,
		*ir.Vacuum, *ir.Cluster, *ir.Reindex, *ir.Refresh, *ir.Truncate, *ir.Drop, *ir.Comment,
		*ir.CreateType, *ir.AddLabel, *ir.RenameLabel, *ir.AlterDomain, *ir.Rename, *ir.SetSchema, *ir.AlterOwner,
		*ir.CreateRelation, *ir.CreateAs, *ir.AlterRelation, *ir.CreateIndex, *ir.CreateSequence, *ir.AlterSequence,
		*ir.UpdateExtension, *ir.Grant, *ir.AlterDefaults, *ir.ReassignOwned, *ir.DropOwned, ir.RoleStatement:
		return nil
	case *ir.Checkpoint:
		if !rights.Inherits(catalog.CheckpointRole) {
			return errDenied("permission denied to execute CHECKPOINT command").
				WithDetail(`Only roles with privileges of the "pg_checkpoint" role may execute this command.`)
		}
		return nil
	case *ir.CreateSchema:
		return rights.Check(schema.Database(), catalog.MayCreate)
	case *ir.CreateExtension:
		return x.checkInstaller(s.Name)
	case *ir.CreateRoutine:
		return cmp.Or(rights.Check(s.Function.Language, catalog.MayUse), checkNotLeakproof(s.Attributes))
	case *ir.AlterRoutine:
		return checkNotLeakproof(s.Attributes)
	case *ir.CreateTrigger:
		return rights.Check(schema.FunctionByID(s.Trigger.Function), catalog.MayExecute)
	case *ir.CreateDatabase:
		return x.checkDatabaseCreator(s)
	case *ir.DropDatabase:
		return x.checkDatabaseOwner(s.Name)
	case *ir.AlterDatabase:
		if err := x.checkDatabaseOwner(s.Name); err != nil || s.NewName == "" {
			return err
		}
		return x.checkCreateDB("rename database")
	}
	return errDenied("must be superuser to execute %s", statement.Command())
}

func errDenied(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InsufficientPrivilege, format, args...)
}

// calling returns a guard of ownership whose refusal has another word for the kind of object.
func calling(kind string, guard catalog.Guard) catalog.Guard {
	return func(r catalog.Rights, o catalog.Object) error {
		if guard(r, o) != nil {
			return catalog.ErrNotOwner(kind, catalog.NameOf(o))
		}
		return nil
	}
}

// referring is the guard of the table that a foreign key refers to, before its columns are known.
func referring(r catalog.Rights, o catalog.Object) error {
	if !r.HasOnColumns(o.(*catalog.Relation), nil, catalog.MayReference) {
		return catalog.ErrDenied(o)
	}
	return nil
}

// reindexing is the guard of an index, or of a table, that is to be rebuilt.
func (x *execution) reindexing(r catalog.Rights, o catalog.Object) error {
	if !r.Has(x.schema().HolderOf(o), catalog.MayMaintain) {
		return catalog.ErrDenied(o)
	}
	return nil
}

func checkNotLeakproof(a ir.RoutineAttributes) error {
	if a.Leakproof != nil && *a.Leakproof {
		return errDenied("only superuser can define a leakproof function")
	}
	return nil
}

// checkInstaller lets whoever may create a schema create the extensions that PostgreSQL trusts.
func (x *execution) checkInstaller(name string) error {
	schema := x.schema()
	refusal := errDenied(`permission denied to create extension "%s"`, name)
	switch e, available := catalog.AvailableExtension(name); {
	case !available || schema.Extension(name) != nil:
		return nil
	case e.OID == catalog.VisibilityExtension:
		return refusal.WithHint("Must be superuser to create this extension.")
	case !schema.Rights().Has(schema.Database(), catalog.MayCreate):
		return refusal.WithHint("Must have CREATE privilege on current database to create this extension.")
	}
	return nil
}

func (x *execution) checkCreateDB(action string) error {
	schema := x.schema()
	if role := schema.Roles().ByID(schema.Role); role == nil || !role.Superuser && !role.CreateDB {
		return errDenied("permission denied to %s", action)
	}
	return nil
}

func (x *execution) checkDatabaseCreator(s *ir.CreateDatabase) error {
	if err := x.checkCreateDB("create database"); err != nil {
		return err
	}
	schema := x.schema()
	if template := schema.DatabaseNamed(s.Template); template != nil && !template.IsTemplate && !schema.Rights().Owns(template) {
		return errDenied(`permission denied to copy database "%s"`, template.Name)
	}
	return nil
}

// checkDatabaseOwner leaves it to the statement to miss a database.
func (x *execution) checkDatabaseOwner(name string) error {
	if d := x.schema().DatabaseNamed(name); d != nil {
		return x.schema().Rights().CheckOwner(d)
	}
	return nil
}

// newOwner returns the role that a new schema or database is for, which is the current one
// if none is named.
func (x *execution) newOwner(ctx context.Context, spec ir.RoleSpec) (catalog.OID, error) {
	role, err := x.useRole(ctx, spec)
	if err != nil {
		return 0, err
	}
	return role, x.schema().Rights().CheckCanSet(role)
}

// useRole finds a role that is about to be named in the catalog, and locks it against dropping.
func (x *execution) useRole(ctx context.Context, spec ir.RoleSpec) (catalog.OID, error) {
	role, err := x.role(spec)
	if err != nil {
		return 0, err
	}
	return role.OID, x.schema().UseRole(ctx, role.OID)
}

// checkCreateBeside fails unless the role may create objects in the schema of another.
func (x *execution) checkCreateBeside(o catalog.Object) error {
	schema := x.schema()
	if n := schema.NamespaceByID(catalog.NamespaceOf(o)); n != nil {
		return schema.Rights().Check(n, catalog.MayCreate)
	}
	return schema.Rights().Check(schema.Database(), catalog.MayCreate)
}

// checkServerFile keeps the server's files for superusers. They include the database's own, so
// whoever could reach them could make itself one, whatever predefined role it has.
func (x *execution) checkServerFile(s *ir.Copy) error {
	if s.Client || x.schema().Rights().Superuser() {
		return nil
	}
	direction := "from"
	if s.Query != nil {
		direction = "to"
	}
	return errDenied("permission denied to COPY %s a file", direction).WithDetail("Only superusers may COPY %s a file.", direction).
		WithHint(`Anyone can COPY to stdout or from stdin. psql's \copy command also works for anyone.`)
}

// mayMaintain reports whether the role may vacuum, analyze or cluster a relation, as the owner
// of the database may any.
func (x *execution) mayMaintain(rel *catalog.Relation, verb string) bool {
	schema := x.schema()
	if rights := schema.Rights(); rights.Has(rel, catalog.MayMaintain) || verb != "cluster" && rights.Owns(schema.Database()) {
		return true
	}
	x.Session.Notify(Warning, pgerr.New(pgerr.Warning, `permission denied to %s "%s", skipping it`, verb, rel.Name))
	return false
}

// restrictedPath keeps the functions that run for an owner from finding what another role has
// put on its own search path.
var restrictedPath = []catalog.Setting{{Name: "search_path", Value: "pg_catalog, pg_temp"}}

// asOwnerOf runs work on a relation as its owner, since that may call functions that the owner
// has chosen. They then gain nothing from the privileges of whoever maintains the relation.
func (x *execution) asOwnerOf(rel *catalog.Relation, work func() error) error {
	owner := x.schema().OwnerOf(rel)
	if owner == x.Session.CurrentRole() {
		return work()
	}
	defer x.Session.ActAs(owner)()
	defer func(outer bool) { x.restricted = outer }(x.restricted)
	x.restricted = true
	return x.Session.Confined(restrictedPath, work)
}

// checkUnrestricted refuses, under asOwnerOf, what would leave something behind in the session.
func (x *execution) checkUnrestricted(action string) error {
	if x.restricted {
		return errDenied("cannot %s within security-restricted operation", action)
	}
	return nil
}

// ActAs implements table.Authority.
func (x *execution) ActAs(role catalog.OID) (restore func()) {
	if role == x.Session.CurrentRole() {
		return func() {}
	}
	return x.Session.ActAs(role)
}

// OwnerOf implements table.Authority.
func (x *execution) OwnerOf(rel *catalog.Relation) catalog.OID { return x.schema().OwnerOf(rel) }

// Discloses implements table.Authority.
func (x *execution) Discloses(role catalog.OID, rel *catalog.Relation, column int, supplied bool) bool {
	rights := x.schema().RightsOf(role)
	if column == catalog.WholeObject {
		return rights.Has(rel, catalog.MaySelect)
	}
	return rights.HasOnColumn(rel, column, catalog.MaySelect) || supplied && slices.ContainsFunc(x.binding.Supplied, func(s ir.Supplied) bool {
		return s.Relation == rel.OID && slices.Contains(s.Columns, column)
	})
}
