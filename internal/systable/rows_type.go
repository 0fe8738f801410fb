package systable

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
)

type typeRow struct{ *catalog.Type }

func (r typeRow) fields(c *codec) {
	c.oid("id", &r.OID)
	c.oid("namespace", &r.Namespace)
	c.text("name", &r.Name)
	integer(c, "kind", sqltype.Int2, &r.Kind)
	c.sqlType("over", &r.Over)
	c.text("default", &r.Default)
	c.boolean("not_null", &r.NotNull)
	c.text("not_null_name", &r.NotNullName)
}

func (r typeRow) owner() catalog.OID    { return r.OID }
func (r typeRow) attach(e *Entry) error { return e.setObject(r.Type) }

type labelRow struct {
	item
	sqltype.Label
}

func (r *labelRow) fields(c *codec) {
	r.item.fields(c)
	c.text("name", &r.Name)
	integer(c, "word", sqltype.Int8, &r.Word)
}

func (r *labelRow) attach(e *Entry) error {
	t, ok := e.Object.(*catalog.Type)
	if !ok || r.position < 0 {
		return r.stray()
	}
	place(&t.Labels, r.position, r.Label)
	return nil
}

type domainCheckRow struct {
	item
	catalog.DomainCheck
}

func (r *domainCheckRow) fields(c *codec) {
	r.item.fields(c)
	c.oid("id", &r.OID)
	c.text("name", &r.Name)
	c.text("expression", &r.Expr)
	c.boolean("validated", &r.Validated)
}

func (r *domainCheckRow) attach(e *Entry) error {
	t, ok := e.Object.(*catalog.Type)
	if !ok || r.position < 0 {
		return r.stray()
	}
	place(&t.Checks, r.position, r.DomainCheck)
	return nil
}

type extensionRow struct{ *catalog.Extension }

func (r extensionRow) fields(c *codec) {
	c.oid("id", &r.OID)
	c.oid("namespace", &r.Namespace)
	c.text("name", &r.Name)
	c.text("version", &r.Version)
}

func (r extensionRow) owner() catalog.OID    { return r.OID }
func (r extensionRow) attach(e *Entry) error { return e.setObject(r.Extension) }

type commentRow struct {
	id, on  catalog.OID
	subject catalog.Subject
	text    string
}

func (r *commentRow) fields(c *codec) {
	c.oid("id", &r.id)
	c.oid("object", &r.on)
	integer(c, "subject", sqltype.Int8, &r.subject)
	c.text("text", &r.text)
}

func (r *commentRow) owner() catalog.OID { return r.id }

func (r *commentRow) attach(e *Entry) error {
	if e.Object == nil {
		e.Object = &catalog.Comments{On: r.on, Text: map[catalog.Subject]string{}}
	}
	comments, ok := e.Object.(*catalog.Comments)
	if !ok {
		return (&item{object: r.id}).stray()
	}
	comments.Text[r.subject] = r.text
	return nil
}
