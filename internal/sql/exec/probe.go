package exec

import (
	"slices"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/vector"
)

// prober is one worker's side of a join. It turns a batch into candidates, which are
// pairs of row numbers, tests the residual on just the columns that it reads, and
// only then fetches the columns of the output.
type prober struct {
	w     *worker
	node  *plan.Join
	table *joinTable
	out   consumer
	// passes is set while the table is one of several that the same rows probe.
	passes *passes

	keyAt   []int
	keys    []*vector.Vector
	scratch []vector.Vector
	lookup  keyProbe

	// batch is the one being probed. matched has a flag for each of its rows, if the
	// join tracks them.
	batch   *vector.Batch
	matched []bool
	// candidates await the residual, and accepted have passed it.
	candidates, accepted pairs
	// open lists the rows that have candidates left.
	open []openRow

	// test applies the residual to tested, and is nil if there is none.
	test           consumer
	tested, output pairColumns
	aligned        []int32
}

// pairs lists rows of a batch, in an order that never falls, with rows of a table.
type pairs struct{ probe, build []int32 }

// openRow is a row of a batch with its candidates in joinIndex.rows.
type openRow struct{ row, next, end int32 }

// pairColumns makes batches of some columns from each side.
type pairColumns struct {
	probeAt, buildAt []int
	own              []*vector.Vector
	batch            vector.Batch
}

func newPairColumns(n *plan.Join, layout, probe, build []ir.Column) pairColumns {
	return pairColumns{probeAt: positions(layout, probe), buildAt: positions(n.Build, build), own: newVectors(slices.Concat(probe, build))}
}

// gather copies both sides, with a row for each pair.
func (c *pairColumns) gather(b *vector.Batch, t *joinTable, rows pairs) (*vector.Batch, error) {
	c.gatherBuild(t, rows.build)
	c.batch = vector.Batch{Columns: append(c.batch.Columns[:0], c.own...), Rows: len(rows.probe)}
	return &c.batch, gatherRows(c.own, b, c.probeAt, rows.probe)
}

func (c *pairColumns) gatherBuild(t *joinTable, rows []int32) {
	for i, at := range c.buildAt {
		c.own[len(c.probeAt)+i].Gather(t.columns[at], rows)
	}
}

// beside selects some rows of b, whose columns stay in their stored form. The build
// columns must have been given a value for each of b's rows.
func (c *pairColumns) beside(b *vector.Batch, rows []int32) *vector.Batch {
	if len(rows) == b.Rows {
		rows = nil
	}
	columns := append(pickVectors(c.batch.Columns[:0], b.Columns, c.probeAt), c.own[len(c.probeAt):]...)
	c.batch = vector.Batch{Columns: columns, Rows: b.Rows, Sel: rows}
	return &c.batch
}

// newProber returns a prober, still without a table, for batches of some layout.
func newProber(w *worker, n *plan.Join, layout []ir.Column, out consumer) (p *prober, err error) {
	p = &prober{
		w: w, node: n, out: out, keyAt: positions(layout, n.ProbeKeys),
		keys: make([]*vector.Vector, len(n.ProbeKeys)), scratch: make([]vector.Vector, len(n.ProbeKeys)),
	}
	if n.Match == plan.Pairs {
		p.output = newPairColumns(n, layout, n.Probe, n.Build)
	} else {
		p.output = newPairColumns(n, layout, n.Probe, nil)
	}
	if len(n.Residual) != 0 {
		probe, build := mentioned(n.Probe, n.Residual), mentioned(n.Build, n.Residual)
		p.tested = newPairColumns(n, layout, probe, build)
		p.test, err = filter(n.Residual, slices.Concat(probe, build))(w, p.acceptTested)
	}
	return p, err
}

// mentioned returns the columns that exprs refer to.
func mentioned(columns []ir.Column, exprs []ir.Expr) []ir.Column {
	used := plan.Columns{}
	for _, e := range exprs {
		ir.Contains(e, func(e ir.Expr) bool {
			if ref, ok := e.(*ir.Ref); ok {
				used[ref.Column.ID] = true
			}
			return false
		})
	}
	return slices.DeleteFunc(slices.Clone(columns), func(c ir.Column) bool { return !used[c.ID] })
}

// seeksAny reports whether one match settles a probing row.
func (p *prober) seeksAny() bool { return p.node.Match == plan.Semi || p.node.Match == plan.Anti }

func (p *prober) tracksProbes() bool { return p.node.KeepProbe || p.seeksAny() }

func (p *prober) push(b *vector.Batch) error {
	if err := p.loadKeys(b); err != nil {
		return err
	}
	return p.probe(b)
}

func (p *prober) loadKeys(b *vector.Batch) (err error) {
	for i := 0; i < len(p.keyAt) && err == nil; i++ {
		p.keys[i], err = vector.Values(b.Columns[p.keyAt[i]], b.Sel, &p.scratch[i])
	}
	return err
}

// probe joins a batch whose keys have been loaded.
func (p *prober) probe(b *vector.Batch) error {
	if p.batch = b; p.tracksProbes() {
		p.matched = mem.Resize(p.matched, b.Rows)
		clear(p.matched)
	}
	if p.table.rows != 0 {
		if err := p.match(b.Selection(), p.table.index.find(&p.lookup, p.keys, b.Len())); err != nil {
			return err
		}
	}
	if p.passes != nil {
		if p.passes.merge(p.matched); !p.passes.last {
			return nil
		}
	}
	if !p.tracksProbes() {
		return nil
	}
	return p.pushTracked()
}

// match goes through the candidates of some rows, given the numbers of their keys.
func (p *prober) match(rows, numbers []int32) error {
	switch {
	case p.seeksAny() && p.test == nil:
		for i, k := range numbers {
			p.matched[rows[i]] = k >= 0
		}
		return nil
	case p.table.index.starts == nil:
		return p.matchUnique(rows, numbers)
	}
	x := &p.table.index
	// Without a residual the rows of a key are marked together, so the first tells.
	marksWhole := p.node.Match != plan.Pairs && p.test == nil
	p.open = p.open[:0]
	for i, k := range numbers {
		if k >= 0 && (!marksWhole || !p.table.isMarked(x.rows[x.starts[k]])) {
			p.open = append(p.open, openRow{rows[i], x.starts[k], x.starts[k+1]})
			if marksWhole {
				p.table.mark(x.rows[x.starts[k]])
			}
		}
	}
	if !p.seeksAny() {
		return p.round(maxCollectedRows)
	}
	// Most rows are settled by their first candidate, and the others try ever more.
	for step := int32(1); len(p.open) != 0; step = min(4*step, vector.MaxRows) {
		if err := p.round(step); err != nil {
			return err
		}
		p.open = slices.DeleteFunc(p.open, func(o openRow) bool { return o.next == o.end || p.matched[o.row] })
	}
	return nil
}

func (p *prober) matchUnique(rows, numbers []int32) error {
	probe, build, n := mem.Resize(p.candidates.probe, len(rows)), mem.Resize(p.candidates.build, len(rows)), 0
	for i, k := range numbers {
		probe[n], build[n] = rows[i], k
		n += int(uint32(^k) >> 31)
	}
	if at := p.table.index.rows; at != nil {
		for i, k := range build[:n] {
			build[i] = at[k]
		}
	}
	p.candidates = pairs{probe[:n], build[:n]}
	return p.flush()
}

// round tries up to step more candidates of each open row.
func (p *prober) round(step int32) error {
	c, listed := &p.candidates, p.table.index.rows
	skipsMarked := p.node.Match == plan.BuildSemi || p.node.Match == plan.BuildAnti
	for i := range p.open {
		o := &p.open[i]
		end := o.next + min(step, o.end-o.next)
		for _, row := range listed[o.next:end] {
			if skipsMarked && p.table.isMarked(row) {
				continue
			}
			if len(c.probe) == vector.MaxRows {
				if err := p.flush(); err != nil {
					return err
				}
			}
			c.probe, c.build = append(c.probe, o.row), append(c.build, row)
		}
		if end-o.next > vector.MaxRows {
			// All of a long list may have been skipped, with no flush to notice.
			if err := p.w.cancelled(); err != nil {
				return err
			}
		}
		o.next = end
	}
	return p.flush()
}

func (p *prober) flush() error {
	c := &p.candidates
	if len(c.probe) == 0 {
		return nil
	}
	defer func() { c.probe, c.build = c.probe[:0], c.build[:0] }()
	if err := p.w.cancelled(); err != nil {
		return err
	}
	if p.test == nil {
		return p.accept(*c)
	}
	b, err := p.tested.gather(p.batch, p.table, *c)
	if err != nil {
		return err
	}
	return pushBounded(b, p.test)
}

func (p *prober) acceptTested(b *vector.Batch) error {
	if b.Sel == nil {
		return p.accept(p.candidates)
	}
	p.accepted = pairs{mem.Resize(p.accepted.probe, len(b.Sel)), mem.Resize(p.accepted.build, len(b.Sel))}
	for i, at := range b.Sel {
		p.accepted.probe[i], p.accepted.build[i] = p.candidates.probe[at], p.candidates.build[at]
	}
	return p.accept(p.accepted)
}

// accept takes pairs that match.
func (p *prober) accept(rows pairs) error {
	if p.tracksProbes() {
		for _, row := range rows.probe {
			p.matched[row] = true
		}
	}
	if p.table.matched != nil {
		for _, row := range rows.build {
			p.table.mark(row)
		}
	}
	if p.node.Match != plan.Pairs {
		return nil
	}
	// Leaving the probing rows where they are costs a build value for each row of the
	// batch, matched or not, so a few are better copied.
	b := p.batch
	if sparse := 4*len(rows.probe) < b.Rows && len(p.output.buildAt) != 0; sparse || p.repeats(rows.probe) {
		result, err := p.output.gather(b, p.table, rows)
		if err != nil {
			return err
		}
		return pushBounded(result, p.out)
	}
	if len(rows.probe) < b.Rows && len(p.output.buildAt) != 0 {
		p.aligned = mem.Resize(p.aligned, b.Rows)
		clear(p.aligned)
		for i, row := range rows.probe {
			p.aligned[row] = rows.build[i]
		}
		rows.build = p.aligned
	}
	p.output.gatherBuild(p.table, rows.build)
	return p.out(p.output.beside(b, rows.probe))
}

// repeats reports whether a probing row has more than one of some pairs.
func (p *prober) repeats(rows []int32) bool {
	for i := 1; i < len(rows) && p.table.index.starts != nil; i++ {
		if rows[i] == rows[i-1] {
			return true
		}
	}
	return false
}

// pushTracked outputs the probing rows that the join wants for having found a match,
// or none.
func (p *prober) pushTracked() error {
	b, wanted := p.batch, p.node.Match == plan.Semi
	p.aligned = mem.Resize(p.aligned, b.Len())
	n := 0
	for _, row := range b.Selection() {
		p.aligned[n] = row
		n += int(bit(p.matched[row] == wanted))
	}
	if n == 0 {
		return nil
	}
	for _, v := range p.output.own[len(p.output.probeAt):] {
		setAllNull(v, v.Type, b.Rows)
	}
	return p.out(p.output.beside(b, p.aligned[:n]))
}
