package exec

import (
	"context"

	"github.com/barge/barge/vector"
)

// orderedGrouping serves aggregates that take their rows in order. Their states cannot
// be merged and grow with every row, so it would not help to stop beginning groups.
// It keeps a copy of its input instead. If memory fills, it drops the groups and
// divides all the rows into partitions, each of which is then grouped by itself.
type orderedGrouping struct {
	r      *run
	spec   *groupSpec
	memory *allowance
	// by has no fanout if the rows cannot be divided.
	by partitioning

	groups *groups
	copies []*vector.Batch
	// writer is set, and the groups are gone, once memory has been full.
	writer  *partitionWriter
	spilled *partitions
}

func (r *run) newOrderedGrouping(spec *groupSpec) *orderedGrouping {
	o := &orderedGrouping{r: r, spec: spec, memory: r.newAllowance(1), groups: newGroups(spec)}
	if len(spec.keys) != 0 {
		o.by = firstPartitioning(o.memory.limit)
	}
	r.cleanups = append(r.cleanups, o.close)
	return o
}

func (o *orderedGrouping) dropGroups() {
	if o.groups != nil {
		o.groups.close()
	}
	o.groups, o.copies = nil, nil
	o.memory.release()
}

func (o *orderedGrouping) close() {
	if o.dropGroups(); o.spilled != nil {
		o.spilled.close()
	}
}

func (o *orderedGrouping) consume(ctx context.Context, in stream) error {
	return o.r.drain(ctx, o.r.inOrder(in), 1, func(w *worker) (sink, error) {
		return sink{push: func(b *vector.Batch) error { return o.add(w, b) }}, nil
	})
}

func (o *orderedGrouping) add(w *worker, b *vector.Batch) error {
	if o.writer != nil {
		return o.writer.add(b)
	}
	if err := o.groups.add(w, b); err != nil || o.by.fanout == 0 {
		return err
	}
	// The states are taken to need as much as the copies do.
	if o.copies = append(o.copies, cloneBatch(b)); o.memory.charge(2*copySize(b) + o.groups.growth()) {
		return nil
	}
	o.spilled = o.spec.newPartitions(o.r, o.by, o.memory.limit)
	o.writer = o.spilled.writer()
	defer o.dropGroups()
	for _, b := range o.copies {
		if err := o.writer.add(b); err != nil {
			return err
		}
	}
	return nil
}

func (o *orderedGrouping) finish(w *worker) error {
	if o.spilled != nil {
		return o.spilled.finish()
	}
	o.copies = nil
	return o.groups.finish(w)
}

func (o *orderedGrouping) result(ctx context.Context) (stream, error) {
	if err := o.finish(o.r.newWorker(ctx)); err != nil {
		return stream{}, err
	}
	if o.spilled == nil {
		return o.groups.stream(), nil
	}
	return stream{o.by.fanout, func(w *worker, out consumer) (producer, error) {
		output := newGroupOutput(w, o.spec.output, out)
		return func(i int) error { return o.pushPartition(output, i) }, nil
	}}, nil
}

func (o *orderedGrouping) pushPartition(output *groupOutput, i int) error {
	w, part := output.w, &o.spilled.parts[i]
	if part.rows == 0 {
		return nil
	}
	inner := &orderedGrouping{r: o.r, spec: o.spec, memory: w.newAllowance(w.workers), groups: newGroups(o.spec)}
	defer inner.close()
	// A batch or so is not worth dividing, however little memory there is.
	if part.mixed && len(part.pieces) > 1 && o.by.level < maxLevel {
		inner.by = o.by.next(2*part.bytes, inner.memory.limit)
	}
	if err := o.spilled.source(w, i)(func(b *vector.Batch) error { return inner.add(w, b) }); err != nil {
		return err
	}
	err := inner.finish(w)
	if err == nil && inner.spilled == nil {
		return output.push(inner.groups, 0, inner.groups.len())
	}
	for j := 0; j < inner.by.fanout && err == nil; j++ {
		err = inner.pushPartition(output, j)
	}
	return err
}
