package sysview

import (
	"maps"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/sqltype"
)

// analyzed is a column that has statistics.
type analyzed struct {
	rel  *catalog.Relation
	name string
	engine.ColumnStatistics
}

func analyzedColumns(s *Source, objects []catalog.Object) (rows []analyzed) {
	for _, rel := range ofType[*catalog.Relation](s, objects) {
		known := s.Txn.Engine().Statistics(rel.OID)
		for _, id := range slices.Sorted(maps.Keys(known)) {
			if columns := rel.Schema.Columns; id < len(columns) && !columns[id].Dropped && s.Catalog.Rights().HasOnColumn(rel, id, catalog.MaySelect) {
				rows = append(rows, analyzed{rel, columns[id].Name, known[id]})
			}
		}
	}
	return rows
}

func defineStatistics() {
	define(view[analyzed]{oid: 12053, name: "pg_stats", rows: analyzedColumns, keys: []string{"tablename"}, columns: []column[analyzed]{
		identifier("schemaname", func(s *Source, a analyzed) string { return s.schemaName(a.rel) }),
		identifier("tablename", func(_ *Source, a analyzed) string { return a.rel.Name }),
		identifier("attname", func(_ *Source, a analyzed) string { return a.name }),
		never[analyzed]("inherited"),
		fraction("null_frac", func(a analyzed) float64 { return a.NullFraction }),
		number("avg_width", sqltype.Int4, func(a analyzed) int { return a.Width }),
		fraction("n_distinct", func(a analyzed) float64 { return a.Distinct }),
		null[analyzed]("most_common_vals", sqltype.Text),
		null[analyzed]("most_common_freqs", sqltype.Text),
		null[analyzed]("histogram_bounds", sqltype.Text),
		null[analyzed]("correlation", sqltype.Float4),
	}})
}
