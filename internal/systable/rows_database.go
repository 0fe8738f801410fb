package systable

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
)

type databaseRow struct{ *catalog.Database }

func (r databaseRow) fields(c *codec) {
	c.oid("oid", &r.Number)
	c.text("name", &r.Name)
	c.oid("owner", &r.Owner)
	c.acl("acl", &r.ACL)
	c.text("collate", &r.Collate)
	c.text("ctype", &r.Ctype)
	c.text("locale", &r.Locale)
	integer(c, "provider", sqltype.Int2, &r.Provider)
	c.boolean("is_template", &r.IsTemplate)
	c.boolean("refuses_connections", &r.RefusesConnections)
	integer(c, "connection_limit", sqltype.Int4, &r.ConnectionLimit)
	c.text("comment", &r.Comment)
}

func (r databaseRow) owner() catalog.OID    { return r.Number }
func (r databaseRow) attach(e *Entry) error { return e.setObject(r.Database) }
