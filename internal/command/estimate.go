package command

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/vector"
)

// estimator returns what answers the planner's questions.
func (x *execution) estimator(ctx context.Context) plan.Tables { return tables{ctx, x} }

type tables struct {
	ctx context.Context
	x   *execution
}

func (t tables) Rows(rel *catalog.Relation) int64 {
	// The system's relations are computed as they are read.
	const systemRows = 1000
	if rel.IsSystem() {
		return systemRows
	}
	return t.x.Txn.EstimateRows(t.ctx, rel)
}

func (t tables) Misses(rel *catalog.Relation, columns int) float64 {
	if rel.IsSystem() {
		return 0
	}
	return t.x.Txn.EstimateMisses(t.ctx, rel, columns)
}

func (t tables) Statistics(rel *catalog.Relation, column int, sample bool) (_ plan.Statistics, known bool) {
	var s engine.Sampled
	if sample && t.x.snapshot != nil {
		s, known = t.x.Txn.Sample(t.ctx, rel, column, t.Rows(rel), t.x.snapshot)
	} else {
		s.ColumnStatistics, known = t.x.Txn.Engine().Statistics(rel.OID)[column]
	}
	if s.Distinct < 0 {
		s.Distinct *= -float64(t.Rows(rel))
	}
	return plan.Statistics{Present: 1 - s.NullFraction, Distinct: s.Distinct, Sample: s.Values}, known
}

func (t tables) Count(p *plan.Plan, b *vector.Batch) (n int, ok bool) {
	e, err := exec.NewEvaluator(t.ctx, t.x.env(t.ctx), p)
	if err != nil {
		return 0, false
	}
	defer e.Close()
	results, err := e.Apply(b)
	if err != nil {
		return 0, false
	}
	for _, word := range results[0].Words {
		n += int(word)
	}
	return n, true
}

func (t tables) CanUse(table, index *catalog.Relation) bool {
	_, ok := t.x.Txn.ReadIndex(table, index, t.x.snapshot)
	return ok
}

func (t tables) Err() error { return work.Err(t.ctx) }
