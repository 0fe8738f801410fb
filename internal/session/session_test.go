package session

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/barge/barge/internal/command"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/pgerr"
)

// What PostgreSQL does too is tested by the transcripts of package pgwire.

// recorder is a client that keeps the first column of each row, and the tags.
type recorder struct {
	values, tags []string
	onRows       func()
	onComplete   func()
}

func (r *recorder) Rows(rows Rows) error {
	if r.onRows != nil {
		r.onRows()
	}
	for i := rows.First; i < rows.End; i++ {
		r.values = append(r.values, string(rows.Printers[0](rows.Style, nil, rows.Columns[0], i)))
	}
	return nil
}

func (r *recorder) Complete(tag string) {
	r.tags = append(r.tags, tag)
	if r.onComplete != nil {
		r.onComplete()
	}
}

func (*recorder) Fields([]Field)                            {}
func (*recorder) Suspended()                                {}
func (*recorder) Terminate(error)                           {}
func (*recorder) Cancel()                                   {}
func (*recorder) Notified()                                 {}
func (*recorder) Empty()                                    {}
func (*recorder) Notice(command.Severity, *pgerr.Error)     {}
func (*recorder) CopyIn(int, bool) (io.Reader, error)       { return nil, io.ErrClosedPipe }
func (*recorder) CopyOut(int, bool) (io.WriteCloser, error) { return nil, io.ErrClosedPipe }

type testSession struct {
	*Session
	t   testing.TB
	got *recorder
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openEngine(t testing.TB) *engine.Engine {
	e, err := engine.Open(engine.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(e.Check(context.Background()), e.Close())) })
	return e
}

func connect(t testing.TB, e *engine.Engine, server ...Setting) testSession {
	config, err := NewConfig(server...)
	must(t, err)
	got := &recorder{}
	s, err := New(e, config, got, Login{Database: engine.FirstDatabase})
	must(t, err)
	t.Cleanup(func() { must(t, s.Close(nil)) })
	return testSession{s, t, got}
}

func (s testSession) returns(sql string, want ...string) {
	s.t.Helper()
	s.got.values = nil
	must(s.t, s.Query(s.t.Context(), sql))
	if !slices.Equal(s.got.values, want) {
		s.t.Errorf("%s: got %q, want %q", sql, s.got.values, want)
	}
}

func (s testSession) fails(sql string, want pgerr.Code) {
	s.t.Helper()
	if err := s.Query(s.t.Context(), sql); pgerr.CodeOf(err) != want {
		s.t.Errorf("%s: got %v, want %s", sql, err, want)
	}
}

func TestMissingBehaviorIsRefused(t *testing.T) {
	s := connect(t, openEngine(t))
	for _, sql := range []string{
		"prepare transaction 'a'", "commit prepared 'a'", "rollback prepared 'a'",
		"set names 'latin1'",
		"set standard_conforming_strings = off", "set lc_numeric = 'de_DE'",
	} {
		s.fails(sql, pgerr.FeatureNotSupported)
		if s.Status() != 'I' {
			t.Fatalf("%s left status %c", sql, s.Status())
		}
	}
	s.fails("set work_mem = $1", pgerr.SyntaxError)
	s.fails("set memory_limit = '1GB'", pgerr.CantChangeRuntimeParam)
	if err := s.Parse(t.Context(), "", "select $1", []uint32{4072}); pgerr.CodeOf(err) != pgerr.FeatureNotSupported {
		t.Errorf("jsonpath parameter: %v", err)
	}
}

func TestLastTagFollowsCommit(t *testing.T) {
	e := openEngine(t)
	writer, reader := connect(t, e), connect(t, e)
	writer.returns("create table t (a int)")
	counts := []string{"0", "2"}
	writer.got.onComplete = func() {
		reader.returns("select count(*) from t", counts[0])
		counts = counts[1:]
	}
	writer.returns("insert into t values (1); insert into t values (2)")
	if len(counts) != 0 {
		t.Errorf("tags: %q", writer.got.tags)
	}
}

func TestPanicAbortsTransaction(t *testing.T) {
	e := openEngine(t)
	s := connect(t, e)
	s.returns("create table t (a int); commit; begin; insert into t values (1)")
	s.got.onRows = func() { panic("broken") }
	s.fails("select * from t", pgerr.InternalError)
	s.got.onRows = nil
	s.fails("select 1", pgerr.InFailedSQLTransaction)
	connect(t, e).returns("begin; drop table t; rollback; select count(*) from t", "0")
}

func TestPortalReturnsEveryRowOnce(t *testing.T) {
	s := connect(t, openEngine(t))
	s.returns("create table t as select generate_series(1, 20000); select * from t limit 0")
	must(t, s.Query(t.Context(), "select * from t"))
	want := s.got.values
	must(t, s.Parse(t.Context(), "all", "select * from t", nil))
	for _, limit := range []int{1, 7, 2048, 2049, 20000} {
		*s.got = recorder{}
		must(t, s.Bind(t.Context(), Binding{Statement: "all"}))
		for len(s.got.tags) == 0 {
			must(t, s.Execute(t.Context(), "", limit))
		}
		if len(want) != 20000 || !slices.Equal(s.got.values, want) {
			t.Errorf("limit %d: got %d rows of %d", limit, len(s.got.values), len(want))
		}
	}
}

func TestServerSettings(t *testing.T) {
	s := connect(t, openEngine(t), Setting{"timezone", "Asia/Tokyo"}, Setting{"memory_limit", "2048MB"},
		Setting{"my.option", "x"}, Setting{"shared_buffers", "4GB"}, Setting{"default_toast_compression", "ZSTD"})
	s.returns("set time zone 'UTC'; set my.option = y; reset all; show timezone; show my.option", "Asia/Tokyo", "x")
	s.returns("show memory_limit; show default_toast_compression; show default_table_access_method", "2GB", "zstd", "hybrid")
	for setting, want := range map[Setting]pgerr.Code{
		{"nothing", "1"}:        pgerr.UndefinedObject,
		{"memory_limit", "1kB"}: pgerr.InvalidParameterValue,
		{"server_version", "1"}: pgerr.CantChangeRuntimeParam,
	} {
		if _, err := NewConfig(setting); pgerr.CodeOf(err) != want {
			t.Errorf("%v: got %v, want %s", setting, err, want)
		}
	}
}

// SET and RESET store a value by parsing what SHOW would print.
func TestShownValuesCanBeSet(t *testing.T) {
	s := connect(t, openEngine(t))
	must(t, s.Query(t.Context(), "show all"))
	shown := slices.DeleteFunc(slices.Clone(definitions().sorted), func(d *definition) bool { return d.flags&identifies != 0 })
	if len(s.got.values) != len(shown) {
		t.Errorf("SHOW ALL lists %d settings of %d", len(s.got.values), len(shown))
	}
	for _, d := range shown {
		settled := d.name == "hard_memory_limit" || d.name == "go_heap_limit"
		if got := s.settings.current.get(d); (got == d.initial) == settled {
			t.Errorf("%s: %q is shown as %q", d.name, d.initial, got)
		}
	}
	for _, zone := range []string{"-7", "5.5", "0", "'+03:00'", "'UTC+2'", "'est5edt'", "'utc'", "interval '-1:02:03'"} {
		const probe = "select '2020-06-01 12:00+00'::timestamptz; show timezone"
		s.got.values = nil
		must(t, s.Query(t.Context(), "set time zone "+zone+"; "+probe))
		s.returns(probe, s.got.values...)
	}
}

func TestRepeatedTextFollowsItsSurroundings(t *testing.T) {
	e := openEngine(t)
	s, other := connect(t, e), connect(t, e)
	repeat := func(sql, want string) {
		t.Helper()
		for range 3 {
			s.returns(sql, want)
			s.got.values = nil
			must(t, s.Parse(t.Context(), "", sql, nil))
			must(t, s.Bind(t.Context(), Binding{}))
			must(t, s.Execute(t.Context(), "", 0))
			must(t, s.Sync(t.Context()))
			if s.returns(sql, s.got.values...); s.recent.statements[sql].statement == nil {
				t.Errorf("%s is not kept", sql)
			}
		}
	}
	const read, literal = "select * from t", "select extract(epoch from '1970-01-01 00:00'::timestamptz)::int"
	other.returns("create table t as select 1")
	repeat(read, "1")
	other.returns("drop table t; create table t as select 'one'")
	repeat(read, "one")
	s.returns("create temp table t as select true")
	repeat(read, "t")
	repeat(literal, "0")
	s.returns("set time zone -1")
	repeat(literal, "3600")
	for range 3 {
		s.returns("select 'now'::timestamptz = now()", "t")
	}
	s.fails("begin; select 1 / 0", pgerr.DivisionByZero)
	s.fails(literal, pgerr.InFailedSQLTransaction)
}

func TestSuspendedPortalOutlastsTheTimeoutsOfItsRequests(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	s := connect(t, openEngine(t))
	s.runs(`set statement_timeout = '1h'; set max_parallel_workers_per_gather = 2; create table t as select generate_series(1, 200000) n; begin`)
	must(t, s.Parse(t.Context(), "", `select jsonb_array_length(('[' || repeat('1,', 600000) || n || ']')::jsonb) from t where n % 40000 = 1`, nil))
	must(t, s.Bind(t.Context(), Binding{}))
	for *s.got = (recorder{}); len(s.got.tags) == 0; {
		must(t, s.Execute(t.Context(), "", 1))
	}
	if !slices.Equal(s.got.values, slices.Repeat([]string{"600001"}, 5)) {
		t.Errorf("got %q", s.got.values)
	}
}
