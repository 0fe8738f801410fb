package systable

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
)

type functionRow struct{ *catalog.Function }

func (r functionRow) fields(c *codec) {
	c.oid("id", &r.OID)
	c.oid("namespace", &r.Namespace)
	c.text("name", &r.Name)
	c.sqlType("result", &r.Result)
	c.boolean("returns_set", &r.ReturnsSet)
	integer(c, "volatility", sqltype.Int2, &r.Volatility)
	c.boolean("strict", &r.Strict)
	c.text("body", &r.Body)
	c.boolean("canonical", &r.Canonical)
}

func (r functionRow) owner() catalog.OID    { return r.OID }
func (r functionRow) attach(e *Entry) error { return e.setObject(r.Function) }

type parameterRow struct {
	item
	catalog.Param
}

func (r *parameterRow) fields(c *codec) {
	r.item.fields(c)
	c.text("name", &r.Name)
	c.sqlType("type", &r.Type)
	c.text("default", &r.Default)
}

func (r *parameterRow) attach(e *Entry) error {
	f, ok := e.Object.(*catalog.Function)
	if !ok || r.position < 0 {
		return r.stray()
	}
	place(&f.Params, r.position, r.Param)
	return nil
}
