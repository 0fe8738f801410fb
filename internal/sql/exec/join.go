package exec

import (
	"context"

	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/vector"
)

// needsUnmatchedProbes reports whether a probing row without a match is output.
func needsUnmatchedProbes(n *plan.Join) bool { return n.KeepProbe || n.Match == plan.Anti }

// marksTable reports whether rows of the table are output once probing is over.
func marksTable(n *plan.Join) bool {
	return n.KeepBuild || n.Match == plan.BuildSemi || n.Match == plan.BuildAnti
}

func (r *run) join(ctx context.Context, n *plan.Join) (stream, error) {
	if n.Lookup {
		in, err := r.build(ctx, n.Inputs()[0])
		return in.through(lookUp(n)), err
	}
	t, spilled, err := r.buildJoinTable(ctx, n)
	switch {
	case err != nil:
		return stream{}, err
	case spilled != nil:
		return r.joinSpilled(ctx, n, spilled)
	case t.rows == 0 && !needsUnmatchedProbes(n):
		return stream{0, func(*worker, consumer) (producer, error) { return nil, nil }}, nil
	}
	in, err := r.buildSieved(ctx, n, int64(t.rows), t.sieve)
	if err != nil {
		return stream{}, err
	}
	probe := in.through(func(w *worker, out consumer) (consumer, error) {
		p, err := newProber(w, n, n.Inputs()[0].Output(), out)
		p.table = t
		return p.push, err
	})
	if !marksTable(n) {
		return probe, nil
	}
	// The table's own rows are further morsels, which wait for all the others.
	var probed turnstile
	return stream{probe.morsels + morselsFor(int64(t.rows)), func(w *worker, out consumer) (producer, error) {
		produce, err := probe.open(w, out)
		return func(morsel int) error {
			if morsel < probe.morsels {
				if err := produce(morsel); err != nil {
					return err
				}
				probed.advance()
				return nil
			}
			if err := probed.await(w.ctx(), probe.morsels); err != nil {
				return err
			}
			from := (morsel - probe.morsels) * morselRows
			return t.pushMarked(w, n, from, min(t.rows, from+morselRows), out)
		}, err
	}}, nil
}

// lookUp builds a table for each batch, from the rows that have its keys.
func lookUp(n *plan.Join) operator {
	return func(w *worker, out consumer) (consumer, error) {
		p, err := newProber(w, n, n.Inputs()[0].Output(), out)
		return func(b *vector.Batch) error {
			if err := p.loadKeys(b); err != nil {
				return err
			}
			lookup := w.child(w.ctx(), nil)
			lookup.workers, lookup.joinKeys = 1, p.keys
			defer lookup.close()
			t, spilled, err := lookup.buildJoinTable(w.ctx(), n)
			if err != nil {
				return err
			}
			if spilled != nil {
				return p.joinInPasses(spilled, 0, func(out consumer) error { return out(b) }, int64(b.Rows))
			}
			p.table = t
			return p.probe(b)
		}, err
	}
}
