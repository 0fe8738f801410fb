package command

import (
	"context"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/vector"
)

// change runs UPDATE, DELETE, MERGE or an INSERT that is more than a load.
func (x *execution) change(ctx context.Context, c *ir.Change) (tag string, err error) {
	p, err := x.planChange(ctx, c)
	if err != nil {
		return "", err
	}
	if x.held, err = x.runChange(ctx, c, p); err != nil {
		return "", err
	}
	if tag = c.Verb + " "; c.Verb == "INSERT" {
		tag += "0 "
	}
	return tag + strconv.FormatInt(x.held.Rows, 10), nil
}

// runChange runs the plan of c between its statement triggers. Any result must be closed.
func (x *execution) runChange(ctx context.Context, c *ir.Change, p *plan.Plan) (rows *exec.Held, err error) {
	rel := c.Target.Relation
	if err := x.checkWritable(c.Verb, rel); err != nil {
		return nil, err
	}
	if len(rel.Triggers) == 0 {
		return x.hold(ctx, p, c.Returning == nil)
	}
	events, assigned := c.Events()
	err = x.triggering(ctx, rel, events, assigned, func() (err error) {
		rows, err = x.hold(ctx, p, c.Returning == nil)
		return err
	})
	return rows, err
}

func (x *execution) planChange(ctx context.Context, c *ir.Change) (*plan.Plan, error) {
	return x.cachedPlan(ctx, func(t plan.Tables) (*plan.Plan, error) { return plan.Change(c, t) })
}

// hold is exec.Hold, after the WITH queries that the plan reads.
func (x *execution) hold(ctx context.Context, p *plan.Plan, discard bool) (*exec.Held, error) {
	if err := x.runCTEs(ctx, p.CTEs); err != nil {
		return nil, err
	}
	return exec.Hold(ctx, x.env(ctx), p, discard)
}

// collectQuery runs a query of few rows and returns them.
func (x *execution) collectQuery(ctx context.Context, q *ir.Query) ([]*vector.Batch, error) {
	p, err := x.plan(ctx, q)
	if err != nil {
		return nil, err
	}
	if err := x.runCTEs(ctx, p.CTEs); err != nil {
		return nil, err
	}
	return exec.Collect(ctx, x.env(ctx), p)
}

// Changer opens a table for locking and changing its rows.
func (x *execution) Changer(ctx context.Context, rel *catalog.Relation) (*table.Changer, error) {
	// A statement that changes rows has been refused under its own name by now.
	if err := x.checkWritable("SELECT FOR UPDATE", rel); err != nil {
		return nil, err
	}
	return x.statement().Changer(ctx, rel)
}

// runCTEs runs those of some WITH queries that have not run yet.
func (x *execution) runCTEs(ctx context.Context, ctes []*ir.CTE) error {
	for _, cte := range ctes {
		if _, done := x.ctes[cte]; done {
			continue
		}
		rows, err := x.runCTE(ctx, cte)
		if rows != nil {
			x.ctes[cte] = rows
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) runCTE(ctx context.Context, cte *ir.CTE) (*exec.Held, error) {
	p, err := x.planCTE(ctx, cte)
	switch {
	case err != nil:
		return nil, err
	case cte.Change != nil:
		return x.runChange(ctx, cte.Change, p)
	}
	return x.hold(ctx, p, false)
}

func (x *execution) planCTE(ctx context.Context, cte *ir.CTE) (p *plan.Plan, err error) {
	if cte.Change != nil {
		p, err = plan.Change(cte.Change, x.estimator(ctx))
	} else {
		p, err = plan.Query(cte.Query, x.estimator(ctx))
	}
	if x.report != nil && err == nil {
		x.report.ctes[cte] = p
	}
	return p, err
}

// changingCTEs returns the statement's WITH queries that change rows, last first.
// That is the order in which PostgreSQL runs those that nothing has read.
func (x *execution) changingCTEs() (ctes []*ir.CTE) {
	for _, cte := range slices.Backward(x.binding.CTEs) {
		if cte.Change != nil {
			ctes = append(ctes, cte)
		}
	}
	return ctes
}
