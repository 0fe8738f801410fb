package sysview

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

var extensionSummaries = map[catalog.OID]string{
	catalog.PLpgSQLExtension:    "the procedural language",
	catalog.CitextExtension:     "text that compares without regard to case",
	catalog.UUIDExtension:       "generators of UUIDs",
	catalog.CryptoExtension:     "hashes, passwords and random bytes",
	catalog.VisibilityExtension: "counts of the visible and frozen pages of a table",
}

func defineExtensions() {
	type extension = catalog.Extension
	created := func(s *Source) (rows []extension) {
		for _, e := range catalog.AvailableExtensions() {
			if e := s.Catalog.Extension(e.Name); e != nil {
				rows = append(rows, *e)
			}
		}
		return rows
	}
	name := func(_ *Source, e extension) string { return e.Name }
	version := func(e extension) string { return e.Version }
	define(view[extension]{oid: extensionCatalog, name: "pg_extension", own: created, columns: []column[extension]{
		oid("oid", func(e extension) catalog.OID { return e.OID }),
		identifier("extname", name),
		ownerOf("extowner", func(e extension) holding { return itself(&e) }),
		oid("extnamespace", func(e extension) catalog.OID { return e.Namespace }),
		flag("extrelocatable", func(e extension) bool { return e.OID != catalog.PLpgSQLExtension }),
		text("extversion", version),
		null[extension]("extconfig", oidArray),
		null[extension]("extcondition", sqltype.TextArray),
	}})
	available := func(*Source) []extension { return catalog.AvailableExtensions() }
	define(view[extension]{oid: 12081, name: "pg_available_extensions", own: available, columns: []column[extension]{
		identifier("name", name),
		text("default_version", version),
		optional("installed_version", sqltype.Text, func(s *Source, e extension) string { return choose(s.Catalog.Extension(e.Name) != nil, e.Version, "") }),
		text("comment", func(e extension) string { return extensionSummaries[e.OID] }),
	}})
	summary := sqltype.RecordOf([]sqltype.Field{
		{Name: "name", Type: sqltype.Name}, {Name: "default_version", Type: sqltype.Text}, {Name: "comment", Type: sqltype.Text},
	})
	provideSet("pg_available_extensions", summary, func(rows *vector.Vector) {
		for _, e := range catalog.AvailableExtensions() {
			_, cells := datum.CutArray(datum.AppendTextList(nil, []string{e.Name, e.Version, extensionSummaries[e.OID]}), nil)
			rows.AppendBytes(cells)
		}
	})
}
