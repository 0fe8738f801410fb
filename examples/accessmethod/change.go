package ledger

import (
	"context"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Delete stamps what it can at once, and then waits, without a latch, for each
// transaction that was in the way.
func (t *table) Delete(ctx context.Context, o tableam.ChangeOptions, ids []tableam.RowID) ([]tableam.Outcome, error) {
	outcomes, found := make([]tableam.Outcome, len(ids)), make([]entry, len(ids))
	try := func(from, to int) error {
		return t.editEach(o.Write, ids[from:to], func(i int, e *entry) {
			if found[from+i] = *e; !e.free() {
				outcomes[from+i] = t.end(o.Write, e)
			}
		})
	}
	if err := try(0, len(ids)); err != nil {
		return nil, err
	}
	var r row
	for i := range ids {
		for outcomes[i].Result == tableam.WouldBlock && !o.NoWait {
			if err := o.Write.Wait(ctx, found[i].end); err != nil {
				return nil, err
			}
			outcomes[i] = tableam.Outcome{}
			if err := try(i, i+1); err != nil {
				return nil, err
			}
		}
		if found[i].free() {
			return nil, pgerr.Internal("row %d does not exist", ids[i])
		}
		if outcomes[i].Result == tableam.Done {
			if err := t.endLargeValues(o, &r, found[i].values); err != nil {
				return nil, err
			}
		}
	}
	return outcomes, nil
}

// end ends a version, unless another write has. An aborted one does not count.
func (t *table) end(w tableam.Write, e *entry) tableam.Outcome {
	status := tableam.Aborted
	if e.end != tableam.NoID {
		status = t.store.Status(e.end)
	}
	switch {
	case status == tableam.Aborted:
		e.end, e.successor = w.ID(), 0
		return tableam.Outcome{Result: tableam.Done}
	case e.end == w.ID():
		return tableam.Outcome{Result: tableam.ChangedByThisWrite}
	case w.Owns(e.end):
		return tableam.Outcome{Result: tableam.ChangedByThisTransaction}
	case status == tableam.Running:
		return tableam.Outcome{Result: tableam.WouldBlock}
	case e.successor != 0:
		return tableam.Outcome{Result: tableam.Updated, Successor: e.successor}
	}
	return tableam.Outcome{Result: tableam.Deleted}
}

// endLargeValues ends a row's out-of-line values, which have stamps of their own.
func (t *table) endLargeValues(o tableam.ChangeOptions, r *row, ref tableam.BlockRef) error {
	if err := r.read(t.store.Blocks(), ref, o.Schema); err != nil {
		return err
	}
	return r.eachPacked(func(packed []byte) error { return t.store.Large().End(o.Write, packed) })
}

// Update is a delete, an insert and a link from one to the other. The steps need not
// be atomic, since nobody acts on the end stamp until this transaction is over.
func (t *table) Update(ctx context.Context, o tableam.ChangeOptions, ids []tableam.RowID, b *vector.Batch) ([]tableam.Outcome, error) {
	outcomes, err := t.Delete(ctx, o, ids)
	if err != nil {
		return nil, err
	}
	var ended []tableam.RowID
	var done []*tableam.Outcome
	rows := &vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: []int32{}}
	for i, id := range ids {
		if outcomes[i].Result == tableam.Done {
			ended, done, rows.Sel = append(ended, id), append(done, &outcomes[i]), append(rows.Sel, int32(b.Row(i)))
		}
	}
	how := tableam.WriteOptions{Schema: o.Schema, Write: o.Write, Compression: o.Compression}
	successors, err := t.insert(how, t.store.Large().Packer(how), rows)
	if err != nil {
		return nil, err
	}
	return outcomes, t.editEach(o.Write, ended, func(i int, e *entry) {
		e.successor, done[i].Successor = successors[i], successors[i]
	})
}
