package command

import (
	"context"

	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/vector"
)

// computeArguments makes the arguments of an EXECUTE the statement's parameters.
func (x *execution) computeArguments(ctx context.Context) error {
	if len(x.binding.Arguments) == 0 {
		return nil
	}
	e, err := exec.NewEvaluator(ctx, x.env(ctx), plan.Exprs(x.binding.Arguments, nil, x.estimator(ctx)))
	if err != nil {
		return err
	}
	defer e.Close()
	values, err := e.Eval(1)
	x.params = make([]*vector.Vector, len(values))
	for i, v := range values {
		x.params[i] = v.Clone()
	}
	return err
}
