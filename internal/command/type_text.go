package command

import (
	"context"
	"fmt"
	"sync"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

func (c *Context) names(ctx context.Context) builtin.Names {
	return bind.Names(ctx, bind.Env{Catalog: c.catalog(), Style: c.Settings.Style, Database: c.Session.Database()})
}

// TextPrinter returns the text output of a type. That of regclass and its relatives reads
// the catalog, and so belongs to the session's goroutine.
func (c *Context) TextPrinter(t sqltype.Type) datum.Printer {
	if !ir.NamesObject(t) {
		return datum.TextPrinter(t)
	}
	// The statement may go on to another transaction before it has a value to print.
	printer := sync.OnceValue(func() datum.Printer {
		return builtin.Names{Catalog: c.catalog()}.TextPrinter(t)
	})
	return func(s *datum.Style, dst []byte, v *vector.Vector, i int) []byte { return printer()(s, dst, v, i) }
}

// TextParser returns the text input of a type. That of regclass and its relatives reads
// the catalog, and so belongs to the session's goroutine.
func (c *Context) TextParser(ctx context.Context, t sqltype.Type) datum.Parser {
	if !ir.NamesObject(t) {
		return datum.TextParser(t)
	}
	return c.names(ctx).TextParser(t)
}

// TypeByID finds a type, whether built in or not.
func (c *Context) TypeByID(id sqltype.OID) (sqltype.Type, bool) { return c.catalog().TypeByID(id) }

// TypeNamed is part of ir.Types.
func (x *execution) TypeNamed(ctx context.Context, text string) (sqltype.Type, error) {
	return x.names(ctx).TypeNamed(ctx, text)
}

// CheckDomains is part of ir.Types.
func (x *execution) CheckDomains(ctx context.Context, text string, t sqltype.Type) error {
	// A check may ask whether a value is valid for its own domain.
	levels, err := x.descend(0)
	if err != nil {
		return err
	}
	defer func() { x.levels -= levels }()
	cast, err := x.compiler().Compile(ctx, &table.Expressions{
		Relation:  &catalog.Relation{Schema: &tableam.Schema{Columns: []tableam.Column{{Type: sqltype.Text}}}},
		Canonical: []string{fmt.Sprintf(`"#1"::"#%d"`, t.ID())},
	})
	if err != nil {
		return err
	}
	defer cast.Close()
	v := vector.New(sqltype.Text)
	v.AppendString(text)
	_, err = cast.Eval(&vector.Batch{Columns: []*vector.Vector{v}, Rows: 1})
	return err
}
