package exec

import (
	"context"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/vector"
)

// newJoinPartitions returns partitions for one side of a join, which last until the
// run ends.
func (r *run) newJoinPartitions(n *plan.Join, layout []ir.Column) *partitions {
	memory := r.share(r.workers)
	by := firstPartitioning(memory)
	if n.Lookup || len(n.BuildKeys) == 0 {
		by.fanout = 1
	}
	p := r.newPartitions(n, layout, len(n.BuildKeys), by, memory)
	r.cleanups = append(r.cleanups, p.close)
	return p
}

// joinSpilled divides the probing side as the build side has been. Each pair of
// partitions is then a morsel of the output.
func (r *run) joinSpilled(ctx context.Context, n *plan.Join, build *partitions) (stream, error) {
	side, layout := n.Inputs()[0], keysFirst(n.ProbeKeys, n.Probe)
	in, err := r.buildSieved(ctx, n, build.rows(), func(key int) (*sieve, error) { return build.sieve(r.newWorker(ctx), key) })
	if err != nil {
		return stream{}, err
	}
	in = in.through(rearrange(positions(side.Output(), layout))).through(flatten)
	probe := r.newJoinPartitions(n, layout)
	err = r.drain(ctx, in, r.workersFor(in), func(*worker) (sink, error) { return sink{push: probe.writer().add}, nil })
	if err != nil {
		return stream{}, err
	}
	return stream{build.fanout, func(w *worker, out consumer) (producer, error) {
		p, err := newProber(w, n, layout, out)
		return func(i int) error { return p.joinPartition(build, probe, i) }, err
	}}, probe.finish()
}

// joinPartition joins one pair of partitions, dividing them further if that can
// make the table fit.
func (p *prober) joinPartition(build, probe *partitions, i int) error {
	w, n, part, probes := p.w, p.node, &build.parts[i], probe.parts[i].rows
	if part.rows == 0 && !needsUnmatchedProbes(n) || probes == 0 && !marksTable(n) {
		return nil
	}
	// The limit leaves room for what copies take beyond their values.
	bytes, memory := part.bytes+indexBytesPerRow*part.rows, w.share(w.workers)
	if bytes <= memory-memory/8 || !part.mixed || probes == 0 || build.level == maxLevel {
		return p.joinInPasses(build, i, probe.source(w, i), probes)
	}
	by := build.next(bytes, memory)
	finerBuild, err := build.divide(w, n, i, by, memory)
	defer finerBuild.close()
	if err != nil {
		return err
	}
	finerProbe, err := probe.divide(w, n, i, by, memory)
	defer finerProbe.close()
	for j := 0; j < by.fanout && err == nil; j++ {
		err = p.joinPartition(finerBuild, finerProbe, j)
	}
	return err
}

// joinInPasses makes tables from as much of a partition at a time as fits, and probes
// each with all of so many rows. One pass is enough unless a key has very many rows.
func (p *prober) joinInPasses(build *partitions, i int, probes source, rows int64) error {
	memory := p.w.newAllowance(p.w.workers)
	memory.limit = min(memory.limit, maxTableBytes)
	defer memory.release()
	defer func() { p.table, p.passes = nil, nil }()
	var pieces []tablePiece
	pass := func(last bool) (err error) {
		if p.table, err = newJoinTable(p.w.ctx(), p.node, pieces, 1, memory.limit); err != nil {
			return err
		}
		if p.passes == nil && !last && p.tracksProbes() {
			p.passes = &passes{matched: make([]uint64, rows/64+1)}
		}
		if p.passes != nil {
			p.passes.row, p.passes.last = 0, last
		}
		if err := probes(p.push); err != nil || !marksTable(p.node) {
			return err
		}
		return p.table.pushMarked(p.w, p.node, 0, p.table.rows, p.out)
	}
	err := build.source(p.w, i)(func(b *vector.Batch) error {
		if !memory.charge(tableBytes(b)) && len(pieces) != 0 {
			if err := pass(false); err != nil {
				return err
			}
			p.table, pieces = nil, nil
			memory.release()
			memory.charge(tableBytes(b))
		}
		pieces = append(pieces, tablePiece{Batch: cloneBatch(b)})
		return nil
	})
	if err != nil {
		return err
	}
	return pass(true)
}

// passes remembers which probing rows have matched in the tables so far.
type passes struct {
	matched []uint64
	// row counts the rows of this pass.
	row  int
	last bool
}

// merge takes the flags of the next batch, and adds to them those of earlier passes.
func (p *passes) merge(matched []bool) {
	for i := range matched {
		word, mask := &p.matched[p.row/64], uint64(1)<<(p.row%64)
		if matched[i] = matched[i] || *word&mask != 0; matched[i] {
			*word |= mask
		}
		p.row++
	}
}
