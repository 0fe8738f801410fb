package command

import (
	"context"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

func (x *execution) checkDatabaseOwner(owner string) error {
	if owner != "" && owner != x.Session.User() {
		return pgerr.New(pgerr.UndefinedObject, `role "%s" does not exist`, owner)
	}
	return nil
}

func (x *execution) createDatabase(ctx context.Context, s *ir.CreateDatabase) error {
	if err := x.Session.RequireOwnTransaction(s.Command()); err != nil {
		return err
	}
	if err := x.checkDatabaseOwner(s.Owner); err != nil {
		return err
	}
	if !engine.IsTemplate(s.Template) {
		if _, err := x.Txn.Engine().Sibling(s.Template); err != nil {
			return pgerr.New(pgerr.InvalidCatalogName, `template database "%s" does not exist`, s.Template)
		}
		return pgerr.Unsupported("a template other than template0 and template1")
	}
	d := catalog.NewDatabase(s.Name)
	s.Options(d)
	if _, err := d.Collation(); err != nil {
		return err
	}
	return x.Txn.Engine().CreateDatabase(ctx, d)
}

func (x *execution) dropDatabase(ctx context.Context, s *ir.DropDatabase) error {
	if err := x.Session.RequireOwnTransaction(s.Command()); err != nil {
		return err
	}
	e := x.Txn.Engine()
	switch target, err := e.Sibling(s.Name); {
	case engine.IsTemplate(s.Name), err == nil && target.Database().IsTemplate:
		return pgerr.New(pgerr.WrongObjectType, "cannot drop a template database")
	case err != nil:
		return x.skipIf(s.IfExists, pgerr.From(err))
	case target == e:
		return pgerr.New(pgerr.ObjectInUse, "cannot drop the currently open database")
	}
	return e.DropDatabase(ctx, s.Name, s.Force)
}

func (x *execution) alterDatabase(ctx context.Context, s *ir.AlterDatabase) (err error) {
	e := x.Txn.Engine()
	target, err := e.Sibling(s.Name)
	if err != nil && s.IsComment {
		// A dump may be restored under another name than it comments on.
		x.Session.Notify(Warning, pgerr.From(err))
		return nil
	} else if err != nil {
		return err
	}
	change := s.Options
	switch {
	case s.NewName != "" && target == e:
		return pgerr.New(pgerr.FeatureNotSupported, "current database cannot be renamed")
	case s.Setting != nil:
		if change, err = x.changeOfSetting(s.Setting); err != nil {
			return err
		}
	case s.NewName == "" && change == nil:
		return x.checkDatabaseOwner(s.Owner)
	}
	if target == e {
		if refusesConnections(change) {
			return pgerr.New(pgerr.InvalidParameterValue, "cannot disallow connections for current database")
		}
		return x.schema().AlterDatabase(ctx, change)
	}
	// Another database's catalog cannot take part in this transaction.
	if x.Session.RequireOwnTransaction(s.Command()) != nil {
		return pgerr.Unsupported("altering another database inside a transaction block")
	}
	if s.NewName != "" {
		return e.RenameDatabase(ctx, s.Name, s.NewName)
	}
	return e.AlterDatabase(ctx, s.Name, change)
}

func refusesConnections(change func(*catalog.Database)) bool {
	d := new(catalog.Database)
	change(d)
	return d.RefusesConnections
}

func (x *execution) changeOfSetting(setting ir.Statement) (func(*catalog.Database), error) {
	var name, entry string
	switch s := setting.(type) {
	case *ir.Reset:
		name = s.Name
	case *ir.Set:
		if name = s.Name; len(s.Values) == 0 && !s.FromCurrent {
			break
		}
		checked, err := x.Session.SettingOf(s)
		if err != nil {
			return nil, err
		}
		name, entry = checked.Name, checked.Name+"="+checked.Value
	default:
		return nil, pgerr.Unsupported("ALTER DATABASE SET TRANSACTION")
	}
	return func(d *catalog.Database) {
		d.Settings = slices.DeleteFunc(d.Settings, func(old string) bool {
			oldName, _, _ := strings.Cut(old, "=")
			return name == "" || strings.EqualFold(oldName, name)
		})
		if entry != "" {
			d.Settings = append(d.Settings, entry)
		}
	}, nil
}
