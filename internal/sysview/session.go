package sysview

import (
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// Session lists the state of the connection that runs a statement.
type Session interface {
	Settings() []Setting
	PreparedStatements() []PreparedStatement
	OpenCursors() []Cursor
	// Statement returns the text of the client's request.
	Statement() string
	Warn(*pgerr.Error)
}

// Setting is a row of pg_settings. Its values are counts of Unit.
type Setting struct {
	Name, Description string
	// Value is in force, Reset is what RESET would give, and Default is built in.
	Value, Reset, Default string
	// Context says when it may change, and Source what set it, with PostgreSQL's words.
	Context, Source string
	// Type is bool, enum, integer, real or string. What follows it is empty where it
	// does not apply.
	Type, Unit, Min, Max string
	Options              []string
}

// PreparedStatement is a statement that has a name.
type PreparedStatement struct {
	Name, Text string
	// Prepared is a timestamptz.
	Prepared int64
	// Results is nil if it returns no rows.
	Params, Results []sqltype.Type
	// FromSQL tells PREPARE from the protocol's Parse.
	FromSQL bool
}

// Cursor is an open cursor.
type Cursor struct {
	Name, Text                   string
	Holdable, Binary, Scrollable bool
	// Opened is a timestamptz.
	Opened int64
}

func defineSession() {
	value := func(name string, pick func(Setting) string) column[Setting] {
		return cheap(name, sqltype.Text, func(_ *Source, s Setting, out *vector.Vector) { out.AppendString(pick(s)) })
	}
	define(view[Setting]{oid: 12104, name: "pg_settings", own: func(s *Source) []Setting { return s.Session.Settings() }, columns: []column[Setting]{
		text("name", func(s Setting) string { return s.Name }),
		value("setting", func(s Setting) string { return s.Value }),
		text("unit", func(s Setting) string { return s.Unit }),
		null[Setting]("category", sqltype.Text),
		text("short_desc", func(s Setting) string { return s.Description }),
		null[Setting]("extra_desc", sqltype.Text),
		text("context", func(s Setting) string { return s.Context }),
		text("vartype", func(s Setting) string { return s.Type }),
		text("source", func(s Setting) string { return s.Source }),
		text("min_val", func(s Setting) string { return s.Min }),
		text("max_val", func(s Setting) string { return s.Max }),
		texts("enumvals", systype.TextArray, func(s Setting) []string { return s.Options }),
		value("boot_val", func(s Setting) string { return s.Default }),
		value("reset_val", func(s Setting) string { return s.Reset }),
		null[Setting]("sourcefile", sqltype.Text),
		null[Setting]("sourceline", sqltype.Int4),
		never[Setting]("pending_restart"),
	}})

	type statement = PreparedStatement
	typeList := func(name string, pick func(statement) (list []sqltype.Type, ok bool)) column[statement] {
		return cheap(name, systype.Regtype.ArrayOf(), func(_ *Source, s statement, out *vector.Vector) {
			if list, ok := pick(s); ok {
				out.AppendBytes(datum.AppendIntList(nil, 1, each(list, sqltype.Type.ID)))
			} else {
				out.AppendNull()
			}
		})
	}
	statements := func(s *Source) []statement { return s.Session.PreparedStatements() }
	define(view[statement]{oid: 12095, name: "pg_prepared_statements", own: statements, columns: []column[statement]{
		text("name", func(s statement) string { return s.Name }),
		text("statement", func(s statement) string { return s.Text }),
		number("prepare_time", sqltype.Timestamptz, func(s statement) int64 { return s.Prepared }),
		typeList("parameter_types", func(s statement) ([]sqltype.Type, bool) { return s.Params, true }),
		typeList("result_types", func(s statement) ([]sqltype.Type, bool) { return s.Results, s.Results != nil }),
		flag("from_sql", func(s statement) bool { return s.FromSQL }),
		null[statement]("generic_plans", sqltype.Int8),
		null[statement]("custom_plans", sqltype.Int8),
	}})

	define(view[Cursor]{oid: 12077, name: "pg_cursors", own: func(s *Source) []Cursor { return s.Session.OpenCursors() }, columns: []column[Cursor]{
		text("name", func(c Cursor) string { return c.Name }),
		text("statement", func(c Cursor) string { return c.Text }),
		flag("is_holdable", func(c Cursor) bool { return c.Holdable }),
		flag("is_binary", func(c Cursor) bool { return c.Binary }),
		flag("is_scrollable", func(c Cursor) bool { return c.Scrollable }),
		number("creation_time", sqltype.Timestamptz, func(c Cursor) int64 { return c.Opened }),
	}})
}
