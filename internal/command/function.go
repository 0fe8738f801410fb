package command

import (
	"context"
	"maps"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/plpgsql"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// Routines is what a session keeps of the functions that it has called. The zero value
// is ready for use.
type Routines struct {
	interpreter plpgsql.Interpreter
	parsed      map[catalog.OID]*routine
	// pruneAt is the size of parsed at which dropped and replaced functions are forgotten.
	pruneAt int
	// epoch counts the changes of seen.
	epoch uint64
	seen  circumstances
	// inner is outer, as the statements of a function see it.
	outer, inner *Context
	triggerDepth int
}

// Forget drops what has been parsed and compiled, and with it the buffers of the last values
// that functions have computed.
func (rs *Routines) Forget() {
	rs.parsed = nil
	rs.interpreter.Forget()
}

// maxRoutines bounds what is kept.
const maxRoutines = 1024

// Rest lets go of the statements and the transaction that have called functions.
func (rs *Routines) Rest() {
	rs.seen, rs.outer, rs.inner = circumstances{}, nil, nil
	rs.interpreter.Rest()
}

// routine is a parsed body: a program, or the statements of a SQL function.
type routine struct {
	function   *catalog.Function
	program    *plpgsql.Program
	statements []*parse.Statement
	claim      *mem.Claim
	instances  []*instance
}

func (x *execution) routine(ctx context.Context, f *catalog.Function) (r *routine, err error) {
	rs, memory := x.Routines, x.Memory()
	if r := rs.parsed[f.OID]; r != nil && r.function == f {
		return r, nil
	}
	if len(f.Body) > parse.QuickBytes {
		r, err = work.Detach(ctx, func() (*routine, error) { return parseRoutine(memory, f) })
	} else {
		r, err = parseRoutine(memory, f)
	}
	if err != nil {
		return nil, err
	}
	if len(rs.parsed) >= rs.pruneAt {
		schema := x.schema()
		maps.DeleteFunc(rs.parsed, func(id catalog.OID, r *routine) bool { return schema.Object(id) != catalog.Object(r.function) })
		rs.pruneAt = len(rs.parsed) + len(rs.parsed)/2 + 1
	}
	if rs.parsed == nil || len(rs.parsed) == maxRoutines {
		rs.parsed, rs.pruneAt = map[catalog.OID]*routine{}, 0
	}
	rs.parsed[f.OID] = r
	return r, nil
}

func parseRoutine(memory *mem.Account, f *catalog.Function) (r *routine, err error) {
	r = &routine{function: f}
	if r.claim, err = parse.Claim(memory, f.Body); err != nil {
		return nil, err
	}
	if f.Language == catalog.PLpgSQL {
		r.program, err = plpgsql.Parse(f)
	} else {
		r.statements, err = parseBody(f)
	}
	return r, err
}

// Call runs a function for the executor.
func (x *execution) Call(ctx context.Context, f *catalog.Function, args []*vector.Vector, out *vector.Vector) error {
	return x.call(ctx, &activation{x: x, function: f}, args, out)
}

func (x *execution) call(ctx context.Context, a *activation, args []*vector.Vector, out *vector.Vector) error {
	return x.within(ctx, a.function, func(r *routine) error {
		if r.program != nil {
			return x.Routines.interpreter.Call(ctx, a, r.program, args, out)
		}
		return a.runSQL(ctx, r, args, out)
	})
}

// within gives run the body of f, one level deeper and with the settings of f in force.
func (x *execution) within(ctx context.Context, f *catalog.Function, run func(*routine) error) error {
	if err := work.Err(ctx); err != nil {
		return err
	}
	r, err := x.routine(ctx, f)
	if err != nil {
		return err
	}
	depth := 0
	if r.program != nil {
		depth = r.program.Depth
	}
	levels, err := x.descend(depth)
	if err != nil {
		return err
	}
	defer func() { x.levels -= levels }()
	x.Txn.NoteUse(f)
	if f.SecurityDefiner {
		defer x.Session.ActAs(x.schema().OwnerOf(f))()
	}
	if len(f.Settings) == 0 {
		return run(r)
	}
	return x.Session.WithSettings(f.Settings, func() error { return run(r) })
}

// Go cannot recover from a stack overflow, so recursion is bounded by counting levels. A call
// counts callLevels, and as many more as the calling statement and the called body are deep.
// Unlike the size of a stack, that adds up across the goroutines that one statement uses.
const (
	maxLevels  = 60_000
	callLevels = 8
)

var errCallsTooDeep = pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").WithHint("Check for a function that calls itself without end.")

// descend counts a call of a body of some depth. The caller takes the levels off again.
func (x *execution) descend(depth int) (levels int, _ error) {
	levels = callLevels + max(x.binding.Depth, int(x.storedDepth.Load())) + depth
	if x.levels+levels > maxLevels {
		return 0, errCallsTooDeep
	}
	x.levels += levels
	return levels, nil
}

// callProcedure runs CALL, and returns the values of the output parameters as a row.
func (x *execution) callProcedure(ctx context.Context, s *ir.CallProcedure) error {
	args, err := x.procedureArguments(ctx, s)
	if err != nil {
		return err
	}
	if catalog.IsBarge(s.Procedure.OID) {
		return x.callBarge(ctx, s.Procedure, args)
	}
	f, out := s.Procedure, vector.New(s.Result)
	// Its settings and its user could not be put back across the end of a transaction.
	a := &activation{x: x, function: f, endsTransaction: x.endsTransaction && len(f.Settings) == 0 && !f.SecurityDefiner}
	if err := x.call(ctx, a, args, out); err != nil || s.Result.Is(systype.Void) {
		return err
	}
	if out.IsNull(0) {
		return pgerr.Internal("procedure returned null record")
	}
	result := &vector.Batch{Rows: 1}
	for _, field := range s.Result.Fields {
		result.Columns = append(result.Columns, vector.New(field.Type))
	}
	datum.ReadRow(out.Bytes(0), result.Columns)
	return x.emit(result)
}

// procedureArguments uses a snapshot of its own, which does not last through the call.
func (x *execution) procedureArguments(ctx context.Context, s *ir.CallProcedure) ([]*vector.Vector, error) {
	if len(s.Inputs.Targets) == 0 {
		return nil, nil
	}
	snapshot, err := x.newSnapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Release()
	inputs := &execution{Context: x.Context, shared: x.shared, binding: x.binding, params: x.params, snapshot: snapshot}
	batches, err := inputs.collectQuery(ctx, s.Inputs)
	if err != nil {
		return nil, err
	}
	return batches[0].Columns, nil
}

func (x *execution) do(ctx context.Context, s *ir.Do) error {
	a := &activation{x: x, function: s.Block, endsTransaction: x.endsTransaction}
	err := x.within(ctx, s.Block, func(r *routine) error {
		if err := x.Routines.interpreter.Check(ctx, a, r.program); err != nil {
			return err
		}
		return x.Routines.interpreter.Call(ctx, a, r.program, nil, vector.New(systype.Void))
	})
	return x.placeInStatement(err, s.Block)
}

// rowByRow reports whether the statement's functions must be called for a row at a time.
func (x *execution) rowByRow(ctx context.Context) bool {
	b := x.binding
	if !b.surveyed {
		b.surveyed, b.rowByRow = true, x.observesRows(ctx, b.Functions)
	}
	return b.rowByRow
}

// observesRows reports whether calling functions for a whole batch could give
// other results than calling them row by row: whether one of them, or one that
// they call, is volatile, and any reads or writes a table.
func (x *execution) observesRows(ctx context.Context, functions []*catalog.Function) bool {
	volatile, touches := false, false
	reached := slices.Clone(functions)
	for i := 0; i < len(reached) && (!volatile || !touches); i++ {
		volatile = volatile || reached[i].Volatility == catalog.Volatile
		touchesTables, calls := x.survey(ctx, reached[i])
		touches = touches || touchesTables
		for _, f := range calls {
			if !slices.Contains(reached, f) {
				reached = append(reached, f)
			}
		}
	}
	return volatile && touches
}

// survey reports whether f itself may read or write a table, and what it may call.
func (x *execution) survey(ctx context.Context, f *catalog.Function) (touchesTables bool, calls []*catalog.Function) {
	r, err := x.routine(ctx, f)
	switch {
	case err != nil:
		// The call reports it, if there ever is one.
		return false, nil
	case len(f.Settings) > 0 || f.SecurityDefiner:
		// Under its own search path or role, its names may mean anything.
		return true, nil
	case r.program != nil:
		resolver := x.catalog()
		for _, name := range r.program.Calls {
			calls = append(calls, resolver.Functions(name)...)
		}
		return r.program.TouchesTables, calls
	case bind.TakesAnyType(f):
		return true, nil
	}
	body := r.instance(nil, f.Returns())
	for i := range r.statements {
		b, err := body.acquire(ctx, x.current(), i)
		if err != nil {
			return true, calls
		}
		_, query := b.Statement.(*ir.Select)
		touchesTables, calls = touchesTables || !query || len(b.Relations) != 0, append(calls, b.Functions...)
	}
	return touchesTables, calls
}
