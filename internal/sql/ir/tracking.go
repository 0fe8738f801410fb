package ir

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systype"
)

// WithRowIDs returns q with a further output for each table of which WHERE CURRENT OF
// can change a row: those that q locks, or the only one that it reads. The ids from
// spare up must be unused.
func WithRowIDs(q *Query, spare ColumnID) (_ *Query, tables []*catalog.Relation) {
	tracking := *q
	var scans []*TableScan
	for _, l := range q.Locks {
		scans = append(scans, l.Scan)
	}
	if scan, ok := q.From.(*TableScan); ok && scans == nil && scan.Relation.Kind == catalog.Table && !scan.Relation.IsSystem() &&
		!q.Grouped && !q.Distinct && q.Windows == nil {
		if scan.RowID.ID == 0 {
			scan = new(*scan)
			scan.RowID = Column{ID: spare, Name: "ctid", Type: systype.Tid}
		}
		tracking.From, scans = scan, []*TableScan{scan}
	}
	tracking.Targets = slices.Clip(q.Targets)
	for i, scan := range scans {
		column := Column{ID: spare + 1 + ColumnID(i), Name: scan.RowID.Name, Type: scan.RowID.Type}
		tracking.Targets, tables = append(tracking.Targets, Target{column, scan.RowID.Ref()}), append(tables, scan.Relation)
	}
	return &tracking, tables
}
