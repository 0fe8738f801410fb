package sysview

import (
	"cmp"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// call is one row of a call of a function that this package provides.
type call struct {
	*Source
	statement *ir.Context
	args      []*vector.Vector
	row       int
}

func newCall(statement *ir.Context, args []*vector.Vector) call {
	// Whoever runs statements that read this package gives them a scope and a transaction.
	return call{statement: statement, args: args, Source: &Source{
		Catalog: statement.Catalog.(*catalog.Scope).Frozen(), Txn: statement.Storage.(*engine.Txn),
		Database: statement.Session.Database(), Role: statement.Session.CurrentRole(), Style: statement.Style,
	}}
}

func (c call) has(arg int) bool         { return arg < len(c.args) }
func (c call) int(arg int) int          { return int(c.args[arg].Words[c.row]) }
func (c call) id(arg int) catalog.OID   { return catalog.OID(c.args[arg].Words[c.row]) }
func (c call) text(arg int) string      { return string(c.args[arg].Bytes(c.row)) }
func (c call) isText(arg int) bool      { return c.args[arg].Type.Category == sqltype.String }
func (c call) flagOrFalse(arg int) bool { return c.has(arg) && c.int(arg) != 0 }

// elements returns those of an array.
func (c call) elements(arg int) *vector.Vector {
	v := vector.New(c.args[arg].Type.Elem())
	datum.ReadArray(c.args[arg].Bytes(c.row), nil, v)
	return v
}

// overloads are the forms of a function that have just been provided.
type overloads []*ir.Func

func (o overloads) returning(t sqltype.Type) {
	for _, f := range o {
		f.Result = t
	}
}

// provide adds a stable and strict function, of which the first least arguments are required.
func provide(name string, least int, args []sqltype.Type, result sqltype.Type, set func(c call, out *vector.Vector) error) (all overloads) {
	kernel := func(statement *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		c := newCall(statement, args)
		for c.row = range out.Words {
			if err := cmp.Or(set(c, out), work.Err(statement.Ctx)); err != nil {
				return err
			}
			if len(out.Data) > mem.MaxArena && len(out.Words) > 1 {
				return mem.ErrBatchTooLarge
			}
		}
		return nil
	}
	for n := least; n <= len(args); n++ {
		f := &ir.Func{Name: name, Args: args[:n:n], Result: result, Volatility: catalog.Stable, Serial: true, Kernel: kernel}
		builtin.Provide(f)
		all = append(all, f)
	}
	return all
}

// provideText is for a function that gives NULL in place of no text.
func provideText(name string, least int, f func(call) (string, error), args ...sqltype.Type) overloads {
	return provide(name, least, args, sqltype.Text, func(c call, out *vector.Vector) error {
		text, err := f(c)
		if out.SetString(c.row, text); text == "" {
			setNull(out, c.row)
		}
		return err
	})
}

// provideWord is for a function whose result is of kind Int, and NULL unless it is known.
func provideWord(name string, result sqltype.Type, f func(call) (word int64, known bool, err error), args ...sqltype.Type) {
	provide(name, len(args), args, result, func(c call, out *vector.Vector) error {
		word, known, err := f(c)
		if out.Words[c.row] = word; !known {
			setNull(out, c.row)
		}
		return err
	})
}

// provideTest is for a question about an id, which is NULL if that names nothing.
func provideTest(name string, arg sqltype.Type, f func(*Source, catalog.OID) (yes, known bool)) {
	provideWord(name, sqltype.Bool, func(c call) (int64, bool, error) {
		yes, known := f(c.Source, c.id(0))
		return choose[int64](yes, 1, 0), known, nil
	}, arg)
}

func setNull(out *vector.Vector, row int) {
	out.Words[row] = 0
	out.SetNull(row)
}
