package command

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

func (x *execution) createExtension(ctx context.Context, s *ir.CreateExtension) error {
	schema := x.schema()
	e, ok := catalog.AvailableExtension(s.Name)
	if !ok {
		return pgerr.New(pgerr.FeatureNotSupported, `extension "%s" is not available`, s.Name).
			WithHint("Barge has citext, pg_visibility, pgcrypto, plpgsql and uuid-ossp.")
	}
	existing, err := schema.Claim(ctx, &e, lock.AccessShare)
	switch {
	case err != nil:
		return err
	case existing != nil:
		return x.skipIf(s.IfNotExists, pgerr.New(pgerr.DuplicateObject, `extension "%s" already exists`, e.Name))
	case s.Version != "" && s.Version != e.Version:
		return errNoVersion(&e, s.Version)
	case e.Namespace != 0 && !namesSystem(catalog.Name{Schema: s.Schema}):
		return pgerr.New(pgerr.FeatureNotSupported, `extension "%s" must be installed in schema "pg_catalog"`, e.Name)
	case e.Namespace == 0:
		// As in PostgreSQL, its members are created with the privileges of a superuser.
		installer := *schema
		installer.Role = catalog.BootstrapRole
		n, err := installer.CreationSchema(ctx, s.Schema)
		if err != nil {
			return err
		}
		e.Namespace = n.OID
	}
	if err := schema.Put(ctx, &e); err != nil {
		return err
	}
	return schema.SetComment(ctx, e.OID, catalog.Itself, e.Summary())
}

func errNoVersion(e *catalog.Extension, version string) error {
	return pgerr.New(pgerr.InvalidParameterValue, `extension "%s" has no version "%s"`, e.Name, version).WithDetail(`Its only version is "%s".`, e.Version)
}

func (x *execution) updateExtension(ctx context.Context, s *ir.UpdateExtension) error {
	o, err := x.object(ctx, s.Object, lock.AccessShare)
	if err != nil {
		return err
	}
	e := o.(*catalog.Extension)
	if s.Version != "" && s.Version != e.Version {
		return errNoVersion(e, s.Version)
	}
	x.Session.Notify(Notice, pgerr.New(pgerr.SuccessfulCompletion, `version "%s" of extension "%s" is already installed`, e.Version, e.Name))
	return nil
}
