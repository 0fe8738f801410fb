// Package plpgsql parses and runs PL/pgSQL.
//
// The parser knows the procedural statements, resolves labels and the targets of
// assignments, and leaves the SQL between them to package parse. That SQL is bound when
// it first runs, with variables as parameters, and again when the catalog or the type
// of one of its variables has changed. An expression that reads no table and calls no
// stable function of a user's is computed without starting a statement.
//
// A variable is a vector of one row. A row variable holds the stored form of its row,
// and a record variable takes the type of whatever row it is given.
//
// An Interpreter and its Programs belong to one session, and take no lock.
package plpgsql

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// Host is the database as one call of a function sees it.
type Host interface {
	// Epoch returns a number that changes whenever the catalog, the settings, the
	// transaction or the client's statement does. During a call, only a statement or a
	// volatile function changes it.
	Epoch(ctx context.Context) uint64
	// Bind binds a statement, taking its table locks.
	Bind(ctx context.Context, b Binder) (Statement, error)
	// Holds takes the locks again, and reports whether the binding is still good.
	Holds(ctx context.Context, s Statement) (bool, error)
	// Run runs a statement, and returns the count in its command tag.
	Run(ctx context.Context, s Statement, params []*vector.Vector, mode Mode, emit Emit) (rows int64, err error)
	// Evaluator compiles an expression of s over some columns, for this epoch.
	Evaluator(ctx context.Context, s Statement, e ir.Expr, input []ir.Column) (*exec.Evaluator, error)

	// Subtransaction runs body, and undoes all that it did if it fails.
	Subtransaction(ctx context.Context, body func() error) error
	// Atomic reports that the call cannot end its transaction.
	Atomic() bool
	// EndTransaction commits or rolls back, and begins the next transaction.
	EndTransaction(ctx context.Context, end *ir.End) error

	// OpenCursor makes up a name if it is given none.
	OpenCursor(ctx context.Context, name string, s Statement, params []*vector.Vector, scroll bool) (string, error)
	// Cursor and CloseCursor fail with 34000 for an unknown name.
	Cursor(name string) (Cursor, error)
	CloseCursor(name string) error
	// PinCursor keeps one that OpenCursor has just opened, even past the end of the
	// transaction, until the returned function closes it.
	PinCursor(name string) (release func())

	// Memory is charged with variables, results and the text of EXECUTE.
	Memory() *mem.Account

	// Notify sends a message at a level such as NOTICE.
	Notify(level string, message *pgerr.Error)
	Setting(name string) (string, error)
	// Text returns the text form of a value that is not NULL.
	Text(v *vector.Vector) string
}

// Mode is a way to run a statement.
type Mode uint8

// The modes.
const (
	Plain Mode = iota
	// Interleaved lets emit run other statements, so nothing may go on in the meantime.
	Interleaved
	// Delegated lets a CALL or a DO end the transaction, if the caller may.
	Delegated
)

// Binder binds one statement.
type Binder func(context.Context, bind.Env) (*ir.Bound, error)

// Emit takes rows in batches that have no selection and no stored or packed value.
type Emit = func(*vector.Batch) error

// Statement is a statement that a Host has bound.
type Statement interface {
	Tree() *ir.Bound
	// Result returns the columns, and whether the statement returns rows at all.
	Result() (columns []ir.Column, returnsRows bool)
}

// Cursor is an open cursor of the session.
type Cursor interface {
	Columns() []ir.Column
	// Move passes the rows that a FETCH would return to emit, and counts them.
	Move(ctx context.Context, m ir.Motion, emit Emit) (rows int64, err error)
}

// Program is a parsed function, with the plans of the statements that have run.
type Program struct {
	// TouchesTables reports that the function may itself read or write a table, and
	// Calls has every name that may be that of a function which it calls.
	TouchesTables bool
	Calls         []catalog.Name
	// Depth is how deeply its statements nest.
	Depth int

	function *catalog.Function
	body     *block
	// variables is indexed by slot. It starts with FOUND, then has the parameters, then
	// the variables of a trigger or $0.
	variables []*variable
	outputs   []*variable
	// types has the declarations that name something in the catalog.
	types []*declaration
	// conflict is nil to follow the setting plpgsql.variable_conflict.
	conflict          *bind.Conflict
	printStrictParams bool
	// spare has the frames of finished calls.
	spare []*frame
}

// Interpreter runs the programs of one session. The zero value is ready for use.
type Interpreter struct {
	// top is the innermost call.
	top         *frame
	conversions map[conversion]*query
	// compiled has the plans that may have idle evaluators.
	compiled []*plan
}

// Forget is Rest, and drops the conversions too.
func (in *Interpreter) Forget() {
	in.Rest()
	in.conversions = nil
}

// Call runs a function or a procedure, with one row for each input. It appends the
// result, or all of a set, to out, whose type is that of the result in this call.
func (in *Interpreter) Call(ctx context.Context, h Host, p *Program, args []*vector.Vector, out *vector.Vector) error {
	if p.function.Result.Is(systype.Trigger) {
		return pgerr.New(pgerr.FeatureNotSupported, "trigger functions can only be called as triggers")
	}
	f := in.enter(ctx, h, p, out)
	defer f.leave()
	if err := f.passArguments(args); err != nil {
		return err
	}
	return f.locate(f.runBody())
}

// Check looks up the types that the declarations of a program name.
func (in *Interpreter) Check(ctx context.Context, h Host, p *Program) error {
	f := in.enter(ctx, h, p, nil)
	defer f.leave()
	for _, d := range p.types {
		if _, err := f.typeOf(d); err != nil {
			return compileError(err, p.function, d.line)
		}
	}
	return nil
}
