package hybrid

import (
	"context"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// segmentCursor gives a batch for each group of some segments.
type segmentCursor struct {
	*reader
	scan *scan
	sees memo

	// ahead lists the segments after the current one.
	ahead   []*segment
	segment *segment
	group   int
	// A group whose missing values are large goes out in several batches, each
	// of at most batchRows. unsent has the rows that are still to go.
	batchRows int
	unsent    []int32
}

func (c *segmentCursor) seek(segments []*segment) {
	c.ahead, c.segment, c.unsent = segments, nil, nil
}

func (c *segmentCursor) next(ctx context.Context) (*vector.Batch, error) {
	for len(c.unsent) == 0 {
		if c.segment != nil && c.group+1 < c.segment.groups() {
			c.group++
			if err := c.enterGroup(); err != nil {
				return nil, err
			}
			continue
		}
		if len(c.ahead) == 0 {
			return nil, nil
		}
		if err := c.enterSegment(ctx); err != nil {
			return nil, err
		}
	}
	n := min(len(c.unsent), c.batchRows)
	c.batch.Sel, c.unsent = c.unsent[:n], c.unsent[n:]
	if n == c.batch.Rows {
		c.batch.Sel = nil
	}
	return &c.batch, nil
}

func (c *segmentCursor) enterSegment(ctx context.Context) error {
	if err := work.Err(ctx); err != nil {
		return err
	}
	s, storage := c.ahead[0], c.scan.table.storage
	if err := c.findDead(storage, s, 0, s.rows(), &c.sees, c.scan.Stats); err != nil {
		return err
	}
	c.segment, c.ahead, c.group = s, c.ahead[1:], -1
	c.open(storage, s, c.scan.read)
	missingBytes := 1
	for i := range c.batch.Columns {
		if v := c.stored[i].def.Missing; c.stored[i].column == nil && v != nil && v.IsSpan(0) {
			missingBytes += vector.SpanLen(v.Words[0])
		}
	}
	c.batchRows = max(1, vector.TargetBytes/missingBytes)
	return nil
}

// enterGroup prepares the batch, unless no row of the group is wanted.
func (c *segmentCursor) enterGroup() error {
	rows := c.segment.groupRows(c.group)
	if skip, err := c.filteredOut(); skip || err != nil {
		c.scan.Stats.Skipped.Add(int64(rows))
		return err
	}
	c.batch.Rows, c.unsent = rows, vector.Range(0, rows)
	if len(c.dead) != 0 {
		c.sel = c.sel[:0]
		for i, dead := range c.dead[c.segment.starts[c.group]:][:rows] {
			if !dead {
				c.sel = append(c.sel, int32(i))
			}
		}
		c.unsent = c.sel
	}
	for i, v := range c.batch.Columns {
		c.stored[i].group = c.group
		v.SetStored(c.stored[i].def.Type, &c.stored[i])
	}
	return nil
}

// filteredOut compares the filters with the bounds of the group's blocks.
func (c *segmentCursor) filteredOut() (bool, error) {
	for i, f := range c.scan.Filters {
		r := &c.stored[c.scan.filterAt[i]]
		if r.column == nil || r.column.kind != sqltype.Int || f.Min <= r.column.min && r.column.max <= f.Max {
			continue
		}
		b, err := r.blockOf(c.group)
		if err != nil {
			return false, err
		}
		if disjoint(f, b.Min, b.Max) {
			return true, nil
		}
	}
	return false, nil
}

func disjoint(f tableam.Range, lo, hi int64) bool { return max(f.Min, lo) > min(f.Max, hi) }

func (c *segmentCursor) rowIDs() []tableam.RowID {
	c.ids = c.segment.appendRowIDs(c.ids[:0], c.group)
	return c.ids
}

// sees reports whether a snapshot sees the write that made a segment.
func sees(snapshot *memo, s *segment, stats *tableam.ScanStats) bool {
	if s.begin == tableam.FrozenID {
		return true
	}
	stats.VisibilityChecks.Add(1)
	return snapshot.of(s.begin)
}

// findDead makes dead a flag for each row of a range, set if a snapshot sees the
// row as ended, or empty if it sees none so.
func (r *reader) findDead(storage tableam.Storage, s *segment, from, to int, snapshot *memo, stats *tableam.ScanStats) (err error) {
	r.dead = r.dead[:0]
	if r.runs, err = s.readRuns(r.runs[:0], storage, from, to); err != nil || len(r.runs) == 0 {
		return err
	}
	stats.VisibilityChecks.Add(int64(len(r.runs)))
	for _, run := range r.runs {
		if !snapshot.of(run.end) {
			continue
		}
		if len(r.dead) == 0 {
			r.dead = resize(r.dead, to-from)
			clear(r.dead)
		}
		for offset := max(run.from, from); offset < min(run.to, to); offset++ {
			r.dead[offset-from] = true
		}
	}
	return nil
}
