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
	scan := &scan[R]{source: t.source, batchSize: vector.MaxRows}
	switch {
	case v.own != nil:
		scan.rows = v.own(t.source)
	case v.load != nil:
		scan.rows, err = v.load(ctx, t.source, v.shown(t, o.Filters))
	default:
		scan.rows = v.rows(t.source, v.shown(t, o.Filters))
	}
	for _, id := range o.Columns {
		if scan.columns = append(scan.columns, v.columns[id]); v.columns[id].costly {
			scan.batchSize = costlyBatch
		}
	}
	return scan, err
}

// shown returns the objects to list rows for.
func (v *view[R]) shown(t table, filters []tableam.Range) []catalog.Object {
	if v.oid > catalog.InformationSchema {
		return t.source.disclosed(v.name, v.objects(t, filters))
	}
	return v.objects(t, filters)
}

// objects returns those whose rows may pass the filters.
func (v *view[R]) objects(t table, filters []tableam.Range) []catalog.Object {
	s := t.source
	for _, r := range filters {
		switch name := v.columns[r.Column].name; {
		case r.Min > r.Max, r.Max <= 0 && name == "oid":
			return nil
		case r.Min != r.Max || r.Min <= 0 || r.Min > math.MaxUint32:
		case slices.Contains(v.keys, name):
			return s.around(catalog.OID(r.Min))
		case name == v.usedKey && s.owner(catalog.OID(r.Min)) != nil:
			return s.usersOf(catalog.OID(r.Min))
		}
	}
	for _, n := range t.names {
		if slices.Contains(v.keys, v.columns[n.column].name) {
			return s.named(n.name)
		}
	}
	return s.Catalog.Objects()
}

type scan[R any] struct {
	source    *Source
	rows      []R
	columns   []column[R]
	batchSize int
}

func (*scan[R]) Morsels() int { return 1 }

func (s *scan[R]) Cursor() tableam.Cursor {
	c := &cursor[R]{scan: s}
	for range s.columns {
		c.batch.Columns = append(c.batch.Columns, new(vector.Vector))
	}
	return c
}

type cursor[R any] struct {
	*scan[R]
	left  []R
	batch vector.Batch
}

func (c *cursor[R]) Seek(int) { c.left = c.rows }

func (c *cursor[R]) Next(ctx context.Context) (*vector.Batch, error) {
	if c.batch.Rows = min(len(c.left), c.batchSize); c.batch.Rows == 0 {
		return nil, nil
	}
	rows := c.left[:c.batch.Rows]
	c.left = c.left[len(rows):]
	for i, column := range c.columns {
		c.batch.Columns[i].SetStored(column.t, computed(func(dst *vector.Vector) error {
			for _, row := range rows {
				if err := column.put(ctx, c.source, row, dst); err != nil {
					return err
				}
			}
			return nil
		}))
	}
	return &c.batch, nil
}

func (*cursor[R]) RowIDs() []tableam.RowID { return nil }

func (*cursor[R]) Close() {}

// computed is a column that has not been read yet.
type computed func(dst *vector.Vector) error

func (f computed) Decode(dst *vector.Vector) error { return f(dst) }

func (computed) MayHaveNulls() bool { return true }
