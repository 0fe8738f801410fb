package exec

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/vector"
)

// joinTable is the build side of a join, with its rows listed by key.
type joinTable struct {
	keys    *keyTable
	columns []*vector.Vector
	// The rows with key k are rows[starts[k]:starts[k+1]], in input order.
	starts, rows []int32
	// matched is kept only when unmatched rows are output.
	matched []atomic.Bool
}

func (r *run) join(ctx context.Context, n *plan.Join) (stream, error) {
	var t *joinTable
	if !n.Lookup {
		var err error
		if t, err = r.buildJoinTable(ctx, n); err != nil {
			return stream{}, err
		}
	}
	in, err := r.build(ctx, n.Inputs()[0])
	if err != nil {
		return stream{}, err
	}
	probe := in.through(func(w *worker, out consumer) (consumer, error) { return newProber(w, n, t, out) })
	if !n.KeepBuild {
		return probe, nil
	}
	// The unmatched rows are one more morsel, which waits for all the others.
	t.matched = make([]atomic.Bool, len(t.rows))
	var probed turnstile
	return stream{probe.morsels + 1, func(w *worker, out consumer) (producer, error) {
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
			return t.pushUnmatched(w, n, out)
		}, err
	}}, nil
}

func (r *run) buildJoinTable(ctx context.Context, n *plan.Join) (*joinTable, error) {
	side := n.Inputs()[1]
	in, err := r.build(ctx, side)
	if err != nil {
		return nil, err
	}
	t := &joinTable{keys: newKeyTable(n.BuildKeys), columns: newVectors(n.Build)}
	var probe keyProbe
	var numbers []int32
	in = r.inOrder(in.through(rearrange(positions(side.Output(), slices.Concat(n.BuildKeys, n.Build)))))
	err = r.drain(ctx, in, 1, func(*worker) (sink, error) {
		return sink{push: func(b *vector.Batch) error {
			found, _, err := t.keys.insert(&probe, b.Columns[:len(n.BuildKeys)], b.Rows)
			if numbers = append(numbers, found...); len(numbers) > maxCollectedRows {
				return errTooMuchData
			}
			return cmp.Or(err, collect(t.columns, b.Columns[len(n.BuildKeys):], nil))
		}}, nil
	})
	if err != nil {
		return nil, err
	}
	t.starts, t.rows = listByKey(numbers, t.keys.len())
	r.hold(t.keys.size() + sizeOf(t.columns) + 4*(len(t.starts)+len(t.rows)))
	return t, nil
}

// listByKey sorts the positions in keys by their values, which are below n. The
// positions with value k are rows[starts[k]:starts[k+1]].
func listByKey(keys []int32, n int) (starts, rows []int32) {
	starts, rows = make([]int32, n+2), make([]int32, len(keys))
	for _, k := range keys {
		starts[k+2]++
	}
	for k := 2; k < len(starts); k++ {
		starts[k] += starts[k-1]
	}
	for row, k := range keys {
		rows[starts[k+1]] = int32(row)
		starts[k+1]++
	}
	return starts[:n+1], rows
}

func (t *joinTable) pushUnmatched(w *worker, n *plan.Join, out consumer) error {
	b := vector.Batch{Columns: newVectors(n.Output())}
	var rows []int32
	for row := range t.matched {
		if !t.matched[row].Load() {
			rows = append(rows, int32(row))
		}
		if len(rows) < vector.MaxRows && (len(rows) == 0 || row < len(t.matched)-1) {
			continue
		}
		b.Rows = len(rows)
		for i, c := range n.Probe {
			setAllNull(b.Columns[i], c.Type, b.Rows)
		}
		for i, v := range t.columns {
			b.Columns[len(n.Probe)+i].Gather(v, rows)
		}
		if err := w.cancelled(); err != nil {
			return err
		}
		if err := out(&b); err != nil {
			return err
		}
		rows = rows[:0]
	}
	return nil
}

// prober is one worker's side of a join.
type prober struct {
	w     *worker
	node  *plan.Join
	table *joinTable
	out   consumer
	// test takes candidate pairs, and passes those that match to accept.
	test consumer

	keyAt, keepAt []int
	keys          []*vector.Vector
	scratch       []vector.Vector
	lookup        keyProbe
	nulls         []bool
	// probeRows and buildRows are the pairs collected so far.
	probeRows, buildRows []int32
	matched              []bool
	own                  []*vector.Vector
	result               vector.Batch
}

func newProber(w *worker, n *plan.Join, t *joinTable, out consumer) (_ consumer, err error) {
	layout := n.Inputs()[0].Output()
	p := &prober{
		w: w, node: n, table: t, out: out,
		keyAt: positions(layout, n.ProbeKeys), keepAt: positions(layout, n.Probe),
		keys: make([]*vector.Vector, len(n.ProbeKeys)), scratch: make([]vector.Vector, len(n.ProbeKeys)),
		own: newVectors(n.Output()),
	}
	p.test = p.accept
	if len(n.Residual) != 0 {
		p.test, err = filter(n.Residual, n.Output())(w, p.accept)
	}
	return p.push, err
}

func (p *prober) push(b *vector.Batch) (err error) {
	for i, at := range p.keyAt {
		if p.keys[i], err = vector.Values(b.Columns[at], b.Sel, &p.scratch[i]); err != nil {
			return err
		}
	}
	if p.node.Lookup {
		lookup := &run{env: p.w.env, plan: p.w.plan, workers: 1, outer: p.w.outer, parent: p.w.run, joinKeys: p.keys}
		defer lookup.close()
		if p.table, err = lookup.buildJoinTable(p.w.ctx(), p.node); err != nil {
			return err
		}
	}
	numbers := p.table.keys.find(&p.lookup, p.keys, b.Len())
	p.nulls = anyNull(p.nulls, p.keys)
	for i, null := range p.nulls {
		if null {
			numbers[i] = -1
		}
	}
	p.matched = resize(p.matched, b.Rows)
	clear(p.matched)
	rows := b.Selection()
	for i, k := range numbers {
		if k < 0 {
			continue
		}
		for _, match := range p.table.rows[p.table.starts[k]:p.table.starts[k+1]] {
			if len(p.probeRows) == vector.MaxRows {
				if err := p.flush(b); err != nil {
					return err
				}
			}
			p.probeRows, p.buildRows = append(p.probeRows, rows[i]), append(p.buildRows, match)
		}
	}
	if err := p.flush(b); err != nil || !p.node.KeepProbe {
		return err
	}
	return p.pushUnmatched(b)
}

func (p *prober) flush(b *vector.Batch) error {
	if len(p.probeRows) == 0 {
		return nil
	}
	if err := p.w.cancelled(); err != nil {
		return err
	}
	defer func() { p.probeRows, p.buildRows = p.probeRows[:0], p.buildRows[:0] }()
	built := p.own[len(p.keepAt):]
	for i, v := range p.table.columns {
		built[i].Gather(v, p.buildRows)
	}
	p.result.Rows = len(p.probeRows)
	if slices.Equal(p.probeRows, vector.Range(0, b.Rows)) {
		// Each row matched once, so its columns stay in their stored form.
		p.result.Columns = append(pickVectors(p.result.Columns[:0], b.Columns, p.keepAt), built...)
		return p.test(&p.result)
	}
	p.result.Columns = append(p.result.Columns[:0], p.own...)
	if err := gatherRows(p.own, b, p.keepAt, p.probeRows); err != nil {
		return err
	}
	return pushBounded(&p.result, p.test)
}

func (p *prober) accept(pairs *vector.Batch) error {
	if p.node.KeepProbe {
		for _, pair := range pairs.Selection() {
			p.matched[p.probeRows[pair]] = true
		}
	}
	if p.node.KeepBuild {
		for _, pair := range pairs.Selection() {
			if flag := &p.table.matched[p.buildRows[pair]]; !flag.Load() {
				flag.Store(true)
			}
		}
	}
	return p.out(pairs)
}

func (p *prober) pushUnmatched(b *vector.Batch) error {
	rows := p.probeRows[:0]
	for _, row := range b.Selection() {
		if !p.matched[row] {
			rows = append(rows, row)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	padding := p.own[len(p.keepAt):]
	for i, c := range p.node.Build {
		setAllNull(padding[i], c.Type, b.Rows)
	}
	return p.out(&vector.Batch{Columns: append(pickVectors(nil, b.Columns, p.keepAt), padding...), Rows: b.Rows, Sel: rows})
}
