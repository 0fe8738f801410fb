package command

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// define runs a statement that changes the catalog, or one of the utilities that a
// read-only transaction allows.
func (x *execution) define(ctx context.Context, statement ir.Statement) (tag string, err error) {
	tag = statement.Command()
	if err := x.authorize(statement); err != nil {
		return "", err
	}
	switch s := statement.(type) {
	case *ir.Checkpoint:
		return tag, x.Txn.Engine().Checkpoint(ctx)
	case *ir.DeclareCursor:
		return tag, x.declareCursor(ctx, s)
	case *ir.Fetch:
		return x.fetch(ctx, s)
	case *ir.CloseCursor:
		return tag, x.closeCursor(s)
	case *ir.Prepare:
		return tag, x.Session.Prepare(ctx, s)
	case *ir.Vacuum:
		return tag, x.vacuum(ctx, s)
	case *ir.Cluster:
		return tag, x.cluster(ctx, s)
	case *ir.Reindex:
		return tag, x.reindex(ctx, s)
	case *ir.SetConstraints:
		return tag, x.setConstraints(ctx, s)
	}
	if x.ReadOnly {
		return "", pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", tag)
	}
	if !frees(statement) {
		if err := x.Txn.Engine().Backends().CheckRoom(); err != nil {
			return "", err
		}
	}
	switch s := statement.(type) {
	case *ir.CreateExtension:
		err = x.createExtension(ctx, s)
	case *ir.UpdateExtension:
		err = x.updateExtension(ctx, s)
	case *ir.CreateType:
		err = x.createType(ctx, s)
	case *ir.AddLabel:
		err = x.addLabel(ctx, s)
	case *ir.RenameLabel:
		err = x.renameLabel(ctx, s)
	case *ir.AlterDomain:
		err = x.alterDomain(ctx, s)
	case *ir.Rename:
		err = x.rename(ctx, s)
	case *ir.SetSchema:
		err = x.setSchema(ctx, s)
	case *ir.AlterOwner:
		err = x.alterOwner(ctx, s)
	case *ir.Grant:
		err = x.grant(ctx, s)
	case *ir.AlterDefaults:
		err = x.alterDefaults(ctx, s)
	case *ir.ReassignOwned:
		err = x.reassignOwned(ctx, s)
	case *ir.DropOwned:
		err = x.dropOwned(ctx, s)
	case *ir.Comment:
		err = x.comment(ctx, s)
	case ir.RoleStatement:
		err = x.defineRoles(ctx, s)
	case *ir.CreateDatabase:
		err = x.createDatabase(ctx, s)
	case *ir.AlterDatabase:
		err = x.alterDatabase(ctx, s)
	case *ir.DropDatabase:
		err = x.dropDatabase(ctx, s)
	case *ir.CreateSchema:
		err = x.createSchema(ctx, s)
	case *ir.CreateRelation:
		_, err = x.createRelation(ctx, s)
	case *ir.CreateAs:
		return x.createAs(ctx, s)
	case *ir.CreateRoutine:
		err = x.createRoutine(ctx, s)
	case *ir.AlterRoutine:
		err = x.alterRoutine(ctx, s)
	case *ir.CreateTrigger:
		err = x.createTrigger(ctx, s)
	case *ir.CreateIndex:
		err = x.createIndex(ctx, s)
	case *ir.CreateSequence:
		err = x.createSequence(ctx, s)
	case *ir.AlterSequence:
		err = x.alterSequence(ctx, s)
	case *ir.Refresh:
		err = x.refresh(ctx, s)
	case *ir.Drop:
		err = x.drop(ctx, s)
	case *ir.Truncate:
		err = x.truncate(ctx, s)
	case *ir.AlterRelation:
		err = x.alterRelation(ctx, s)
	default:
		err = pgerr.Internal("cannot run %s", tag)
	}
	return tag, err
}

// frees reports whether a statement only removes things.
func frees(statement ir.Statement) bool {
	switch statement.(type) {
	case *ir.Drop, *ir.Truncate, *ir.DropDatabase, *ir.DropOwned:
		return true
	}
	return false
}

// skipIf returns err unless the statement has said IF EXISTS or IF NOT EXISTS,
// which make it a notice.
func (x *execution) skipIf(tolerated bool, err *pgerr.Error) error {
	if !tolerated {
		return err
	}
	code := pgerr.SuccessfulCompletion
	if err.Code == pgerr.DuplicateTable || err.Code == pgerr.DuplicateSchema || err.Code == pgerr.DuplicateObject {
		code = err.Code
	}
	x.Session.Notify(Notice, pgerr.New(code, "%s, skipping", err.Message))
	return nil
}

// missing returns the error for a name that finds nothing: err, unless it is the
// name's schema that does not exist.
func (x *execution) missing(name catalog.Name, err *pgerr.Error) *pgerr.Error {
	if name.Schema != "" && x.catalog().Namespace(name.Schema) == nil {
		return catalog.ErrNoSchema(name.Schema)
	}
	return err
}

// creationSchema returns the schema for a new object, which is not the system's.
func (x *execution) creationSchema(ctx context.Context, name catalog.Name) (*catalog.Namespace, error) {
	n, err := x.schema().CreationSchema(ctx, name.Schema)
	if err == nil && n.Temporary {
		err = x.checkUnrestricted("create temporary table")
	} else if err == nil && n.IsSystem() {
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to create "%s.%s"`, n.Name, name.Name).
			WithDetail("System catalog modifications are currently disallowed.")
	}
	return n, err
}
