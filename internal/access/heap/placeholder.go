package heap

import (
	"context"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Each of these is a placeholder.

func (t *Table) Versions(context.Context, []tableam.RowID, bool, []tableam.Version) ([]tableam.Version, error) {
	return nil, pgerr.Unsupported("placeholder")
}

func (t *Table) Vacuum(context.Context, tableam.VacuumOptions) (tableam.VacuumStats, error) {
	return tableam.VacuumStats{}, pgerr.Unsupported("placeholder")
}
