package table

import (
	"context"
	"testing"

	"github.com/barge/barge/vector"
)

// boundCompiler makes evaluators that fail once their context has ended, and calls during
// in the middle of each evaluation.
type boundCompiler struct {
	Compiler
	during func()
}

type boundEvaluator struct {
	Evaluator
	eval func() error
}

func (c *boundCompiler) Compile(ctx context.Context, _ *Expressions) (Evaluator, error) {
	return boundEvaluator{eval: func() error {
		c.during()
		return ctx.Err()
	}}, nil
}

func (e boundEvaluator) Eval(*vector.Batch) ([]*vector.Vector, error) { return nil, e.eval() }
func (boundEvaluator) Serial() bool                                   { return false }

// A piece of a load is retired, which ends its context, while its worker is at the next piece.
func TestEvaluatorOutlivesAnEarlierContext(t *testing.T) {
	c := &boundCompiler{during: func() {}}
	e, x := evaluators{compiler: c}, new(Expressions)
	first, retire := context.WithCancel(t.Context())
	defer retire()
	for _, ctx := range []context.Context{first, t.Context(), t.Context()} {
		if _, err := e.eval(ctx, x, &vector.Batch{Rows: 1}); err != nil {
			t.Fatal(err)
		}
		c.during = retire
	}
	if len(e.open) != 2 {
		t.Errorf("%d evaluators were compiled for two contexts", len(e.open))
	}
}
