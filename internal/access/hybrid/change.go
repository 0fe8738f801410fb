package hybrid

import (
	"cmp"
	"context"
	"slices"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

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

// change is one call of Delete or Update. Its methods take lists of positions
// in ids.
type change struct {
	tableam.ChangeOptions
	table    *table
	ids      []tableam.RowID
	versions *vector.Batch // nil for a delete
	outcomes []tableam.Outcome
	// blocked lists the rows to try again once blocker has ended.
	blocked []int
	blocker tableam.WriteID
	runs    []run
}

func (t *table) change(ctx context.Context, o tableam.ChangeOptions, ids []tableam.RowID, versions *vector.Batch) ([]tableam.Outcome, error) {
	if err := t.directory.load(ctx); err != nil {
		return nil, err
	}
	c := change{ChangeOptions: o, table: t, ids: ids, versions: versions, outcomes: make([]tableam.Outcome, len(ids))}
	var inHeap, pending []int
	for i, id := range ids {
		if inSegment(id) {
			pending = append(pending, i)
		} else {
			inHeap = append(inHeap, i)
		}
	}
	if err := c.changeHeapRows(ctx, inHeap); err != nil {
		return nil, err
	}
	slices.SortStableFunc(pending, func(a, b int) int { return cmp.Compare(ids[a], ids[b]) })
	for {
		if err := c.changeSegments(ctx, pending); err != nil {
			return nil, err
		}
		if len(c.blocked) == 0 {
			return c.outcomes, nil
		}
		if err := o.Write.Wait(ctx, c.blocker); err != nil {
			return nil, err
		}
		pending, c.blocked = c.blocked, nil
	}
}

// versionsOf selects the new versions for rising positions.
func (c *change) versionsOf(positions []int) *vector.Batch {
	sel := make([]int32, len(positions))
	for i, at := range positions {
		sel[i] = int32(c.versions.Row(at))
	}
	return &vector.Batch{Columns: c.versions.Columns, Rows: c.versions.Rows, Sel: sel}
}

func (c *change) changeHeapRows(ctx context.Context, positions []int) (err error) {
	if len(positions) == 0 {
		return nil
	}
	ids := make([]tableam.RowID, len(positions))
	for i, at := range positions {
		ids[i] = c.ids[at]
	}
	var outcomes []tableam.Outcome
	if c.versions == nil {
		outcomes, err = c.table.rows.Delete(ctx, c.ChangeOptions, ids)
	} else {
		outcomes, err = c.table.rows.Update(ctx, c.ChangeOptions, ids, c.versionsOf(positions))
	}
	for i, outcome := range outcomes {
		c.outcomes[positions[i]] = outcome
	}
	return err
}

// changeSegments takes positions in the order of their ids.
func (c *change) changeSegments(ctx context.Context, positions []int) error {
	for len(positions) > 0 {
		if err := work.Err(ctx); err != nil {
			return err
		}
		n := 1
		for n < len(positions) && numberOf(c.ids[positions[n]]) == numberOf(c.ids[positions[0]]) {
			n++
		}
		highest := c.ids[positions[n-1]]
		s := c.table.directory.find(highest)
		if s == nil {
			return pgerr.Corrupt("segment %d has no row %d", numberOf(highest), offsetOf(highest))
		}
		done, err := c.changeSegment(ctx, s, positions[:n])
		if err != nil {
			return err
		}
		if err := c.endLargeValues(s, done); err != nil {
			return err
		}
		positions = positions[n:]
	}
	return nil
}

// changeSegment ends those of a segment's rows that are free, and returns them.
// New versions are inserted first, under the same lock, so that a stamp is
// written once and is never without its successor.
func (c *change) changeSegment(ctx context.Context, s *segment, positions []int) ([]int, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	done, err := c.claim(s, positions)
	if err != nil || len(done) == 0 {
		return nil, err
	}
	if c.versions != nil {
		if err := c.insertSuccessors(ctx, slices.Sorted(slices.Values(done))); err != nil {
			return nil, err
		}
	}
	c.runs = c.runs[:0]
	for _, at := range done {
		offset := offsetOf(c.ids[at])
		c.runs = appendRun(c.runs, run{offset, offset + 1, c.Write.ID(), c.outcomes[at].Successor})
	}
	if err := s.stamp(c.table.storage, c.Write, c.runs); err != nil {
		return nil, err
	}
	c.table.directory.ended.add(c.table.storage, c.Write.ID(), len(done))
	return done, nil
}

// claim sets the outcome of each row, and returns those that are Done.
func (c *change) claim(s *segment, positions []int) (done []int, err error) {
	storage := c.table.storage
	from, to := offsetOf(c.ids[positions[0]]), offsetOf(c.ids[positions[len(positions)-1]])+1
	if c.runs, err = s.readRuns(c.runs[:0], storage, from, to); err != nil {
		return nil, err
	}
	runs := liveRuns(c.runs, storage)
	for _, at := range positions {
		offset := offsetOf(c.ids[at])
		for len(runs) > 0 && runs[0].to <= offset {
			runs = runs[1:]
		}
		var outcome tableam.Outcome
		if len(done) > 0 && c.ids[done[len(done)-1]] == c.ids[at] {
			outcome.Result = tableam.ChangedByThisWrite
		} else if len(runs) > 0 && runs[0].from <= offset {
			outcome = c.outcomeOf(runs[0], offset)
		}
		c.outcomes[at] = outcome
		if outcome.Result == tableam.Done {
			done = append(done, at)
		} else if outcome.Result == tableam.WouldBlock && !c.NoWait {
			c.blocked, c.blocker = append(c.blocked, at), runs[0].end
		}
	}
	return done, nil
}

// outcomeOf returns what a stamp means for this write.
func (c *change) outcomeOf(r run, offset int) tableam.Outcome {
	if r.end == c.Write.ID() {
		return tableam.Outcome{Result: tableam.ChangedByThisWrite}
	}
	if c.Write.Owns(r.end) {
		return tableam.Outcome{Result: tableam.ChangedByOwnWrite}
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

// insertSuccessors puts the new versions for rising positions in the heap.
func (c *change) insertSuccessors(ctx context.Context, positions []int) error {
	versions := c.versionsOf(positions)
	w, err := c.table.rows.Insert(ctx, tableam.WriteOptions{
		Schema: c.Schema, Write: c.Write, Compression: c.Compression,
		Placed: func(_ int, ids []tableam.RowID) error {
			for i, id := range ids {
				c.outcomes[positions[i]].Successor = id
			}
			positions = positions[len(ids):]
			return nil
		},
	})
	if err != nil {
		return err
	}
	defer w.Abort()
	part := w.Part(0)
	if err := part.Append(ctx, versions); err != nil {
		return err
	}
	if err := part.Close(ctx); err != nil {
		return err
	}
	_, err = w.Finish(ctx)
	return err
}

// endLargeValues ends the out-of-line values of rows, in dropped columns too.
func (c *change) endLargeValues(s *segment, positions []int) error {
	for i := range s.columns {
		if !s.columns[i].outOfLine {
			continue
		}
		var r columnReader
		r.open(c.table.storage, s, &s.columns[i])
		v, decoded := vector.New(typeOfKind(s.columns[i].kind)), -1
		for _, at := range positions {
			offset := offsetOf(c.ids[at])
			g := s.groupOf(offset)
			if g != decoded {
				if err := r.decode(v, g); err != nil {
					return err
				}
				decoded = g
			}
			if row := offset - int(s.starts[g]); v.IsPacked(row) {
				if err := c.table.storage.Large().End(c.Write, v.Bytes(row)); err != nil {
					return err
				}
			}
		}
	}
	return nil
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
