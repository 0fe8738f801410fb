package table

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// Expressions are stored expressions over the live columns of a relation.
type Expressions struct {
	Relation  *catalog.Relation
	Canonical []string
	// Types has the type to which each result is assigned.
	Types []sqltype.Type
	// Trigger, if set, gives the only expression: its condition, over the columns of the
	// old row and then those of the new.
	Trigger *catalog.Trigger
	// Cache is the Compiler's, for what it can keep from one statement to the next.
	Cache atomic.Value
}

// Compiler is the way up to the layers that understand SQL. Calls never overlap.
type Compiler interface {
	// Compile returns an evaluator that works for as long as ctx lasts.
	Compile(ctx context.Context, x *Expressions) (Evaluator, error)
	// Cast returns an evaluator that assigns each column of its input to a type.
	Cast(ctx context.Context, from, to []sqltype.Type) (Evaluator, error)
	// Label spells a column of an index of rel, for messages.
	Label(ctx context.Context, rel *catalog.Relation, c catalog.IndexColumn) (string, error)
}

// Evaluator computes expressions, on one goroutine at a time.
type Evaluator interface {
	// Eval returns each expression's values in the selected rows of b, valid until
	// the next call. It may fail with mem.ErrBatchTooLarge.
	Eval(b *vector.Batch) ([]*vector.Vector, error)
	// Reads lists the columns that Eval looks at. The others may be nil.
	Reads() []int
	// Serial reports whether Eval uses the session, and so must overlap neither with
	// other such calls nor with the Compiler's.
	Serial() bool
	Close()
}

// evaluators has the evaluators of one goroutine.
type evaluators struct {
	compiler Compiler
	// serial is nil if no other goroutine works for the statement.
	serial *sync.Mutex
	open   []*evaluator
}

type evaluator struct {
	Evaluator
	source *Expressions
	// done is that of the context that it was compiled under. It serves no other, since that
	// one may end in the middle of a call.
	done    <-chan struct{}
	results []*vector.Vector
	scratch []vector.Vector
}

func (e *evaluators) exclusively(f func() error) error {
	if e.serial != nil {
		e.serial.Lock()
		defer e.serial.Unlock()
	}
	return f()
}

func (e *evaluators) get(ctx context.Context, x *Expressions) (*evaluator, error) {
	for _, ev := range e.open {
		if ev.source == x && ev.done == ctx.Done() {
			return ev, nil
		}
	}
	ev := &evaluator{source: x, done: ctx.Done()}
	err := e.exclusively(func() (err error) {
		ev.Evaluator, err = e.compiler.Compile(ctx, x)
		return err
	})
	if err != nil {
		return nil, err
	}
	e.open = append(e.open, ev)
	return ev, nil
}

// eval returns loaded, unpacked values, valid until x is evaluated again.
func (e *evaluators) eval(ctx context.Context, x *Expressions, b *vector.Batch) (values []*vector.Vector, err error) {
	ev, err := e.get(ctx, x)
	if err != nil {
		return nil, err
	}
	if !ev.Serial() {
		return ev.values(b)
	}
	err = e.exclusively(func() (err error) {
		values, err = ev.values(b)
		return err
	})
	return values, err
}

func (e *evaluators) close() {
	for _, ev := range e.open {
		ev.Close()
	}
	e.open = nil
}

func (ev *evaluator) values(b *vector.Batch) ([]*vector.Vector, error) {
	results, err := ev.Eval(b)
	ev.results, ev.scratch = mem.Resize(ev.results, len(results)), mem.Resize(ev.scratch, len(results))
	for i := 0; i < len(results) && err == nil; i++ {
		ev.results[i], err = vector.Values(results[i], nil, &ev.scratch[i])
	}
	if errors.Is(err, mem.ErrBatchTooLarge) && b.Len() > 1 {
		return ev.valuesByHalves(b)
	}
	return ev.results, err
}

func (ev *evaluator) valuesByHalves(b *vector.Batch) (all []*vector.Vector, _ error) {
	rows := b.Selection()
	for _, half := range [...][]int32{rows[:len(rows)/2], rows[len(rows)/2:]} {
		values, err := ev.values(&vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: half})
		if err != nil {
			return nil, err
		}
		for i, v := range values {
			if i == len(all) {
				all = append(all, vector.New(v.Type))
			}
			all[i].Append(v, nil)
		}
	}
	return all, nil
}
