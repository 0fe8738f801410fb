package plpgsql

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// Trigger is one firing of a trigger.
type Trigger struct {
	// When is BEFORE, AFTER or INSTEAD OF, Level is ROW or STATEMENT, and Op is INSERT,
	// UPDATE, DELETE or TRUNCATE.
	Name, When, Level, Op string
	Relation              catalog.OID
	Schema, Table         string
	Args                  []string
	// RowType is the type of the relation's rows. New and Old each have one such row,
	// or are nil.
	RowType  sqltype.Type
	New, Old *vector.Vector
}

// triggerVariables are in the order in which passTrigger sets them.
var triggerVariables = []string{
	"new", "old", "tg_name", "tg_when", "tg_level", "tg_op", "tg_relid", "tg_relname", "tg_table_name", "tg_table_schema", "tg_nargs", "tg_argv",
}

// Fire runs a trigger function, and appends the row that it returns, or NULL, to out,
// which has the type t.RowType.
func (in *Interpreter) Fire(ctx context.Context, h Host, p *Program, t *Trigger, out *vector.Vector) error {
	f := in.enter(ctx, h, p, out)
	defer f.leave()
	f.passTrigger(t)
	return f.locate(f.runBody())
}

func (f *frame) passTrigger(t *Trigger) {
	slot := firstParam - 1
	next := func(declared, actual sqltype.Type) *vector.Vector {
		slot++
		f.declared[slot] = declared
		f.values[slot].Reset(actual, 0)
		return f.values[slot]
	}
	scalar := func(t sqltype.Type) *vector.Vector { return next(t, t) }
	for _, row := range [...]*vector.Vector{t.New, t.Old} {
		if v := next(systype.Record, t.RowType); row == nil {
			v.AppendNull()
		} else {
			v.AppendRow(row, 0)
		}
	}
	scalar(systype.Name).AppendString(t.Name)
	scalar(sqltype.Text).AppendString(t.When)
	scalar(sqltype.Text).AppendString(t.Level)
	scalar(sqltype.Text).AppendString(t.Op)
	scalar(systype.Oid).AppendInt(int64(t.Relation))
	scalar(systype.Name).AppendString(t.Table)
	scalar(systype.Name).AppendString(t.Table)
	scalar(systype.Name).AppendString(t.Schema)
	scalar(sqltype.Int4).AppendInt(int64(len(t.Args)))
	argv := scalar(systype.TextArray)
	if len(t.Args) == 0 {
		argv.AppendNull()
		return
	}
	args := vector.New(sqltype.Text)
	for _, arg := range t.Args {
		args.AppendString(arg)
	}
	argv.AppendBytes(datum.AppendArray(nil, []datum.Dim{{Len: int32(len(t.Args)), Lower: 0}}, args, 0))
}
