package command_test

import (
	"runtime"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

// waiting starts a statement and returns once it waits for a lock. The result
// waits for its end.
func (s *ddlServer) waiting(sql, want string) (finish func()) {
	s.t.Helper()
	c, done := s.connect(), make(chan struct{}, 1)
	go func() {
		c.expect(sql, want)
		done <- struct{}{}
	}()
	for s.engine.LockWaiters() == 0 {
		if len(done) > 0 {
			s.t.Fatalf("%s did not wait", sql)
		}
		runtime.Gosched()
	}
	return func() { <-done }
}

func TestIndexesOfTwoTransactionsAreBothKept(t *testing.T) {
	fs := vfs.NewSim(1)
	s := startDDL(t, fs, "hybrid")
	a, b := s.connect(), s.connect()
	a.expect("create table t (a int, b int, c int); insert into t values (1, 1, 1)", "")
	a.expect("begin; create unique index on t (a); savepoint s; create unique index on t (c)", "")
	b.expect("create unique index on t (b)", "CREATE INDEX")
	a.expect("rollback to s; commit", "COMMIT")
	check := func(c *ddlClient) {
		c.expect("insert into t values (1, 2, 2)", `ERROR 23505 duplicate key value violates unique constraint "t_a_idx"`)
		c.expect("insert into t values (2, 1, 2)", `ERROR 23505 duplicate key value violates unique constraint "t_b_idx"`)
		c.expect("begin; insert into t values (2, 2, 1); rollback", "INSERT 0 1")
	}
	check(b)
	s.stop()
	check(startDDL(t, fs.Crash(), "hybrid").connect())
}

func TestConcurrentlyLetsReadersAndWritersThrough(t *testing.T) {
	for _, test := range []struct{ before, statement, tag, duplicate string }{
		{"select", "create unique index concurrently i on t (a)", "CREATE INDEX", "ERROR 23505"},
		{"create unique index i on t (a)", "reindex index concurrently i", "REINDEX", "ERROR 23505"},
		{"create unique index i on t (a)", "drop index concurrently i", "DROP INDEX", "INSERT"},
	} {
		for _, method := range []string{"heap", "hybrid"} {
			t.Run(test.tag+"/"+method, func(t *testing.T) {
				s := startDDL(t, vfs.NewMem(), method)
				early, late := s.connect(), s.connect()
				early.expect("create table t as select a from generate_series(1, 5000) a; "+test.before, "")
				early.expect("begin; insert into t values (-1); update t set a = -2 where a = 2", "")
				finish := s.waiting(test.statement, test.tag)
				late.expect("insert into t values (-3); update t set a = -4 where a = 4; select count(*) from t where a < 0", "|2|")
				early.expect("insert into t values (-5); commit", "COMMIT")
				finish()
				late.expect("select count(*) from t where a between -5 and 5", "|8|")
				for _, key := range []string{"1", "-1", "-2", "-3", "-4", "-5"} {
					late.expect("insert into t values ("+key+")", test.duplicate)
				}
				late.expect("insert into t values (2), (4)", "INSERT 0 2")
			})
		}
	}
}

func TestFailedConcurrentBuildLeavesNoIndex(t *testing.T) {
	s := startDDL(t, vfs.NewMem(), "hybrid")
	c := s.connect()
	c.expect("create table t as select 1 a", "")
	c.expect("create index concurrently i on t ((1 / (a - 1)))", "ERROR 22012")
	c.expect("begin; insert into t values (1)", "")
	finish := s.waiting("create unique index concurrently i on t (a)", "ERROR 23505")
	c.expect("commit", "COMMIT")
	finish()
	c.expect("insert into t values (1); select to_regclass('i') is null", "|t|")
}

func TestInterruptedConcurrentBuildCanBeFinished(t *testing.T) {
	s := startDDL(t, vfs.NewMem(), "hybrid")
	writer, builder := s.connect(), s.connect()
	writer.expect("create table t as select 1 a", "")
	writer.expect("begin; insert into t values (2)", "")
	builder.expect("set lock_timeout = 1", "SET")
	builder.expect("create unique index concurrently i on t (a)", `ERROR 55P03`)
	writer.expect("commit; select count(*) from t where a = 2", "|1|")
	writer.expect("reindex index i", "REINDEX")
	writer.expect("insert into t values (2)", "ERROR 23505")
}
