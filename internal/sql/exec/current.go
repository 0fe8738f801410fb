package exec

import (
	"context"

	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// scanCurrent reads just the row that a cursor is on.
func (r *run) scanCurrent(ctx context.Context, n *plan.Scan, table tableam.Table, o tableam.ScanOptions) (stream, error) {
	name, err := r.newWorker(ctx).compiler(nil).evaluate(n.Cursor, unit())
	if err != nil {
		return stream{}, err
	}
	if name.IsNull(0) {
		return stream{}, pgerr.New(pgerr.UndefinedObject, "the cursor variable of WHERE CURRENT OF is null")
	}
	id, err := r.env.Statement.CurrentRow(ctx, string(name.Bytes(0)), n.Relation)
	return stream{1, func(w *worker, out consumer) (producer, error) {
		var ids rowIDs
		emit := func(f tableam.Fetched) error { return out(ids.attach(n, f.Batch, f.IDs)) }
		return func(int) error { return table.Fetch(w.ctx(), o, []tableam.RowID{id}, emit) }, nil
	}}, err
}
