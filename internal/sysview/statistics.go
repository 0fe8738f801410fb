package sysview

import (
	"maps"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/systype"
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
	define(view[analyzed]{oid: 12053, name: "pg_stats", rows: analyzedColumns, keys: []string{"tablename"}, columns: append([]column[analyzed]{
		identifier("schemaname", func(s *Source, a analyzed) string { return s.schemaName(a.rel) }),
		identifier("tablename", func(_ *Source, a analyzed) string { return a.rel.Name }),
		identifier("attname", func(_ *Source, a analyzed) string { return a.name }),
		never[analyzed]("inherited"),
		fraction("null_frac", func(a analyzed) float64 { return a.NullFraction }),
		number("avg_width", sqltype.Int4, func(a analyzed) int { return a.Width }),
		fraction("n_distinct", func(a analyzed) float64 { return a.Distinct }),
	}, layout[analyzed](`most_common_vals:anyarray most_common_freqs:_float4 histogram_bounds:anyarray correlation:float4
		most_common_elems:anyarray most_common_elem_freqs:_float4 elem_count_histogram:_float4 range_length_histogram:anyarray
		range_empty_frac:float4 range_bounds_histogram:anyarray`)...)})

	columns := []column[analyzed]{
		oid("starelid", func(a analyzed) catalog.OID { return a.rel.OID }),
		number("staattnum", sqltype.Int2, func(a analyzed) int { return a.rel.Column(a.name) + 1 }),
		never[analyzed]("stainherit"),
		fraction("stanullfrac", func(a analyzed) float64 { return a.NullFraction }),
		number("stawidth", sqltype.Int4, func(a analyzed) int { return a.Width }),
		fraction("stadistinct", func(a analyzed) float64 { return a.Distinct }),
	}
	// The five slots for distributions are unused.
	for _, unused := range []column[analyzed]{
		fixed[analyzed]("stakind", sqltype.Int2, "0"), noID[analyzed]("staop"), noID[analyzed]("stacoll"),
		null[analyzed]("stanumbers", sqltype.Float4.ArrayOf()), null[analyzed]("stavalues", systype.AnyArray),
	} {
		for _, slot := range "12345" {
			columns = append(columns, unused)
			columns[len(columns)-1].name += string(slot)
		}
	}
	define(view[analyzed]{oid: statisticCatalog, name: "pg_statistic", rows: analyzedColumns, keys: []string{"starelid"}, columns: columns})
}
