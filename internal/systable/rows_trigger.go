package systable

import (
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
)

type triggerRow struct{ *catalog.Trigger }

func (r triggerRow) fields(c *codec) {
	c.oid("id", &r.OID)
	c.oid("table", &r.Table)
	c.text("name", &r.Name)
	c.oid("function", &r.Function)
	c.texts("arguments", &r.Args)
	integer(c, "timing", sqltype.Int2, &r.Timing)
	integer(c, "events", sqltype.Int2, &r.Events)
	c.boolean("for_each_row", &r.ForEachRow)
	c.columnIDs("columns", &r.Columns)
	c.text("when", &r.When)
	c.text("old_table", &r.OldTable)
	c.text("new_table", &r.NewTable)
	integer(c, "enabled", sqltype.Int2, &r.Enabled)
	c.boolean("is_constraint", &r.IsConstraint)
	c.boolean("deferrable", &r.Deferrable)
	c.boolean("initially_deferred", &r.InitiallyDeferred)
	c.oid("from", &r.From)
}

// texts keeps a list with a NUL after each item.
func (c *codec) texts(name string, list *[]string) {
	var text string
	for _, item := range *list {
		text += item + "\x00"
	}
	if c.text(name, &text); c.direction == decoding && text != "" {
		*list = strings.Split(strings.TrimSuffix(text, "\x00"), "\x00")
	}
}

func (r triggerRow) owner() catalog.OID    { return r.OID }
func (r triggerRow) attach(e *Entry) error { return e.setObject(r.Trigger) }
