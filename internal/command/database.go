package command

import (
	"context"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

func (x *execution) createDatabase(ctx context.Context, s *ir.CreateDatabase) error {
	if err := x.Session.RequireOwnTransaction(s.Command()); err != nil {
		return err
	}
	owner, err := x.newOwner(ctx, s.Owner)
	if err != nil {
		return err
	}
	e := x.Txn.Engine()
	template, err := e.Sibling(s.Template)
	if err != nil {
		return engine.ErrNoTemplate(s.Template)
	}
	d, err := describeCopy(s, template)
	if err != nil {
		return err
	}
	d.Owner = owner
	return e.CreateDatabase(ctx, d, template)
}

func (x *execution) dropDatabase(ctx context.Context, s *ir.DropDatabase) error {
	if err := x.Session.RequireOwnTransaction(s.Command()); err != nil {
		return err
	}
	e := x.Txn.Engine()
	switch target, err := e.Sibling(s.Name); {
	case err == nil && target.Database().IsTemplate:
		return pgerr.New(pgerr.WrongObjectType, "cannot drop a template database")
	case err != nil:
		return x.skipIf(s.IfExists, pgerr.From(err))
	case target == e:
		return pgerr.New(pgerr.ObjectInUse, "cannot drop the currently open database")
	}
	var force engine.Eviction
	if s.Force {
		force = func(b *activity.Backend) error {
			return activity.Termination.Check(x.Txn.Roles(), x.Session.CurrentRole(), b)
		}
	}
	return x.Txn.DropDatabase(ctx, s.Name, force)
}

func (x *execution) alterDatabase(ctx context.Context, s *ir.AlterDatabase) error {
	d := x.schema().DatabaseNamed(s.Name)
	switch own := s.Name == x.Session.Database(); {
	case d == nil && s.IsComment:
		// A dump may be restored under another name than it comments on.
		x.Session.Notify(Warning, catalog.ErrNoDatabase(s.Name))
		return nil
	case d == nil:
		return catalog.ErrNoDatabase(s.Name)
	case s.NewName != "" && own:
		return pgerr.New(pgerr.FeatureNotSupported, "current database cannot be renamed")
	case s.NewName != "":
		// Sessions are kept out while the name changes, which cannot last until some later commit.
		if x.Session.RequireOwnTransaction(s.Command()) != nil {
			return pgerr.Unsupported("renaming a database inside a transaction block")
		}
		return x.Txn.RenameDatabase(ctx, s.Name, s.NewName)
	case s.Setting != nil:
		return x.changeDefaults(ctx, d.Number, 0, s.Setting)
	case s.Owner != nil:
		owner, err := x.useRole(ctx, *s.Owner)
		if err != nil {
			return err
		}
		return x.giveTo(ctx, d, owner)
	case own && refusesConnections(s.Options):
		return pgerr.New(pgerr.InvalidParameterValue, "cannot disallow connections for current database")
	}
	return x.schema().AlterDatabase(ctx, d.Number, s.Options)
}

func refusesConnections(change func(*catalog.Database)) bool {
	d := new(catalog.Database)
	change(d)
	return d.RefusesConnections
}
