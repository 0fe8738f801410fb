package command

import (
	"context"
	"errors"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/plpgsql"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func parseBody(f *catalog.Function) ([]*parse.Statement, error) {
	parser := parse.Parse
	if f.Canonical {
		parser = parse.Canonical
	}
	statements, err := parser(f.Body)
	if err == nil && len(statements) == 0 && !f.Result.Is(systype.Void) {
		err = bind.ErrNoResult(f.Result)
	}
	return statements, inFunction(err, f, "")
}

// instance is the statements of a SQL function for some types of its arguments and its
// result. Each is bound when it first runs.
type instance struct {
	function   *catalog.Function
	args       []sqltype.Type
	statements []*parse.Statement
	bindings   []*binding
}

const maxInstances = 16

// instance needs args only if the function is polymorphic or they have collations.
func (r *routine) instance(args []*vector.Vector, result sqltype.Type) *instance {
	if !bind.TakesAnyType(r.function) && !slices.ContainsFunc(args, func(v *vector.Vector) bool { return v.Type.Collation != 0 }) {
		args = nil
	}
	for _, in := range r.instances {
		if sameResult(in.function.Result, result) && slices.EqualFunc(in.args, args, func(t sqltype.Type, v *vector.Vector) bool { return t == v.Type }) {
			return in
		}
	}
	in := &instance{statements: r.statements, bindings: make([]*binding, len(r.statements))}
	for _, v := range args {
		in.args = append(in.args, v.Type)
	}
	in.function = bind.Instance(r.function, in.args, result)
	r.instances = slices.Insert(r.instances[:min(len(r.instances), maxInstances-1)], 0, in)
	return in
}

// sameResult allows for anonymous rows, whose types each statement makes anew.
func sameResult(a, b sqltype.Type) bool {
	return a == b || a.OID == systype.Record.OID && a.Is(b) && slices.Equal(a.Fields, b.Fields)
}

// acquire returns a binding of statement i that holds in c, with its tables locked.
func (in *instance) acquire(ctx context.Context, c *Context, i int) (*binding, error) {
	if old := in.bindings[i]; old != nil {
		if holds, err := old.relock(ctx, c.catalog()); holds || err != nil {
			return old, err
		}
	}
	b, err := c.bind(ctx, func(ctx context.Context, env bind.Env) (*ir.Bound, error) {
		return bind.FunctionBody(ctx, env, in.function, in.statements[i], i == len(in.statements)-1)
	})
	if err == nil {
		in.bindings[i] = b
	}
	return b, err
}

// inFunction says where an error arose. Its position is in the function's body,
// not in the client's statement.
func inFunction(err error, f *catalog.Function, format string, args ...any) error {
	const maxContext = 4 << 10
	e, ok := errors.AsType[*pgerr.Error](err)
	if !ok || len(e.Where) > maxContext || errors.Is(err, mem.ErrBatchTooLarge) {
		return err
	}
	return parse.Inside(e, f.Body, 0).WithWhere(`SQL function "%s"`+format, append([]any{f.Name}, args...)...)
}

// errHaveRow stops the query of a function that returns a single value.
var errHaveRow = errors.New("function has its row")

func discard(*vector.Batch) error { return nil }

func (a *activation) runSQL(ctx context.Context, r *routine, args []*vector.Vector, out *vector.Vector) error {
	f, body, before := r.function, r.instance(args, out.Type), out.Len()
	for i := range r.statements {
		emit := discard
		if i == len(r.statements)-1 && !f.Result.Is(systype.Void) {
			emit = resultOf(a.Memory(), f, out)
		}
		b, err := body.acquire(ctx, a.x.current(), i)
		if err == nil {
			_, err = a.Run(ctx, b, args, plpgsql.Plain, emit)
		}
		if err != nil && !errors.Is(err, errHaveRow) {
			return inFunction(err, f, " statement %d", i+1)
		}
	}
	if !f.ReturnsSet && out.Len() == before {
		out.AppendNull()
	}
	return nil
}

func resultOf(memory *mem.Account, f *catalog.Function, out *vector.Vector) func(*vector.Batch) error {
	return func(b *vector.Batch) error {
		v := b.Columns[0]
		if !f.ReturnsSet {
			out.AppendRow(v, 0)
			return errHaveRow
		}
		if len(out.Data)+8*out.Len() > vector.MaxValue {
			return pgerr.New(pgerr.ProgramLimitExceeded, `result of function "%s" is larger than 1 GB`, f.Name)
		}
		before := out.Size()
		out.Append(v, nil)
		return mem.Charge(memory, out, out.Size()-before)
	}
}
