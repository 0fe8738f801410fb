package command

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/maintain"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// standIns has the relations of a refresh that the catalog does not: scratch tables, and
// parts of other tables. Neither the planner nor the executor knows them from the rest.
type standIns map[*catalog.Relation]*standIn

type standIn struct {
	tableam.Table
	rows int64
	// of is nil for a scratch table.
	of *catalog.Relation
	// lacks, if set, reports whether an index that serves the present lacks some of the rows.
	lacks func(index *catalog.Relation) bool
}

func (s standIns) serve(env *exec.Env) {
	open, openIndex := env.Table, env.Index
	env.Table = func(rel *catalog.Relation, snapshot tableam.Snapshot) (tableam.Table, error) {
		if in := s[rel]; in != nil {
			return in.Table, nil
		}
		return open(rel, snapshot)
	}
	env.Index = func(rel, ix *catalog.Relation, snapshot tableam.Snapshot) (*index.Index, bool) {
		if s.lacks(rel, ix) {
			return nil, false
		}
		return openIndex(rel, ix, snapshot)
	}
}

func (s standIns) lacks(rel, ix *catalog.Relation) bool {
	in := s[rel]
	return in != nil && in.lacks != nil && in.lacks(ix)
}

// standInTables answers the planner's questions.
type standInTables struct {
	plan.Tables
	standIns standIns
}

func (t standInTables) Rows(rel *catalog.Relation) int64 {
	if in := t.standIns[rel]; in != nil {
		return in.rows
	}
	return t.Tables.Rows(rel)
}

func (t standInTables) Misses(rel *catalog.Relation, columns int) float64 {
	if in := t.standIns[rel]; in != nil && in.of != nil {
		rel = in.of
	}
	return t.Tables.Misses(rel, columns)
}

func (t standInTables) Statistics(rel *catalog.Relation, column int, sample bool) (plan.Statistics, bool) {
	switch in := t.standIns[rel]; {
	case rel.IsState():
		return plan.Statistics{}, false
	case in != nil:
		rel = in.of
	}
	return t.Tables.Statistics(rel, column, sample)
}

func (t standInTables) CanUse(rel, ix *catalog.Relation) bool {
	return !t.standIns.lacks(rel, ix) && t.Tables.CanUse(rel, ix)
}

// comparison is a table under two snapshots.
type comparison struct {
	rel   *catalog.Relation
	table tableam.Comparer
	since tableam.Comparison
	now   tableam.Snapshot
	rows  int64
	// hadIndex reports whether an index served the earlier one.
	hadIndex func(*catalog.Relation) bool
}

func (c comparison) part(rows tableam.Presence) tableam.Table {
	c.since.Rows = rows
	return comparedTable{c.table, c.since}
}

func (c comparison) count(ctx context.Context, rows tableam.Presence) (n int64, _ error) {
	err := table.Scan(ctx, c.part(rows), tableam.ScanOptions{Schema: c.rel.Schema, Snapshot: c.now}, func(b *vector.Batch, _ []tableam.RowID) error {
		n += int64(b.Len())
		return nil
	})
	return n, err
}

func (s standIns) compare(ctx context.Context, c comparison) (*maintain.Changes, error) {
	added, err := c.count(ctx, tableam.Added)
	if err != nil {
		return nil, err
	}
	removed, err := c.count(ctx, tableam.Removed)
	if err != nil || added+removed == 0 {
		return nil, err
	}
	add := func(in standIn) *catalog.Relation {
		rel := new(*c.rel)
		in.of, s[rel] = c.rel, &in
		return rel
	}
	kept := max(c.rows-added, 0)
	changes := &maintain.Changes{
		Changed: added + removed, Rows: kept + max(added, removed),
		Kept:   add(standIn{Table: c.part(tableam.Kept), rows: kept}),
		Before: add(standIn{Table: pastTable{c.table, c.since.Base}, rows: kept + removed, lacks: func(ix *catalog.Relation) bool { return !c.hadIndex(ix) }}),
	}
	if added != 0 {
		changes.Added = add(standIn{Table: c.part(tableam.Added), rows: added})
	}
	if removed != 0 {
		changes.Removed = add(standIn{Table: c.part(tableam.Removed), rows: removed})
	}
	return changes, nil
}

// pastTable is a table as an earlier snapshot saw it.
type pastTable struct {
	tableam.Table
	snapshot tableam.Snapshot
}

func (t pastTable) Scan(ctx context.Context, o tableam.ScanOptions) (tableam.Scan, error) {
	o.Snapshot = t.snapshot
	return t.Table.Scan(ctx, o)
}

func (t pastTable) Fetch(ctx context.Context, o tableam.ScanOptions, ids []tableam.RowID, emit func(tableam.Fetched) error) error {
	o.Snapshot = t.snapshot
	return t.Table.Fetch(ctx, o, ids, emit)
}

// comparedTable is the rows of a table that a comparison picks.
type comparedTable struct {
	tableam.Comparer
	since tableam.Comparison
}

func (t comparedTable) Scan(ctx context.Context, o tableam.ScanOptions) (tableam.Scan, error) {
	return t.Compare(ctx, o, t.since)
}

// Fetch is for Kept, the only part that is read through an index. It finds the present
// versions, and reads those that the earlier snapshot saw too.
func (t comparedTable) Fetch(ctx context.Context, o tableam.ScanOptions, ids []tableam.RowID, emit func(tableam.Fetched) error) error {
	var versions []tableam.RowID
	var places, found []int32
	present := o
	present.Columns = nil
	err := t.Comparer.Fetch(ctx, present, ids, func(f tableam.Fetched) error {
		versions, places = append(versions, f.IDs...), append(places, f.Places...)
		return nil
	})
	if err != nil {
		return err
	}
	o.Snapshot, o.Indexed = t.since.Base, false
	return t.Comparer.Fetch(ctx, o, versions, func(f tableam.Fetched) error {
		found = found[:0]
		for _, at := range f.Places {
			found = append(found, places[at])
		}
		f.Places = found
		return emit(f)
	})
}
