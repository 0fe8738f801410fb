package table

import (
	"context"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// CheckValues verifies that the values of a scan are well formed for their types, which a
// method cannot know and queries take for granted.
func CheckValues(ctx context.Context, rows tableam.Table, o tableam.ScanOptions) error {
	checkers := make([]func(*vector.Vector, int) error, len(o.Columns))
	for k, id := range o.Columns {
		checkers[k] = datum.StoredChecker(o.Schema.Columns[id].Type)
	}
	var scratch vector.Vector
	return Scan(ctx, rows, o, func(b *vector.Batch, _ []tableam.RowID) error {
		for k, column := range b.Columns {
			if kind := column.Type.Kind; kind == sqltype.Int || kind == sqltype.Float {
				continue
			}
			v, err := vector.Values(column, b.Sel, &scratch)
			for i := 0; err == nil && i < b.Len(); i++ {
				if !v.IsNull(i) {
					err = checkers[k](v, i)
				}
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
