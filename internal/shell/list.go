package shell

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// listing is a query of the catalog that a pattern narrows.
type listing struct {
	title string
	// detail has the columns that + adds.
	columns, detail string
	from, where     string
	// name is the column that a pattern matches. system holds for what only S or a
	// pattern shows.
	name, system string
	// visible is set for objects in a schema, which from calls n. It holds for
	// those that the search path finds.
	visible string
	order   string
}

const systemSchema = `(n.nspname ~ '^pg_(catalog|toast)' OR n.nspname = 'information_schema')`

const relationKind = `CASE c.relkind WHEN 'r' THEN 'table' WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' WHEN 'S' THEN 'sequence'
	WHEN 'i' THEN 'index' WHEN 'I' THEN 'index' WHEN 'c' THEN 'composite type' WHEN 'f' THEN 'foreign table' ELSE 'table' END`

// listing returns the query for a subject that is in the catalog.
func (what subject) listing() listing {
	switch what {
	case relations:
		return relationList("relations", "rpfvm")
	case anyRelation:
		return relationList("relations", "rpfvmSiIc")
	case tables:
		return relationList("tables", "rpf")
	case views:
		return relationList("views", "v")
	case materializedViews:
		return relationList("materialized views", "m")
	case indexes:
		return relationList("indexes", "iI")
	case sequences:
		return relationList("sequences", "S")
	}
	return map[subject]listing{functions: functionList, types: typeList, schemas: schemaList, roles: roleList, databases: databaseList}[what]
}

func relationList(what, kinds string) listing {
	l := listing{
		title:   "List of " + what,
		columns: `n.nspname AS "Schema", c.relname AS "Name", ` + relationKind + ` AS "Type", pg_catalog.pg_get_userbyid(c.relowner) AS "Owner"`,
		detail: `(SELECT a.amname FROM pg_catalog.pg_am a WHERE a.oid = c.relam) AS "Access method",
			pg_catalog.pg_size_pretty(pg_catalog.pg_table_size(c.oid)) AS "Size", pg_catalog.obj_description(c.oid, 'pg_class') AS "Description"`,
		from:  `pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace`,
		where: hasKind(kinds),
		name:  "c.relname", system: systemSchema, visible: "pg_catalog.pg_table_is_visible(c.oid)", order: "1, 2",
	}
	if what == "indexes" {
		l.columns += `, t.relname AS "Table"`
		l.from += ` JOIN pg_catalog.pg_index i ON i.indexrelid = c.oid JOIN pg_catalog.pg_class t ON t.oid = i.indrelid`
	}
	return l
}

func hasKind(kinds string) string {
	return "c.relkind IN ('" + strings.Join(strings.Split(kinds, ""), "', '") + "')"
}

var functionList = listing{
	title: "List of functions",
	columns: `n.nspname AS "Schema", p.proname AS "Name", pg_catalog.pg_get_function_result(p.oid) AS "Result data type",
		pg_catalog.pg_get_function_arguments(p.oid) AS "Argument data types",
		CASE p.prokind WHEN 'p' THEN 'proc' WHEN 'a' THEN 'agg' WHEN 'w' THEN 'window' ELSE 'func' END AS "Type"`,
	detail: `CASE p.provolatile WHEN 'v' THEN 'volatile' WHEN 's' THEN 'stable' ELSE 'immutable' END AS "Volatility",
		pg_catalog.pg_get_userbyid(p.proowner) AS "Owner", (SELECT l.lanname FROM pg_catalog.pg_language l WHERE l.oid = p.prolang) AS "Language",
		pg_catalog.obj_description(p.oid, 'pg_proc') AS "Description"`,
	from: `pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace`, where: "true",
	name: "p.proname", system: systemSchema, visible: "pg_catalog.pg_function_is_visible(p.oid)", order: "1, 2, 4",
}

var typeList = listing{
	title:   "List of data types",
	columns: `n.nspname AS "Schema", pg_catalog.format_type(t.oid, NULL) AS "Name", pg_catalog.obj_description(t.oid, 'pg_type') AS "Description"`,
	detail: `(SELECT pg_catalog.string_agg(e.enumlabel, E'\n' ORDER BY e.enumsortorder) FROM pg_catalog.pg_enum e WHERE e.enumtypid = t.oid) AS "Elements",
		pg_catalog.pg_get_userbyid(t.typowner) AS "Owner"`,
	from: `pg_catalog.pg_type t JOIN pg_catalog.pg_namespace n ON n.oid = t.typnamespace`,
	where: `(t.typcategory <> 'A' OR t.typtype = 'd')
		AND (t.typrelid = 0 OR t.typrelid IN (SELECT c.oid FROM pg_catalog.pg_class c WHERE c.relkind = 'c'))`,
	name: "t.typname", system: systemSchema, visible: "pg_catalog.pg_type_is_visible(t.oid)", order: "1, 2",
}

var schemaList = listing{
	title:   "List of schemas",
	columns: `n.nspname AS "Name", pg_catalog.pg_get_userbyid(n.nspowner) AS "Owner"`,
	detail:  `pg_catalog.array_to_string(n.nspacl, E'\n') AS "Access privileges", pg_catalog.obj_description(n.oid, 'pg_namespace') AS "Description"`,
	from:    `pg_catalog.pg_namespace n`, where: "true",
	name: "n.nspname", system: `(n.nspname ~ '^pg_' OR n.nspname = 'information_schema')`, order: "1",
}

var roleList = listing{
	title: "List of roles",
	columns: `r.rolname AS "Role name", pg_catalog.concat_ws(', ',
		CASE WHEN r.rolsuper THEN 'Superuser' END, CASE WHEN NOT r.rolinherit THEN 'No inheritance' END,
		CASE WHEN r.rolcreaterole THEN 'Create role' END, CASE WHEN r.rolcreatedb THEN 'Create DB' END,
		CASE WHEN NOT r.rolcanlogin THEN 'Cannot login' END, CASE WHEN r.rolreplication THEN 'Replication' END,
		CASE WHEN r.rolbypassrls THEN 'Bypass RLS' END, 'Connection limit ' || NULLIF(r.rolconnlimit, -1), 'Password valid until ' || r.rolvaliduntil) AS "Attributes",
		(SELECT pg_catalog.string_agg(DISTINCT g.rolname::pg_catalog.text, ', ' ORDER BY g.rolname::pg_catalog.text)
		FROM pg_catalog.pg_auth_members m JOIN pg_catalog.pg_roles g ON g.oid = m.roleid WHERE m.member = r.oid) AS "Member of"`,
	detail: `pg_catalog.shobj_description(r.oid, 'pg_authid') AS "Description"`,
	from:   `pg_catalog.pg_roles r`, where: "true",
	name: "r.rolname", system: `r.rolname ~ '^pg_'`, order: "1",
}

var databaseList = listing{
	title: "List of databases",
	columns: `d.datname AS "Name", pg_catalog.pg_get_userbyid(d.datdba) AS "Owner", pg_catalog.pg_encoding_to_char(d.encoding) AS "Encoding",
		COALESCE(d.datlocale, d.datcollate) AS "Collation", pg_catalog.array_to_string(d.datacl, E'\n') AS "Access privileges"`,
	detail: `CASE WHEN pg_catalog.has_database_privilege(d.oid, 'CONNECT') THEN pg_catalog.pg_size_pretty(pg_catalog.pg_database_size(d.oid)) END AS "Size",
		pg_catalog.shobj_description(d.oid, 'pg_database') AS "Description"`,
	from: `pg_catalog.pg_database d`, where: "true",
	name: "d.datname", system: "false", order: "1",
}

func (c *call) detailed() bool { return strings.Contains(c.name, "+") }

func (s *shell) list(ctx context.Context, c *call, l listing) error {
	if c.detailed() {
		l.columns += ", " + l.detail
	}
	result, err := s.find(ctx, c, l)
	if err != nil {
		return err
	}
	return s.printResult(result, heading{title: l.title})
}

// find returns the objects that the argument of a command matches.
func (s *shell) find(ctx context.Context, c *call, l listing) (*pgconn.Result, error) {
	pattern := c.arg(0)
	parts := patternParts(pattern)
	switch {
	case pattern == "":
		parts = nil
		if !strings.Contains(c.name, "S") {
			l.where += " AND NOT " + l.system
		}
	case len(parts) == 1:
		l.where += " AND " + l.name + " ~ $1"
	case len(parts) == 2 && l.visible != "":
		l.where += " AND n.nspname ~ $1 AND " + l.name + " ~ $2"
	default:
		return nil, fmt.Errorf("too many dotted names in the pattern %s", pattern)
	}
	if len(parts) < 2 && l.visible != "" {
		l.where += " AND " + l.visible
	}
	return s.fetchAside(ctx, "SELECT "+l.columns+" FROM "+l.from+" WHERE "+l.where+" ORDER BY "+l.order, parts...)
}

// patternParts returns a regular expression for each dotted part of a pattern.
// Outside double quotes, letters are folded, * is any text and ? any character.
func patternParts(pattern string) (parts []string) {
	var part strings.Builder
	endPart := func() {
		parts = append(parts, "^"+part.String()+"$")
		part.Reset()
	}
	for i, quoted := 0, false; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case quoted && strings.HasPrefix(pattern[i:], `""`):
			part.WriteByte(c)
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && c == '.':
			endPart()
		case !quoted && c == '*':
			part.WriteString(".*")
		case !quoted && c == '?':
			part.WriteByte('.')
		case !quoted && 'A' <= c && c <= 'Z':
			part.WriteByte(c + 'a' - 'A')
		default:
			part.WriteString(regexp.QuoteMeta(pattern[i : i+1]))
		}
	}
	endPart()
	return parts
}

// printResult prints what the shell has fetched, where NULL only means "none".
func (s *shell) printResult(result *pgconn.Result, h heading) error {
	for _, f := range result.FieldDescriptions {
		h.columns = append(h.columns, column{f.Name, f.DataTypeOID})
	}
	style := s.Style
	style.Null = new("")
	p := s.newPrinter(style, h)
	for _, row := range result.Rows {
		if err := p.row(row); err != nil {
			return err
		}
	}
	return p.end()
}
