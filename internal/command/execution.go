package command

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// execution is one run of a statement, the client's or one in a function.
type execution struct {
	*Context
	*shared
	binding  *binding
	params   []*vector.Vector
	snapshot tableam.Snapshot
	emit     func(*vector.Batch) error

	writeID tableam.Write
	// writing is set once the statement has touched the write path.
	writing *engine.Statement
	ctes    map[*ir.CTE]*exec.Held
	// held is a result that waits until the statement has succeeded, since a client
	// may stop reading it.
	held *exec.Held
	// report is set under EXPLAIN ANALYZE.
	report *report
	// endsTransaction lets the procedure of a CALL, or the block of a DO, do so.
	endsTransaction bool
	// intercepted is set while triggers take the rows that are written one at a time.
	intercepted bool
	// firing is set in the function of a trigger with transition tables.
	firing *table.Firing
	// skipped is set by COPY FROM if it goes on after bad rows.
	skipped *skippedRows
	// copied is set in a COPY.
	copied *activity.Copy
	// storedDepth is that of the deepest default, check or other stored expression in use.
	storedDepth atomic.Int32
}

// shared is what the client's statement has in common with those in the
// functions that it calls.
type shared struct {
	// writers has the open writers whose rows a volatile function must see.
	writers []tableam.Writer
	// levels measures the calls in progress, against maxLevels.
	levels int
	// restricted is set under asOwnerOf.
	restricted bool
}

// execute runs the bound statement from start to end.
func (x *execution) execute(ctx context.Context) (tag string, err error) {
	defer x.close()
	if x.binding.Refusal != nil {
		return "", x.binding.Refusal
	}
	if err := x.computeArguments(ctx); err != nil {
		return "", err
	}
	if len(x.binding.CTEs) != 0 {
		x.ctes = map[*ir.CTE]*exec.Held{}
	}
	if s, ok := x.binding.Statement.(*ir.Explain); ok {
		return s.Command(), x.explain(ctx, s)
	}
	return x.complete(ctx, x.binding.Statement)
}

// complete runs a statement and the work that is due at its end.
func (x *execution) complete(ctx context.Context, statement ir.Statement) (tag string, err error) {
	if tag, err = x.run(ctx, statement); err != nil {
		return "", err
	}
	if err := x.runCTEs(ctx, x.changingCTEs()); err != nil {
		return "", err
	}
	if err := x.finishWriting(ctx); err != nil {
		return "", err
	}
	if x.held == nil {
		return tag, nil
	}
	return tag, x.held.Each(func(b *vector.Batch) error { return cmp.Or(x.emit(b), work.Err(ctx)) })
}

// statement returns the way into the write path.
func (x *execution) statement() *engine.Statement {
	if x.writing == nil {
		x.writing = x.Txn.Statement(engine.StatementOptions{
			Snapshot: x.snapshot, Write: x.write, Compression: x.Settings.DefaultCompression,
			Style: x.Settings.Style, Compiler: x.compiler(), Workers: x.Settings.Workers, Memory: x.Memory(),
			Triggers: x, Role: x.Session.CurrentRole(), Authority: x, Restricted: x.restricted, Replica: x.Settings.Replica,
		})
	}
	return x.writing
}

func (x *execution) finishWriting(ctx context.Context) error {
	if x.writing == nil {
		return nil
	}
	return x.writing.Finish(ctx)
}

// close ends the statement's writing, and drops the rows that it has held.
func (x *execution) close() {
	for _, rows := range x.ctes {
		rows.Close()
	}
	if x.held != nil {
		x.held.Close()
	}
	if x.writing != nil {
		x.writing.Close()
	}
}

func (x *execution) run(ctx context.Context, statement ir.Statement) (tag string, err error) {
	switch s := statement.(type) {
	case *ir.Select:
		if len(x.changingCTEs()) != 0 {
			p, err := x.plan(ctx, s.Query)
			if err == nil {
				x.held, err = x.hold(ctx, p, false)
			}
			if err != nil {
				return "", err
			}
			return "SELECT " + strconv.FormatInt(x.held.Rows, 10), nil
		}
		rows, err := x.stream(ctx, s.Query, x.emit)
		return "SELECT " + strconv.FormatInt(rows, 10), err
	case *ir.Insert:
		if err := x.checkWritable(s.Command(), s.Relation); err != nil {
			return "", err
		}
		var rows int64
		err := x.triggering(ctx, s.Relation, catalog.OnInsert, nil, func() (err error) {
			rows, err = x.load(ctx, s.Relation, s.Query, false)
			return err
		})
		return "INSERT 0 " + strconv.FormatInt(rows, 10), err
	case *ir.Change:
		return x.change(ctx, s)
	case *ir.LockTable:
		return s.Command(), x.lockTables(ctx, s)
	case *ir.Listen:
		return s.Command(), x.Txn.Mailbox().Listen(s.Channel)
	case *ir.Unlisten:
		x.Txn.Mailbox().Unlisten(s.Channel)
		return s.Command(), nil
	case *ir.Notify:
		return s.Command(), x.Txn.Mailbox().Notify(s.Channel, s.Payload)
	case *ir.Copy:
		return x.copy(ctx, s)
	case *ir.CallProcedure:
		return s.Command(), x.callProcedure(ctx, s)
	case *ir.Do:
		return s.Command(), x.do(ctx, s)
	case *ir.Set, *ir.SetModes, *ir.Reset, *ir.Show, *ir.Deallocate:
		return s.Command(), x.Session.Control(ctx, s, x.emit)
	}
	return x.define(ctx, statement)
}

// checkWritable refuses to change the rows of rel in a read-only transaction, and to add rows
// to a database in memory that has no more room.
func (x *execution) checkWritable(command string, rel *catalog.Relation) error {
	if x.ReadOnly && rel.Persistence != catalog.Temporary {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", command)
	}
	if e := x.Txn.Engine(); e.InMemory() && command != "DELETE" && command != "SELECT FOR UPDATE" {
		return e.Backends().CheckRoom()
	}
	return nil
}

// write returns the statement's write id.
func (x *execution) write() (_ tableam.Write, err error) {
	if x.writeID == nil {
		x.writeID, err = x.Txn.NewWrite()
	}
	return x.writeID, err
}

// plan plans the statement's query.
func (x *execution) plan(ctx context.Context, q *ir.Query) (*plan.Plan, error) {
	return x.cachedPlan(ctx, func(t plan.Tables) (*plan.Plan, error) { return plan.Query(q, t) })
}

// cachedPlan returns the statement's last plan if it still serves, or a new one.
func (x *execution) cachedPlan(ctx context.Context, build func(plan.Tables) (*plan.Plan, error)) (_ *plan.Plan, err error) {
	p, known := x.binding.plan, tables{ctx, x}
	if p == nil || !p.Holds(known) {
		if p, err = build(known); err != nil {
			return nil, err
		}
	}
	if !p.Transient {
		x.binding.plan = p
	}
	if x.report != nil {
		x.report.plan = p
	}
	return p, nil
}

// env returns what the statement's plans run against.
func (x *execution) env(ctx context.Context) *exec.Env {
	e := x.Txn.Engine()
	env := &exec.Env{
		Context: ir.Context{
			Style: x.Settings.Style, TransactionTime: x.TransactionTime, StatementTime: x.StatementTime,
			Session: x.Session, Catalog: x.catalog(), Sequences: x.Txn, ReadOnly: x.ReadOnly, Storage: x.Txn, Types: x,
			Memory: x.Memory(),
		},
		Snapshot: x.snapshot, Table: x.Txn.Read, Index: x.Txn.ReadIndex, CTEs: x.ctes, Reads: x.Txn.Serializable(),
		Backend: x.Txn.Backend(), Statement: x, Params: x.params, Firing: x.firing,
		RowByRow: x.rowByRow(ctx),
		Workers:  x.Settings.Workers, Budget: e.Budget(), TempFile: x.Txn.TempFile, BatchRows: e.BatchRows(),
	}
	if slices.ContainsFunc(x.binding.Relations, func(use ir.Use) bool { return use.Relation.IsSystem() }) {
		env.Table = x.system().Read
	}
	if x.intercepted {
		env.RowByRow, env.Workers = true, 1
	}
	if x.Routines != nil {
		env.Context.TriggerDepth = &x.Routines.triggerDepth
	}
	if x.report != nil {
		env.Profile = &x.report.profile
	}
	return env
}

// stream runs a query and passes its rows to emit.
func (x *execution) stream(ctx context.Context, q *ir.Query, emit func(*vector.Batch) error) (rows int64, err error) {
	p, err := x.plan(ctx, q)
	if err != nil {
		return 0, err
	}
	if err := x.runCTEs(ctx, p.CTEs); err != nil {
		return 0, err
	}
	err = exec.Stream(ctx, x.env(ctx), p, func(b *vector.Batch) error {
		rows += int64(b.Rows)
		return emit(b)
	})
	return rows, err
}

// load runs a query and stores its rows in rel, in place of those that it has if
// replace is set.
func (x *execution) load(ctx context.Context, rel *catalog.Relation, q *ir.Query, replace bool) (rows int64, err error) {
	env := x.env(ctx)
	p, err := x.plan(ctx, q)
	if err != nil {
		return 0, err
	}
	if err := x.runCTEs(ctx, p.CTEs); err != nil {
		return 0, err
	}
	return x.insert(ctx, rel, env, engine.InsertOptions{Replace: replace}, func(w tableam.Writer) error { return exec.Write(ctx, env, p, w) })
}

// insert gives fill a writer for rel. Every statement that adds rows comes here.
func (x *execution) insert(ctx context.Context, rel *catalog.Relation, env *exec.Env, o engine.InsertOptions, fill func(tableam.Writer) error) (rows int64, err error) {
	o.Flushes = o.Flushes || env.RowByRow || len(x.changingCTEs()) != 0
	w, err := x.statement().Insert(ctx, rel, o)
	if err != nil {
		return 0, err
	}
	defer w.Abort()
	if env.RowByRow {
		x.writers = append(x.writers, w)
		defer func() { x.writers = slices.Delete(x.writers, len(x.writers)-1, len(x.writers)) }()
	}
	if err := fill(w); err != nil {
		return 0, err
	}
	stats, err := w.Finish(ctx)
	if x.report != nil {
		x.report.target, x.report.write = rel, stats
	}
	return stats.Rows, err
}
