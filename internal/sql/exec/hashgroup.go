package exec

import (
	"context"
	"sync"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/vector"
)

// hashGrouping groups in two steps. Each worker groups its own morsels; then the
// groups are divided by hash, and each division is merged as a morsel of the output.
//
// Once memory is full, a worker begins no more groups, and writes the rows of those
// that it lacks to partitions. These are then the divisions, so that a group's rows
// meet its states again. States never go to disk, and need no stored form.
type hashGrouping struct {
	r      *run
	spec   *groupSpec
	memory *allowance

	mu sync.Mutex
	// idle has those of partial that no worker is using.
	partial, idle []*boundedGroups
	spilled       *partitions
}

// boundedGroups adds groups for as long as its memory lasts.
type boundedGroups struct {
	*groups
	memory *allowance
	// overflow is called once memory is full, for where the rows of other groups go.
	overflow func() *partitionWriter
	writer   *partitionWriter
	unknown  []int32
}

// add takes a flat batch.
func (g *boundedGroups) add(w *worker, b *vector.Batch) error {
	if g.writer == nil {
		err := g.groups.add(w, b)
		if grown := g.growth(); grown > 0 && (!g.memory.charge(grown) || g.charged > maxTableBytes) && len(g.keys) != 0 {
			g.writer = g.overflow()
		}
		return err
	}
	numbers := g.table.find(&g.probe, b.Columns[:len(g.keys)], b.Rows)
	if g.unknown = missing(g.unknown, numbers); len(g.unknown) != 0 {
		if err := g.writer.add(&vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: g.unknown}); err != nil || len(g.unknown) == b.Rows {
			return err
		}
	}
	return g.feed(w, b, numbers, g.unknown)
}

func (r *run) newHashGrouping(spec *groupSpec) *hashGrouping {
	h := &hashGrouping{r: r, spec: spec, memory: r.newAllowance(1)}
	r.cleanups = append(r.cleanups, h.close)
	return h
}

func (h *hashGrouping) close() {
	if h.memory.release(); h.spilled != nil {
		h.spilled.close()
	}
	h.partial, h.idle, h.spilled = nil, nil, nil
}

// lend returns groups that are a worker's own until it stops.
func (h *hashGrouping) lend(w *worker) (g *boundedGroups) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if n := len(h.idle); n > 0 {
		g, h.idle = h.idle[n-1], h.idle[:n-1]
	} else {
		g = &boundedGroups{groups: newGroups(h.spec), memory: h.memory, overflow: h.overflow}
		h.partial = append(h.partial, g)
	}
	w.closers = append(w.closers, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.idle = append(h.idle, g)
	})
	return g
}

func (h *hashGrouping) overflow() *partitionWriter {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.spilled == nil {
		memory := h.r.share(h.r.workers)
		h.spilled = h.spec.newPartitions(h.r, firstPartitioning(memory), memory)
	}
	return h.spilled.writer()
}

func (s *groupSpec) newPartitions(r *run, by partitioning, memory int64) *partitions {
	return r.newPartitions(s.node, s.layout, len(s.keys), by, memory)
}

func (h *hashGrouping) consume(ctx context.Context, in stream) error {
	return h.r.drain(ctx, in.through(flatten), h.r.workersFor(in), func(w *worker) (sink, error) {
		g := h.lend(w)
		return sink{push: func(b *vector.Batch) error { return g.add(w, b) }}, nil
	})
}

// tap groups the columns at some positions of the flat batches that it passes on.
func (h *hashGrouping) tap(at []int) operator {
	return func(w *worker, out consumer) (consumer, error) {
		g := h.lend(w)
		var picked vector.Batch
		return func(b *vector.Batch) error {
			picked.Columns, picked.Rows = pickVectors(picked.Columns[:0], b.Columns, at), b.Rows
			if err := g.add(w, &picked); err != nil {
				return err
			}
			return out(b)
		}, nil
	}
}

func (h *hashGrouping) result(ctx context.Context) (stream, error) {
	total := 0
	for _, g := range h.partial {
		total += g.len()
		g.table.slots = nil
	}
	by := partitioning{fanout: max(1, morselsFor(int64(total)))}
	if h.spilled != nil {
		if err := h.spilled.finish(); err != nil {
			return stream{}, err
		}
		by = h.spilled.partitioning
	} else if len(h.partial) == 1 {
		return h.partial[0].stream(), nil
	}
	starts, rows := make([][]int32, len(h.partial)), make([][]int32, len(h.partial))
	err := work.Parallel(ctx, len(h.partial), func(ctx context.Context, i int) error {
		division := make([]int32, h.partial[i].len())
		for j, hash := range h.partial[i].table.hashes {
			division[j] = by.of(hash)
		}
		starts[i], rows[i] = listByKey(ctx, division, by.fanout)
		return work.Err(ctx)
	})
	return stream{by.fanout, func(w *worker, out consumer) (producer, error) {
		o, scratch := newGroupOutput(w, h.spec.output, out), newVectors(h.spec.keys)
		return func(d int) error {
			merged := newGroups(h.spec)
			merged.table.reserve(total / by.fanout)
			for i, g := range h.partial {
				if err := merged.merge(g.groups, rows[i][starts[i][d]:starts[i][d+1]], scratch); err != nil {
					return err
				}
			}
			if h.spilled == nil {
				return o.push(merged, 0, merged.len())
			}
			return o.pushPartition(merged, h.spilled, d)
		}, nil
	}}, err
}

// pushPartition adds the rows of a partition to some groups and outputs those, and
// then does the same for the rows that found no room.
func (o *groupOutput) pushPartition(seed *groups, from *partitions, i int) error {
	w, spec := o.w, seed.spec
	var finer *partitions
	g := &boundedGroups{groups: seed, memory: w.newAllowance(w.workers)}
	memory := g.memory
	g.overflow = func() *partitionWriter {
		if from.level == maxLevel {
			return nil
		}
		part := &from.parts[i]
		finer = spec.newPartitions(w.run, from.next(part.rows*int64(g.charged/g.len()), memory.limit), memory.limit)
		return finer.writer()
	}
	defer func() {
		if memory.release(); finer != nil {
			finer.close()
		}
	}()
	if err := from.source(w, i)(func(b *vector.Batch) error { return g.add(w, b) }); err != nil {
		return err
	}
	if err := o.push(g.groups, 0, g.len()); err != nil || finer == nil {
		return err
	}
	// The callers still point to the groups, which must not outlive their allowance.
	*seed = groups{}
	memory.release()
	err := finer.finish()
	for j := 0; j < finer.fanout && err == nil; j++ {
		err = o.pushPartition(newGroups(spec), finer, j)
	}
	return err
}
