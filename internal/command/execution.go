package command

import (
	"context"
	"strconv"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// execution is one run of a statement, the client's or one in a SQL function.
type execution struct {
	*Context
	*shared
	binding  *binding
	params   []*vector.Vector
	snapshot tableam.Snapshot
	emit     func(*vector.Batch) error

	writeID tableam.Write
	// report is set under EXPLAIN ANALYZE.
	report *report
}

// shared is what the client's statement has in common with those in the
// functions that it calls.
type shared struct {
	bodies map[*catalog.Function]*body
	// writers has the open writers whose rows a volatile function must see.
	writers []tableam.Writer
	depth   int
}

func (x *execution) run(ctx context.Context, statement ir.Statement) (tag string, err error) {
	switch s := statement.(type) {
	case *ir.Select:
		rows, err := x.stream(ctx, s.Query, x.emit)
		return "SELECT " + strconv.FormatInt(rows, 10), err
	case *ir.Insert:
		if err := x.checkWritable(s.Command(), s.Relation); err != nil {
			return "", err
		}
		rows, err := x.load(ctx, s.Relation, s.Query, false)
		return "INSERT 0 " + strconv.FormatInt(rows, 10), err
	case *ir.Explain:
		return s.Command(), x.explain(ctx, s)
	case *ir.Copy:
		return x.copy(ctx, s)
	}
	return x.define(ctx, statement)
}

// checkWritable refuses to change the rows of rel in a read-only transaction.
func (x *execution) checkWritable(command string, rel *catalog.Relation) error {
	if x.ReadOnly && rel.Persistence != catalog.Temporary {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", command)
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

// estimator returns what answers the planner's questions.
func (x *execution) estimator(ctx context.Context) plan.Tables { return tables{ctx, x} }

type tables struct {
	ctx context.Context
	x   *execution
}

func (t tables) Rows(rel *catalog.Relation) int64 { return t.x.Txn.EstimateRows(t.ctx, rel) }

func (t tables) CanUse(table, index *catalog.Relation) bool { return false }

// plan plans the statement's query.
func (x *execution) plan(ctx context.Context, q *ir.Query) *plan.Plan {
	p := x.binding.plan
	if p == nil {
		p = plan.Query(q, x.estimator(ctx))
	}
	if !p.Transient && x.report == nil {
		x.binding.plan = p
	}
	if x.report != nil {
		x.report.plan = p
	}
	return p
}

// env returns what the statement's plans run against.
func (x *execution) env(ctx context.Context) *exec.Env {
	e := x.Txn.Engine()
	env := &exec.Env{
		Context: ir.Context{
			Style: x.Settings.Style, TransactionTime: x.TransactionTime, StatementTime: x.StatementTime,
			Session: x.Session, Catalog: x.catalog(), RelationSize: x.Txn.RelationSize,
		},
		Snapshot: x.snapshot, Table: x.Txn.Read, Functions: x, Params: x.params,
		RowByRow: x.observesRows(ctx, x.binding.Functions),
		Workers:  x.Settings.Workers, Budget: e.Budget(), TempFile: e.TempFile,
	}
	if x.report != nil {
		env.Profile = &x.report.profile
	}
	return env
}

// stream runs a query and passes its rows to emit.
func (x *execution) stream(ctx context.Context, q *ir.Query, emit func(*vector.Batch) error) (rows int64, err error) {
	err = exec.Stream(ctx, x.env(ctx), x.plan(ctx, q), func(b *vector.Batch) error {
		rows += int64(b.Rows)
		return emit(b)
	})
	return rows, err
}

// load runs a query and stores its rows in rel, in place of those that it has if
// replace is set.
func (x *execution) load(ctx context.Context, rel *catalog.Relation, q *ir.Query, replace bool) (rows int64, err error) {
	env := x.env(ctx)
	return x.insert(ctx, rel, env, replace, func(w tableam.Writer) error { return exec.Write(ctx, env, x.plan(ctx, q), w) })
}

// insert gives fill a writer for rel. Every statement that adds rows comes here.
func (x *execution) insert(ctx context.Context, rel *catalog.Relation, env *exec.Env, replace bool, fill func(tableam.Writer) error) (rows int64, err error) {
	id, err := x.write()
	if err != nil {
		return 0, err
	}
	w, err := x.Txn.Insert(ctx, rel, engine.InsertOptions{
		Write: id, Compression: x.Settings.DefaultCompression, Replace: replace, Flushes: env.RowByRow, Style: x.Settings.Style,
	})
	if err != nil {
		return 0, err
	}
	defer w.Abort()
	if env.RowByRow {
		x.writers = append(x.writers, w)
		defer func() { x.writers = x.writers[:len(x.writers)-1] }()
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
