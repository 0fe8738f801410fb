package command

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// body is the statements of a SQL function, each bound when it first runs.
type body struct {
	statements []*Prepared
	// touchesTables is known once examined is set.
	examined, touchesTables bool
	calls                   []*catalog.Function
}

func (x *execution) body(f *catalog.Function) (*body, error) {
	if b := x.bodies[f]; b != nil {
		return b, nil
	}
	parser := parse.Parse
	if f.Canonical {
		parser = parse.Canonical
	}
	statements, err := parser(f.Body)
	if err != nil {
		return nil, err
	}
	if len(statements) == 0 && !f.Result.Is(sqltype.Void) {
		return nil, pgerr.New(pgerr.InvalidFunctionDefinition, "return type mismatch in function declared to return %s", f.Result).
			WithDetail("Function's final statement must be SELECT or INSERT/UPDATE/DELETE/MERGE RETURNING.")
	}
	b := new(body)
	for i, s := range statements {
		b.statements = append(b.statements, &Prepared{bind: func(ctx context.Context, env bind.Env) (*ir.Bound, error) {
			return bind.FunctionBody(ctx, env, f, s, i == len(statements)-1)
		}})
	}
	if x.bodies == nil {
		x.bodies = map[*catalog.Function]*body{}
	}
	x.bodies[f] = b
	return b, nil
}

// inFunction says where an error arose. Its position is in the function's body,
// not in the client's statement, and is dropped.
func inFunction(err error, f *catalog.Function, format string, args ...any) error {
	const maxContext = 4 << 10
	e, ok := errors.AsType[*pgerr.Error](err)
	if !ok || len(e.Where) > maxContext || errors.Is(err, vector.ErrTooLarge) {
		return err
	}
	e = e.WithWhere(`SQL function "%s"`+format, append([]any{f.Name}, args...)...)
	e.Position = 0
	return e
}

// checkFunction binds the statements of a function.
func (x *execution) checkFunction(ctx context.Context, f *catalog.Function) error {
	b, err := x.body(f)
	for i := 0; err == nil && i < len(b.statements); i++ {
		_, err = b.statements[i].acquire(ctx, x.Context)
	}
	return inFunction(err, f, "")
}

// observesRows reports whether calling functions for a whole batch could give
// other results than calling them row by row: whether one of them, or one that
// they call, is volatile, and any reads or writes a table.
func (x *execution) observesRows(ctx context.Context, functions []*catalog.Function) bool {
	volatile, touches := false, false
	reached := slices.Clone(functions)
	for i := 0; i < len(reached); i++ {
		volatile = volatile || reached[i].Volatility == catalog.Volatile
		b, err := x.body(reached[i])
		if err != nil {
			// The call reports it, if there ever is one.
			continue
		}
		x.examine(ctx, b)
		touches = touches || b.touchesTables
		for _, f := range b.calls {
			if !slices.Contains(reached, f) {
				reached = append(reached, f)
			}
		}
	}
	return volatile && touches
}

func (x *execution) examine(ctx context.Context, b *body) {
	if b.examined {
		return
	}
	b.examined = true
	for _, s := range b.statements {
		bound, err := s.acquire(ctx, x.Context)
		if err != nil {
			b.touchesTables = true
			return
		}
		b.calls = append(b.calls, bound.Functions...)
		if _, query := bound.Statement.(*ir.Select); !query || len(bound.Relations) != 0 {
			b.touchesTables = true
		}
	}
}

// errHaveRow stops the query of a function that returns a single value.
var errHaveRow = errors.New("function has its row")

// Call runs a SQL function for the executor.
func (x *execution) Call(ctx context.Context, f *catalog.Function, args []*vector.Vector, out *vector.Vector) error {
	x.depth++
	defer func() { x.depth-- }()
	if err := checkStack(x.depth); err != nil {
		return err
	}
	b, err := x.body(f)
	if err != nil {
		return inFunction(err, f, " during startup")
	}
	before := out.Len()
	discard := func(*vector.Batch) error { return nil }
	for i, s := range b.statements {
		emit := discard
		if i == len(b.statements)-1 && !f.Result.Is(sqltype.Void) {
			emit = resultOf(f, out)
		}
		if err := x.runInFunction(ctx, f, s, args, emit); err != nil && !errors.Is(err, errHaveRow) {
			return inFunction(err, f, " statement %d", i+1)
		}
	}
	if !f.ReturnsSet && out.Len() == before {
		out.AppendNull()
	}
	return nil
}

func resultOf(f *catalog.Function, out *vector.Vector) func(*vector.Batch) error {
	return func(b *vector.Batch) error {
		if !f.ReturnsSet {
			out.AppendRow(b.Columns[0], 0)
			return errHaveRow
		}
		if len(out.Data) > vector.MaxValue {
			return pgerr.New(pgerr.ProgramLimitExceeded, `result of function "%s" is larger than 1 GB`, f.Name)
		}
		out.Append(b.Columns[0], nil)
		return nil
	}
}

// runInFunction runs one statement of f. In a volatile function it gets a new
// snapshot, with the rows that the enclosing statements have written so far.
func (x *execution) runInFunction(ctx context.Context, f *catalog.Function, s *Prepared, args []*vector.Vector, emit func(*vector.Batch) error) error {
	b, err := s.acquire(ctx, x.Context)
	if err != nil {
		return err
	}
	inner := &execution{Context: x.forFunction(), shared: x.shared, binding: b, params: args, snapshot: x.snapshot, emit: emit}
	if c, ok := b.Statement.(*ir.Copy); ok && c.File == "" {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot COPY to/from client in an SQL function")
	}
	if f.Volatility == catalog.Volatile {
		for _, w := range x.writers {
			if err := w.Flush(ctx); err != nil {
				return err
			}
		}
		snapshot := x.Txn.Snapshot()
		defer snapshot.Release()
		inner.snapshot = snapshot
	} else if _, query := b.Statement.(*ir.Select); !query || len(inner.changingCTEs()) != 0 {
		return pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed in a non-volatile function", b.Statement.Command())
	}
	_, err = inner.execute(ctx)
	return err
}

// checkStack bounds recursion, since Go cannot recover from a stack overflow. It
// counts frames, because one level of calls may hold a deep expression, and does
// so only now and then, because that walks the stack.
func checkStack(depth int) error {
	const every, maxFrames = 16, 60_000
	var pc [1]uintptr
	if depth%every == 0 && runtime.Callers(maxFrames, pc[:]) > 0 {
		return pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").WithHint("Check for a function that calls itself without end.")
	}
	return nil
}
