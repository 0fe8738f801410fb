package exec

import (
	"context"
	"errors"
	"math"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// window evaluates a LIMIT and an OFFSET. No limit is math.MaxInt64.
func (r *run) window(ctx context.Context, w plan.Window) (limit, offset int64, err error) {
	value := func(e ir.Expr, absent int64, clause string, code pgerr.Code) (int64, error) {
		if e == nil {
			return absent, nil
		}
		v, err := r.newWorker(ctx).compiler(nil).evaluate(e, unit())
		switch {
		case err != nil:
			return 0, err
		case v.IsNull(0):
			return absent, nil
		case v.Words[0] < 0:
			return 0, pgerr.New(code, "%s must not be negative", clause)
		}
		return v.Words[0], nil
	}
	if offset, err = value(w.Offset, 0, "OFFSET", pgerr.InvalidRowCountInResultOffsetClause); err != nil {
		return 0, 0, err
	}
	limit, err = value(w.Limit, math.MaxInt64, "LIMIT", pgerr.InvalidRowCountInLimitClause)
	return limit, offset, err
}

// limit reads its input on one worker, so that it computes little more than it
// keeps.
func (r *run) limit(ctx context.Context, n *plan.Limit) (stream, error) {
	limit, offset, err := r.window(ctx, n.Window)
	if err != nil {
		return stream{}, err
	}
	if limit == 0 {
		return stream{0, func(*worker, consumer) (producer, error) { return nil, nil }}, nil
	}
	in, err := r.build(ctx, n.Inputs()[0])
	if err != nil || limit == math.MaxInt64 && offset == 0 {
		return in, err
	}
	// Each limit has its own signal, so that an inner one does not take an outer one's.
	errFull := errors.New("limit reached")
	return stream{1, func(w *worker, out consumer) (producer, error) {
		var kept vector.Batch
		produce, err := serial(in).open(w, func(b *vector.Batch) error {
			rows := b.Selection()
			skip := min(offset, int64(len(rows)))
			take := min(limit, int64(len(rows))-skip)
			offset, limit = offset-skip, limit-take
			if take == 0 {
				return nil
			}
			if kept = *b; int(take) < len(rows) {
				kept.Sel = rows[skip : skip+take]
			}
			if err := out(&kept); err != nil || limit > 0 {
				return err
			}
			return errFull
		})
		return endingAt(errFull, produce), err
	}}, nil
}

// endingAt takes a limit's signal for the end of a serial stream, rather than for a failure.
func endingAt(errFull error, produce producer) producer {
	return func(int) error {
		if err := produce(0); !errors.Is(err, errFull) {
			return err
		}
		return nil
	}
}

// tiedLimit is limit for WITH TIES.
func (r *run) tiedLimit(ctx context.Context, n *plan.TiedLimit) (stream, error) {
	limit, offset, err := r.window(ctx, n.Window)
	if err != nil || limit == 0 {
		return replay(nil), err
	}
	in, err := r.build(ctx, n.Inputs()[0])
	if err != nil {
		return stream{}, err
	}
	errFull := errors.New("limit reached")
	return stream{1, func(w *worker, out consumer) (producer, error) {
		last := newKeyRow(n.Output(), n.Keys)
		produce, err := serial(in.through(flatten)).open(w, func(b *vector.Batch) error {
			skip := min(offset, int64(b.Rows))
			take := min(limit, int64(b.Rows)-skip)
			offset, limit = offset-skip, limit-take
			end := int(skip + take)
			if limit == 0 {
				if take > 0 {
					last.set(b, end-1)
				}
				end = last.runEnd(b, end)
			}
			if end > int(skip) {
				if err := out(&vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: vector.Range(int(skip), end)}); err != nil {
					return err
				}
			}
			if end < b.Rows {
				return errFull
			}
			return nil
		})
		return endingAt(errFull, produce), err
	}}, nil
}
