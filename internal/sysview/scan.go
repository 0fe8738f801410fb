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
}

var errScanOnly = pgerr.Internal("a system catalog can only be scanned")

func (t table) Scan(_ context.Context, o tableam.ScanOptions) (tableam.Scan, error) {
	return t.view.scan(t.source, o), nil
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

func (v *view[R]) scan(s *Source, o tableam.ScanOptions) tableam.Scan {
	scan := &scan[R]{source: s, batchSize: vector.MaxRows}
	if v.own != nil {
		scan.rows = v.own(s)
	} else {
		scan.rows = v.rows(s, v.objects(s, o.Filters))
	}
	for _, id := range o.Columns {
		if scan.columns = append(scan.columns, v.columns[id]); v.columns[id].costly {
			scan.batchSize = costlyBatch
		}
	}
	return scan
}

// objects returns those whose rows may pass the filters.
func (v *view[R]) objects(s *Source, filters []tableam.Range) []catalog.Object {
	i := slices.IndexFunc(filters, func(r tableam.Range) bool { return r.Min == r.Max && v.columns[r.Column].name == v.key })
	if i < 0 {
		return s.Catalog.Objects()
	}
	if id := filters[i].Min; id > 0 && id <= math.MaxUint32 {
		if rel := s.relation(catalog.OID(id)); rel != nil {
			return []catalog.Object{rel}
		}
	}
	return nil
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
