package command

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/plpgsql"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// triggering calls write, which makes some kinds of change to rel, with its triggers
// armed. assigned has the positions of the columns that an update names.
func (x *execution) triggering(ctx context.Context, rel *catalog.Relation, events catalog.Events, assigned []int, write func() error) error {
	if len(rel.Triggers) == 0 {
		return write()
	}
	w, err := x.statement().Watch(ctx, rel, events, assigned)
	if err != nil {
		return err
	}
	defer func(outer bool) { x.intercepted = outer }(x.intercepted)
	x.intercepted = x.intercepted || w.Intercepts()
	if err := write(); err != nil {
		return err
	}
	return w.End(ctx)
}

// Fire implements table.Triggers.
func (x *execution) Fire(ctx context.Context, f *table.Firing, out *vector.Vector) error {
	t, schema := f.Trigger, x.schema()
	// The trigger may have been dropped since it was queued.
	function := schema.FunctionByID(t.Function)
	if function == nil || schema.Object(t.OID) == nil {
		out.AppendNull()
		return nil
	}
	call := &plpgsql.Trigger{
		Name: t.Name, When: t.Timing.String(), Level: "STATEMENT", Op: f.Event.String(), Args: t.Args,
		Relation: f.Relation.OID, Schema: schema.NamespaceByID(f.Relation.Namespace).Name, Table: f.Relation.Name,
		RowType: f.Relation.RowType(), New: f.New, Old: f.Old,
	}
	if t.ForEachRow {
		call.Level = "ROW"
	}
	if f.Role != 0 {
		defer x.ActAs(f.Role)()
	}
	a := &activation{x: x, function: function}
	if f.Snapshot != x.snapshot {
		a.x = x.running(x.binding.Bound, f.Snapshot)
	}
	if t.HasTransitions() {
		a.firing = f
	}
	defer func(outer int) { x.Routines.triggerDepth = outer }(x.Routines.triggerDepth)
	if x.Routines.triggerDepth++; f.InAction {
		// In PostgreSQL the action is a trigger too.
		x.Routines.triggerDepth++
	}
	return x.within(ctx, function, func(r *routine) error { return x.Routines.interpreter.Fire(ctx, a, r.program, call, out) })
}

// NewRowStore implements table.Triggers.
func (x *execution) NewRowStore(types []sqltype.Type) table.RowStore {
	columns := make([]ir.Column, len(types))
	for i, t := range types {
		columns[i].Type = t
	}
	e := x.Txn.Engine()
	return exec.NewRowStore(e.Budget(), x.Memory(), x.Txn.TempFile, columns)
}

// transitions returns the transition tables that the function's statements can name.
func (a *activation) transitions() (none ir.Transitions) {
	if f := a.firing; f != nil {
		return ir.Transitions{Relation: f.Relation, Old: f.Trigger.OldTable, New: f.Trigger.NewTable}
	}
	return none
}
