package bind

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

func TestRefusesByName(t *testing.T) {
	c := newCatalog(t)
	for sql, name := range map[string]string{
		`update t set (a, c) = (select random(), a)`: "volatile",
		`update t set a = 1 returning ctid`:          "ctid",
		`select t.xmin from t`:                       "xmin",
		`select b'1'`:                                "bit",
		`select xmlelement(name a)`:                  "SQL/XML",
		`select * from pg_proc`:                      "pg_proc",
		`select * from information_schema.tables`:    "information_schema.tables",
		`explain (analyze, wal) select 1`:            "WAL",
	} {
		_, err := c.bind(sql)
		if pgerr.CodeOf(err) != pgerr.FeatureNotSupported || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v, want a refusal of %s", sql, err, name)
		}
	}
}

func describeTargets(q *ir.Query) string {
	var parts []string
	for _, t := range q.Targets {
		parts = append(parts, deparse.Describe(t.Expr))
	}
	return strings.Join(parts, ", ")
}

func TestInsertComputesEveryColumn(t *testing.T) {
	c := newCatalog(t)
	for sql, want := range map[string]string{
		`insert into d default values`:                   "7, 'abcdef', current_date()::date, random()",
		`insert into d (x, id) values (1, default)`:      "7, 'abcdef', current_date()::date, 1",
		`insert into d (label) values ('a'), ('b')`:      "7, label, current_date()::date, random()",
		`insert into t (c, a) values (1, 2.5)`:           "3, NULL, 1.00, NULL, NULL",
		`insert into t (d, a) select b, a from u`:        "a, NULL, NULL, b, NULL",
		`insert into t select a, b, c, d, e from t as x`: "a, b, c, d, e",
	} {
		insert := must(c.bind(sql)).Statement.(*ir.Insert)
		if got := describeTargets(insert.Query); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
		for i, target := range insert.Query.Targets {
			if want := insert.Relation.Schema.Columns[i].Type; target.Type != want || target.Expr.Type() != want {
				t.Errorf("%s: column %d has type %s", sql, i, target.Expr.Type())
			}
		}
	}
	if _, err := c.bind(`insert into m values (1)`); pgerr.CodeOf(err) != pgerr.WrongObjectType {
		t.Errorf("into a materialized view: %v", err)
	}
}

func TestStoredDefaultIsAssignedAndNotTruncated(t *testing.T) {
	label := must(newCatalog(t).bind(`insert into d default values`)).Statement.(*ir.Insert).Query.Targets[1]
	if cast, ok := label.Expr.(*ir.Cast); !ok || cast.Explicit {
		t.Errorf("got %s", dumpOf(label.Expr))
	}
}

func TestInsertKeepsPlainColumnsAndConstants(t *testing.T) {
	c := newCatalog(t)
	q := must(c.bind(`insert into t select * from t`)).Statement.(*ir.Insert).Query
	if _, ok := q.From.(*ir.TableScan); !ok || slices.ContainsFunc(q.Targets, func(t ir.Target) bool { return !isA[*ir.Ref](t.Expr) }) {
		t.Errorf("a copy became %s", deparse.Query(q))
	}
	q = must(c.bind(`insert into t values (1.0, 'b', 1, 'd', '2020-01-01'), (null, null, 1.005, null, default)`)).Statement.(*ir.Insert).Query
	if ir.SourceContains(q.From, func(e ir.Expr) bool { return !isA[*ir.Const](e) }) {
		t.Errorf("literals became %s", deparse.Query(q))
	}
}

func TestLaterRowsOfLiteralsReadLikeTheFirst(t *testing.T) {
	c := newCatalog(t)
	literals := strings.Fields(`1 -70000 2.5 -0.0 1e40 0x1ffffffff 1_0.5 16777217 null true '1' '-0' 'v' 'abcdefg' '2020-01-01' '\x00'`)
	for _, typ := range strings.Fields(`bool int2 int8 real float8 numeric numeric(4) char(3) varchar(3) name bytea date interval(0) oid regclass`) {
		c.create(fmt.Sprintf(`create table "%s" (x %s)`, typ, typ))
		for _, literal := range literals {
			read := func(first, second string, row int) string {
				bound, err := c.bind(fmt.Sprintf(`insert into "%s" values (%s), (%s)`, typ, first, second))
				if err != nil {
					return err.Error()
				}
				return dumpOf(bound.Statement.(*ir.Insert).Query.From.(*ir.Values).Rows[row])
			}
			if first, later := read(literal, "null", 0), read("null", literal, 1); first != later {
				t.Errorf("%s into %s: first %s, later %s", literal, typ, first, later)
			}
		}
	}
}

func TestReportsLocksAndFunctionsInsideViews(t *testing.T) {
	bound := must(newCatalog(t).bind(`insert into t (a) select vv.a from vv, v`))
	var got []string
	for _, use := range bound.Relations {
		got = append(got, fmt.Sprint(use.Relation.Name, " ", use.Mode == lock.RowExclusive))
	}
	if want := []string{"t true", "vv false", "v false", "t false"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if len(bound.Functions) != 1 || bound.Functions[0].Name != "add" {
		t.Errorf("got functions %v", bound.Functions)
	}
}

func TestGivenParameters(t *testing.T) {
	c := newCatalog(t)
	env := c.env()
	env.Params, env.InferParams = []sqltype.Type{sqltype.Int2, {}}, false
	bind := func(sql string) string { return describeBound(Statement(t.Context(), env, must(parse.Parse(sql))[0])) }
	if got, want := bind(`select $1 + $2`), "($1 smallint, $2 smallint, ?column? smallint)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := bind(`select $3`), "42P02 at 8: there is no parameter $3"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFunctionBody(t *testing.T) {
	c := newCatalog(t)
	f := &catalog.Function{Name: "f", Result: sqltype.Int4, Params: []catalog.Param{{Name: "a", Type: sqltype.Int8}, {Name: "p", Type: sqltype.Numeric}}}
	for sql, want := range map[string]string{
		`select a + p + $1`:        "($1 + $2) + $1",
		`select a + f.a from t`:    "a + $1",
		`select f.a from t f`:      "a",
		`select $3`:                "42P02",
		`select f.nope`:            "42P01",
		`select 1, 2`:              "42P13",
		`select '1'`:               "42P13",
		`insert into t values (a)`: "42P13",
	} {
		bound, err := FunctionBody(t.Context(), c.env(), f, must(parse.Parse(sql))[0], true)
		got := string(pgerr.CodeOf(err))
		if err == nil {
			q := bound.Statement.(*ir.Select).Query
			if got = describeTargets(q); q.Targets[0].Type != f.Result {
				t.Errorf("%s returns %s", sql, q.Targets[0].Type)
			}
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}

func TestDefaultRestrictions(t *testing.T) {
	c := newCatalog(t)
	for sql, want := range map[string]pgerr.Code{
		`a`: "0A000", `(select 1)`: "0A000", `generate_series(1, 2)`: "0A000", `count(*)`: "42803",
		`now()`: "42804", `'x'`: "22P02", `$1`: "42P02", `add(1.5::int)`: "",
	} {
		s := must(parse.Parse("select " + sql))[0]
		node := s.Node.GetSelectStmt().TargetList[0].GetResTarget().Val
		if _, err := newBinder(t.Context(), c.env(), s).defaultExpr(node, "a", sqltype.Int4); pgerr.CodeOf(err) != want {
			t.Errorf("%s: got %v, want %s", sql, err, want)
		}
	}
}

// doubling returns a statement whose tree doubles with each of n WITH queries.
func doubling(n int) string {
	sql := "with w0 as not materialized (select * from t)"
	for i := range n {
		sql += fmt.Sprintf(", w%d as not materialized (select x.* from w%d x, w%d y)", i+1, i, i)
	}
	return sql + " select 1"
}

func TestLimits(t *testing.T) {
	c := newCatalog(t)
	c.create("create view deep as select a" + strings.Repeat(" + a", 6000) + " as a from t")
	for _, test := range []struct {
		sql  string
		want pgerr.Code
	}{
		{"select 'a'" + strings.Repeat(" || 1", 8000), ""},
		{"select a + 1 from deep", ""},
		{"select 1" + strings.Repeat(" union all select 1", 3000), ""},
		{"select true" + strings.Repeat(" or 1 = 1", 25_000), ""},
		{"select 1" + strings.Repeat(" + 1", 11_000), pgerr.StatementTooComplex},
		{"select (select a from deep)" + strings.Repeat(" + 1", 6000), pgerr.StatementTooComplex},
		{"select 1" + strings.Repeat(" union select 1", 11_000), pgerr.StatementTooComplex},
		{"select from t" + strings.Repeat(", (select)", 11_000), pgerr.StatementTooComplex},
		{doubling(40), pgerr.StatementTooComplex},
		{"select 1" + strings.Repeat(", 1", 1663), ""},
		{"select 1" + strings.Repeat(", 1", 1664), pgerr.TooManyColumns},
		{"select concat(1" + strings.Repeat(", 1", 100) + ")", pgerr.TooManyArguments},
	} {
		if _, err := c.bind(test.sql); pgerr.CodeOf(err) != test.want {
			t.Errorf("%.50s: got %v, want %q", test.sql, err, test.want)
		}
	}
}

func TestBindingCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Statement(ctx, newCatalog(t).env(), must(parse.Parse(doubling(40)))[0])
	if pgerr.CodeOf(err) != pgerr.QueryCanceled {
		t.Errorf("got %v", err)
	}
}

func TestExplainOptions(t *testing.T) {
	c := newCatalog(t)
	for options, want := range map[string]ir.Explain{
		``:                {Costs: true},
		`analyze verbose`: {Analyze: true, Timing: true, Verbose: true, Costs: true},
		`(analyze true, costs off, timing 0, summary false, buffers off, format text)`: {Analyze: true},
	} {
		got := *must(c.bind("explain " + options + " select 1")).Statement.(*ir.Explain)
		if got.Statement = nil; got != want {
			t.Errorf("%s: got %+v, want %+v", options, got, want)
		}
	}
	for options, want := range map[string]pgerr.Code{`nope`: "42601", `format nope`: "22023", `analyze maybe`: "42601", `timing`: "22023"} {
		if _, err := c.bind("explain (" + options + ") select 1"); pgerr.CodeOf(err) != want {
			t.Errorf("%s: got %v, want %s", options, err, want)
		}
	}
}

func BenchmarkInsertValues(b *testing.B) {
	c := newCatalog(b)
	const row = "(1, 'text', 12.5, 'abc', '2020-01-01')"
	s := must(parse.Parse("insert into t values " + row + strings.Repeat(","+row, 99_999)))[0]
	b.ReportAllocs()
	for b.Loop() {
		must(Statement(b.Context(), c.env(), s))
	}
}

func BenchmarkShortStatements(b *testing.B) {
	c := newCatalog(b)
	env := c.env()
	for _, sql := range []string{
		"update t set a = a + -1234 where a = 56789;",
		"select b from t where a = 56789;",
		"insert into t (a, b, c, e) values (1, 'two', 3, current_timestamp);",
	} {
		b.Run(sql[:8]+"/parse", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(parse.Parse(sql))
			}
		})
		b.Run(sql[:8]+"/bind", func(b *testing.B) {
			s := must(parse.Parse(sql))[0]
			b.ReportAllocs()
			for b.Loop() {
				must(Statement(b.Context(), env, s))
			}
		})
	}
}
