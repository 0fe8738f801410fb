package table

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/rowlock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Changer locks and changes the rows of one table for one goroutine.
//
// Batches have no selection, and a vector for each column that has not been dropped,
// which may be stored or packed. An id may occur twice in a call. Results are valid
// until the next call.
//
// With the outcome Updated, Successor is the latest version, and is locked. Above
// READ COMMITTED, that outcome and Deleted are the error 40001 instead.
//
// If the statement's Watch intercepts rows, batches have a single one. A trigger may
// change the new row in its batch. It may skip the row too, which leaves the batch of an
// insertion empty and otherwise gives the outcome Skipped.
type Changer struct {
	table target
	w     workspace
	// writing is set once the statement knows that it must finish the changer.
	writing     bool
	intercepted bool

	outcomes []tableam.Outcome
	// winners has the places of the rows that a call goes on to change, and winning
	// their ids. batch selects them.
	winners []int32
	winning []tableam.RowID
	batch   vector.Batch
	update  updateState

	inserter *writer
	part     *part
	upserter *upserter
}

// Changer opens a table, or a view with INSTEAD OF triggers.
func (s *Statement) Changer(rel *catalog.Relation) (_ *Changer, err error) {
	var t target
	if rel.Kind == catalog.View {
		t = target{shape: newShape(rel), statement: s}
	} else if t, err = s.open(rel, s.options.Snapshot); err != nil {
		return nil, err
	}
	t.watch = s.watchOf(rel)
	s.use(rel.OID)
	c := &Changer{table: t, intercepted: t.watch.Intercepts()}
	c.w.target, c.w.exprs.compiler = &c.table, s.options.Compiler
	return c, nil
}

func (c *Changer) startWriting() (tableam.ChangeOptions, error) {
	s := c.table.statement
	if !c.writing {
		c.writing, s.changers = true, append(s.changers, c)
	}
	write, err := s.Write()
	return tableam.ChangeOptions{Schema: c.table.rel.Schema, Write: write, Compression: s.options.Compression, NoWait: true}, err
}

// NeedsOld lists the columns that Delete must be given. The others may be nil.
func (c *Changer) NeedsOld() []int {
	if t := &c.table; c.intercepted || t.watch.logs(catalog.OnDelete) || len(t.indexes) > 0 && t.statement.txn.db.Serializable() != nil {
		return t.all
	}
	return c.table.referenced
}

// Fetch returns copies of some columns, by id, of exactly the given versions, whoever sees
// them. Large values stay packed.
func (c *Changer) Fetch(ctx context.Context, ids []tableam.RowID, columns []int) ([]*vector.Vector, error) {
	return c.w.copyRows(ctx, ids, columns)
}

// Lock locks rows until the transaction ends.
func (c *Changer) Lock(ctx context.Context, ids []tableam.RowID, mode rowlock.Mode, wait rowlock.Wait) ([]tableam.Outcome, error) {
	c.outcomes = mem.Resize(c.outcomes, len(ids))
	return c.outcomes, c.w.acquire(ctx, ids, demand{mode: mode, wait: wait}, c.outcomes)
}

// Delete deletes rows. old has their values in the columns of NeedsOld.
func (c *Changer) Delete(ctx context.Context, ids []tableam.RowID, old *vector.Batch) ([]tableam.Outcome, error) {
	c.outcomes = mem.Resize(c.outcomes, len(ids))
	lock := func() error { return c.w.acquire(ctx, ids, demand{mode: rowlock.Update, changing: true}, c.outcomes) }
	if c.intercepted {
		if proceed, err := c.offer(ctx, catalog.OnDelete, old, nil, lock); !proceed {
			return c.outcomes, err
		}
	}
	if err := lock(); err != nil || !c.chooseWinners(ids) {
		return c.outcomes, err
	}
	o, err := c.startWriting()
	if err != nil {
		return nil, err
	}
	done, err := c.table.stored.Table.Delete(ctx, o, c.winning)
	if err := c.settle(done, err); err != nil {
		return nil, err
	}
	c.table.statement.txn.tally(&c.table).Deleted += int64(len(done))
	if err := c.reportChange(ctx, old, ids); err != nil {
		return nil, err
	}
	if err := c.w.record(ctx, catalog.OnDelete, 0, c.selectWinners(old), nil); err != nil || c.table.pacesKeys(catalog.OnDelete) {
		return c.outcomes, err
	}
	for _, key := range c.table.referencedBy {
		if err := c.w.noteRemoved(key, c.selectWinners(old), nil); err != nil {
			return nil, err
		}
	}
	return c.outcomes, nil
}

// chooseWinners finds the rows that are locked as asked, each once, and reports
// whether there are any.
func (c *Changer) chooseWinners(ids []tableam.RowID) bool {
	rising, done := true, true
	for i := range ids {
		rising = rising && (i == 0 || ids[i-1] < ids[i])
		done = done && c.outcomes[i].Result == tableam.Done
	}
	if rising && done {
		c.winners, c.winning = vector.Range(0, len(ids)), ids
		return len(ids) > 0
	}
	c.winners, c.winning = make([]int32, 0, len(ids)), make([]tableam.RowID, 0, len(ids))
	repeated := repeats(ids)
	for i, id := range ids {
		if c.outcomes[i].Result != tableam.Done {
			continue
		}
		if met, ok := repeated[id]; met {
			c.outcomes[i].Result = tableam.ChangedByThisWrite
			continue
		} else if ok {
			repeated[id] = true
		}
		c.winners, c.winning = append(c.winners, int32(i)), append(c.winning, id)
	}
	return len(c.winners) > 0
}

// repeats returns a map with the value false for each id that occurs twice.
func repeats(ids []tableam.RowID) map[tableam.RowID]bool {
	sorted, repeated := slices.Clone(ids), map[tableam.RowID]bool{}
	slices.Sort(sorted)
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			repeated[sorted[i]] = false
		}
	}
	return repeated
}

func (c *Changer) selectWinners(b *vector.Batch) *vector.Batch { return c.selectRows(b, c.winners) }

// selectRows returns some rows of a dense batch, valid until the next call.
func (c *Changer) selectRows(b *vector.Batch, rows []int32) *vector.Batch {
	if len(rows) == b.Rows {
		return b
	}
	c.batch = vector.Batch{Columns: b.Columns, Rows: b.Rows, Sel: rows}
	return &c.batch
}

// settle takes in what the method has done to the winners.
func (c *Changer) settle(done []tableam.Outcome, err error) error {
	if err != nil {
		return err
	}
	c.table.statement.txn.endings++
	for i, o := range done {
		switch o.Result {
		case tableam.Done:
			c.outcomes[c.winners[i]] = o
		case tableam.ChangedByThisTransaction:
			return ErrTriggeredChange("updated")
		default:
			return pgerr.Internal(`a locked row of "%s" has been changed by another write`, c.table.rel.Name)
		}
	}
	return nil
}

// reportChange tells a serializable transaction the keys that the winners have in b.
func (c *Changer) reportChange(ctx context.Context, b *vector.Batch, ids []tableam.RowID) error {
	w := &c.w
	if w.statement.txn.db.Serializable() == nil {
		return nil
	}
	if err := w.openTrees(); err != nil {
		return err
	}
	for _, ix := range w.indexes {
		if err := w.encode(ctx, ix, c.selectWinners(b), ids, &w.entries); err != nil {
			return err
		}
		if err := w.reportKeys(ix, &w.entries); err != nil {
			return err
		}
	}
	return w.reportRows()
}

// Insert adds rows, and puts their generated columns into b. They may stay in a
// buffer until Flush or the end of the statement.
func (c *Changer) Insert(ctx context.Context, b *vector.Batch) error { return c.insert(ctx, b, nil) }

// insert sifts the rows unless refuse is nil.
func (c *Changer) insert(ctx context.Context, b *vector.Batch, refuse Refuse) (err error) {
	if err := c.admit(ctx, b); err != nil || c.isView() {
		return err
	}
	if _, err := c.startWriting(); err != nil || b.Rows == 0 {
		return err
	}
	if c.inserter == nil {
		if c.inserter, err = newWriter(ctx, c.table, nil); err != nil {
			return err
		}
		c.part = c.inserter.part(0)
	}
	if refuse != nil {
		return c.part.sieve().Sift(ctx, b, refuse)
	}
	if err := c.w.applyRules(ctx, b); err != nil {
		return err
	}
	return c.part.store(ctx, b)
}

// FailingRow returns the detail of an error about a row of b.
func (c *Changer) FailingRow(b *vector.Batch, row int) (string, error) {
	return c.table.failingRow(b, row)
}

// Flush makes the rows inserted so far readable.
func (c *Changer) Flush(ctx context.Context) error {
	if c.inserter == nil {
		return nil
	}
	return c.inserter.Flush(ctx)
}

func (c *Changer) finish(ctx context.Context) error {
	c.w.handOver()
	if c.upserter != nil {
		if err := finishWriter(ctx, c.upserter.method, c.upserter.part); err != nil {
			return err
		}
	}
	if c.inserter == nil {
		return nil
	}
	return finishWriter(ctx, c.inserter, c.part)
}

func finishWriter(ctx context.Context, w tableam.Writer, only tableam.Part) error {
	if only == nil {
		return nil
	}
	if err := only.Close(ctx); err != nil {
		return err
	}
	_, err := w.Finish(ctx)
	return err
}

func (c *Changer) close() {
	if c.upserter != nil && c.upserter.method != nil {
		c.upserter.method.Abort()
	}
	if c.inserter != nil {
		c.inserter.Abort()
	}
	c.w.close()
}
