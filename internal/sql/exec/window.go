package exec

import (
	"context"
	"errors"
	"slices"

	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/vector"
)

// windowAgg computes each window in a stage of its own. Every morsel holds whole
// partitions, so workers share nothing.
func (r *run) windowAgg(ctx context.Context, n *plan.WindowAgg) (stream, error) {
	in, err := r.partitioned(ctx, n)
	if err != nil {
		return stream{}, err
	}
	offsets := make([]frameOffsets, len(n.Windows))
	for i, spec := range n.Windows {
		if offsets[i], err = r.frameOffsets(ctx, spec.Frame); err != nil {
			return stream{}, err
		}
	}
	return stream{in.morsels, func(w *worker, out consumer) (producer, error) {
		stages, layout := make([]*windowStage, len(n.Windows)), n.Output()
		for i, spec := range slices.Backward(n.Windows) {
			layout = layout[:len(layout)-len(spec.Calls)]
			stages[i] = newWindowStage(w, n, spec, layout, offsets[i], out)
			out = stages[i].push
		}
		produce, err := in.open(w, out)
		return func(morsel int) error {
			err := produce(morsel)
			for i := 0; i < len(stages) && err == nil; i++ {
				err = stages[i].finish()
			}
			return err
		}, err
	}}, nil
}

// partitioned returns the node's input as flat batches, in morsels that split no partition.
func (r *run) partitioned(ctx context.Context, n *plan.WindowAgg) (stream, error) {
	input := n.Inputs()[0]
	in, err := r.buildNode(ctx, input)
	switch {
	case err != nil:
		return in, err
	case len(n.Split) == 0:
		return r.inOrder(r.observed(input, in)), nil
	case r.workersFor(in) == 1:
		return serial(r.observed(input, in)), nil
	}
	return r.observed(input, stream{in.morsels, func(w *worker, out consumer) (producer, error) {
		a := &aligner{key: newKeyRow(input.Output(), n.Split), morsels: in.morsels, out: out}
		var err error
		a.read, err = in.open(w, a.push)
		return a.produce, err
	}}), nil
}

// aligner moves the boundaries between the morsels of a sort, which can be read more than
// once and are never empty, to where a key changes. The rows with the first key of a
// morsel go to the latest one before it that starts with another key, or to the first.
type aligner struct {
	key     *keyRow
	read    producer
	morsels int
	out     consumer
	slicer
	// skipping is set until the key has changed from the morsel's first.
	skipping bool
	// beyond is set past the morsel's end, and crossing until a row has been read there.
	beyond, crossing bool
}

var errAligned = errors.New("partition has ended")

func (a *aligner) produce(morsel int) error {
	a.key.known, a.skipping, a.beyond = false, morsel > 0, false
	err := a.read(morsel)
	a.beyond, a.crossing = true, true
	for next := morsel + 1; next < a.morsels && err == nil; next++ {
		err = a.read(next)
	}
	if errors.Is(err, errAligned) {
		return nil
	}
	return err
}

func (a *aligner) push(b *vector.Batch) error {
	from, to := 0, b.Rows
	switch {
	case a.beyond:
		if a.crossing {
			if a.skipping && a.key.matches(b, 0) {
				return errAligned
			}
			a.key.set(b, 0)
			a.crossing = false
		}
		to = a.key.runEnd(b, 0)
	case a.skipping:
		if !a.key.known {
			a.key.set(b, 0)
		}
		from = a.key.runEnd(b, 0)
		a.skipping = from == b.Rows
	}
	if from < to {
		if err := a.out(a.slice(b, from, to)); err != nil {
			return err
		}
	}
	if to < b.Rows {
		return errAligned
	}
	return nil
}
