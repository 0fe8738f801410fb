package command

import (
	"context"
	"errors"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

func (x *execution) copyFrom(ctx context.Context, s *ir.Copy) (rows int64, err error) {
	if err := x.checkWritable("COPY FROM", s.Relation); err != nil {
		return 0, err
	}
	err = x.triggering(ctx, s.Relation, catalog.OnInsert, nil, func() (err error) {
		rows, err = x.copyIn(ctx, s)
		return err
	})
	return rows, err
}

func (x *execution) readRows(ctx context.Context, s *ir.Copy, files ...format.File) (int64, error) {
	// FREEZE only checks: a load into the transaction's own empty table is always frozen.
	if s.Freeze && !x.Txn.IsNew(s.Relation) {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState,
			"cannot perform COPY FREEZE because the table was not created or truncated in the current subtransaction")
	}
	env, defaults := x.env(ctx), plan.Exprs(s.Defaults, s.Fields, x.estimator(ctx))
	var where *plan.Plan
	if s.Where != nil {
		where = plan.Exprs([]ir.Expr{s.Where}, s.Row, x.estimator(ctx))
	}
	r := format.Reader{Layout: x.copyLayout(ctx, s), Table: s.Relation.Name, Workers: env.Workers}
	if defaults.Serial || where != nil && where.Serial || env.RowByRow || slices.ContainsFunc(s.Columns, readsCatalog) {
		r.Workers = 1
	}
	if env.RowByRow || defaults.Draws == plan.InterleavedDraws {
		r.BatchRows = 1
	}
	parts := make([]copyPart, r.Workers)
	for i := range parts {
		evaluator, err := exec.NewEvaluator(ctx, env, defaults)
		if err != nil {
			return 0, err
		}
		defer evaluator.Close()
		parts[i] = copyPart{sources: s.Sources, defaults: evaluator}
		if where != nil {
			if parts[i].where, err = exec.NewEvaluator(ctx, env, where); err != nil {
				return 0, err
			}
			defer parts[i].where.Close()
		}
	}
	return x.insert(ctx, s.Relation, env, false, func(w tableam.Writer) error {
		r.Part = func(worker, n int) format.Part {
			parts[worker].Part = w.Part(n)
			return &parts[worker]
		}
		_, err := r.Read(ctx, files...)
		return err
	})
}

func readsCatalog(c format.Column) bool { return ir.NamesObject(c.Type) }

// copyPart turns the fields that one worker has read into rows of the table.
type copyPart struct {
	tableam.Part
	sources  []int
	defaults *exec.Evaluator
	// where is nil if all rows are kept.
	where *exec.Evaluator
	kept  []int32
	batch vector.Batch
}

func (p *copyPart) Append(ctx context.Context, rows *format.Rows) error {
	err := p.store(ctx, &rows.Batch)
	if e, ok := errors.AsType[*table.RowError](err); ok {
		return rows.Refuse(e.Row, nil, format.FileFault, err)
	}
	return err
}

func (p *copyPart) store(ctx context.Context, fields *vector.Batch) error {
	defaults, err := p.defaults.Apply(fields)
	// Halving also finds the line that breaks the rules of a domain.
	broken := pgerr.CodeOf(err) == pgerr.CheckViolation || pgerr.CodeOf(err) == pgerr.NotNullViolation
	switch {
	case fields.Rows > 1 && (broken || errors.Is(err, vector.ErrTooLarge)):
		return p.appendHalves(ctx, fields)
	case broken:
		return &table.RowError{Err: err}
	case err != nil:
		return err
	}
	p.batch = vector.Batch{Rows: fields.Rows, Columns: p.batch.Columns[:0]}
	for _, source := range p.sources {
		if source < len(fields.Columns) {
			p.batch.Columns = append(p.batch.Columns, fields.Columns[source])
		} else {
			p.batch.Columns = append(p.batch.Columns, defaults[source-len(fields.Columns)])
		}
	}
	if p.where != nil {
		if err := p.filter(); err != nil || len(p.kept) == 0 {
			return err
		}
	}
	return p.Part.Append(ctx, &p.batch)
}

// filter selects the rows of the batch that meet the condition.
func (p *copyPart) filter() error {
	results, err := p.where.Apply(&p.batch)
	if err != nil {
		return err
	}
	p.kept = p.kept[:0]
	for row, word := range results[0].Words {
		if word != 0 && !results[0].IsNull(row) {
			p.kept = append(p.kept, int32(row))
		}
	}
	p.batch.Sel = p.kept
	return nil
}

func (p *copyPart) appendHalves(ctx context.Context, fields *vector.Batch) error {
	middle := fields.Rows / 2
	for _, bounds := range [...][2]int{{0, middle}, {middle, fields.Rows}} {
		half := vector.Batch{Rows: bounds[1] - bounds[0]}
		for _, v := range fields.Columns {
			slice := new(vector.Vector)
			slice.Slice(v, bounds[0], bounds[1])
			half.Columns = append(half.Columns, slice)
		}
		if err := p.store(ctx, &half); err != nil {
			if e, ok := errors.AsType[*table.RowError](err); ok {
				e.Row += bounds[0]
			}
			return err
		}
	}
	return nil
}
