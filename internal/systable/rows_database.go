package systable

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
)

type databaseRow struct{ *catalog.Database }

func (r databaseRow) fields(c *codec) {
	c.oid("oid", &r.Number)
	c.text("name", &r.Name)
	c.text("collate", &r.Collate)
	c.text("ctype", &r.Ctype)
	c.text("locale", &r.Locale)
	integer(c, "provider", sqltype.Int2, &r.Provider)
	c.boolean("is_template", &r.IsTemplate)
	c.boolean("refuses_connections", &r.RefusesConnections)
	integer(c, "connection_limit", sqltype.Int4, &r.ConnectionLimit)
	c.text("comment", &r.Comment)
}

func (databaseRow) owner() catalog.OID      { return catalog.ThisDatabase }
func (r databaseRow) attach(e *Entry) error { return e.setObject(r.Database) }

type databaseSettingRow struct {
	item
	setting string
}

func (r *databaseSettingRow) fields(c *codec) {
	r.item.fields(c)
	c.text("setting", &r.setting)
}

func (r *databaseSettingRow) attach(e *Entry) error {
	d, ok := e.Object.(*catalog.Database)
	if !ok || r.position < 0 {
		return r.stray()
	}
	place(&d.Settings, r.position, r.setting)
	return nil
}

type otherDatabaseRow struct {
	item
	number catalog.OID
}

func (r *otherDatabaseRow) fields(c *codec) {
	r.item.fields(c)
	c.oid("oid", &r.number)
}

func (r *otherDatabaseRow) attach(e *Entry) error {
	d, ok := e.Object.(*catalog.Database)
	if !ok || r.position < 0 {
		return r.stray()
	}
	place(&d.Others, r.position, r.number)
	return nil
}
