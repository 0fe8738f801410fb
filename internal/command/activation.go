package command

import (
	"context"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/plpgsql"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// activation is one call of a function, and runs its statements. It is a plpgsql.Host.
type activation struct {
	// x is the statement that made the call.
	x        *execution
	function *catalog.Function
	// endsTransaction is set if only CALL and DO have led here from the client.
	endsTransaction bool
	// firing is set for a trigger with transition tables.
	firing *table.Firing
}

// current returns the context for the next statement of a function, whose earlier ones
// may have changed a setting or ended the transaction.
func (x *execution) current() *Context {
	rs := x.Routines
	if c := x.Session.Context(); c != rs.outer {
		rs.outer, rs.inner = c, c.forFunction()
	}
	return rs.inner
}

// circumstances are all that binding and folding an expression depend on.
type circumstances struct {
	context   *Context
	statement *shared
	catalog   uint64
	done      <-chan struct{}
}

func (a *activation) Epoch(ctx context.Context) uint64 {
	rs, c := a.x.Routines, a.x.current()
	if now := (circumstances{c, a.x.shared, c.catalogVersion(), ctx.Done()}); now != rs.seen {
		rs.seen = now
		rs.epoch++
	}
	return rs.epoch
}

func (a *activation) Bind(ctx context.Context, b plpgsql.Binder) (plpgsql.Statement, error) {
	bound, err := a.x.current().bind(ctx, func(ctx context.Context, env bind.Env) (*ir.Bound, error) {
		env.Transitions = a.transitions()
		return b(ctx, env)
	})
	bound.transitions = a.transitions()
	return bound, err
}

func (a *activation) Holds(ctx context.Context, s plpgsql.Statement) (bool, error) {
	b := s.(*binding)
	// Under another trigger, the names of tables may mean something else.
	if len(b.Relations) > 0 && b.transitions != a.transitions() {
		return false, nil
	}
	return b.relock(ctx, a.x.current().catalog())
}

func (a *activation) execution(s plpgsql.Statement, params []*vector.Vector, emit plpgsql.Emit) *execution {
	// Tables are noted as they are read, but views have gone by then.
	for _, use := range s.(*binding).Relations {
		if use.Relation.Kind == catalog.View {
			a.x.Txn.NoteUse(use.Relation)
		}
	}
	return &execution{Context: a.x.current(), shared: a.x.shared, binding: s.(*binding), params: params, snapshot: a.x.snapshot, emit: emit, firing: a.firing}
}

// Run runs one statement. It gets a new snapshot in a volatile function, and if the
// caller has none.
func (a *activation) Run(ctx context.Context, statement plpgsql.Statement, params []*vector.Vector, mode plpgsql.Mode, emit plpgsql.Emit) (rows int64, err error) {
	inner := a.execution(statement, params, emit)
	inner.endsTransaction = a.endsTransaction && mode == plpgsql.Delegated
	if mode == plpgsql.Interleaved && inner.Settings.Workers > 1 {
		// Workers would run ahead, and read the transaction while the next statement changes it.
		inner.Context = new(*inner.Context)
		inner.Settings = new(*inner.Settings)
		inner.Settings.Workers = 1
	}
	s := inner.binding.Statement
	volatile := a.function.Volatility == catalog.Volatile
	if err := inner.checkInFunction(volatile); err != nil {
		return 0, err
	}
	if needsSnapshot(s) && (volatile || inner.snapshot == nil) {
		snapshot, err := inner.newSnapshot(ctx)
		if err != nil {
			return 0, err
		}
		defer snapshot.Release()
		inner.snapshot = snapshot
	}
	tag, err := inner.execute(ctx)
	// A tag without a count stands for none.
	rows, _ = strconv.ParseInt(tag[strings.LastIndexByte(tag, ' ')+1:], 10, 64)
	return rows, err
}

// checkInFunction refuses the statements that a function cannot run.
func (x *execution) checkInFunction(volatile bool) error {
	command := x.binding.Statement.Command()
	switch s := x.binding.Statement.(type) {
	case *ir.Begin, *ir.End, *ir.Savepoint:
		return pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed in a function", command)
	case *ir.Copy:
		if s.File == "" {
			return pgerr.New(pgerr.FeatureNotSupported, "cannot COPY to/from client in a function")
		}
	case *ir.Select:
		if len(s.Query.Locks) > 0 {
			command = "SELECT FOR UPDATE"
		} else if len(x.changingCTEs()) == 0 {
			return nil
		}
	}
	if !volatile {
		return pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed in a non-volatile function", command)
	}
	return nil
}

// newSnapshot returns one with the rows that the enclosing statements have written so
// far. The caller releases it.
func (x *execution) newSnapshot(ctx context.Context) (*host.Snapshot, error) {
	if err := x.flushWriters(ctx); err != nil {
		return nil, err
	}
	if err := x.Session.BeginQuery(ctx); err != nil {
		return nil, err
	}
	return x.Txn.Snapshot(), nil
}

// flushWriters makes the enclosing statements store the rows that they have been given.
func (s *shared) flushWriters(ctx context.Context) error {
	for _, w := range s.writers {
		if err := w.Flush(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (a *activation) Evaluator(ctx context.Context, s plpgsql.Statement, e ir.Expr, input []ir.Column) (*exec.Evaluator, error) {
	// The evaluator may outlive the caller's snapshot.
	x := a.execution(s, nil, nil)
	if x.snapshot = nil; x.binding.Refusal != nil {
		return nil, x.binding.Refusal
	}
	return exec.NewEvaluator(ctx, x.env(ctx), plan.Exprs([]ir.Expr{e}, input, x.estimator(ctx)))
}

func (a *activation) Subtransaction(ctx context.Context, body func() error) error {
	// What the enclosing statements have done must not be undone with it.
	if err := a.x.flushWriters(ctx); err != nil {
		return err
	}
	return a.x.Session.Subtransaction(ctx, body)
}

func (a *activation) Atomic() bool { return !a.endsTransaction }

func (a *activation) EndTransaction(ctx context.Context, end *ir.End) error {
	if !a.endsTransaction {
		return ErrCannotEndTransaction
	}
	return a.x.Session.EndTransaction(ctx, end)
}

// InvalidTransactionTermination is the code of a COMMIT or ROLLBACK that is out of place.
const InvalidTransactionTermination pgerr.Code = "2D000"

// ErrCannotEndTransaction is the error for COMMIT or ROLLBACK in a routine whose caller
// owns the transaction.
var ErrCannotEndTransaction = pgerr.New(InvalidTransactionTermination, "invalid transaction termination")

func (a *activation) OpenCursor(ctx context.Context, name string, s plpgsql.Statement, params []*vector.Vector, scroll bool) (string, error) {
	query := s.(*binding).forCursor()
	return a.x.openCursor(name, &Cursor{scroll: scroll}, query, func(keep func(*vector.Batch) error) error {
		_, err := a.Run(ctx, query.binding, params, plpgsql.Plain, keep)
		return err
	})
}

func (a *activation) Cursor(name string) (plpgsql.Cursor, error) { return a.x.Cursors.find(name) }
func (a *activation) PinCursor(name string) func()               { return a.x.Cursors.Named(name).pin() }
func (a *activation) CloseCursor(name string) error              { return a.x.Cursors.close(name) }
func (a *activation) Setting(name string) (string, error)        { return a.x.Session.Setting(name) }

func (a *activation) Notify(level string, message *pgerr.Error) {
	a.x.Session.Notify(Severity(level), message)
}

func (a *activation) Text(v *vector.Vector) string {
	c := a.x.current()
	return string(c.TextPrinter(v.Type)(c.Settings.Style, nil, v, 0))
}

func (a *activation) Memory() *mem.Account { return a.x.Memory() }
