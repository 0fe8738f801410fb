package command_test

import (
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

func TestAlterRewritesOnlyWhenItMust(t *testing.T) {
	c := startDDL(t, vfs.NewMem(), "hybrid").connect()
	c.expect(`create domain free as text; create domain bound as text check (value > '');
		create table t (v varchar(5) unique, n numeric(5,2), s timestamp(2), i int); insert into t values ('a', 1, now(), 1)`, "")
	for _, test := range []struct {
		action   string
		rewrites bool
	}{
		{"add a int default 1 not null, add b timestamptz default now(), add c free", false},
		{"drop b", false},
		{"alter v type varchar(9), alter n type numeric(9,2), alter s type timestamp", false},
		{"alter v type text, alter n type numeric, alter i type int", false},
		{"alter v type varchar using v", false},
		{"alter v type free", false},
		{"set access method hybrid, set unlogged", false},
		{"alter v type bound", true},
		{"alter v type varchar(3)", true},
		{"alter i type bigint", true},
		{"alter a type int using a + 1", true},
		{"add d float8 default random()", true},
		{"set access method heap", true},
	} {
		const storage = "select relfilenode from pg_class where relname = 't'"
		before := c.run(storage)
		c.expect("alter table t "+test.action, "ALTER TABLE")
		if rewritten := c.run(storage) != before; rewritten != test.rewrites {
			t.Errorf("%s: rewritten is %v", test.action, rewritten)
		}
		c.expect("select v, i from t where v = 'a'", "|a|1|")
	}
}

func TestOldSnapshotCannotReadAReshapedTable(t *testing.T) {
	for _, action := range []string{"alter a type text", "add b float8 default random()", "set access method heap"} {
		s := startDDL(t, vfs.NewMem(), "hybrid")
		a, b := s.connect(), s.connect()
		a.expect("create table t (a int primary key); insert into t select generate_series(1, 5000)", "")
		for _, query := range []string{"select count(*) from t", "select a from t where a = '1'", "delete from t"} {
			b.expect("begin isolation level repeatable read; select 1", "|1|")
			a.expect("alter table t "+action+"; alter table t add c int; alter table t drop if exists b, alter a type text using a || ''; alter table t drop c", "ALTER TABLE")
			b.expect(query, "ERROR 40001")
			b.expect("rollback", "ROLLBACK")
		}
	}
}

func TestNewValuesCannotReadTheirRetypedTable(t *testing.T) {
	c := startDDL(t, vfs.NewMem(), "hybrid").connect()
	c.expect("create table t as select 1 a; create function f() returns text language sql as 'select max(a)::text from t'", "")
	c.expect("alter table t alter a type text using f()", "ERROR 55006")
	c.expect("alter table t add b text default f(); select * from t", "|1|1|")
}
