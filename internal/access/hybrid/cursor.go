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
	scan  *scan
	sight sight

	// ahead lists the segments after the current one.
	ahead []*segment
	// tested says that the first of ahead is known to be wanted.
	tested  bool
	offsets offsetRange
	segment *layout
	// hidden has the positions that the snapshot does not see, and may be nil.
	hidden bitset
	group  int
	// A group whose missing values are large goes out in several batches, each
	// of at most batchRows. unsent has the rows that are still to go.
	batchRows int
	unsent    []int32
}

func (c *segmentCursor) seek(segments []*segment, offsets offsetRange) {
	c.ahead, c.offsets, c.tested, c.segment, c.unsent = segments, offsets, true, nil, nil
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
	s, tested := c.ahead[0], c.tested || c.scan.comparison != nil
	c.segment, c.ahead, c.tested, c.group = nil, c.ahead[1:], false, -1
	if !tested && !wanted(s, &c.sight, &c.scan.ScanOptions) {
		return nil
	}
	if err := c.readStamps(s); err != nil {
		return err
	}
	c.open(c.scan.table.storage, c.segment, c.scan.read)
	missingBytes := 1
	for i := range c.batch.Columns {
		if v := c.stored[i].def.Missing; c.stored[i].column == nil && v != nil && v.IsSpan(0) {
			missingBytes += vector.SpanLen(v.Words[0])
		}
	}
	c.batchRows = max(1, vector.TargetBytes/missingBytes)
	return nil
}

// readStamps sets segment and hidden.
func (c *segmentCursor) readStamps(s *segment) error {
	l, err := c.stamps.read(&c.scan.table.directory, s, 0, maxSegmentRows)
	if err != nil {
		return err
	}
	c.segment, c.hidden = l, l.gone
	c.scan.Stats.VisibilityChecks.Add(int64(len(c.stamps.runs)))
	if comparison := c.scan.comparison; comparison != nil && comparison.Rows == tableam.Removed {
		c.hideUnremoved(comparison)
		return nil
	}
	copied := false
	hide := func(from, to int) {
		if !copied {
			c.unseen = c.unseen.copyOf(l.gone, l.rows())
			c.hidden, copied = c.unseen, true
		}
		c.hidden.addRange(l.before(from), l.before(to))
	}
	for _, r := range c.stamps.runs {
		if c.sight.sees(r.end) {
			hide(r.from, r.to)
		}
	}
	if c.offsets != (offsetRange{}) {
		hide(0, c.offsets.from)
		hide(c.offsets.to, l.span)
	}
	return nil
}

// enterGroup prepares the batch, unless no row of the group is wanted.
func (c *segmentCursor) enterGroup() error {
	from, rows := int(c.segment.starts[c.group]), c.segment.groupRows(c.group)
	hidden := c.hidden.countRange(from, from+rows)
	if hidden == rows {
		return nil
	}
	if skip, err := c.filteredOut(); skip || err != nil {
		c.scan.Stats.Skipped.Add(int64(rows - hidden))
		return err
	}
	c.batch.Rows, c.unsent = rows, vector.Range(0, rows)
	if hidden != 0 {
		c.sel = c.hidden.appendAbsent(c.sel[:0], from, from+rows)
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
