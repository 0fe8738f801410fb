package hybrid

import (
	"context"

	"github.com/barge/barge/tableam"
)

// Compare implements tableam.Comparer. Segments are chosen by what is in memory: their
// begin stamps, and the highest of their end stamps.
func (t *table) Compare(ctx context.Context, o tableam.ScanOptions, c tableam.Comparison) (tableam.Scan, error) {
	rows, err := t.rows.Compare(ctx, o, c)
	if err != nil {
		return nil, err
	}
	all, err := t.directory.list(ctx)
	if err != nil {
		return nil, err
	}
	s := t.newScan(o)
	s.rows, s.comparison = rows, &c
	for segments := comparedSegments(all.segments, &o, &c); len(segments) > 0; {
		n := t.config.sharing(segments)
		if n == 1 && c.Rows == tableam.Added {
			s.planHalves(segments[:1])
		} else {
			s.morsels = append(s.morsels, morsel{segments: segments[:n]})
		}
		segments = segments[n:]
	}
	cutter := heapCutter{scan: rows}
	s.morsels = cutter.whole(s.morsels, rows.Morsels())
	return s, nil
}

// comparedSegments returns the segments that may have rows for a comparison.
func comparedSegments(all []*segment, o *tableam.ScanOptions, c *tableam.Comparison) (chosen []*segment) {
	base, later := sight{snapshot: c.Base}, sight{snapshot: o.Snapshot}
	for _, s := range all {
		var ok bool
		switch c.Rows {
		case tableam.Added:
			ok = s.begin() >= c.Agreed && !base.seesSegment(s, o.Stats) && later.seesSegment(s, o.Stats)
		case tableam.Removed:
			ok = s.highestEnd.Load() >= uint64(c.Agreed) && base.seesSegment(s, o.Stats)
		default:
			ok = base.seesSegment(s, o.Stats)
		}
		if ok && allowed(s, o) {
			chosen = append(chosen, s)
		}
	}
	return chosen
}

// planHalves makes morsels of about half a full segment each, since a change is small
// beside its table and should still keep several workers busy.
func (s *scan) planHalves(one []*segment) {
	config, span := &s.table.config, one[0].layout.Load().span
	step := max(config.SegmentRows/2/config.BlockRows, 1) * config.BlockRows
	for from := 0; from < span; from += step {
		s.morsels = append(s.morsels, morsel{segments: one, offsets: offsetRange{from, from + step}})
	}
}

// hideUnremoved hides all rows but those that ended between the two snapshots.
func (c *segmentCursor) hideUnremoved(comparison *tableam.Comparison) {
	l, base := c.segment, sight{snapshot: comparison.Base}
	c.unseen = c.unseen.copyOf(nil, l.rows())
	for _, r := range c.stamps.runs {
		if r.end >= comparison.Agreed && c.sight.sees(r.end) && !base.sees(r.end) {
			c.unseen.addRange(l.before(r.from), l.before(r.to))
		}
	}
	c.unseen.invert()
	c.hidden = c.unseen
}
