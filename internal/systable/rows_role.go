package systable

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
)

type roleRow struct{ *catalog.Role }

func (r roleRow) fields(c *codec) {
	c.oid("id", &r.OID)
	c.text("name", &r.Name)
	c.boolean("superuser", &r.Superuser)
	c.boolean("inherit", &r.Inherit)
	c.boolean("create_role", &r.CreateRole)
	c.boolean("create_database", &r.CreateDB)
	c.boolean("login", &r.Login)
	c.boolean("replication", &r.Replication)
	c.boolean("bypass_rls", &r.BypassRLS)
	integer(c, "connection_limit", sqltype.Int4, &r.ConnectionLimit)
	c.text("verifier", &r.Verifier)
	c.boolean("expires", &r.Expires)
	integer(c, "valid_until", sqltype.Int8, &r.ValidUntil)
	c.text("comment", &r.Comment)
}

func (r roleRow) owner() catalog.OID    { return r.OID }
func (r roleRow) attach(e *Entry) error { return e.setObject(r.Role) }

type membershipRow struct{ *catalog.Membership }

func (r membershipRow) fields(c *codec) {
	c.oid("id", &r.OID)
	c.oid("role", &r.Role)
	c.oid("member", &r.Member)
	c.oid("grantor", &r.Grantor)
	c.boolean("admin", &r.Admin)
	c.boolean("inherit", &r.Inherit)
	c.boolean("set", &r.Set)
}

func (r membershipRow) owner() catalog.OID    { return r.OID }
func (r membershipRow) attach(e *Entry) error { return e.setObject(r.Membership) }

// A defaultRow is one setting of a catalog.Defaults, which has no row of its own.
type defaultRow struct {
	item
	database, role catalog.OID
	catalog.Setting
}

func (r *defaultRow) fields(c *codec) {
	r.item.fields(c)
	c.oid("database", &r.database)
	c.oid("role", &r.role)
	c.text("name", &r.Name)
	c.text("value", &r.Value)
}

func (r *defaultRow) attach(e *Entry) error {
	if e.Object == nil {
		e.Object = &catalog.Defaults{OID: r.object, Database: r.database, Role: r.role}
	}
	d, ok := e.Object.(*catalog.Defaults)
	if !ok || r.position < 0 {
		return r.stray()
	}
	place(&d.Settings, r.position, r.Setting)
	return nil
}
