package engine

import (
	"context"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// sequenceTable shows a sequence as one row of last_value, log_cnt and is_called,
// the same to every snapshot.
type sequenceTable struct{ *sequence }

func (s sequenceTable) Scan(_ context.Context, o tableam.ScanOptions) (tableam.Scan, error) {
	at := s.position()
	values := [...]int64{at.last, at.leased, 0}
	if at.called {
		values[2] = 1
	}
	row := &vector.Batch{Rows: 1}
	for _, id := range o.Columns {
		v := vector.New(o.Schema.Columns[id].Type)
		v.AppendInt(values[id])
		row.Columns = append(row.Columns, v)
	}
	return sequenceScan{row}, nil
}

func (sequenceTable) Summary(context.Context) (tableam.Summary, error) {
	return tableam.Summary{Rows: 1, Units: 1}, nil
}

func (s sequenceTable) Check(context.Context, *tableam.Schema) error {
	return s.files.Pages(0).View(0, func(p *tableam.Page) error {
		if p[calledAt] > 1 {
			return pgerr.Corrupt("the page of a sequence is malformed")
		}
		return nil
	})
}

func (sequenceTable) Vacuum(context.Context, tableam.VacuumOptions) (tableam.VacuumStats, error) {
	return tableam.VacuumStats{}, nil
}

func errSequenceRow() error {
	return pgerr.New(pgerr.WrongObjectType, "the row of a sequence can only be scanned")
}

func (sequenceTable) Fetch(context.Context, tableam.ScanOptions, []tableam.RowID, func(tableam.Fetched) error) error {
	return errSequenceRow()
}

func (sequenceTable) Versions(context.Context, []tableam.RowID, bool, []tableam.Version) ([]tableam.Version, error) {
	return nil, errSequenceRow()
}

func (sequenceTable) Insert(context.Context, tableam.WriteOptions) (tableam.Writer, error) {
	return nil, errSequenceRow()
}

func (sequenceTable) Delete(context.Context, tableam.ChangeOptions, []tableam.RowID) ([]tableam.Outcome, error) {
	return nil, errSequenceRow()
}

func (sequenceTable) Update(context.Context, tableam.ChangeOptions, []tableam.RowID, *vector.Batch) ([]tableam.Outcome, error) {
	return nil, errSequenceRow()
}

type sequenceScan struct{ row *vector.Batch }

func (sequenceScan) Morsels() int             { return 1 }
func (s sequenceScan) Cursor() tableam.Cursor { return &sequenceCursor{row: s.row} }

type sequenceCursor struct{ row, next *vector.Batch }

func (c *sequenceCursor) Seek(int)              { c.next = c.row }
func (*sequenceCursor) RowIDs() []tableam.RowID { return []tableam.RowID{1} }
func (*sequenceCursor) Close()                  {}

func (c *sequenceCursor) Next(context.Context) (b *vector.Batch, _ error) {
	b, c.next = c.next, nil
	return b, nil
}
