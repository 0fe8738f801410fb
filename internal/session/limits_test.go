package session

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
)

// cramped returns an engine whose sessions may hold 3 MB.
func cramped(t *testing.T) *engine.Engine {
	e, err := engine.Open(engine.Options{Dir: "db", FS: vfs.NewMem(), MemoryLimit: 1 << 20, HardMemoryLimit: 4 << 20})
	must(t, err)
	t.Cleanup(func() { must(t, e.Close()) })
	return e
}

func (s testSession) runs(sql string) {
	s.t.Helper()
	if err := s.Query(s.t.Context(), sql); err != nil {
		s.t.Fatalf("%.200s: %v", sql, err)
	}
}

// Each statement holds some kilobytes for each N.
func TestWhatCannotSpillIsCharged(t *testing.T) {
	const rows, many = " from generate_series(1, N) g", "from (select repeat('x', 300 * N) x offset 0) s"
	s := connect(t, cramped(t))
	s.runs(`
		create function texts(n int) returns setof text language plpgsql as $$ begin for i in 1..n loop return next repeat('x', 2000); end loop; end $$;
		create function listed(n int) returns setof text language sql as $$ select repeat('x', 2000) from generate_series(1, n) $$;
		create function pass(s text, n int) returns int language plpgsql as $$ begin return case n when 0 then 0 else pass(s, n - 1) end; end $$;
		create table parent (k text primary key);
		create table child (k text references parent deferrable initially deferred)`)
	const wide = "lpad(g::text, 2000)"
	for i, sql := range []string{
		"select length(repeat('x', 2000 * N))",
		"select length(x || 'a'), length(x || 'b'), length(x || 'c'), length(x || 'd') " + many,
		"select cardinality(array[x, x, x, x, x, x]) " + many,
		"select row(x, x, x, x, x, x) is null " + many,
		"select length(json_build_array(x, x, x, x, x, x)::text) " + many,
		"select length(format('%*s', 2000 * N, ''))",
		"select length(regexp_replace(repeat('a', N), 'a', repeat('b', 2000), 'g'))",
		"select cardinality(array_replace(array_fill(''::text, array[N]), '', repeat('b', 2000)))",
		"select length(string_agg(repeat('x', 2000), ''))" + rows,
		"select array_agg(repeat('x', 2000)::text) is null" + rows,
		"select json_agg(repeat('x', 2000)) is null" + rows,
		"select length(mode() within group (order by repeat('x', 2000)))" + rows,
		"select length(string_agg(repeat('x', 20), '') over (order by g))" + rows,
		"select 1 where 'a' not in (select " + wide + rows + ")",
		"select array(select repeat('x', 2000)" + rows + ") is null",
		"with recursive r(g, x) as (select 1, '' union select g + 1, " + wide + " from r where g < N) select count(*) from r",
		"select count(*) from (select lpad(g::text, 17000) from generate_series(1, N / 8) g order by 1 offset 0) s",
		"select count(*) from texts(N)",
		"select count(*) from listed(N)",
		"select pass(repeat('x', 100000), N / 50)",
		"do $$ begin execute 'select 1 where 1 in (1' || repeat(',1', 5 * N) || ')'; end $$",
		"select count(pg_notify('c', " + wide + "))" + rows,
		"select count(set_config('a.b' || g, repeat('x', 100000), true)) from generate_series(1, N / 50) g",
		"do $$ begin for g in 1..N loop insert into child values (" + wide + "); end loop; end $$",
		"do $$ declare c refcursor; begin for g in 1..N / 4 loop c := null; open c for select 1; end loop; end $$",
	} {
		if testing.Short() && i%4 != 0 {
			continue
		}
		s.runs("begin; " + strings.ReplaceAll(sql, "N", "100") + "; rollback")
		s.fails("begin; "+strings.ReplaceAll(sql, "N", "2500"), pgerr.OutOfMemory)
		s.runs("rollback")
	}
}

func TestWhatSessionsKeepIsCharged(t *testing.T) {
	e := cramped(t)
	s, other := connect(t, e), connect(t, e)
	fill := func(what string, add func(name string) error) {
		t.Helper()
		for i := range 20_000 {
			if err := add("n" + strconv.Itoa(i)); err != nil {
				if pgerr.CodeOf(err) != pgerr.OutOfMemory || i < 20 {
					t.Fatalf("%s %d: %v", what, i, err)
				}
				other.returns("select length(repeat('x', 500000))", "500000")
				return
			}
		}
		t.Fatalf("no end of %s", what)
	}
	fill("statements", func(name string) error { return s.Parse(t.Context(), name, "select 1", nil) })
	s.runs("deallocate all")
	s.runs("begin; prepare p as select $1::text")
	value := [][]byte{[]byte(strings.Repeat("x", 10_000))}
	fill("portals", func(name string) error {
		return s.Bind(t.Context(), Binding{Portal: name, Statement: "p", Params: value})
	})
	s.runs("rollback; begin")
	fill("savepoints", func(string) error { return s.Query(t.Context(), "savepoint s") })
	s.runs("rollback")
	s.returns("select length(repeat('x', 2500000))", "2500000")
}

func TestFunctionsLetGoOfLargeValues(t *testing.T) {
	s := connect(t, cramped(t))
	s.runs("create function f(n int) returns int language plpgsql as $$ begin return length(repeat('x', n)); end $$")
	s.returns("begin; select f(2500000)", "2500000")
	s.returns("select length(repeat('x', 2500000))", "2500000")
}

func TestLongRowOfCopyIsCharged(t *testing.T) {
	s, path := connect(t, cramped(t)), filepath.Join(t.TempDir(), "row")
	must(t, os.WriteFile(path, bytes.Repeat([]byte("x"), 9<<20), 0o600))
	s.fails("create table t (x text); copy t from "+chars.QuoteText(path), pgerr.OutOfMemory)
}

func TestTempFileLimit(t *testing.T) {
	e := cramped(t)
	s := connect(t, e)
	const rows = "select g, repeat('x', 1000) x from generate_series(1, 4000) g"
	s.returns("show temp_file_limit", "-1")
	s.runs("create table t (g int, x text)")
	for _, sql := range []string{
		"select count(x) from (" + rows + " order by 1 desc offset 0) s",
		"declare c cursor for " + rows,
		"insert into t " + rows + " returning g, x",
		"with w as (insert into t " + rows + " returning *) select count(x) from w",
	} {
		s.runs("begin; set local temp_file_limit = '6MB'; " + sql + "; rollback")
		s.fails("begin; set local temp_file_limit = '3MB'; "+sql, pgerr.ConfigurationLimitExceeded)
		s.runs("rollback")
	}

	// The limit is on all the session's files, for as long as they are open.
	s.runs("set temp_file_limit = '6MB'; declare a cursor with hold for " + rows)
	s.fails("declare b cursor with hold for "+rows, pgerr.ConfigurationLimitExceeded)
	s.runs("close a; declare b cursor with hold for " + rows + "; close b")

	// Rows that have been through a file come back whole and in order.
	var want []string
	for g := range 4000 {
		want = append(want, strconv.Itoa(g+1))
	}
	s.returns("insert into t "+rows+" returning g, x", want...)
	s.returns("with w as (delete from t returning *) select (select sum(g) from w) + (select sum(length(x)) from w)", fmt.Sprint(4000*4001/2+4000*1000))

	s.runs("create role plain; set role plain")
	s.fails("set temp_file_limit = -1", pgerr.InsufficientPrivilege)
}

func TestTempFilesAreCounted(t *testing.T) {
	conn := cramped(t).Connect()
	defer conn.Close()
	txn := conn.Begin()
	var last vfs.File
	for range engine.MaxTempFiles {
		var err error
		last, err = txn.TempFile()
		must(t, err)
	}
	if _, err := txn.TempFile(); pgerr.CodeOf(err) != pgerr.ConfigurationLimitExceeded {
		t.Errorf("one more: %v", err)
	}
	must(t, last.Close())
	_, err := txn.TempFile()
	must(t, err)
}

func TestFixedLimits(t *testing.T) {
	s := connect(t, openEngine(t))
	list := func(n int, format string) string {
		items := make([]string, n)
		for i := range items {
			items[i] = strings.ReplaceAll(format, "#", strconv.Itoa(i))
		}
		return strings.Join(items, ",")
	}
	for _, c := range []struct {
		most int
		sql  func(n int) string
		want pgerr.Code
	}{
		{1600, func(n int) string { return "create table t" + strconv.Itoa(n) + " (" + list(n, "c# int") + ")" }, pgerr.TooManyColumns},
		{1664, func(n int) string { return "select " + list(n, "1") }, pgerr.TooManyColumns},
		{32, func(n int) string { return "create index on t1600 (" + list(n, "c#") + ")" }, pgerr.TooManyColumns},
		{100, func(n int) string { return "select concat(" + list(n, "1") + ")" }, pgerr.TooManyArguments},
		{6, func(n int) string { return "select array_fill(1, array[" + list(n, "1") + "])" }, pgerr.ProgramLimitExceeded},
		{10_000, func(n int) string { return fmt.Sprintf("select rpad('int', %d)::regtype", n) }, pgerr.ProgramLimitExceeded},
		{1 << 20, func(n int) string { return fmt.Sprintf("select 'a' ~ (rpad('(?#', %d) || ')')", n-1) }, pgerr.InvalidRegularExpression},
		{131_072, func(n int) string { return fmt.Sprintf("select 1e%d > 0", n-1) }, pgerr.NumericValueOutOfRange},
	} {
		s.runs(c.sql(c.most))
		s.fails(c.sql(c.most+1), c.want)
	}
	if !testing.Short() {
		s.returns(fmt.Sprintf("begin; select count(pg_advisory_xact_lock(g)) from generate_series(1, %d) g", lock.MaxLocks), strconv.Itoa(lock.MaxLocks))
		s.fails("select pg_try_advisory_xact_lock(0)", pgerr.OutOfMemory)
		s.runs("rollback")
	}
	for _, sql := range []string{
		"select repeat('x', 1 << 30)",
		"select array_fill(0, array[1 << 27])",
		"select replace(repeat('a', 40000), 'a', repeat('b', 40000))",
		"select array[" + list(1100, "x") + "] from (select repeat('x', 1 << 20) x offset 0) s",
	} {
		s.fails(sql, pgerr.ProgramLimitExceeded)
	}
	s.returns("select string_agg(n || ':' || cardinality(a) || a[n], ' ') from unnest('{2047,2048,2049,4096}'::int[]) n, string_to_array(repeat('a,', n - 1) || 'z', ',') a",
		"2047:2047z 2048:2048z 2049:2049z 4096:4096z")
}

func TestShortTransactionsCannotFillTheHeap(t *testing.T) {
	runtime.GC()
	var before runtime.MemStats
	runtime.ReadMemStats(&before)
	e, err := engine.Open(engine.Options{MemoryLimit: 1 << 20, HeapLimit: int64(before.HeapAlloc) + 24<<20})
	must(t, err)
	defer func() { must(t, e.Close()) }()
	s := connect(t, e)
	s.runs("create table kept as select 1 as n; create table t (x text); alter table t alter x set storage external")
	const add = "insert into t values (repeat('x', 200000))"
	// The guard may cancel some before the heap is full.
	for n := 0; err == nil || pgerr.From(err).Hint == ""; n++ {
		if err = s.Query(t.Context(), add); n > 1000 || err != nil && pgerr.CodeOf(err) != pgerr.OutOfMemory {
			t.Fatalf("after %d rows: %v", n, err)
		}
	}
	ballast := make([]byte, 4<<20) // so that no stray byte decides
	s.fails("create table more ()", pgerr.OutOfMemory)
	s.fails("update kept set n = 2", pgerr.OutOfMemory)
	s.returns("table kept", "1")
	s.runs("delete from kept; truncate t")
	for err != nil && t.Context().Err() == nil { // until the old files have gone
		err = s.Query(t.Context(), add)
	}
	runtime.KeepAlive(ballast)
}

func TestChannelsAndCustomSettingsAreLimited(t *testing.T) {
	e, err := engine.Open(engine.Options{})
	must(t, err)
	defer func() { must(t, e.Close()) }()
	if testing.Short() {
		t.Skip("slow")
	}
	s := connect(t, e)
	s.fails("do $$ begin for i in 0..100000 loop listen c; end loop; end $$", pgerr.ProgramLimitExceeded)
	for n := range maxCustomSettings - 1 {
		s.settings.customNames["old.n"+strconv.Itoa(n)] = true
	}
	s.runs("set a.b = 1; set a.b = 2")
	s.fails("set a.c = 1", pgerr.ProgramLimitExceeded)
}
