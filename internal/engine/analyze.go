package engine

import (
	"context"
	"hash/maphash"
	"maps"
	"math"
	"math/rand/v2"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// A sample is runs of neighbouring rows from all over a table, since decoding one
// row of a batch costs about as much as decoding all.
const (
	sampleRows = 30_000
	sampleRun  = 250
)

// ColumnStatistics describes the values of a column.
type ColumnStatistics struct {
	NullFraction float64
	// Distinct counts the values other than NULL. If it is negative, they grow with
	// the table, and it is minus their ratio to its rows.
	Distinct float64
	// Width is the mean size of a value as it is stored in a row.
	Width int
}

// Statistics has the analyzed columns of a table, by id. It is immutable. It is kept
// in memory alone, and no rollback undoes it.
type Statistics map[int]ColumnStatistics

// Statistics returns what is known about a table, which may be nothing.
func (e *Engine) Statistics(table catalog.OID) Statistics {
	if g := e.generations.newest(table); g != nil {
		if s := g.statistics.Load(); s != nil {
			return *s
		}
	}
	return nil
}

// Analyze samples some columns of a table that is locked in ShareUpdateExclusive
// mode or above, and returns the number of rows in the sample.
func (t *Txn) Analyze(ctx context.Context, rel *catalog.Relation, columns []int) (int, error) {
	e, snapshot, began := t.Engine(), t.Latest(), activity.Now()
	defer snapshot.Release()
	g, before := e.generations.newest(rel.OID), e.activities.of(rel.OID)
	if g == nil || !g.Populated {
		return 0, nil
	}
	stored, err := g.open(e, rel)
	if err != nil {
		return 0, err
	}
	s := &sample{columns: make([]columnSample, len(columns)), total: t.EstimateRows(ctx, rel)}
	err = s.take(ctx, stored, tableam.ScanOptions{Schema: rel.Schema, Snapshot: snapshot, Columns: columns, Stats: new(tableam.ScanStats)})
	if err != nil {
		return 0, err
	}
	if s.rows > 0 {
		known := Statistics{}
		maps.Copy(known, e.Statistics(rel.OID))
		for i, id := range columns {
			known[id] = s.columns[i].statistics(s)
		}
		g.statistics.Store(&known)
		g.sampled.Store(nil)
	}
	if len(columns) == len(rel.LiveColumns()) {
		e.activities.deduct(rel.OID, Activity{Changed: before.Changed})
	}
	t.done(rel, activity.ManualAnalyze, activity.AutomaticAnalyze, began)
	return s.rows, nil
}

type sample struct {
	columns []columnSample
	// total estimates the rows of the table.
	total      int64
	rows, runs int
	// partial is set once any row has been passed over.
	partial bool
	random  rand.PCG
	scratch vector.Vector
}

func (s *sample) take(ctx context.Context, t tableam.Table, o tableam.ScanOptions) error {
	scan, err := t.Scan(ctx, o)
	if err != nil {
		return err
	}
	cursor := scan.Cursor()
	defer cursor.Close()
	chosen := min(scan.Morsels(), sampleRows/sampleRun)
	s.partial = chosen < scan.Morsels()
	for i := range chosen {
		// What a short morsel leaves of its share goes to the next.
		quota := sampleRows * (i + 1) / chosen
		if s.total <= sampleRows {
			quota = 2 * sampleRows
		}
		cursor.Seek(i * scan.Morsels() / chosen)
		if err := s.read(ctx, cursor, quota); err != nil {
			return err
		}
	}
	return nil
}

// read takes a run from each batch of a morsel, until the sample has some number of rows.
func (s *sample) read(ctx context.Context, cursor tableam.Cursor, quota int) error {
	for s.rows < quota {
		if err := work.Err(ctx); err != nil {
			return err
		}
		b, err := cursor.Next(ctx)
		if b == nil || err != nil {
			return err
		}
		n := min(b.Len(), max(sampleRun, int(int64(b.Len())*sampleRows/max(s.total, 1))))
		start := int(s.random.Uint64() % uint64(b.Len()-n+1))
		s.rows, s.runs, s.partial = s.rows+n, s.runs+1, s.partial || n < b.Len()
		for i, column := range b.Columns {
			v, err := vector.Select(column, b.Selection()[start:start+n], &s.scratch)
			if err != nil {
				return err
			}
			s.columns[i].add(v, int32(s.runs))
			s.columns[i].keep(v, s.rows-n, int(min(s.total, sampleRows)/keptRows)+1)
		}
	}
	s.partial = true
	return nil
}

type columnSample struct {
	nulls, bytes int
	// values is keyed by hash.
	values map[uint64]sighting
	// kept, unless nil, gathers some of the values themselves.
	kept *vector.Vector
}

// sighting counts the rows and the runs that have a value.
type sighting struct{ rows, runs, lastRun int32 }

var sampleSeed = maphash.MakeSeed()

func (c *columnSample) add(v *vector.Vector, run int32) {
	if c.values == nil {
		c.values = map[uint64]sighting{}
	}
	for i, word := range v.Words {
		if v.IsNull(i) {
			c.nulls++
			continue
		}
		key, width := uint64(word)^uint64(v.ScaleAt(i))<<56, 8
		if v.IsSpan(i) {
			key, width = maphash.Bytes(sampleSeed, v.Bytes(i)), len(v.Bytes(i))+1
		}
		if v.Type.Size > 0 {
			width = int(v.Type.Size)
		}
		seen := c.values[key]
		if seen.rows++; seen.lastRun != run {
			seen.runs, seen.lastRun = seen.runs+1, run
		}
		c.values[key], c.bytes = seen, c.bytes+width
	}
}

func (c *columnSample) statistics(s *sample) ColumnStatistics {
	// growing is the share of the rows above which the values are taken to grow with them.
	const growing = 0.1
	out := ColumnStatistics{
		NullFraction: float64(c.nulls) / float64(s.rows), Distinct: float64(len(c.values)), Width: c.bytes / max(s.rows-c.nulls, 1),
	}
	total := float64(s.rows)
	if s.partial && len(c.values) > 0 {
		total = max(total, float64(s.total))
		out.Distinct = c.extrapolate(float64(s.rows) / total)
	}
	if out.Distinct > growing*total {
		out.Distinct = -min(out.Distinct/total, 1-out.NullFraction)
	}
	return out
}

// extrapolate estimates the distinct values of the table from those of a share of it,
// by a first-order jackknife. Neighbours are often equal, so it counts a value once
// for each run.
func (c *columnSample) extrapolate(share float64) float64 {
	var sightings, rare float64
	for _, seen := range c.values {
		sightings += float64(seen.runs)
		// A value that fills much of its run goes on beyond it, and is not rare.
		if seen.runs == 1 && seen.rows < sampleRun/2 {
			rare++
		}
	}
	return math.Round(float64(len(c.values)) / (1 - (1-share)*rare/sightings))
}
