package table

import (
	"context"
	"sync"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Fresh is a new generation of a table that nobody reaches yet.
type Fresh struct {
	Stored *Stored
	// Indexes has an empty generation for each of the table's.
	Indexes []*index.Index
	Build   index.BuildOptions
	// Replaces says that it takes the place of rows, which changes how a duplicate
	// key is reported, and Trusted that its rows have passed the constraints before.
	Replaces, Trusted bool
	// NewKeys says that trusted rows may yet be duplicates, which no deferral excuses.
	NewKeys bool
}

// Insert starts adding rows to a table, or frozen to fresh unless that is nil. The
// batches have a vector for each column that has not been dropped.
func (s *Statement) Insert(ctx context.Context, rel *catalog.Relation, fresh *Fresh) (_ tableam.Writer, err error) {
	watch := s.watchOf(rel)
	if watch.Intercepts() {
		c, err := s.Changer(rel)
		return &rowWriter{changer: c}, err
	}
	var t target
	if fresh != nil {
		t = s.target(rel, fresh.Stored)
		t.trees = fresh.Indexes
	} else if t, err = s.open(rel, s.options.Snapshot); err != nil {
		return nil, err
	}
	t.watch = watch
	w, err := newWriter(ctx, t, fresh)
	if err != nil {
		return nil, err
	}
	return w, nil
}

// A writer encodes each batch's index entries as it passes, and keeps them until the
// method tells the rows' ids. Whichever goroutine next comes out of the method feeds
// them to the indexes, so that none waits for a transaction inside it.
type writer struct {
	target
	method  tableam.Writer
	fresh   *Fresh
	trusted bool
	// builders has one for each index, if fresh is set.
	builders []*index.Builder
	// claims is set by the first sieve, if there are unique keys to reserve.
	sifting sync.Once
	claims  *claims

	mu sync.Mutex
	// hands has all there are, and idle those that no part is using.
	hands, idle []*hand
	// waiting has the chunks that lack ids, those of each part in order.
	waiting, ready, spare []*chunk
	// runs has the lines of the rows so far, if fresh is set.
	runs []lineRun
}

// A hand is what a goroutine needs to work on a part.
type hand struct {
	*workspace
	batch    vector.Batch
	ordinals []tableam.RowID
	taken    []*chunk
	adders   []*index.Worker
	// lots has a sieve's spare ones, and referred the keys that it has found for each foreign key.
	lots     []*lot
	referred []keyTable
}

func newWriter(ctx context.Context, t target, fresh *Fresh) (*writer, error) {
	write, err := t.statement.Write()
	if err != nil {
		return nil, err
	}
	w := &writer{target: t, fresh: fresh, trusted: fresh != nil && fresh.Trusted}
	if err := w.openTrees(); err != nil {
		return nil, err
	}
	o := tableam.WriteOptions{Schema: t.rel.Schema, Write: write, Frozen: fresh != nil, Compression: t.statement.options.Compression}
	if len(t.indexes) > 0 {
		o.Placed = w.placed
	}
	if w.method, err = t.stored.Table.Insert(ctx, o); err != nil {
		return nil, err
	}
	if fresh != nil {
		for _, tree := range w.trees {
			w.builders = append(w.builders, tree.NewBuilder(ctx, fresh.Build))
		}
	}
	return w, nil
}

func (w *writer) Part(n int) tableam.Part {
	if len(w.indexes)+len(w.notNull)+len(w.generated)+len(w.checks)+len(w.references) == 0 && !w.hasDropped() && !w.watch.logs(catalog.OnInsert) {
		return w.method.Part(n)
	}
	return w.part(n)
}

func (w *writer) part(n int) *part {
	return &part{method: w.method.Part(n), writer: w, hand: w.takeHand(), number: n}
}

func (w *writer) takeHand() *hand {
	w.mu.Lock()
	defer w.mu.Unlock()
	if last := len(w.idle) - 1; last >= 0 {
		h := w.idle[last]
		w.idle = w.idle[:last]
		return h
	}
	h := &hand{workspace: w.newWorkspace(&w.statement.serial)}
	for _, b := range w.builders {
		h.adders = append(h.adders, b.Worker())
	}
	w.hands = append(w.hands, h)
	return h
}

func (w *writer) returnHand(h *hand) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.idle = append(w.idle, h)
}

type part struct {
	method tableam.Part
	writer *writer
	hand   *hand
	number int
	// lineOf is set by NumberRows.
	lineOf func(row int) int64
}

func (p *part) Append(ctx context.Context, b *vector.Batch) error {
	if b.Len() == 0 {
		return nil
	}
	if h := p.hand; !p.writer.trusted {
		if h.generators != nil {
			h.batch = vector.Batch{Columns: append(h.batch.Columns[:0], b.Columns...), Rows: b.Rows, Sel: b.Sel}
			b = &h.batch
		}
		if err := h.applyRules(ctx, b); err != nil {
			return h.pinDown(ctx, b, err)
		}
	}
	return p.store(ctx, b)
}

// store adds rows that have been through applyRules.
func (p *part) store(ctx context.Context, b *vector.Batch) error {
	if len(p.writer.indexes) > 0 {
		if err := p.encode(ctx, b); err != nil {
			return err
		}
	}
	return p.put(ctx, b)
}

// put adds rows whose index entries await their ids.
func (p *part) put(ctx context.Context, b *vector.Batch) error {
	w, h := p.writer, p.hand
	if err := p.method.Append(ctx, h.byID(b)); err != nil {
		return err
	}
	if err := w.feedReady(ctx, h); err != nil || w.trusted {
		return err
	}
	if err := h.record(ctx, catalog.OnInsert, p.number, nil, b); err != nil {
		return err
	}
	return h.noteReferences(ctx, b)
}

func (p *part) Close(ctx context.Context) error {
	if err := p.method.Close(ctx); err != nil {
		return err
	}
	defer p.writer.returnHand(p.hand)
	return p.writer.feedReady(ctx, p.hand)
}

func (w *writer) Flush(ctx context.Context) error {
	if w.fresh != nil {
		return nil
	}
	if err := w.method.Flush(ctx); err != nil {
		return err
	}
	return w.alone(func(h *hand) error { return w.feedReady(ctx, h) })
}

// alone calls f on behalf of the only goroutine at work. That may be inside a
// function called by a check, and so hold Statement.serial already.
func (w *writer) alone(f func(*hand) error) error {
	if len(w.indexes) == 0 {
		return nil
	}
	h := w.takeHand()
	defer w.returnHand(h)
	h.share(nil)
	defer h.share(&w.statement.serial)
	return f(h)
}

func (w *workspace) share(serial *sync.Mutex) {
	for ; w != nil; w = w.second {
		w.exprs.serial = serial
	}
}

func (w *writer) Finish(ctx context.Context) (tableam.WriteStats, error) {
	stats, err := w.method.Finish(ctx)
	if err != nil {
		return stats, err
	}
	if len(w.waiting) > 0 {
		return stats, w.errMiscounted()
	}
	if err := w.alone(func(h *hand) error { return w.finishIndexes(ctx, h) }); err != nil || stats.Rows == 0 {
		return stats, err
	}
	for _, h := range w.hands {
		h.handOver()
	}
	if !w.trusted {
		tally := w.statement.txn.tally(&w.target)
		tally.Inserted, tally.Frozen = tally.Inserted+stats.Rows, w.fresh != nil
	}
	return stats, w.reportRows()
}

func (w *writer) finishIndexes(ctx context.Context, h *hand) error {
	if err := w.feedReady(ctx, h); err != nil {
		return err
	}
	for i, b := range w.builders {
		ix := w.indexes[i]
		var err error
		switch {
		case !ix.Unique || w.trusted && !w.fresh.NewKeys:
			err = b.Finish(ctx, nil)
		case ix.constraint != nil && !w.fresh.NewKeys:
			err = b.Finish(ctx, func(id, _ tableam.RowID) error { return h.suspectRow(ctx, ix, id) })
		case w.fresh.Replaces:
			err = b.Finish(ctx, func(id, _ tableam.RowID) error { return h.errNotUnique(ctx, ix, id) })
		default:
			err = h.finishUnique(ctx, ix, b)
		}
		if err != nil {
			return h.atLine(err, w.runs)
		}
	}
	return nil
}

// finishUnique reports the duplicate that was stored first, which is the one at
// which inserting row by row would have stopped.
func (h *hand) finishUnique(ctx context.Context, ix *indexShape, b *index.Builder) error {
	var first tableam.RowID
	err := b.Finish(ctx, func(x, y tableam.RowID) error {
		if later := max(x, y); first == 0 || later < first {
			first = later
		}
		return nil
	})
	if err != nil || first == 0 {
		return err
	}
	return h.errDuplicate(ctx, ix, first)
}

func (h *hand) suspectRow(ctx context.Context, ix *indexShape, id tableam.RowID) error {
	return h.withKeyOf(ctx, ix, id, func(values []*vector.Vector) error {
		h.entries.Reset()
		err := h.trees[ix.number].Encode(&h.entries, values, 1)
		if err == nil {
			err = h.suspect(ix, h.entries.Key(0))
		}
		return err
	})
}

// Abort releases what the writer holds, after Finish too.
func (w *writer) Abort() {
	w.method.Abort()
	w.endClaims()
	for _, b := range w.builders {
		b.Close()
	}
	for _, h := range w.hands {
		h.close()
	}
	w.builders, w.hands, w.idle, w.spare = nil, nil, nil, nil
}
