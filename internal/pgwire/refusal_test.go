package pgwire

import (
	"io"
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
