package systable

import (
	"math"
	"strings"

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
	c.boolean("atomic", &r.Atomic)
	integer(c, "language", sqltype.Int2, &r.Language)
	c.boolean("procedure", &r.Procedure)
	c.boolean("security_definer", &r.SecurityDefiner)
	c.boolean("leakproof", &r.Leakproof)
	integer(c, "parallel", sqltype.Int2, &r.Parallel)
	c.estimate("cost", &r.Cost)
	c.estimate("rows", &r.Rows)
	c.settings("settings", &r.Settings)
}

// estimate keeps a floating-point number as its bits.
func (c *codec) estimate(name string, x *float64) {
	bits := math.Float64bits(*x)
	if integer(c, name, sqltype.Int8, &bits); c.direction == decoding {
		*x = math.Float64frombits(bits)
	}
}

// settings keeps a list as name=value, with a NUL after each.
func (c *codec) settings(name string, list *[]catalog.Setting) {
	var text string
	for _, s := range *list {
		text += s.Name + "=" + s.Value + "\x00"
	}
	if c.text(name, &text); c.direction != decoding {
		return
	}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == 0 }) {
		name, value, _ := strings.Cut(item, "=")
		*list = append(*list, catalog.Setting{Name: name, Value: value})
	}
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
	integer(c, "mode", sqltype.Int2, &r.Mode)
}

func (r *parameterRow) attach(e *Entry) error {
	f, ok := e.Object.(*catalog.Function)
	if !ok || r.position < 0 {
		return r.stray()
	}
	place(&f.Params, r.position, r.Param)
	return nil
}
