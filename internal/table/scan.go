package table

import (
	"context"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// A visitor takes the batches of a scan, with the ids of their rows if the options
// ask for them.
type visitor = func(*vector.Batch, []tableam.RowID) error

// Scan reads a table in order on the caller's goroutine. It passes emit the ids
// of each batch's rows if the options ask for them.
func Scan(ctx context.Context, t tableam.Table, o tableam.ScanOptions, emit func(*vector.Batch, []tableam.RowID) error) error {
	return scanParallel(ctx, t, o, 1, func(context.Context, int) visitor { return emit })
}

// scanParallel shares a table among some workers, each with a visitor of its own.
func scanParallel(ctx context.Context, t tableam.Table, o tableam.ScanOptions, workers int, start func(ctx context.Context, worker int) visitor) error {
	if o.Stats == nil {
		o.Stats = new(tableam.ScanStats)
	}
	scan, err := t.Scan(ctx, o)
	if err != nil {
		return err
	}
	return work.Together(ctx, min(workers, scan.Morsels()), func(ctx context.Context, crew *work.Crew, worker int) error {
		cursor, emit := scan.Cursor(), start(ctx, worker)
		defer cursor.Close()
		for {
			morsel := crew.Next(worker)
			if err := work.Err(ctx); err != nil || morsel >= scan.Morsels() {
				return err
			}
			cursor.Seek(morsel)
			if err := drain(ctx, cursor, o.RowIDs, emit); err != nil {
				return err
			}
		}
	})
}

func drain(ctx context.Context, cursor tableam.Cursor, withIDs bool, emit visitor) error {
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
