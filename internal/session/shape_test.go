package session

import (
	"fmt"
	"strings"
	"testing"

	"github.com/barge/barge/pgerr"
)

// outcome describes all that a client learns from a statement.
func (s testSession) outcome(sql string) string {
	s.got.values, s.got.tags = nil, nil
	if e := pgerr.From(s.Query(s.t.Context(), sql)); e != nil {
		return fmt.Sprint(e.Code, e.Message, e.Detail, e.Hint, e.Where, e.Position)
	}
	return fmt.Sprint(s.got.values, s.got.tags)
}

func (s testSession) hasShapeOf(sql string) bool {
	return s.recent.shape.Lift(sql) && s.recent.shapes[string(s.recent.shape.Key)].statement != nil
}

// One session keeps shapes, and the other forgets them before each statement.
func TestShapesDoWhatTheirStatementsWould(t *testing.T) {
	types := []string{
		"int2", "int4", "int8", "numeric(4,1)", "numeric", "float4", "float8", "oid", "text", "varchar(3)", "char(3)", `"char"`, "name", "bool",
		"date", "timestamptz(0)", "interval day", "interval day[]", "jsonb", "int[]", "varchar(1)[]", "bytea", "regclass", "small", "mood", `text collate "en-US-x-icu"`,
	}
	literals := []string{
		"1", "2", "0", "-0", "-7", "007", "32768", "2147483647", "-2147483648", "2147483648", "-2147483649", "16777217", "9223372036854775808",
		"99999999999999999999", "1.5", "2.50", "-0.0", "0.04", "-0.04", "999.96", "0.1", "1e2", "1_0", "0x10", "1.", ".5", "- 3", "1::int8", "1 + 1",
		"'1'", "'2'", "''", "'ab '", "'abc  '", "'abcd'", "'it''s'", "'t'", "'1 day 2 hours'", "'2024-02-29 10:00:00.6'", "'{1,22}'", "'\\x41'",
		"'a'\n'b'", "E'\\n'", "'1' collate \"C\"", "'\xff'", "'\x00'", "'open", "'open''", "1;", "1; select 2", "1 -- 2", "$1", "null",
	}
	if testing.Short() {
		types = types[:2]
	}
	keeping, forgetting := connect(t, openEngine(t)), connect(t, openEngine(t))
	byShape := 0
	both := func(sql string) {
		t.Helper()
		if forgetting.recent = (recent{}); keeping.hasShapeOf(sql) {
			byShape++
		}
		if got, want := keeping.outcome(sql), forgetting.outcome(sql); got != want {
			t.Fatalf("%s:\n got %s\nwant %s", sql, got, want)
		}
	}
	both("create domain small as int check (value < 5); create type mood as enum ('t', '1')")
	for _, typ := range types {
		both("drop table if exists t; create table t (id serial primary key, x " + typ + "); create index on t (x)")
		for _, form := range []string{
			"insert into t (x) values (@)", "insert into t (x) values(@) returning t", "select t from t where x=@ order by id",
			"select count(*) from t where x = @ and id > 1 or false", "update t set x = @ where id = 0", "update t set x=@ where id = 1 returning t",
			"update t set x = x + @ where id = 2", "update t set x = x-@ where id = 3", "update t set x = @ - x where id = 0", "delete from t where x = @ and id = 4",
		} {
			for _, literal := range literals {
				both(strings.ReplaceAll(form, "@", literal))
			}
			both("select t from t order by id")
		}
	}
	if byShape < 30*len(types) {
		t.Errorf("only %d statements ran by their shape", byShape)
	}
}

func TestShapesAreKeptWhileTheyHold(t *testing.T) {
	s := connect(t, openEngine(t))
	s.runs("create table t (id int primary key, n bigint, at timestamp); insert into t values (1, 5), (2, 6); create view v as table t")
	repeat := func(form string, kept bool) {
		t.Helper()
		for n := range 4 {
			s.runs(fmt.Sprintf(form, n+10))
		}
		if s.hasShapeOf(fmt.Sprintf(form, 20)) != kept {
			t.Errorf("%s: kept is not %t", form, kept)
		}
	}
	repeat("/* app */ SELECT n FROM t WHERE id = %d;", true)
	repeat("update t set n = n + -%d where id = 2", true)
	repeat("insert into t values (%d, -1, current_timestamp)", true)
	repeat("insert into t values (%d, 1, '2020-01-01') on conflict do nothing", true)
	repeat("select n from v where id = %d", false)
	repeat("select n from t where id = %d + 1", false)
	repeat("select n from t where id = %d", true)
	s.runs("create index on t (n) where id = 1")
	repeat("select n from t where id = %d", false)
	s.runs("drop table t cascade; create table t as select 1 as id, 'new' as n")
	s.returns("/* app */ SELECT n FROM t WHERE id = 1;", "new")
	repeat("/* app */ SELECT n FROM t WHERE id = %d;", true)
	s.fails("begin; select 1 / 0", pgerr.DivisionByZero)
	s.fails("/* app */ SELECT n FROM t WHERE id = 1;", pgerr.InFailedSQLTransaction)
}
