package table

import (
	"context"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Scan reads a table in order on the caller's goroutine. It passes emit the ids
// of each batch's rows if the options ask for them.
func Scan(ctx context.Context, t tableam.Table, o tableam.ScanOptions, emit func(*vector.Batch, []tableam.RowID) error) error {
	if o.Stats == nil {
		o.Stats = new(tableam.ScanStats)
	}
	scan, err := t.Scan(ctx, o)
	if err != nil {
		return err
	}
	cursor := scan.Cursor()
	defer cursor.Close()
	for morsel := range scan.Morsels() {
		if err := work.Err(ctx); err != nil {
			return err
		}
		cursor.Seek(morsel)
		if err := drain(ctx, cursor, o.RowIDs, emit); err != nil {
			return err
		}
	}
	return nil
}

func drain(ctx context.Context, cursor tableam.Cursor, withIDs bool, emit func(*vector.Batch, []tableam.RowID) error) error {
	for {
		b, err := cursor.Next(ctx)
		if b == nil || err != nil {
			return err
		}
		var ids []tableam.RowID
		if withIDs {
			ids = cursor.RowIDs()
		}
		if err := emit(b, ids); err != nil {
			return err
		}
	}
}
