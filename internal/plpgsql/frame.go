package plpgsql

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// frame is one call of a program.
type frame struct {
	*Program
	interpreter *Interpreter
	// values and declared are indexed by slot. A value has the declared type, unless
	// that is systype.Record.
	values   []*vector.Vector
	declared []sqltype.Type
	// scratch is where the next value is built, since it may be made from the one
	// that it replaces. It then changes places with that.
	scratch *vector.Vector
	// input is the variables, as expressions read them.
	input vector.Batch
	// result is what RETURN has computed.
	result vector.Vector
	call
}

// call is the part of a frame that the next call does not reuse.
type call struct {
	ctx    context.Context
	host   Host
	caller *frame
	out    *vector.Vector
	epoch  uint64
	// at is the statement that is running, and running the SQL that it is in.
	at      *site
	running *query
	// caught is the error that is being handled, and located the last one that was
	// told of this frame.
	caught, located *pgerr.Error
	rowCount        int64
	// charged is the size that out had when it was last charged.
	charged int
}

const (
	maxSpareFrames = 8
	// maxKept is the size of the largest value whose memory a spare frame keeps.
	maxKept = 16 << 10
)

func (in *Interpreter) enter(ctx context.Context, h Host, p *Program, out *vector.Vector) (f *frame) {
	if n := len(p.spare); n > 0 {
		f, p.spare = p.spare[n-1], p.spare[:n-1]
	} else {
		n := len(p.variables)
		f = &frame{Program: p, interpreter: in, values: make([]*vector.Vector, n), declared: make([]sqltype.Type, n), scratch: new(vector.Vector)}
		for i := range f.values {
			f.values[i] = nullValue(sqltype.Text)
		}
		f.input = vector.Batch{Columns: f.values, Rows: 1}
	}
	f.call = call{ctx: ctx, host: h, caller: in.top, out: out}
	in.top = f
	f.refresh()
	f.declared[foundSlot] = sqltype.Bool
	f.setFound(false)
	return f
}

func (f *frame) leave() {
	f.interpreter.top, f.call = f.caller, call{}
	size := max(f.scratch.Size(), f.result.Size())
	for _, v := range f.values {
		size = max(size, v.Size())
	}
	if size <= maxKept && len(f.spare) < maxSpareFrames {
		f.spare = append(f.spare, f)
	}
}

// refresh notices what a statement may have changed.
func (f *frame) refresh() { f.epoch = f.host.Epoch(f.ctx) }

func (f *frame) passArguments(args []*vector.Vector) error {
	output := 0
	for i, param := range f.function.Params {
		t := param.Type
		switch {
		case !bind.IsPolymorphic(t):
			if param.IsInput() {
				t.Collation = args[0].Type.Collation
			}
		case param.IsInput():
			t = args[0].Type.WithMod(sqltype.NoMod)
		case f.function.ReturnsOutputRow():
			t = f.out.Type.Fields[output].Type
		default:
			t = f.out.Type
		}
		if f.clear(firstParam+i, t); param.IsInput() {
			v := shaped(args[0])
			if t == systype.Record {
				t = v.Type
			}
			if err := f.store(firstParam+i, t, v); err != nil {
				return err
			}
			args = args[1:]
		}
		if param.IsOutput() {
			output++
		}
	}
	if bind.IsPolymorphic(f.function.Result) {
		f.clear(firstParam+len(f.function.Params), f.out.Type)
	}
	return nil
}

// The kinds of site that are not statements.
const (
	duringInitialization = "during statement block local variable initialization"
	whileReturning       = "while casting return value to function's return type"
)

// where describes the place that the call has reached.
func (f *frame) where() string {
	name := f.function.Name
	if f.function.OID != 0 {
		name = f.function.Signature()
	}
	switch {
	case f.at == nil:
		return "PL/pgSQL function " + name
	case f.at.kind == whileReturning:
		return "PL/pgSQL function " + name + " " + whileReturning
	case f.at.kind == duringInitialization:
		return fmt.Sprintf("PL/pgSQL function %s line %d %s", name, f.at.line, f.at.kind)
	}
	return fmt.Sprintf("PL/pgSQL function %s line %d at %s", name, f.at.line, f.at.kind)
}

// withCallers adds the places of the enclosing calls to a context.
func (f *frame) withCallers(context string) string {
	lines := []string{context}
	for c := f.caller; c != nil; c = c.caller {
		if q := c.running; q != nil && q.kind == sqlStatement {
			lines = append(lines, q.where())
		}
		lines = append(lines, c.where())
	}
	return strings.Join(lines, "\n")
}

// locate adds the place of the call to an error, unless that has been done.
func (f *frame) locate(err error) error {
	if e, ok := errors.AsType[*pgerr.Error](err); err == nil || ok && e == f.located {
		return err
	}
	f.located = within(err, "%s", f.where())
	return f.located
}

// within adds a line of context to an error, and drops its position, which is not one
// in the client's statement.
func within(err error, format string, args ...any) *pgerr.Error {
	const maxContext = 4 << 10
	e := pgerr.From(err)
	if len(e.Where) > maxContext {
		return e
	}
	e = e.WithWhere(format, args...)
	e.Position = 0
	return e
}
