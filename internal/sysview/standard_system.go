package sysview

import (
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// firstStandardObject is the id of the first domain or function of information_schema.
const firstStandardObject = 13200

// standardObjects counts those that have been defined.
var standardObjects catalog.OID

func nextStandardID() catalog.OID {
	standardObjects++
	return firstStandardObject + (standardObjects-1)*catalog.IDStep
}

// standardDomains has the domains of information_schema, under the types that they constrain.
var standardDomains = map[sqltype.Type]sqltype.Type{}

func defineStandardTypes() {
	for _, d := range []struct {
		name  string
		over  sqltype.Type
		check string
	}{
		{"cardinal_number", sqltype.Int4, `"#1" OPERATOR(pg_catalog.>=) 0`},
		{"character_data", sqltype.Varchar, ""},
		{"sql_identifier", systype.Name, ""},
		{"time_stamp", sqltype.Timestamptz.WithMod(2), ""},
		{"yes_or_no", yesOrNo, `"#1" IN ('YES', 'NO')`},
	} {
		t := &catalog.Type{OID: nextStandardID(), Namespace: catalog.InformationSchema, Name: d.name, Kind: catalog.Domain, Over: d.over}
		if d.check != "" {
			t.Checks = []catalog.DomainCheck{{OID: t.OID, Name: d.name + "_check", Expr: d.check, Validated: true}}
		}
		standardDomains[d.over] = catalog.DefineSystemObject(t).(*catalog.Type).SQLType()
	}
}

// standardType gives a column of information_schema its domain. The private views there
// also pass on columns of pg_catalog as they are.
func standardType(view, column string, t sqltype.Type) sqltype.Type {
	passedOn := strings.HasPrefix(view, "_") && (column == "nspname" || column == "relname" || column == "attname")
	if domain, ok := standardDomains[t]; ok && !passedOn {
		return domain
	}
	return t
}

// defineStandardFunctions adds the helpers that PostgreSQL's views of information_schema
// are written with, which drivers call too.
func defineStandardFunctions() {
	add := func(name string, result sqltype.Type, body string, args ...sqltype.Type) *catalog.Function {
		return &catalog.Function{
			OID: nextStandardID(), Namespace: catalog.InformationSchema, Name: name, Result: result, Body: body, Strict: true,
			Params: each(args, func(t sqltype.Type) catalog.Param { return catalog.Param{Type: t} }), Parallel: catalog.ParallelSafe, Cost: 100,
		}
	}
	facet := func(name, arms string) *catalog.Function {
		return add(name, sqltype.Int4, "SELECT CASE "+strings.NewReplacer(
			"IS_CHAR", "$1 IN (1042, 1043)", "IS_NUMERIC", "$1 = 1700", "IS_TIME", "$1 IN (1083, 1114, 1184, 1186, 1266)",
		).Replace(arms)+" END", systype.Oid, sqltype.Int4)
	}
	attribute, typ := catalog.SystemRowType(attributeCatalog), catalog.SystemRowType(typeCatalog)
	expand := add("_pg_expandarray", systype.Record, "SELECT x, n::int FROM pg_catalog.unnest($1) WITH ORDINALITY AS u (x, n)", systype.AnyArray)
	expand.ReturnsSet, expand.Rows = true, 100
	expand.Params = append(expand.Params, catalog.Param{Name: "x", Mode: catalog.Out, Type: systype.AnyElement}, catalog.Param{Name: "n", Mode: catalog.Out, Type: sqltype.Int4})
	position := add("_pg_index_position", sqltype.Int4,
		"SELECT pg_catalog.array_position(indkey::int2[], $2) + 1 FROM pg_catalog.pg_index WHERE indexrelid = $1", systype.Oid, sqltype.Int2)
	position.Volatility = catalog.Stable
	for _, f := range []*catalog.Function{
		expand, position,
		add("_pg_truetypid", systype.Oid, "SELECT CASE $2.typtype WHEN 'd' THEN $2.typbasetype ELSE $1.atttypid END", attribute, typ),
		add("_pg_truetypmod", sqltype.Int4, "SELECT CASE $2.typtype WHEN 'd' THEN $2.typtypmod ELSE $1.atttypmod END", attribute, typ),
		facet("_pg_char_max_length", "WHEN IS_CHAR AND $2 >= 0 THEN $2 - 4"),
		facet("_pg_char_octet_length", "WHEN NOT (IS_CHAR OR $1 = 25) THEN NULL WHEN $2 < 0 THEN 1 << 30 WHEN IS_CHAR THEN 4 * ($2 - 4)"),
		facet("_pg_numeric_precision", `WHEN IS_NUMERIC AND $2 >= 0 THEN ($2 - 4) >> 16
			WHEN $1 = 21 THEN 16 WHEN $1 = 23 THEN 32 WHEN $1 = 20 THEN 64 WHEN $1 = 700 THEN 24 WHEN $1 = 701 THEN 53`),
		facet("_pg_numeric_precision_radix", "WHEN IS_NUMERIC THEN 10 WHEN $1 IN (20, 21, 23, 700, 701) THEN 2"),
		facet("_pg_numeric_scale", "WHEN IS_NUMERIC AND $2 >= 0 THEN ($2 - 4) & 65535 WHEN $1 IN (20, 21, 23) THEN 0"),
		facet("_pg_datetime_precision", "WHEN IS_TIME THEN least($2 & 65535, 6) WHEN $1 = 1082 THEN 0"),
		add("_pg_interval_type", sqltype.Text, `SELECT pg_catalog.upper(pg_catalog.substring(pg_catalog.format_type($1, $2), '^interval (.+)'))`, systype.Oid, sqltype.Int4),
	} {
		catalog.DefineSystemObject(f)
	}
}
