package pgwire

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// endless sends a warning once it is under way, and then runs until cancelled.
const endless = "commit; select pg_sleep(1000000)"

func TestStartupRefusals(t *testing.T) {
	s := newTestServer(t)
	// In process, no name would stand for the bootstrap role.
	nameless := listen(t, s)()
	nameless.send(startupMessage("user", ""))
	nameless.expect("ErrorResponse FATAL 28000", "EOF")
	for _, test := range []struct{ name, value, code string }{
		{"user", "other", "28000"},
		{"database", "other", "3D000"},
		{"replication", "database", "0A000"},
		{"client_encoding", "LATIN1", "0A000"},
		{"nothing", "1", "42704"},
		{"memory_limit", "1GB", "55P02"},
		{"default_table_access_method", "nothing", "22023"},
		{"application_name", "\xff", "22021"},
		{"options", "-x", "42601"},
		{"options", "-c work_mem", "42601"},
	} {
		c := dialRaw(t, s)
		c.send(startupMessage(test.name, test.value))
		c.expect("ErrorResponse FATAL "+test.code, "EOF")
	}
	c := dialRaw(t, s)
	c.send(&pgproto3.StartupMessage{ProtocolVersion: 2 << 16})
	c.expect("ErrorResponse FATAL 0A000", "EOF")
}

func TestStartupNegotiation(t *testing.T) {
	c := listen(t, newTestServer(t))()
	for _, request := range []pgproto3.FrontendMessage{&pgproto3.GSSEncRequest{}, &pgproto3.SSLRequest{}} {
		c.send(request)
		var reply [1]byte
		if _, err := io.ReadFull(c.nc, reply[:]); err != nil || reply[0] != 'N' {
			t.Fatalf("%T: got %q, %v", request, reply, err)
		}
	}
	m := startupMessage("_pq_.x", "1", "datestyle", "ISO, DMY", "options", `-c search_path=a,\ b --application-name=x -cDateStyle=YMD`)
	m.ProtocolVersion = pgproto3.ProtocolVersion32
	c.send(m)
	c.expect("NegotiateProtocolVersion 0x30000 [_pq_.x]", "AuthenticationOk", `ParameterStatus application_name="x"`,
		`ParameterStatus DateStyle="ISO, DMY"`, `ParameterStatus search_path="a, b"`, `ParameterStatus server_version="18.0"`,
		"BackendKeyData", "ReadyForQuery I")
	c.query("set search_path = c; reset search_path; show search_path", `DataRow "a, b"`)
}

// The names are those that PostgreSQL 18 reports.
func TestReportedSettings(t *testing.T) {
	c := dialRaw(t, newTestServer(t))
	c.send(startupMessage())
	var names []string
	for _, reply := range c.until("ReadyForQuery") {
		if setting, ok := strings.CutPrefix(reply, "ParameterStatus "); ok {
			names = append(names, setting[:strings.IndexByte(setting, '=')])
		}
	}
	const want = "application_name client_encoding DateStyle default_transaction_read_only in_hot_standby integer_datetimes IntervalStyle " +
		"is_superuser scram_iterations search_path server_encoding server_version session_authorization standard_conforming_strings TimeZone"
	if got := strings.Join(names, " "); got != want {
		t.Errorf("got %s", got)
	}
}

func TestStartupTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newTestServer(t)
		prompt, silent := dialRaw(t, s).login(), dialRaw(t, s)
		silent.expect("EOF")
		prompt.query("select 1", `DataRow "1"`)
	})
}

func TestMaxConnections(t *testing.T) {
	s := newTestServer(t, session.Setting{Name: "max_connections", Value: "1"})
	first, second := dialRaw(t, s).login(), dialRaw(t, s)
	second.send(startupMessage())
	second.expect("ErrorResponse FATAL 53300", "EOF")
	first.send(&pgproto3.Terminate{})
	first.expect("EOF")
	dialRaw(t, s).login()
}

func TestBadFraming(t *testing.T) {
	s := newTestServer(t)
	for _, bad := range []string{"?\x00\x00\x00\x04", "Q\x00\x00\x00\x03", "Q\x7f\xff\xff\xff", "S\x00\x01\x00\x00"} {
		c := dialRaw(t, s).login()
		_, err := io.WriteString(c.nc, bad)
		must(t, err)
		c.expect("ErrorResponse FATAL 08P01", "EOF")
	}
	c := dialRaw(t, s)
	_, err := io.WriteString(c.nc, "GET / HTTP/1.1\r\n\r\n")
	must(t, err)
	c.expect("ErrorResponse FATAL 08P01", "EOF")
}

func TestTruncatedBodiesOnlyFailTheRequest(t *testing.T) {
	c := dialRaw(t, newTestServer(t)).login()
	for _, m := range []pgproto3.FrontendMessage{
		&pgproto3.Parse{Name: "s", Query: "select $1", ParameterOIDs: []uint32{23}},
		&pgproto3.Bind{ParameterFormatCodes: []int16{0}, Parameters: [][]byte{[]byte("1")}, ResultFormatCodes: []int16{0}},
		&pgproto3.Describe{ObjectType: 'S', Name: "s"}, &pgproto3.Execute{Portal: "p"}, &pgproto3.Close{ObjectType: 'S', Name: "s"},
	} {
		whole, err := m.Encode(nil)
		must(t, err)
		for end := headerSize; end < len(whole); end++ {
			o := output{nc: c.nc}
			o.sendBytes(whole[0], whole[headerSize:end]...)
			must(t, o.flush())
			c.send(&pgproto3.Sync{})
			c.expect("ErrorResponse ERROR 08P01", "ReadyForQuery I")
		}
	}
	c.send(&pgproto3.FunctionCall{})
	c.expect("ErrorResponse ERROR 0A000", "ReadyForQuery I")
}

func TestLargeMessages(t *testing.T) {
	c := dialRaw(t, newTestServer(t)).login()
	long := strings.Repeat("0123456789", pipeCapacity)
	c.query("select '"+long+"'", `DataRow "`+long+`"`, "CommandComplete SELECT 1")
}

func (c *rawClient) cancel(key pgproto3.CancelRequest) {
	c.t.Helper()
	c.send(&key)
	c.expect("EOF")
}

func TestCancelRequest(t *testing.T) {
	dial := listen(t, newTestServer(t))
	c := dial().login()
	dial().cancel(c.key)
	c.query("create table t (a int)", "CommandComplete CREATE TABLE")

	c.send(&pgproto3.Query{String: "copy t from stdin"})
	c.expect("CopyInResponse")
	wrong := pgproto3.CancelRequest{ProcessID: c.key.ProcessID, SecretKey: bytes.Clone(c.key.SecretKey)}
	wrong.SecretKey[0]++
	dial().cancel(wrong)
	c.send(&pgproto3.CopyData{Data: []byte("1\n")}, &pgproto3.CopyDone{})
	c.expect("CommandComplete COPY 1", "ReadyForQuery I")

	c.send(&pgproto3.Query{String: endless})
	c.expect("NoticeResponse")
	dial().cancel(c.key)
	c.expect("ErrorResponse ERROR 57014 canceling statement due to user request", "ReadyForQuery I")
	c.query("select 1", `DataRow "1"`)
}

func TestIdleCancelSparesSuspendedPortal(t *testing.T) {
	s := newTestServer(t)
	c := dialRaw(t, s).login()
	c.send(&pgproto3.Parse{Query: "select generate_series(1, 10000)"}, &pgproto3.Bind{}, &pgproto3.Execute{MaxRows: 3000}, &pgproto3.Flush{})
	c.expect(`DataRow "3000"`, "PortalSuspended")
	dialRaw(t, s).cancel(c.key)
	c.send(&pgproto3.Execute{}, &pgproto3.Sync{})
	c.expect(`DataRow "3001"`, `DataRow "10000"`, "CommandComplete SELECT 7000", "ReadyForQuery I")
}

func TestCancelInProcessReachesUnreadRequests(t *testing.T) {
	s := newTestServer(t)
	c := dialRaw(t, s).login()
	c.send(&pgproto3.Query{String: endless}, &pgproto3.Parse{Query: "select pg_sleep(1000000)"},
		&pgproto3.Bind{}, &pgproto3.Execute{MaxRows: 1}, &pgproto3.Sync{})
	dialRaw(t, s).cancel(c.key)
	c.expect("ErrorResponse ERROR 57014", "ReadyForQuery I")
	c.expect("ErrorResponse ERROR 57014", "ReadyForQuery I")
	c.query("select 1", `DataRow "1"`)
}

func TestStatementTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := dialRaw(t, newTestServer(t)).login()
		c.query("set statement_timeout = '3s'; select pg_sleep(2); select pg_sleep(2)", "CommandComplete SELECT", "CommandComplete SELECT")
		const timedOut = "ErrorResponse ERROR 57014 canceling statement due to statement timeout"
		c.query("select pg_sleep(4)", timedOut)
		c.send(&pgproto3.Parse{Query: "select pg_sleep(4)"}, &pgproto3.Bind{}, &pgproto3.Execute{MaxRows: 1}, &pgproto3.Sync{})
		c.expect(timedOut, "ReadyForQuery I")
	})
}

func TestInterruptedCopyLoadsNothing(t *testing.T) {
	dial := listen(t, newTestServer(t))
	other := dial().login()
	other.query("create table t (a int)")
	for _, interrupt := range []func(*rawClient){
		func(c *rawClient) { c.nc.Close() },
		func(c *rawClient) {
			c.send(&pgproto3.Query{String: "select 1"})
			c.expect("ErrorResponse FATAL 08P01", "EOF")
		},
	} {
		c := dial().login()
		c.send(&pgproto3.Query{String: "copy t from stdin"}, &pgproto3.CopyData{Data: []byte("1\n2\n")})
		c.expect("CopyInResponse")
		interrupt(c)
		// DROP waits for the other session's lock.
		other.query("begin; drop table t; rollback; select count(*) from t", `DataRow "0"`)
	}
}

func TestHangingUpInProcessCancels(t *testing.T) {
	s := newTestServer(t)
	c, other := dialRaw(t, s).login(), dialRaw(t, s).login()
	c.query("create table t (a int)")
	c.send(&pgproto3.Query{String: "begin; truncate t; begin; select pg_sleep(1000000)"})
	c.expect("NoticeResponse")
	c.nc.Close()
	other.query("select count(*) from t", `DataRow "0"`)
}

func TestShutdown(t *testing.T) {
	s := newTestServer(t)
	dial := listen(t, s)
	idle, busy, deaf := dial().login(), dial().login(), dialRaw(t, s).login()
	dial()
	idle.query("create table t (a int); commit; begin; insert into t values (1)", "CommandComplete INSERT")
	busy.send(&pgproto3.Query{String: endless})
	busy.expect("NoticeResponse")
	deaf.send(&pgproto3.Query{String: "select generate_series(1, 1000000000000)"})
	deaf.expect("DataRow")
	s.Close()
	idle.expect("ErrorResponse FATAL 57P01", "EOF")
	busy.expect("ErrorResponse FATAL 57P01", "EOF")
	if _, err := s.Dial(); pgerr.CodeOf(err) != pgerr.CannotConnectNow {
		t.Errorf("Dial after Close: %v", err)
	}

	next, err := NewServer(s.engine, Config{})
	must(t, err)
	defer next.Close()
	dialRaw(t, next).login().query("select count(*) from t", `DataRow "0"`)
}

// sink is a connection that remembers only its largest write.
type sink struct {
	net.Conn
	largest int
}

func (s *sink) Write(p []byte) (int, error) {
	s.largest = max(s.largest, len(p))
	return len(p), nil
}

func TestRowsStreamWithoutAllocating(t *testing.T) {
	ints, texts := vector.New(sqltype.Int8), vector.New(sqltype.Text)
	for i := range vector.MaxRows {
		ints.AppendInt(int64(i))
		texts.AppendString(strings.Repeat("x", i%200))
	}
	rows := session.Rows{
		Columns: []*vector.Vector{ints, texts}, End: vector.MaxRows, Style: datum.DefaultStyle(),
		Printers: []datum.Printer{datum.TextPrinter(sqltype.Int8), datum.BinaryPrinter(sqltype.Text)},
	}
	s := &sink{}
	c := &conn{out: &output{nc: s}}
	if n := testing.AllocsPerRun(10, func() { must(t, c.Rows(rows)) }); n != 0 {
		t.Errorf("%v allocations for a batch", n)
	}
	if s.largest == 0 || s.largest > 2*bufferSize {
		t.Errorf("largest write: %d bytes", s.largest)
	}
}

func TestPipe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := newPipe(func() {})
		data := bytes.Repeat([]byte("abcdefg"), pipeCapacity)
		must(t, a.SetDeadline(time.Now().Add(time.Second)))
		n, err := a.Write(data)
		if n != pipeCapacity || !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatalf("write to a full pipe: %d, %v", n, err)
		}
		if _, err := a.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatalf("read after the deadline: %v", err)
		}
		must(t, a.SetDeadline(time.Time{}))
		go func() {
			if _, err := a.Write(data[n:]); err != nil {
				t.Error(err)
			}
			a.Close()
		}()
		if got, err := io.ReadAll(b); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("read %d of %d bytes: %v", len(got), len(data), err)
		}
		if _, err := b.Write(data); !errors.Is(err, net.ErrClosed) {
			t.Fatalf("write to a closed pipe: %v", err)
		}
	})
}
