package pgwire

import (
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/barge/barge/internal/session"
)

func TestReservedConnections(t *testing.T) {
	s := newTestServer(t, session.Setting{Name: "max_connections", Value: "3"}, session.Setting{Name: "superuser_reserved_connections", Value: "1"})
	dialRaw(t, s).login().query("create user alice", "CommandComplete")
	try := func(pairs []string, replies ...string) {
		t.Helper()
		c := dialRaw(t, s)
		c.send(startupMessage(pairs...))
		c.expect(replies...)
	}
	// A refused login gives its slot back.
	try([]string{"database", "missing"}, "ErrorResponse FATAL 3D000", "EOF")
	alice := []string{"user", "alice", "database", "postgres"}
	try(alice, "ReadyForQuery")
	try(alice, "ErrorResponse FATAL 53300 remaining connection slots are reserved", "EOF")
	try(nil, "ReadyForQuery")
	try(nil, "ErrorResponse FATAL 53300 sorry, too many clients already", "EOF")
}

func TestIdleSocketsKeepNobodyOut(t *testing.T) {
	s := newTestServer(t, session.Setting{Name: "max_connections", Value: "2"})
	dial := listen(t, s)
	in, oldest := dial().login(), dial()
	for range s.lobby.capacity - 1 {
		dial()
	}
	dial().login().query("select 1", `DataRow "1"`)
	oldest.expect("ErrorResponse FATAL 53300", "EOF")
	in.query("select 1", `DataRow "1"`)
}

func TestMissingPrivilege(t *testing.T) {
	dial := listen(t, serverWithAlice(t))
	owner, alice := dial().login(), dial()
	owner.query("create table t (a int); insert into t values (1)")
	alice.send(startupMessage("user", "alice", "database", "postgres"))
	alice.expect("ReadyForQuery")
	file := filepath.Join(t.TempDir(), "out")
	for _, sql := range []string{"table t", "delete from t", "copy t from stdin", "copy (select 1) to '" + file + "'", "set log_statement = none"} {
		alice.query(sql, "ErrorResponse ERROR 42501")
	}
	if _, err := os.Stat(file); err == nil {
		t.Error("the file was written")
	}
	owner.query("begin; lock table t nowait; grant select on t to alice; commit", "CommandComplete COMMIT")
	alice.query("table t", `DataRow "1"`)
}

func TestOversizedMessages(t *testing.T) {
	dial := listen(t, newTestServer(t))
	other := dial().login()
	other.query("create table t (a int)")
	for _, header := range []string{"Q\x40\x00\x00\x00", "B\xff\xff\xff\xff", "d\x7f\xff\xff\xff", "E\x00\x01\x00\x00"} {
		c := dial().login()
		c.query("begin; insert into t values (1)", "CommandComplete INSERT")
		_, err := io.WriteString(c.nc, header)
		must(t, err)
		c.expect("ErrorResponse FATAL 08P01 invalid message length", "EOF")
		other.query("begin; lock table t nowait; select count(*) from t; commit", `DataRow "0"`)
	}
}

func TestMessageBeyondMemoryFailsOnlyItself(t *testing.T) {
	c := dialRaw(t, newTestServer(t, session.Setting{Name: "hard_memory_limit", Value: "2MB"})).login()
	c.query("select 1"+strings.Repeat(" ", 200<<10), `DataRow "1"`)
	c.query("select 1"+strings.Repeat(" ", 2<<20), "ErrorResponse ERROR 53200")
	c.send(&pgproto3.Parse{Query: "select $1::text"}, &pgproto3.Bind{Parameters: [][]byte{make([]byte, 2<<20)}}, &pgproto3.Execute{}, &pgproto3.Sync{})
	c.expect("ParseComplete", "ErrorResponse ERROR 53200", "ReadyForQuery")
	c.query("select 2", `DataRow "2"`)
}

func TestClaimedLengthTakesNoMemory(t *testing.T) {
	in := newInput(strings.NewReader("Q\x3f\xff\xff\xffselect"))
	_, err := in.next()
	must(t, err)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err = in.body()
	runtime.ReadMemStats(&after)
	if took := after.TotalAlloc - before.TotalAlloc; err == nil || took > 16<<20 {
		t.Errorf("took %d bytes: %v", took, err)
	}
}

func TestVanishedClientFreesItsLocks(t *testing.T) {
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		t.Skip("sockets are not watched")
	}
	dial := listen(t, newTestServer(t, session.Setting{Name: "client_connection_check_interval", Value: "1ms"}))
	other := dial().login()
	other.query("create table t (a int)")
	dial().login().query("select pg_advisory_lock(1)", "DataRow")
	for _, stuck := range []string{"select pg_sleep(1000000)", "select pg_advisory_lock(1)"} {
		c := dial().login()
		c.send(&pgproto3.Query{String: "begin; insert into t values (1); begin; " + stuck})
		c.expect("NoticeResponse")
		// Unread bytes come before the end of the stream.
		c.send(&pgproto3.Query{String: "commit"})
		c.nc.Close()
		other.query("begin; lock table t; select count(*) from t; commit", `DataRow "0"`)
	}
}

func TestLogHoldsNoSecrets(t *testing.T) {
	var log strings.Builder
	s := newTestServer(t, session.Setting{Name: "log_statement", Value: "all"})
	s.config.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	c := dialRaw(t, s).login()
	for _, sql := range []string{
		"create user alice password 'hush' -- hush", "create user alice password E'hush'", "alter user alice password $x$hush$x$",
		`alter user alice password "hush"`, "alter user alice password hush", "alter user alice pasword 'hush'", "alter user alice password 'hush",
		"do $$ begin execute 'alter user alice password ''hush'' x'; end $$", "do $$ begin raise 'hush'; end $$", "select 'hush'::int",
		"create table t (a text primary key)", "insert into t values ('hush'), ('hush')", "do $$ begin raise unique_violation using message = 'hush'; end $$",
	} {
		c.query(sql)
		c.send(&pgproto3.Execute{Portal: "missing"}, &pgproto3.Sync{})
		c.expect("ErrorResponse", "ReadyForQuery")
	}
	c.send(&pgproto3.Query{String: "copy t from stdin"}, &pgproto3.CopyFail{Message: "cannot encode hush"})
	c.expect("ErrorResponse", "ReadyForQuery")
	c.send(&pgproto3.Parse{Query: "select $1::int"}, &pgproto3.Bind{Parameters: [][]byte{[]byte("hush")}}, &pgproto3.Sync{})
	c.expect("ErrorResponse", "ReadyForQuery")
	c.send(&pgproto3.Parse{Query: "table t"}, &pgproto3.Bind{}, &pgproto3.Execute{}, &pgproto3.Sync{})
	c.expect("ReadyForQuery")
	addr := serveOn(t, s, loopback(t), Access{})
	checkLogins(t, addr, map[string]string{"user=alice password=hush": "scram-sha-256:alice", "user=bob password=hush": wrongPassword("bob")})
	s.Close()
	for _, want := range []string{
		`statement="create user alice password ?" duration_ms=`, `statement="table t" duration_ms=`, `statement="select $1::int" sqlstate=22P02`,
		`sqlstate=42710 error="role \"alice\" already exists"`, "sqlstate=42601\n", "method=scram-sha-256 tls=false",
		`user=bob database=postgres sqlstate=28P01`, `reason="the role does not exist"`,
	} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("the log lacks %s", want)
		}
	}
	if strings.Contains(log.String(), "hush") || strings.Contains(log.String(), "SCRAM-SHA-256$") || t.Failed() {
		t.Errorf("the log:\n%s", &log)
	}
}

func TestStatementClasses(t *testing.T) {
	for sql, least := range map[string]session.StatementClass{
		"/* x */ CREATE TABLE t ()": session.Definitions, "begin; drop table t": session.Definitions,
		"delete from t": session.Modifications, "with x as (update t set a = 1 returning a) table x": session.Modifications,
		"select 'drop', (comment) from t for update": session.AllStatements,
	} {
		for class := range session.AllStatements + 1 {
			if inClass(sql, class) != (class >= least) {
				t.Errorf("%s: wrong for class %d", sql, class)
			}
		}
	}
}
