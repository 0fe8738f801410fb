package hybrid

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// minSegmentUpdate is the number of successors from which one call of Update
// makes a segment of them. Such a call is most likely one of many.
const minSegmentUpdate = vector.MaxRows / 2

func (t *table) Delete(ctx context.Context, o tableam.ChangeOptions, ids []tableam.RowID) ([]tableam.Outcome, error) {
	if !slices.ContainsFunc(ids, inSegment) {
		return t.rows.Delete(ctx, o, ids)
	}
	return t.change(ctx, o, ids, nil)
}

func (t *table) Update(ctx context.Context, o tableam.ChangeOptions, ids []tableam.RowID, b *vector.Batch) ([]tableam.Outcome, error) {
	if !slices.ContainsFunc(ids, inSegment) {
		return t.rows.Update(ctx, o, ids, b)
	}
	if b.Len() != len(ids) {
		return nil, pgerr.Internal("update of %d rows has %d new versions", len(ids), b.Len())
	}
	return t.change(ctx, o, ids, b)
}

// change is one call of Delete or Update. Its lists are of places: positions
// among the ids that it was given.
type change struct {
	changeCall
	inHeap, inSegments placed
	// done lists the rows that this round ends, by rising id, and blocked those to
	// try again once blocker has ended.
	done, blocked []int32
	// locked lists the segments whose changing locks are held.
	locked []*segment
	stamps probe
	runs   []run

	// selected has the new versions for the places in unplaced, which await ids.
	selected    vector.Batch
	sel, sorted []int32
	unplaced    []int32
	onPlaced    func(int, []tableam.RowID) error
}

// changeCall is what a change does not keep between calls.
type changeCall struct {
	tableam.ChangeOptions
	table    *table
	ids      []tableam.RowID
	versions *vector.Batch // nil for a delete
	outcomes []tableam.Outcome
	blocker  tableam.WriteID
}

var changes = sync.Pool{New: func() any {
	c := new(change)
	c.onPlaced = c.notePlaced
	return c
}}

func (t *table) change(ctx context.Context, o tableam.ChangeOptions, ids []tableam.RowID, versions *vector.Batch) ([]tableam.Outcome, error) {
	if err := t.directory.load(ctx); err != nil {
		return nil, err
	}
	c := changes.Get().(*change)
	defer c.release()
	c.changeCall = changeCall{ChangeOptions: o, table: t, ids: ids, versions: versions, outcomes: make([]tableam.Outcome, len(ids))}
	divide(ids, &c.inHeap, &c.inSegments)
	if err := c.changeHeapRows(ctx); err != nil {
		return nil, err
	}
	pending := &c.inSegments
	if !slices.IsSorted(pending.ids) {
		slices.SortFunc(pending.places, func(a, b int32) int { return cmp.Or(cmp.Compare(ids[a], ids[b]), int(a-b)) })
	}
	for {
		for i, place := range pending.places {
			pending.ids[i] = ids[place]
		}
		if err := c.changeSegmentRows(ctx, pending.ids[:len(pending.places)], pending.places); err != nil {
			return nil, err
		}
		if len(c.blocked) == 0 {
			return c.outcomes, nil
		}
		if err := o.Write.Wait(ctx, c.blocker); err != nil {
			return nil, err
		}
		pending.places = append(pending.places[:0], c.blocked...)
	}
}

func (c *change) release() {
	c.changeCall, c.selected = changeCall{}, vector.Batch{}
	changes.Put(c)
}

// versionsOf selects the new versions for rising places.
func (c *change) versionsOf(places []int32) *vector.Batch {
	c.sel = c.sel[:0]
	for _, place := range places {
		c.sel = append(c.sel, int32(c.versions.Row(int(place))))
	}
	c.selected = vector.Batch{Columns: c.versions.Columns, Rows: c.versions.Rows}
	if len(c.sel) < c.selected.Rows {
		c.selected.Sel = c.sel
	}
	return &c.selected
}

func (c *change) changeHeapRows(ctx context.Context) (err error) {
	places, o := c.inHeap.places, c.ChangeOptions
	if len(places) == 0 {
		return nil
	}
	if o.SameKeys != nil {
		o.SameKeys = make([]bool, len(places))
		for i, place := range places {
			o.SameKeys[i] = c.SameKeys[place]
		}
	}
	var outcomes []tableam.Outcome
	if c.versions == nil {
		outcomes, err = c.table.rows.Delete(ctx, o, c.inHeap.ids)
	} else {
		outcomes, err = c.table.rows.Update(ctx, o, c.inHeap.ids, c.versionsOf(places))
	}
	for i, outcome := range outcomes {
		c.outcomes[places[i]] = outcome
	}
	return err
}

// changeSegmentRows ends those of some rising ids that are free. New versions
// are inserted first, under the same locks, so that a stamp is written once and
// is never without its successor.
func (c *change) changeSegmentRows(ctx context.Context, ids []tableam.RowID, places []int32) error {
	if err := work.Err(ctx); err != nil {
		return err
	}
	defer c.unlock()
	c.done, c.blocked = c.done[:0], c.blocked[:0]
	for len(ids) > 0 {
		n := near(ids)
		if err := c.claim(ids[:n], places[:n]); err != nil {
			return err
		}
		ids, places = ids[n:], places[n:]
	}
	if len(c.done) == 0 {
		return nil
	}
	return c.endDone(ctx)
}

// endDone ends the rows that have been claimed, and those of their out-of-line
// values that no successor takes over.
func (c *change) endDone(ctx context.Context) error {
	var values [][]byte
	err := c.eachSegment(func(s *segment, places []int32) (err error) {
		values, err = c.appendLargeValues(values, s.layout.Load(), places)
		return err
	})
	var heirs *tableam.Inheritance
	if err == nil && c.versions != nil {
		if len(values) != 0 {
			heirs = new(tableam.Inheritance)
		}
		for _, packed := range values {
			heirs.Offer(packed)
		}
		err = c.insertSuccessors(ctx, heirs)
	}
	if err == nil {
		err = c.eachSegment(c.stamp)
	}
	if err != nil {
		return err
	}
	c.table.directory.ended.add(c.table.storage, c.Write.ID(), len(c.done))
	for _, packed := range values {
		if !heirs.Taken(packed) {
			if err := c.table.storage.Large().End(c.Write, packed); err != nil {
				return err
			}
		}
	}
	return nil
}

// eachSegment divides the rows that are done by their segments.
func (c *change) eachSegment(visit func(s *segment, places []int32) error) error {
	done := c.done
	for _, s := range c.locked {
		n := 0
		for n < len(done) && numberOf(c.ids[done[n]]) == s.number {
			n++
		}
		if err := visit(s, done[:n]); err != nil {
			return err
		}
		done = done[n:]
	}
	return nil
}

// lock returns a segment with its changing lock held, or nil if there is none.
func (c *change) lock(number uint64) *segment {
	if n := len(c.locked); n > 0 && c.locked[n-1].number == number {
		return c.locked[n-1]
	}
	s := c.table.directory.find(number)
	if s != nil {
		s.changing.Lock()
		c.locked = append(c.locked, s)
	}
	return s
}

func (c *change) unlock() {
	for _, s := range c.locked {
		s.changing.Unlock()
	}
	clear(c.locked)
	c.locked = c.locked[:0]
}

// claim sets the outcomes of ids that are near each other. A row that a vacuum
// has removed counts as deleted.
func (c *change) claim(ids []tableam.RowID, places []int32) error {
	s := c.lock(numberOf(ids[0]))
	if s == nil {
		for _, place := range places {
			c.outcomes[place] = tableam.Outcome{Result: tableam.Deleted}
		}
		return nil
	}
	last := offsetOf(ids[len(ids)-1])
	l, err := c.stamps.read(&c.table.directory, s, offsetOf(ids[0]), last+1)
	if err != nil {
		return err
	}
	if last >= l.span {
		return pgerr.Corrupt("segment %d has no row %d", s.number, last)
	}
	runs := liveRuns(c.stamps.runs, c.table.storage)
	for i, id := range ids {
		var (
			outcome tableam.Outcome
			ended   bool
		)
		runs, ended = covering(runs, offsetOf(id))
		switch _, exists := l.find(offsetOf(id)); {
		case len(c.done) > 0 && c.ids[c.done[len(c.done)-1]] == id:
			outcome.Result = tableam.ChangedByThisWrite
		case !exists:
			outcome.Result = tableam.Deleted
		case ended:
			outcome = c.outcomeOf(runs[0], offsetOf(id))
		}
		if c.outcomes[places[i]] = outcome; outcome.Result == tableam.Done {
			c.done = append(c.done, places[i])
		} else if outcome.Result == tableam.WouldBlock && !c.NoWait {
			c.blocked, c.blocker = append(c.blocked, places[i]), runs[0].end
		}
	}
	return nil
}

// outcomeOf returns what a stamp means for this write.
func (c *change) outcomeOf(r run, offset int) tableam.Outcome {
	if r.end == c.Write.ID() {
		return tableam.Outcome{Result: tableam.ChangedByThisWrite}
	}
	if c.Write.Owns(r.end) {
		return tableam.Outcome{Result: tableam.ChangedByThisTransaction}
	}
	switch status := c.table.storage.Status(r.end); {
	case status == tableam.Aborted:
		return tableam.Outcome{Result: tableam.Done}
	case status == tableam.Running:
		return tableam.Outcome{Result: tableam.WouldBlock}
	case r.successor == 0:
		return tableam.Outcome{Result: tableam.Deleted}
	default:
		return tableam.Outcome{Result: tableam.Updated, Successor: r.successorOf(offset)}
	}
}

// insertSuccessors stores the new versions of the rows that are done.
func (c *change) insertSuccessors(ctx context.Context, heirs *tableam.Inheritance) (err error) {
	c.sorted = append(c.sorted[:0], c.done...)
	slices.Sort(c.sorted)
	c.unplaced = c.sorted
	o := tableam.WriteOptions{Schema: c.Schema, Write: c.Write, Compression: c.Compression, Placed: c.onPlaced, Inherit: heirs}
	var w tableam.Writer
	if len(c.done) >= min(minSegmentUpdate, c.table.config.MinSegmentRows) {
		segments := c.table.newWriter(o)
		w, segments.updating = segments, true
	} else if w, err = c.table.rows.Insert(ctx, o); err != nil {
		return err
	}
	defer w.Abort()
	part := w.Part(0)
	if err := part.Append(ctx, c.versionsOf(c.sorted)); err != nil {
		return err
	}
	if err := part.Close(ctx); err != nil {
		return err
	}
	_, err = w.Finish(ctx)
	return err
}

func (c *change) notePlaced(_ int, ids []tableam.RowID) error {
	for i, id := range ids {
		c.outcomes[c.unplaced[i]].Successor = id
	}
	c.unplaced = c.unplaced[len(ids):]
	return nil
}

func (c *change) stamp(s *segment, places []int32) error {
	c.runs = c.runs[:0]
	id := c.Write.ID()
	for _, place := range places {
		offset := offsetOf(c.ids[place])
		c.runs = appendRun(c.runs, run{offset, offset + 1, id, c.outcomes[place].Successor})
	}
	return s.stamp(&c.table.directory, c.Write, c.runs)
}

// appendLargeValues appends copies of the rows' out-of-line values, those in
// dropped columns too.
func (c *change) appendLargeValues(values [][]byte, l *layout, places []int32) ([][]byte, error) {
	for i := range l.columns {
		if !l.columns[i].outOfLine {
			continue
		}
		var r columnReader
		r.open(c.table.storage, l, &l.columns[i])
		v, decoded := vector.New(typeOfKind(r.column.kind)), -1
		for _, place := range places {
			position := l.before(offsetOf(c.ids[place]))
			g := l.groupOf(position)
			if g != decoded {
				if err := r.decode(v, g); err != nil {
					return nil, err
				}
				decoded = g
			}
			if row := position - int(l.starts[g]); v.IsPacked(row) {
				if info, err := v.Large.Describe(v.Bytes(row)); err != nil {
					return nil, err
				} else if info.OutOfLine {
					values = append(values, slices.Clone(v.Bytes(row)))
				}
			}
		}
	}
	return values, nil
}

// typeOfKind returns a type in which to read a column without its schema.
func typeOfKind(k sqltype.Kind) sqltype.Type {
	switch k {
	case sqltype.Int:
		return sqltype.Int8
	case sqltype.Float:
		return sqltype.Float8
	case sqltype.Decimal:
		return sqltype.Numeric
	default:
		return sqltype.Bytea
	}
}
