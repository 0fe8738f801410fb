package sysview

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

func defineProgress() {
	copying := func(s *Source) []backend {
		return slices.DeleteFunc(backends(s), func(b backend) bool { return b.Copy == nil })
	}
	count := func(name string, value func(backend) int64) column[backend] {
		return private(number(name, sqltype.Int8, value))
	}
	define(view[backend]{oid: 12333, name: "pg_stat_progress_copy", own: copying, columns: []column[backend]{
		number("pid", sqltype.Int4, func(b backend) int32 { return b.ProcessID }),
		oid("datid", func(b backend) catalog.OID { return b.Database }),
		optional("datname", systype.Name, func(s *Source, b backend) string { return s.databaseName(b.Database) }),
		private(oid("relid", func(b backend) catalog.OID { return b.Copy.Relation })),
		private(text("command", func(b backend) string { return choose(b.Copy.From, "COPY FROM", "COPY TO") })),
		private(text("type", func(b backend) string { return choose(b.Copy.Client, "PIPE", "FILE") })),
		count("bytes_processed", func(b backend) int64 { return b.Copy.Bytes.Load() }),
		count("bytes_total", func(b backend) int64 { return b.Copy.Total.Load() }),
		count("tuples_processed", func(b backend) int64 { return b.Copy.Processed.Load() }),
		count("tuples_excluded", func(b backend) int64 { return b.Copy.Excluded.Load() }),
		count("tuples_skipped", func(b backend) int64 { return b.Copy.Skipped.Load() }),
	}})
}
