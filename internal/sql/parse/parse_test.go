package parse

import (
	"slices"
	"strings"
	"testing"

	"github.com/barge/barge/pgerr"
)

func TestStatementTexts(t *testing.T) {
	statements, err := Parse(" select 'é;' ;;\nselect operator from t; select 2 ")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range statements {
		got = append(got, s.Text)
	}
	if want := []string{"select 'é;'", "select operator from t", "select 2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	two := statements[2].Node.GetSelectStmt().TargetList[0].GetResTarget()
	if got := statements[2].Position(two.Location); got != 48 {
		t.Errorf("the last constant is at %d", got)
	}
	if statements, err := Parse(" ; -- nothing"); len(statements) != 0 || err != nil {
		t.Errorf("empty input gave %v, %v", statements, err)
	}
}

func TestErrors(t *testing.T) {
	for _, test := range []struct {
		sql      string
		code     pgerr.Code
		position int
		message  string
	}{
		{"select 'é' from from", "42601", 17, `syntax error at or near "from"`},
		{"select 1 not /* é */ in from", "42601", 25, `syntax error at or near "from"`},
		{"select operator, operator from from", "42601", 32, `syntax error at or near "from"`},
		{"select 1 +", "42601", 11, "syntax error at end of input"},
		{"select 'a", "42601", 8, `unterminated quoted string at or near "'a"`},
		{"select not /* a", "42601", 12, `unterminated /* comment at or near "/* a"`},
		{"select $1abc", "42601", 8, `trailing junk after parameter at or near "$1abc"`},
		{"select $4294967297", "42601", 8, `parameter number too large at or near "$4294967297"`},
		{"select 1\x00; drop table t", "22021", 0, `invalid byte sequence for encoding "UTF8": 0x00`},
		{"select '\xc3('", "22021", 0, `invalid byte sequence for encoding "UTF8": 0xc3 0x28`},
		{`select E'\xff'`, "22021", 0, `invalid byte sequence for encoding "UTF8": 0xff`},
		// PostgreSQL accepts this one.
		{"select 1 like", "42601", 14, "syntax error at end of input"},
	} {
		_, err := Parse(test.sql)
		if e := pgerr.From(err); e == nil || e.Code != test.code || e.Position != test.position || e.Message != test.message {
			t.Errorf("%q: got %#v", test.sql, e)
		}
	}
}

func nest(open, middle, closing string, n int) string {
	return strings.Repeat(open, n) + middle + strings.Repeat(closing, n)
}

func TestAccepts(t *testing.T) {
	for _, sql := range []string{
		"select 1 not /* c */ in (2), 1 not -- c\n between 1 and 2 order by 1 nulls /* a /* b */ */ /**/ first",
		"select now()::timestamp with /**/ time zone, now()::timestamp without /**/ time zone",
		"select Operator, t.operator, 1 operator(pg_catalog.+) operator from t join u on operator = 1 order by operator",
		"drop operator + (int, int)",
		"select " + nest("(", "1", ")", 2000),
		"select " + nest("abs(", "1", ")", 4000),
		"select " + nest("(select ", "1", ")", 2000),
		"select " + nest("substring(", "'a'", ", 1)", 10),
		"select " + nest("((select ", "1", ") + 1)", 10),
		"select from " + nest("(", "t", " join u on true)", 500),
		"select 1" + strings.Repeat(", substring('a', 1), case when true then 1 end", 6000),
		"select 1" + strings.Repeat(", ((select -1) + 1)", 500),
		"select SUBSTRING(overlay(operator, 'b', 1), 1), substring(f(1, 2) from 1), pg_catalog.substring('a', 1)",
		"select 1 where true" + strings.Repeat(" and not a between -1 and 2", 21_000),
		"values (-1)" + strings.Repeat(", (-1)", 21_000),
		"select '" + strings.Repeat("(", 30_000) + "', $a$" + strings.Repeat("(", 30_000) + "$a$",
	} {
		if _, err := Parse(sql); err != nil {
			t.Errorf("%.80s: %v", sql, err)
		}
	}
}

func TestRefusesWhatWouldOverwhelmTheParser(t *testing.T) {
	const deep = 50_000
	for _, sql := range []string{
		"select " + nest("(", "1", ")", deep),
		"select " + nest("f(1, ", "1", ")", deep),
		"select array" + nest("[", "1", "]", deep),
		"select " + nest("- ", "a", "", deep),
		"select " + nest("not ", "a", "", deep),
		"select " + nest("1 + not ", "a", "", deep),
		"select " + nest("1 between 1. and not ", "a", "", deep),
		"select " + nest("case when t.end or a then ", "1", " end", deep),
		"select from " + nest("t join ", "t", " on a and b", deep),
		nest("create function f() returns int begin atomic select 1 end; ", "", "end;", deep),
		"select E'a'\n'\\'', " + nest("(", "1", ")", deep),
		"select " + nest("substring(", "'a'", ", 1)", 25),
		"select 1" + strings.Repeat(", ((select 1) + 1)", deep),
		"select " + nest("overlay(", "'a'", ", 'b', 1)", 25),
		"select " + nest("json_object(", "'a'", ")", 25),
		"select " + nest("((select ", "1", ") + 1)", 25),
		"select " + nest("(/**/(select * from ", "t", ") a join b on true)", 25),
	} {
		if _, err := Parse(sql); pgerr.CodeOf(err) != pgerr.StatementTooComplex {
			t.Errorf("%.80s: got %v", sql, err)
		}
	}
}

func TestLongIdentifierIsCutWithANotice(t *testing.T) {
	name := strings.Repeat("é", 32)
	statements, err := Parse(`select 1 as ` + name + `, 2 as "` + strings.Repeat(`""`, 63) + `"`)
	if err != nil {
		t.Fatal(err)
	}
	s := statements[0]
	if got := s.Node.GetSelectStmt().TargetList[0].GetResTarget().Name; got != name[:62] {
		t.Errorf("got name %s", got)
	}
	if len(s.Notices) != 1 || s.Notices[0].Message != `identifier "`+name+`" will be truncated to "`+name[:62]+`"` {
		t.Errorf("got notices %v", s.Notices)
	}
}

func TestSplit(t *testing.T) {
	for _, first := range []string{
		`;`,
		`select 'a;''b', "c;""d", '\';`,
		`select E'\';', e'a'` + "\n" + `'\';';`,
		`select $$;$$, $a$ $$; $a$, a$b$, $1;`,
		"select /* ; /* ; */ ; */ 1 -- ;\n;",
		`create rule r as on insert to t do (select 1; select 2);`,
		`create function f() returns int begin /**/ atomic select case when true then 1 end; select 2; end;`,
		`create function f() returns void begin atomic end;`,
		`begin;`,
	} {
		if statement, rest, complete := Split(first + " end;"); statement != first || rest != " end;" || !complete {
			t.Errorf("%s: got %q, %q, %v", first, statement, rest, complete)
		}
		for n := range len(first) {
			if statement, rest, complete := Split(first[:n]); statement != first[:n] || rest != "" || complete {
				t.Errorf("%s: got %q, %q, %v", first[:n], statement, rest, complete)
			}
		}
	}
}
