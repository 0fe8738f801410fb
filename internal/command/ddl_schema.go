package command

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

func (x *execution) createSchema(ctx context.Context, s *ir.CreateSchema) error {
	owner, err := x.newOwner(ctx, s.Owner)
	if err != nil {
		return err
	}
	defer x.ActAs(owner)()
	schema, n := x.schema(), &catalog.Namespace{Name: cmp.Or(s.Name, x.Txn.Roles().Name(owner))}
	if err := checkSchemaName(n.Name); err != nil {
		return err
	}
	existing, err := schema.Claim(ctx, n, lock.None)
	if err != nil {
		return err
	}
	if existing != nil {
		return x.skipIf(s.IfNotExists, errSchemaExists(n.Name))
	}
	if n.OID, err = schema.NewID(ctx); err != nil {
		return err
	}
	if err := schema.Put(ctx, n); err != nil {
		return err
	}
	defer func(c *Context) { x.Context = c }(x.Context)
	x.Context = new(*x.Context)
	x.Settings = new(*x.Settings)
	x.Settings.SearchPath = slices.Concat([]string{n.Name}, x.Settings.SearchPath)
	for _, element := range s.Elements {
		bound, err := element(ctx, x.catalog(), n)
		if err == nil {
			_, err = x.run(ctx, bound.Statement)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkSchemaName(name string) error {
	if strings.HasPrefix(name, "pg_") {
		return pgerr.New(pgerr.ReservedName, `unacceptable schema name "%s"`, name).
			WithDetail(`The prefix "pg_" is reserved for system schemas.`)
	}
	if name == catalog.BargeSchemaName {
		return pgerr.New(pgerr.ReservedName, `unacceptable schema name "%s"`, name).
			WithDetail("The name is reserved for a system schema.")
	}
	return nil
}

func errSchemaExists(name string) *pgerr.Error {
	return pgerr.New(pgerr.DuplicateSchema, `schema "%s" already exists`, name)
}
