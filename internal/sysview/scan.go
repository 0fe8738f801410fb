package sysview

import (
	"context"
	"math"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// costlyBatch is the size of batches with a costly column, which is computed for
// a whole batch if a filter keeps any row of it.
const costlyBatch = 16

// table is a view as a table that can only be scanned.
type table struct {
	source *Source
	view   definition
	// names has what some columns are known to equal.
	names []columnName
}

type columnName struct {
	column int
	name   string
}

// Named lets the scan leave out the rows that have another name in a column.
func (t table) Named(column int, name string) tableam.Table {
	t.names = append(slices.Clip(t.names), columnName{column, name})
	return t
}

var errScanOnly = pgerr.Internal("a system catalog can only be scanned")

func (t table) Scan(ctx context.Context, o tableam.ScanOptions) (tableam.Scan, error) {
	return t.view.scan(ctx, t, o)
}

func (table) Fetch(context.Context, tableam.ScanOptions, []tableam.RowID, func(tableam.Fetched) error) error {
	return errScanOnly
}

func (table) Versions(context.Context, []tableam.RowID, bool, []tableam.Version) ([]tableam.Version, error) {
	return nil, errScanOnly
}

func (table) Insert(context.Context, tableam.WriteOptions) (tableam.Writer, error) {
	return nil, errScanOnly
}

func (table) Delete(context.Context, tableam.ChangeOptions, []tableam.RowID) ([]tableam.Outcome, error) {
	return nil, errScanOnly
}

func (table) Update(context.Context, tableam.ChangeOptions, []tableam.RowID, *vector.Batch) ([]tableam.Outcome, error) {
	return nil, errScanOnly
}

func (table) Vacuum(context.Context, tableam.VacuumOptions) (tableam.VacuumStats, error) {
	return tableam.VacuumStats{}, errScanOnly
}

func (table) Summary(context.Context) (tableam.Summary, error) { return tableam.Summary{}, errScanOnly }

func (table) Check(context.Context, *tableam.Schema) error { return errScanOnly }

func (v *view[R]) scan(ctx context.Context, t table, o tableam.ScanOptions) (_ tableam.Scan, err error) {
	var rows []R
	switch {
	case v.own != nil:
		rows = v.own(t.source)
	case v.load != nil:
		rows, err = v.load(ctx, t.source, t.shown(v.oid, v.keys, v.usedKey, o))
	default:
		rows = v.rows(t.source, t.shown(v.oid, v.keys, v.usedKey, o))
	}
	return newScan(o, len(rows), func(column int) bool { return v.columns[column].costly },
		func(ctx context.Context, column, from, to int, dst *vector.Vector) error {
			for _, row := range rows[from:to] {
				if err := v.columns[column].put(ctx, t.source, row, dst); err != nil {
					return err
				}
			}
			return nil
		}), err
}

// shown returns the objects that a view, with the given keys, lists rows for.
func (t table) shown(id catalog.OID, keys []string, usedKey string, o tableam.ScanOptions) []catalog.Object {
	objects := listed(t.source, t.objects(keys, usedKey, o))
	if viewSchema(id) == catalog.InformationSchema {
		return t.source.disclosed(t.source.relation(id).Name, objects)
	}
	return objects
}

// objects returns those whose rows may pass the filters.
func (t table) objects(keys []string, usedKey string, o tableam.ScanOptions) []catalog.Object {
	s := t.source
	for _, r := range o.Filters {
		switch name := o.Schema.Columns[r.Column].Name; {
		case r.Min > r.Max, r.Max <= 0 && name == "oid":
			return nil
		case r.Min != r.Max || r.Min <= 0 || r.Min > math.MaxUint32:
		case slices.Contains(keys, name):
			return s.around(catalog.OID(r.Min))
		case name == usedKey && s.owner(catalog.OID(r.Min)) != nil:
			return s.usersOf(catalog.OID(r.Min))
		}
	}
	for _, n := range t.names {
		if slices.Contains(keys, o.Schema.Columns[n.column].Name) {
			return s.named(n.name)
		}
	}
	return s.Catalog.Objects()
}

// A scan knows its rows only by number, so that it is not compiled anew for each type of row.
type scan struct {
	options         tableam.ScanOptions
	rows, batchSize int
	fill            filler
}

// A filler appends to dst the values that a range of rows have in a column.
type filler func(ctx context.Context, column, from, to int, dst *vector.Vector) error

func newScan(o tableam.ScanOptions, rows int, costly func(column int) bool, fill filler) *scan {
	s := &scan{options: o, rows: rows, batchSize: vector.MaxRows, fill: fill}
	if slices.ContainsFunc(o.Columns, costly) {
		s.batchSize = costlyBatch
	}
	return s
}

func (*scan) Morsels() int { return 1 }

func (s *scan) Cursor() tableam.Cursor {
	c := &cursor{scan: s, next: s.rows}
	for range s.options.Columns {
		c.batch.Columns = append(c.batch.Columns, new(vector.Vector))
	}
	return c
}

type cursor struct {
	*scan
	next  int
	batch vector.Batch
}

func (c *cursor) Seek(int) { c.next = 0 }

func (c *cursor) Next(ctx context.Context) (*vector.Batch, error) {
	from, to := c.next, min(c.next+c.batchSize, c.rows)
	if c.batch.Rows, c.next = to-from, to; from == to {
		return nil, nil
	}
	for i, id := range c.options.Columns {
		c.batch.Columns[i].SetStored(c.options.Schema.Columns[id].Type, computed(func(dst *vector.Vector) error { return c.fill(ctx, id, from, to, dst) }))
	}
	return &c.batch, nil
}

func (*cursor) RowIDs() []tableam.RowID { return nil }

func (*cursor) Close() {}

// computed is a column that has not been read yet.
type computed func(dst *vector.Vector) error

func (f computed) Decode(dst *vector.Vector) error { return f(dst) }

func (computed) MayHaveNulls() bool { return true }
