package command

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

func (x *execution) copyFrom(ctx context.Context, s *ir.Copy) (rows int64, err error) {
	if err := x.checkWritable("COPY FROM", s.Relation); err != nil {
		return 0, err
	}
	if s.OnError == ir.SkipBadRows {
		if x.skipped, err = x.startSkipping(ctx, s); err != nil {
			return 0, err
		}
		defer x.skipped.close()
	}
	err = x.triggering(ctx, s.Relation, catalog.OnInsert, nil, func() (err error) {
		if rows, err = x.copyIn(ctx, s); err != nil {
			return err
		}
		// So far the count has included the rows that triggers have passed over.
		if x.copied.Processed.Store(rows); x.skipped == nil {
			return nil
		}
		return x.skipped.finish(ctx)
	})
	return rows, err
}

func (x *execution) readRows(ctx context.Context, s *ir.Copy, files ...format.File) (int64, error) {
	// FREEZE only checks: a load into the transaction's own empty table is frozen unasked, if it can be.
	if s.Freeze && !x.Txn.IsNew(s.Relation) {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState,
			"cannot perform COPY FREEZE because the table was not created or truncated in the current subtransaction")
	}
	l := x.newCopyLoad(ctx, s)
	if x.skipped != nil {
		x.skipped.attach(l, len(files) > 1)
	}
	parts := make([]copyPart, l.reader.Workers)
	defer func() {
		for i := range parts {
			parts[i].maker.close()
		}
	}()
	l.reader.Placed = l.duplicate.place
	rows, err := x.insert(ctx, s.Relation, l.env, engine.InsertOptions{Sifts: s.RejectTable != ""}, func(w tableam.Writer) error {
		l.reader.Part = func(worker, n int) format.Part { return parts[worker].open(l, w.Part(n), n) }
		_, err := l.reader.Read(ctx, files...)
		return err
	})
	return rows, l.duplicate.locate(err, &l.reader, len(files) > 1)
}

// A copyLoad is what the workers of one COPY FROM share.
type copyLoad struct {
	*ir.Copy
	x      *execution
	env    *exec.Env
	reader format.Reader
	// ctx lasts as long as the load, unlike that of a piece.
	ctx       context.Context
	turns     turnstile
	duplicate duplicateLine

	// domains has the checks of the fields, and defaults what gives columns their defaults,
	// in the order of evaluation. where is nil if all rows are kept.
	domains, defaults []*copyExpr
	where             *copyExpr
	// expressions counts all of those.
	expressions int
	// interleaved says that defaults may depend on each other's effects. drawsAlways says that
	// an unlisted one has effects, and PostgreSQL has those for skipped rows too.
	interleaved, drawsAlways bool
}

// A copyExpr is an expression of a load.
type copyExpr struct {
	plan *plan.Plan
	// number is its place among a worker's evaluators, and column its place in ir.Copy.Defaults.
	number, column int
	// ordered says that it uses the session, so that rows must come in the order of the input.
	ordered bool
	// single says that it must not be tried again after an error, and so takes a row at a time.
	single bool
}

func (x *execution) newCopyLoad(ctx context.Context, s *ir.Copy) *copyLoad {
	l := &copyLoad{Copy: s, x: x, env: x.env(ctx), ctx: ctx}
	l.reader = format.Reader{Layout: x.copyLayout(ctx, s), Table: s.Relation.Name, Workers: l.env.Workers, Memory: x.Memory()}
	alone := l.env.RowByRow || namesObjects(s)
	for i, e := range s.Domains {
		if e != nil {
			check := l.prepare(e, s.Fields, i)
			l.domains, alone = append(l.domains, check), alone || check.ordered
		}
	}
	// all has the expressions whose effects may meet, and certain those that every row needs.
	var all, certain []ir.Expr
	for i, e := range s.Defaults {
		if e == nil {
			continue
		}
		d := l.prepare(e, nil, i)
		if l.defaults, all = append(l.defaults, d), append(all, e); i >= len(s.Columns) && d.ordered {
			certain, alone, l.drawsAlways = append(certain, e), true, l.drawsAlways || d.plan.Volatile
		}
	}
	if s.Where != nil {
		l.where = l.prepare(s.Where, s.Row, 0)
		all, certain, alone = append(all, s.Where), append(certain, s.Where), alone || l.where.ordered
	}
	interleaves := func(exprs []ir.Expr) bool {
		return len(exprs) > 0 && plan.Exprs(exprs, s.Row, x.estimator(ctx)).Draws == plan.InterleavedDraws
	}
	if l.interleaved = interleaves(all); l.env.RowByRow || l.interleaved && interleaves(certain) {
		l.reader.BatchRows = 1
	}
	if alone {
		l.reader.Workers, l.reader.ReadAhead = 1, l.env.Workers > 1 && !namesObjects(s)
	}
	return l
}

func (l *copyLoad) prepare(e ir.Expr, input []ir.Column, column int) *copyExpr {
	p := plan.Exprs([]ir.Expr{e}, input, l.x.estimator(l.ctx))
	seeded := p.Volatile && l.env.Context.Seeded()
	// A sequence by itself does not fail on a row, and is worth drawing from in bulk.
	single := seeded || p.Serial && ir.Contains(e, func(e ir.Expr) bool {
		_, constrains := e.(*ir.Constrain)
		return !ir.Draws(e) && ir.IsSerial(e) || constrains && p.Volatile
	})
	l.expressions++
	return &copyExpr{plan: p, number: l.expressions - 1, column: column, ordered: p.Serial || seeded, single: single}
}

// exclusively calls f, which uses the session, while no other worker does.
func (l *copyLoad) exclusively(f func() error) error {
	if l.reader.Workers == 1 {
		return f()
	}
	return l.x.writing.Exclusively(f)
}
