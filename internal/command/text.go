package command

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// TextPrinter returns the text output of a type. That of regclass reads the
// catalog, and so belongs to the session's goroutine.
func (c *Context) TextPrinter(t sqltype.Type) datum.Printer {
	var name func(catalog.OID) string
	switch t.Base {
	case sqltype.Regclass.Base:
		name = func(id catalog.OID) string { return builtin.RelationName(c.catalog(), id) }
	case sqltype.Regnamespace.Base:
		name = func(id catalog.OID) string { return builtin.SchemaName(c.catalog(), id) }
	case sqltype.Regtype.Base:
		name = builtin.TypeName
	default:
		return datum.TextPrinter(t)
	}
	return func(_ *datum.Style, dst []byte, v *vector.Vector, i int) []byte {
		return append(dst, name(catalog.OID(v.Words[i]))...)
	}
}

// TextParser returns the text input of a type. That of regclass reads the
// catalog, and so belongs to the session's goroutine.
func (c *Context) TextParser(ctx context.Context, t sqltype.Type) datum.Parser {
	var lookup func(string) (catalog.OID, error)
	switch t.Base {
	case sqltype.Regclass.Base:
		lookup = func(name string) (catalog.OID, error) { return builtin.LookupRelation(ctx, c.catalog(), name) }
	case sqltype.Regnamespace.Base:
		lookup = func(name string) (catalog.OID, error) { return builtin.LookupSchema(c.catalog(), name) }
	case sqltype.Regtype.Base:
		lookup = builtin.LookupType
	default:
		return datum.TextParser(t)
	}
	return func(_ *datum.Style, text []byte, v *vector.Vector, i int) error {
		id, err := lookup(string(text))
		v.Words[i] = int64(id)
		return err
	}
}
