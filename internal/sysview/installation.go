package sysview

import (
	"strconv"
	"time"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// defineInstallation adds what describes the program and is the same in every database.
func defineInstallation() {
	type zone = datum.ZoneState
	meaning := []column[zone]{
		text("abbrev", func(z zone) string { return z.Abbreviation }),
		cheap("utc_offset", sqltype.Interval, func(_ *Source, z zone, out *vector.Vector) {
			datum.Interval{Micros: int64(z.SecondsEast) * datum.MicrosPerSecond}.Store(out, out.Extend(1))
		}),
		flag("is_dst", func(z zone) bool { return z.Summer }),
	}
	defineWithFunction(view[zone]{oid: 12126, name: "pg_timezone_names", own: func(*Source) []zone { return datum.Zones(time.Now()) },
		columns: append([]column[zone]{text("name", func(z zone) string { return z.Name })}, meaning...)})
	define(view[zone]{oid: 12122, name: "pg_timezone_abbrevs", own: func(*Source) []zone { return datum.Abbreviations(time.Now()) }, columns: meaning})

	type keyword = builtin.Keyword
	categories := map[byte]string{
		'U': "unreserved", 'C': "unreserved (cannot be function or type name)", 'T': "reserved (can be function or type name)", 'R': "reserved",
	}
	provideRows("pg_get_keywords", nil, func(call) ([]keyword, error) { return builtin.Keywords(), nil },
		text("word", func(k keyword) string { return k.Word }),
		letter("catcode", func(k keyword) byte { return k.Category }),
		flag("barelabel", func(k keyword) bool { return k.BareLabel }),
		text("catdesc", func(k keyword) string { return categories[k.Category] }),
		text("baredesc", func(k keyword) string { return choose(k.BareLabel, "can be bare label", "requires AS") }))

	// The other rows of pg_config tell how to compile C against the server.
	defineWithFunction(view[unit]{oid: 12130, name: "pg_config", own: single, columns: []column[unit]{
		fixed[unit]("name", sqltype.Text, "VERSION"), fixed[unit]("setting", sqltype.Text, "PostgreSQL "+builtin.ServerVersion),
	}})
	defineConformance()
}

// trait is something that the standard asks an implementation to state. Its number is
// ODBC's, and it has either a text or a value.
type trait struct {
	id         int
	name, text string
	value      int
}

func defineConformance() {
	value := func(name string) column[trait] {
		return maybe(name, sqltype.Int4, func(t trait) (int, bool) { return t.value, t.text == "" })
	}
	name := func(t trait) string { return t.name }
	comments := null[trait]("comments", sqltype.Varchar)
	behaviour := []trait{
		{17, "DBMS NAME", "PostgreSQL", 0}, {18, "DBMS VERSION", builtin.ServerVersion, 0}, {23, "CURSOR COMMIT BEHAVIOR", "", 1},
		{26, "DEFAULT TRANSACTION ISOLATION", "", 2}, {28, "IDENTIFIER CASE", "", 3}, {46, "TRANSACTION CAPABLE", "", 2},
		{85, "NULL COLLATION", "", 0}, {10003, "CATALOG NAME", "Y", 0},
	}
	define(view[trait]{oid: 13516, name: "sql_implementation_info", own: func(*Source) []trait { return behaviour }, columns: []column[trait]{
		characters("implementation_info_id", func(t trait) string { return strconv.Itoa(t.id) }), characters("implementation_info_name", name),
		value("integer_value"), characters("character_value", func(t trait) string { return t.text }), comments,
	}})
	limits := []trait{
		{30, "MAXIMUM COLUMN NAME LENGTH", "", longestName}, {31, "MAXIMUM CURSOR NAME LENGTH", "", longestName},
		{32, "MAXIMUM SCHEMA NAME LENGTH", "", longestName}, {34, "MAXIMUM CATALOG NAME LENGTH", "", longestName},
		{35, "MAXIMUM TABLE NAME LENGTH", "", longestName}, {100, "MAXIMUM COLUMNS IN SELECT", "", 1664},
		{101, "MAXIMUM COLUMNS IN TABLE", "", 1600}, {107, "MAXIMUM USER NAME LENGTH", "", longestName},
		{10005, "MAXIMUM IDENTIFIER LENGTH", "", longestName},
	}
	define(view[trait]{oid: 13526, name: "sql_sizing", own: func(*Source) []trait { return limits }, columns: []column[trait]{
		number("sizing_id", sqltype.Int4, func(t trait) int { return t.id }), characters("sizing_name", name), value("supported_value"), comments,
	}})
}
