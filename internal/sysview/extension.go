package sysview

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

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
	isRelocatable := func(e extension) bool { return e.OID != catalog.PLpgSQLExtension }
	summary := text("comment", func(e extension) string { return e.Summary() })
	name := func(_ *Source, e extension) string { return e.Name }
	version := func(e extension) string { return e.Version }
	define(view[extension]{oid: extensionCatalog, name: "pg_extension", own: created, columns: []column[extension]{
		oid("oid", func(e extension) catalog.OID { return shownID(&e) }),
		identifier("extname", name),
		ownerOf("extowner", func(e extension) holding { return itself(&e) }),
		oid("extnamespace", func(e extension) catalog.OID { return e.Namespace }),
		flag("extrelocatable", isRelocatable),
		text("extversion", version),
		null[extension]("extconfig", oidArray),
		null[extension]("extcondition", systype.TextArray),
	}})
	available := func(*Source) []extension { return catalog.AvailableExtensions() }
	define(view[extension]{oid: 12081, name: "pg_available_extensions", own: available, columns: []column[extension]{
		identifier("name", name),
		text("default_version", version),
		optional("installed_version", sqltype.Text, func(s *Source, e extension) string { return choose(s.Catalog.Extension(e.Name) != nil, e.Version, "") }),
		summary,
	}})
	listed := func(c call) ([]extension, error) { return available(c.Source), nil }
	provideRows("pg_available_extensions", nil, listed, identifier("name", name), text("default_version", version), summary)
	versions := []column[extension]{
		identifier("name", name), text("version", version), always[extension]("superuser"),
		flag("trusted", func(e extension) bool { return e.OID != catalog.VisibilityExtension }), flag("relocatable", isRelocatable),
		optional("schema", systype.Name, func(_ *Source, e extension) string { return choose(isRelocatable(e), "", "pg_catalog") }),
		null[extension]("requires", systype.NameArray), summary,
	}
	provideRows("pg_available_extension_versions", nil, listed, versions...)
	define(view[extension]{oid: 12085, name: "pg_available_extension_versions", own: available, columns: slices.Insert(slices.Clone(versions), 2,
		cheap("installed", sqltype.Bool, func(s *Source, e extension, out *vector.Vector) {
			out.AppendInt(choose[int64](s.Catalog.Extension(e.Name) != nil, 1, 0))
		}))})
}
