package engine

import (
	"context"

	"github.com/barge/barge/internal/catalog"
)

// Roles returns the committed roles.
func (e *Engine) Roles() catalog.Roles { return e.catalog.Roles() }

// Role returns the committed role with a name, or nil.
func (e *Engine) Role(name string) *catalog.Role { return e.Roles().ByName(name) }

// Roles returns the roles as the transaction sees them.
func (t *Txn) Roles() catalog.Roles { return t.schema.Roles() }

// EnsureSuperuser creates a superuser that can log in, unless a role has the name, and sets
// its verifier, unless that is empty. An existing role keeps its other attributes.
func (e *Engine) EnsureSuperuser(ctx context.Context, name, verifier string) error {
	return e.change(func(schema *catalog.Txn) error {
		switch r := schema.Roles().ByName(name); {
		case r == nil:
			r = catalog.NewRole(name)
			r.Superuser, r.CreateRole, r.CreateDB, r.Login, r.Verifier = true, true, true, true, verifier
			return schema.AddRole(ctx, r)
		case verifier == "":
			return nil
		default:
			return schema.AlterRole(ctx, r.OID, func(r *catalog.Role) error {
				r.Verifier = verifier
				return nil
			})
		}
	})
}

// MayConnect reports whether a role has the CONNECT privilege on e's database.
func (e *Engine) MayConnect(role catalog.OID) bool {
	latest := e.catalog.Begin(nil, "")
	return latest.RightsOf(role).Has(latest.Database(), catalog.MayConnect)
}

// Involving returns the committed objects of e's database that name a role.
func (e *Engine) Involving(role catalog.OID) []catalog.Object {
	latest := e.catalog.Begin(nil, "")
	return latest.Involving(role)
}
