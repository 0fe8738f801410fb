package engine

import (
	"context"
	"maps"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// keptRows bounds the values of a sample that are kept, and keptWidth their mean size.
const (
	keptRows  = 1000
	keptWidth = 200
)

// Sampled is what the planner has had read of a column. It is immutable.
type Sampled struct {
	ColumnStatistics
	// Values has some rows, the same ones in every column while the table stays as it
	// is. It is nil if they are large.
	Values *vector.Vector
	// tableRows is the size that the table had.
	tableRows int64
	// of is the type that the column had, which may since have been altered or rolled back.
	of sqltype.Type
}

// Sample describes a column of a table of so many rows, as a snapshot sees it. It
// reads the table again only after ANALYZE, or once the size has changed by a quarter.
// So plans are good straight after a load or a restart.
func (t *Txn) Sample(ctx context.Context, rel *catalog.Relation, column int, rows int64, snapshot tableam.Snapshot) (Sampled, bool) {
	g, seen := t.Engine().generations.seenBy(rel.OID, snapshot)
	if g == nil || !seen || !g.Populated || rel.Kind == catalog.SequenceRelation || t.checkShape(rel, g) != nil {
		return Sampled{}, false
	}
	var known map[int]Sampled
	if m := g.sampled.Load(); m != nil {
		known = *m
	}
	typ := rel.Schema.Columns[column].Type
	if old := known[column]; old.of == typ && 4*rows <= 5*old.tableRows && 4*old.tableRows <= 5*rows {
		return old, old.Distinct != 0 || old.NullFraction != 0
	}
	stored, err := g.open(t.Engine(), rel)
	if err != nil {
		return Sampled{}, false
	}
	s := &sample{columns: []columnSample{{kept: vector.New(typ)}}, total: rows}
	// The statement's own scan reports any error.
	if s.take(ctx, stored, tableam.ScanOptions{Schema: rel.Schema, Snapshot: snapshot, Columns: []int{column}, Stats: new(tableam.ScanStats)}) != nil {
		return Sampled{}, false
	}
	fresh := Sampled{tableRows: rows, of: typ}
	if c := &s.columns[0]; s.rows > 0 {
		fresh.ColumnStatistics, fresh.Values = c.statistics(s), c.kept
	}
	all := map[int]Sampled{}
	maps.Copy(all, known)
	all[column] = fresh
	g.sampled.Store(&all)
	return fresh, s.rows > 0
}

// sampleAll samples the larger tables of a database that nobody is using, which spares each
// of its clones doing so for its first join.
func (e *Engine) sampleAll() {
	ctx, txn := context.Background(), e.Connect().Begin()
	defer txn.Abort()
	snapshot := txn.Latest()
	defer snapshot.Release()
	for _, id := range txn.schema.Relations() {
		rel, ok := txn.schema.Object(id).(*catalog.Relation)
		if !ok || !rel.Indexable() {
			continue
		}
		if rows := txn.EstimateRows(ctx, rel); rows >= keptRows {
			for _, column := range rel.LiveColumns() {
				txn.Sample(ctx, rel, column, rows, snapshot)
			}
		}
	}
}

// keep adds to the kept values one in every so many of a run.
func (c *columnSample) keep(run *vector.Vector, before, every int) {
	if c.kept == nil {
		return
	}
	for i := (every - before%every) % every; i < run.Len(); i += every {
		if run.Large != nil && run.IsPacked(i) || len(c.kept.Data) > keptRows*keptWidth {
			c.kept = nil
			return
		}
		c.kept.AppendRow(run, i)
	}
	c.kept.UnifyScale()
}
