package pgwire

import (
	"testing"
	"testing/synctest"

	"github.com/jackc/pgx/v5/pgproto3"
)

// These tests run on a false clock, which moves only when everything waits.

func withLockedRow(t *testing.T, test func(s *Server, holder, other *rawClient)) {
	synctest.Test(t, func(t *testing.T) {
		s := newTestServer(t)
		holder, other := dialRaw(t, s).login(), dialRaw(t, s).login()
		holder.query("create table t (k int primary key); insert into t values (1); create table u ()")
		holder.query("begin isolation level serializable; delete from t; insert into t values (2); lock u; select pg_advisory_xact_lock(1)", "DataRow")
		test(s, holder, other)
	})
}

var waits = []string{"update t set k = 3", "insert into t values (2)", "table u", "select pg_advisory_lock(1)", "create index concurrently on t (k)"}

func TestEveryWaitCanBeEnded(t *testing.T) {
	withLockedRow(t, func(s *Server, holder, other *rawClient) {
		for _, sql := range waits[:4] {
			other.query("set local lock_timeout = '1s'; "+sql, "ErrorResponse ERROR 55P03")
			other.query("set local statement_timeout = '1s'; "+sql, "ErrorResponse ERROR 57014")
		}
		for _, sql := range append(waits, "set transaction isolation level serializable, read only, deferrable; select 1") {
			other.send(&pgproto3.Query{String: sql})
			synctest.Wait()
			s.engine.Backends().Cancel(int32(other.key.ProcessID), other.key.SecretKey)
			other.expect("ErrorResponse ERROR 57014", "ReadyForQuery I")
		}
		holder.query("commit", "CommandComplete COMMIT")
	})
}

func TestIdleInTransactionTimeout(t *testing.T) {
	withLockedRow(t, func(_ *Server, holder, other *rawClient) {
		holder.query("set idle_in_transaction_session_timeout = '1s'; set idle_session_timeout = '1ms'")
		holder.query("select pg_sleep(5)", "DataRow")
		other.query("set idle_in_transaction_session_timeout = '1ms'")
		other.query("delete from t", "CommandComplete DELETE 1")
		holder.expect("ErrorResponse FATAL 25P03", "EOF")
		other.query("set idle_session_timeout = '1s'")
		other.expect("ErrorResponse FATAL 57P05", "EOF")
	})
}

func TestTransactionTimeout(t *testing.T) {
	withLockedRow(t, func(_ *Server, holder, other *rawClient) {
		other.query("set transaction_timeout = '3s'")
		for range 2 {
			other.query("select pg_sleep(2)", "DataRow")
		}
		other.query("begin; select pg_sleep(2)", "DataRow")
		other.send(&pgproto3.Query{String: "table u"})
		other.expect("ErrorResponse FATAL 25P04", "EOF")
		holder.query("set transaction_timeout = '1s'")
		holder.expect("ErrorResponse FATAL 25P04", "EOF")
	})
}

func TestPortalsAndSavepoints(t *testing.T) {
	c := dialRaw(t, newTestServer(t)).login()
	open := func(name, sql string) {
		c.send(&pgproto3.Parse{Query: sql}, &pgproto3.Bind{DestinationPortal: name}, &pgproto3.Sync{})
		c.expect("BindComplete", "ReadyForQuery T")
	}
	fetch := func(name, reply string) {
		t.Helper()
		c.send(&pgproto3.Execute{Portal: name, MaxRows: 1}, &pgproto3.Sync{})
		c.expect(reply, "ReadyForQuery")
	}
	c.query("begin")
	open("early", "select generate_series(1, 5)")
	open("broken", "select 1 / n from generate_series(0, 0) n")
	fetch("early", "PortalSuspended")
	c.query("savepoint s")
	open("late", "select generate_series(1, 5)")
	fetch("late", "PortalSuspended")
	fetch("broken", "ErrorResponse ERROR 22012")
	fetch("early", "ErrorResponse ERROR 25P02")
	for _, step := range [][2]string{{"early", "PortalSuspended"}, {"late", "ErrorResponse ERROR 34000"}, {"broken", "ErrorResponse ERROR 55000"}} {
		c.query("rollback to s")
		fetch(step[0], step[1])
	}
}

func TestStatementThatNeedsItsOwnTransaction(t *testing.T) {
	c := dialRaw(t, newTestServer(t)).login()
	const build = "create index concurrently i on t (k)"
	c.query("create table t (k int); create function f() returns void language sql as '" + build + "'")
	c.query("select f()", "ErrorResponse ERROR 25001")
	c.query("select 1; "+build, "ErrorResponse ERROR 25001")
	pipeline := func(first, second string) {
		c.send(&pgproto3.Parse{Query: first}, &pgproto3.Bind{}, &pgproto3.Execute{},
			&pgproto3.Parse{Query: second}, &pgproto3.Bind{}, &pgproto3.Execute{}, &pgproto3.Sync{})
	}
	pipeline("select 1", build)
	c.expect("ErrorResponse ERROR 25001", "ReadyForQuery I")
	pipeline(build, "select 1 / 0")
	c.expect("CommandComplete CREATE INDEX", "ErrorResponse ERROR 22012", "ReadyForQuery I")
	c.query("drop index i", "CommandComplete")
}

func TestFailedDeferredCheckEndsTheTransaction(t *testing.T) {
	c := dialRaw(t, newTestServer(t)).login()
	c.query("create table t (k int unique deferrable initially deferred)")
	c.send(&pgproto3.Parse{Query: "insert into t values (1), (1)"}, &pgproto3.Bind{}, &pgproto3.Execute{}, &pgproto3.Sync{})
	c.expect("CommandComplete INSERT 0 2", "ErrorResponse ERROR 23505", "ReadyForQuery I")
	c.send(&pgproto3.Query{String: "begin; savepoint s; insert into t values (1), (1); commit"})
	c.expect("ErrorResponse ERROR 23505", "ReadyForQuery I")
	c.query("table t", "CommandComplete SELECT 0")
}

func TestDeclaredCursorIsDescribedAndClosedAsAPortal(t *testing.T) {
	c := dialRaw(t, newTestServer(t)).login()
	c.query("declare c cursor with hold for select 1 as n")
	c.send(&pgproto3.Describe{ObjectType: 'P', Name: "c"}, &pgproto3.Close{ObjectType: 'P', Name: "c"}, &pgproto3.Sync{})
	c.expect("RowDescription", "CloseComplete", "ReadyForQuery I")
	c.query("fetch c", "ErrorResponse ERROR 34000")
}
