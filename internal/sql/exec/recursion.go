package exec

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/vector"
)

// recursion is one worker's run of a recursive query.
type recursion struct {
	w    *worker
	node *plan.Recursion
	out  consumer
	// latest has the rows that the step reads, and next those that it has made so far.
	latest, next *spool
	// reads counts the times that the step has read them.
	reads atomic.Int64

	// seen has every row so far, if repeats are dropped.
	seen  *keyTable
	probe keyProbe
	fresh vector.Batch
	gauge
}

// recursion outputs rows as they are made, so a LIMIT can end a query that would not.
func (r *run) recursion(ctx context.Context, n *plan.Recursion) (stream, error) {
	start, err := r.build(ctx, n.Inputs()[0])
	if err != nil {
		return stream{}, err
	}
	return stream{1, func(w *worker, out consumer) (producer, error) {
		c := &recursion{w: w, gauge: r.gauge(), node: n, out: out, latest: r.newSpool(n, n.Output()), next: r.newSpool(n, n.Output())}
		w.closers = append(w.closers, c.latest.close, c.next.close)
		if n.Distinct {
			c.seen, c.fresh.Columns = newKeyTable(n.Output()), newVectors(n.Output())
		}
		produce, err := r.inOrder(start).open(w, c.push)
		return func(int) error {
			err := produce(0)
			for err == nil && c.advance() {
				err = c.steps()
			}
			return err
		}, err
	}}, nil
}

// advance starts a round, and reports whether it has any rows to read.
func (c *recursion) advance() bool {
	c.latest.close()
	c.latest, c.next = c.next, c.latest
	return c.latest.len() > 0
}

// steps runs the current round and, if its pipeline can be used again, all the others.
func (c *recursion) steps() error {
	r := c.w.child(c.w.ctx(), []ir.ColumnID{c.node.Round})
	defer r.close()
	r.subqueries.Store(c.node.Round, c)
	reads := c.reads.Load()
	step, err := r.build(c.w.ctx(), c.node.Inputs()[1])
	if err != nil {
		return err
	}
	// A join that spills has taken in the work table by now, whatever the plan says.
	reusable := c.node.Streams && c.reads.Load() == reads && step.morsels <= 1
	w := r.newWorker(c.w.ctx())
	defer w.stop()
	produce, err := r.inOrder(step).open(w, c.push)
	for err == nil {
		if err = produce(0); !reusable || !c.advance() {
			break
		}
	}
	return err
}

func (c *recursion) push(b *vector.Batch) error {
	if c.seen != nil {
		_, rows, err := c.seen.insert(&c.probe, b.Columns, b.Rows)
		if err != nil || len(rows) == 0 {
			return err
		}
		if err := c.reach(c.seen.peak()); err != nil {
			return err
		}
		slices.Sort(rows)
		for i, v := range b.Columns {
			c.fresh.Columns[i].Gather(v, rows)
		}
		c.fresh.Rows, b = len(rows), &c.fresh
	}
	if err := c.next.add(b); err != nil {
		return err
	}
	return c.out(b)
}

// workTable reads the rows that are the latest at the time.
func (r *run) workTable(n *plan.WorkTable) stream {
	entry, _ := r.scopeOf(plan.Columns{n.Round: true}).subqueries.Load(n.Round)
	c := entry.(*recursion)
	return stream{1, func(w *worker, out consumer) (producer, error) {
		var reader spoolReader
		return func(int) error {
			c.reads.Add(1)
			reader.spool = c.latest
			for i := range c.latest.len() {
				if err := pushSpooled(w, &reader, i, out); err != nil {
					return err
				}
			}
			return nil
		}, nil
	}}
}
