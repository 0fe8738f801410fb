package command

import (
	"context"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// define runs a statement that changes the catalog, or one of the utilities that a
// read-only transaction allows.
func (x *execution) define(ctx context.Context, statement ir.Statement) (tag string, err error) {
	tag = statement.Command()
	switch s := statement.(type) {
	case *ir.Checkpoint:
		return tag, x.Txn.Engine().Checkpoint(ctx)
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
	switch s := statement.(type) {
	case *ir.CreateExtension:
	case *ir.CreateSchema:
		err = x.createSchema(ctx, s)
	case *ir.CreateRelation:
		_, err = x.createRelation(ctx, s)
	case *ir.CreateAs:
		return x.createAs(ctx, s)
	case *ir.CreateFunction:
		err = x.createFunction(ctx, s)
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

// schema returns the catalog under the search path, for changing it.
func (x *execution) schema() *catalog.Scope { return x.Txn.Scope(x.Settings.SearchPath) }

// skipIf returns err unless the statement has said IF EXISTS or IF NOT EXISTS,
// which make it a notice.
func (x *execution) skipIf(tolerated bool, err *pgerr.Error) error {
	if !tolerated {
		return err
	}
	code := pgerr.SuccessfulCompletion
	if err.Code == pgerr.DuplicateTable || err.Code == pgerr.DuplicateSchema {
		code = err.Code
	}
	x.Session.Notify(Notice, pgerr.New(code, "%s, skipping", err.Message))
	return nil
}

func errNoSchema(name string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

// missing returns the error for a name that finds nothing: err, unless it is the
// name's schema that does not exist.
func (x *execution) missing(name catalog.Name, err *pgerr.Error) *pgerr.Error {
	if name.Schema != "" && x.catalog().Namespace(name.Schema) == nil {
		return errNoSchema(name.Schema)
	}
	return err
}

func (x *execution) createSchema(ctx context.Context, s *ir.CreateSchema) error {
	user := x.Session.User()
	if s.Owner != "" && s.Owner != user {
		return pgerr.New(pgerr.UndefinedObject, `role "%s" does not exist`, s.Owner)
	}
	n := &catalog.Namespace{Name: s.Name}
	if n.Name == "" {
		n.Name = user
	}
	if strings.HasPrefix(n.Name, "pg_") {
		return pgerr.New(pgerr.ReservedName, `unacceptable schema name "%s"`, n.Name).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	}
	schema := x.schema()
	existing, err := schema.Claim(ctx, n, lock.None)
	if err != nil {
		return err
	}
	if existing != nil {
		return x.skipIf(s.IfNotExists, pgerr.New(pgerr.DuplicateSchema, `schema "%s" already exists`, n.Name))
	}
	if n.OID, err = schema.NewID(ctx); err != nil {
		return err
	}
	return schema.Put(ctx, n)
}

// creationSchema returns the schema for a new object, which is not the system's.
func (x *execution) creationSchema(ctx context.Context, name catalog.Name) (*catalog.Namespace, error) {
	n, err := x.schema().CreationSchema(ctx, name.Schema)
	if err == nil && n.IsSystem() {
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `permission denied to create "%s.%s"`, n.Name, name.Name).
			WithDetail("System catalog modifications are currently disallowed.")
	}
	return n, err
}

func (x *execution) createFunction(ctx context.Context, s *ir.CreateFunction) error {
	schema, f := x.schema(), *s.Function
	n, err := x.creationSchema(ctx, catalog.Name{Schema: s.Schema, Name: f.Name})
	if err != nil {
		return err
	}
	f.Namespace = n.OID
	mode := lock.None
	if s.Replace {
		// This keeps out a drop and another replacement, but not new dependents.
		mode = lock.ShareUpdateExclusive
	}
	existing, err := schema.Claim(ctx, &f, mode)
	switch {
	case err != nil:
	case existing == nil:
		f.OID, err = schema.NewID(ctx)
	case s.Replace:
		f.OID, err = existing.ID(), x.checkReplacement(existing.(*catalog.Function), &f)
	default:
		err = pgerr.New(pgerr.DuplicateFunction, `function "%s" already exists with same argument types`, f.Name)
	}
	if err != nil {
		return err
	}
	if err := schema.Put(ctx, &f); err != nil || f.Canonical || !x.Settings.CheckFunctionBodies {
		return err
	}
	return x.checkFunction(ctx, &f)
}

// checkReplacement refuses the changes that would break a function's callers.
func (x *execution) checkReplacement(old, f *catalog.Function) error {
	refuse := func(format string, args ...any) error {
		return pgerr.New(pgerr.InvalidFunctionDefinition, format, args...).WithHint("Use DROP FUNCTION %s first.", x.functionName(old))
	}
	if !old.Result.Is(f.Result) || old.ReturnsSet != f.ReturnsSet {
		return refuse("cannot change return type of existing function")
	}
	for i, p := range old.Params {
		if p.Name != "" && p.Name != f.Params[i].Name {
			return refuse(`cannot change name of input parameter "%s"`, p.Name)
		}
		if p.Default != "" && f.Params[i].Default == "" {
			return refuse("cannot remove parameter defaults from existing function")
		}
	}
	return nil
}
