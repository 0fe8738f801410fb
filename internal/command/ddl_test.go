package command_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/pgwire"
	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/internal/storage/vfs"
)

var recordDDL = flag.String("record-ddl", "", "rewrite the replies in testdata/ddl from the PostgreSQL with this connection `string`")

// A ddlServer is a database on a file system in memory.
type ddlServer struct {
	t      *testing.T
	engine *engine.Engine
	server *pgwire.Server
}

func startDDL(t *testing.T, fs vfs.FS, method string) *ddlServer {
	s := &ddlServer{t: t}
	settings, err := session.NewConfig(session.Setting{Name: "default_table_access_method", Value: method})
	s.ok(err)
	s.engine, err = engine.Open(engine.Options{Dir: "data", FS: fs})
	s.ok(err)
	s.server, err = pgwire.NewServer(s.engine, pgwire.Config{Settings: settings})
	s.ok(err)
	t.Cleanup(s.stop)
	return s
}

func (s *ddlServer) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *ddlServer) stop() {
	if s.server != nil {
		s.server.Close()
		s.server = nil
		s.ok(errors.Join(s.engine.Check(context.Background()), s.engine.Close()))
	}
}

func (s *ddlServer) connect() *ddlClient {
	config, err := s.server.ClientConfig()
	s.ok(err)
	return dialDDL(s.t, &config.Config)
}

type ddlClient struct {
	t       *testing.T
	conn    *pgconn.PgConn
	replies []string
}

func dialDDL(t *testing.T, config *pgconn.Config) *ddlClient {
	c := &ddlClient{t: t}
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { c.note((*pgconn.PgError)(n)) }
	var err error
	if c.conn, err = pgconn.ConnectConfig(t.Context(), config); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.conn.Close(context.Background()) })
	return c
}

func (c *ddlClient) note(e *pgconn.PgError) {
	c.replies = append(c.replies, e.Severity+" "+e.Code+" "+e.Message)
	for line := range strings.Lines(e.Detail + "\n" + e.Hint) {
		if line = strings.TrimSpace(line); line != "" {
			c.replies = append(c.replies, "  "+line)
		}
	}
}

// run returns the notices, rows, tags and error of some SQL, a line for each.
func (c *ddlClient) run(sql string) string {
	c.replies = nil
	results, err := c.conn.Exec(c.t.Context(), sql).ReadAll()
	for _, r := range results {
		if r.Err != nil {
			break
		}
		for _, row := range r.Rows {
			c.replies = append(c.replies, "|"+string(bytes.Join(row, []byte("|")))+"|")
		}
		c.replies = append(c.replies, r.CommandTag.String())
	}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		c.note(e)
	} else if err != nil {
		c.t.Error(err)
	}
	return strings.Join(c.replies, "\n")
}

func (c *ddlClient) expect(sql, want string) {
	c.t.Helper()
	if got := c.run(sql); !strings.Contains(got, want) || strings.Contains(got, "ERROR") != strings.HasPrefix(want, "ERROR") {
		c.t.Errorf("%.200s\ngot  %s\nwant %s", sql, got, want)
	}
}

// replay runs a script, which has a statement on each line and its replies in
// comments below, and returns the script with the replies that it got.
func (c *ddlClient) replay(script string) string {
	var out strings.Builder
	for line := range strings.Lines(script) {
		if !strings.HasPrefix(line, "--") {
			out.WriteString(line + "-- " + strings.ReplaceAll(c.run(line), "\n", "\n-- ") + "\n")
		}
	}
	return out.String()
}

func TestDDLScripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/ddl/*.sql")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, path := range paths {
		script, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if *recordDDL != "" {
			recordDDLScript(t, path, string(script))
			continue
		}
		for _, method := range []string{"heap", "hybrid"} {
			t.Run(filepath.Base(path)+"/"+method, func(t *testing.T) {
				got := startDDL(t, vfs.NewMem(), method).connect().replay(string(script))
				want := ddlExchanges(string(script))
				for i, exchange := range ddlExchanges(got) {
					if exchange != want[i] {
						t.Errorf("got\n%swant\n%s", exchange, want[i])
					}
				}
			})
		}
	}
}

func ddlExchanges(script string) (exchanges []string) {
	for line := range strings.Lines(script) {
		if !strings.HasPrefix(line, "--") {
			exchanges = append(exchanges, "")
		}
		exchanges[len(exchanges)-1] += line
	}
	return exchanges
}

func recordDDLScript(t *testing.T, path, script string) {
	config, err := pgconn.ParseConfig(*recordDDL)
	if err != nil {
		t.Fatal(err)
	}
	admin := dialDDL(t, config.Copy())
	config.Database = fmt.Sprint("barge_ddl_", os.Getpid())
	admin.expect("CREATE DATABASE "+config.Database, "CREATE DATABASE")
	defer admin.expect("DROP DATABASE "+config.Database+" WITH (FORCE)", "DROP DATABASE")
	if err := os.WriteFile(path, []byte(dialDDL(t, config).replay(script)), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestDDLRefusalsNameTheFeature(t *testing.T) {
	c := startDDL(t, vfs.NewMem(), "hybrid").connect()
	c.expect("create table t (a int); create view v as select 1 a; create function pg_temp.f() returns int return 1", "")
	for sql, feature := range map[string]string{
		"create index on t using gin (a)":              `index access method "gin"`,
		"create index on t (a) tablespace y":           "TABLESPACE",
		"alter table t add exclude (a with =)":         "EXCLUDE",
		"alter table t add check (a > 0) not enforced": "NOT ENFORCED",
		"alter table t add not null a not valid":       "NOT VALID",
		"alter table t enable row level security":      "ALTER TABLE ... ENABLE ROW LEVEL SECURITY",
		"alter table t inherit t":                      "ALTER TABLE ... INHERIT",
		"alter table t attach partition t default":     "ALTER TABLE ... ATTACH PARTITION",
		"create rule r as on insert to t do nothing":   "CREATE RULE",
		"create policy p on t":                         "CREATE POLICY",
		"create table x of t":                          "CREATE TABLE ... OF",
		"create type r as range (subtype = int)":       "CREATE TYPE ... AS RANGE",
		"reindex system":                               "REINDEX SYSTEM",
		"create table x (a int not null no inherit)":   "NO INHERIT",
		"create table x () inherits (t)":               "INHERITS",
		"create table x (a int) partition by list (a)": "PARTITION BY",
		"create table x partition of t default":        "PARTITION OF",
		"create table x () tablespace y":               "TABLESPACE",
		"create table x (a int default pg_temp.f())":   "a permanent object that depends on a temporary one",
	} {
		c.expect(sql, "ERROR 0A000 "+feature+" is not supported")
	}
}

func TestDDLLimits(t *testing.T) {
	c := startDDL(t, vfs.NewMem(), "hybrid").connect()
	columns := func(n int, format string) string {
		list := make([]string, n)
		for i := range list {
			list[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(list, ",")
	}
	c.expect("create table t ("+columns(1600, "c%d int")+")", "CREATE TABLE")
	c.expect("create table u (a int, like t)", "ERROR 54011")
	c.expect("create table u as select *, 1 from t", "ERROR 54011")
	c.expect("create function f("+columns(101, "p%d int")+") returns int return 1", "ERROR 54023")
	c.expect("create table s ();"+strings.ReplaceAll(columns(102, "create view v%d as table s"), ",", ";"), "CREATE VIEW")
	c.expect("drop table s cascade", "drop cascades to view v99\n  and 2 other objects")
}

func TestDDLSurvivesARestart(t *testing.T) {
	fs := vfs.NewSim(1)
	s := startDDL(t, fs, "hybrid")
	s.connect().expect(`
		create schema s;
		create function s.f(a int default 2) returns int return a * 10;
		create table s.t (a int not null default s.f(), b varchar(2) storage main);
		insert into s.t (b) values ('x');
		create view v as select a + 1 as n from s.t;
		create materialized view m using heap as select * from v;
		create materialized view unfilled as select * from v with no data;
		create temp table scratch as select * from m`, "SELECT 1")
	s.stop()

	c := startDDL(t, fs.Crash(), "heap").connect()
	c.expect("insert into s.t default values; select * from m", "|21|\nSELECT 1")
	c.expect("refresh materialized view m; select * from m", "|21|\n|21|")
	c.expect("select * from unfilled", "ERROR 55000")
	c.expect("select * from scratch", "ERROR 42P01")
	c.expect("insert into s.t values (null)", "ERROR 23502")
	c.expect("insert into s.t values (1, 'long')", "ERROR 22001")
	c.expect("drop function s.f cascade", "drop cascades to default value for column a of table s.t")
	c.expect("drop schema s cascade", "drop cascades to 4 other objects")
}

func TestConcurrentDDL(t *testing.T) {
	for name, test := range map[string]struct{ first, waiter, want string }{
		"two creations":        {"create table x ()", "create table x ()", "ERROR 42P07"},
		"if not exists":        {"create table x ()", "create table if not exists x as select 1", "already exists, skipping"},
		"two schemas":          {"create schema x", "create schema x", "ERROR 42P06"},
		"two new functions":    {"create function g() returns int return 1", "create or replace function g() returns int return 2; select g()", "|2|"},
		"two replacements":     {"create or replace function f() returns int return 2", "create or replace function f() returns int return 3; select f()", "|3|"},
		"replace after drop":   {"drop function f", "create or replace function f() returns text return 'x'; select f()", "|x|"},
		"two drops":            {"drop function f", "drop function if exists f", "does not exist, skipping"},
		"create in dropped":    {"drop schema s", "create table s.x ()", "ERROR 3F000"},
		"drop filled schema":   {"create table s.x ()", "drop schema s", "ERROR 2BP01"},
		"drop used function":   {"create table x (a int default f())", "drop function f", "ERROR 2BP01"},
		"use dropped function": {"drop function f", "create view x as select f()", "ERROR 42704"},
		"table made again":     {"drop table t cascade; create table t as select 'new' b", "select * from t", "|new|"},
		"read after truncate":  {"truncate t; insert into t values (7)", "select * from t", "|7|\nSELECT 1"},
		"not null after load":  {"insert into t values (null)", "alter table t alter a set not null", "ERROR 23502"},
		"load after not null":  {"alter table t alter a set not null", "insert into t values (null)", "ERROR 23502"},
		"two alterations":      {"alter table t alter a set default 5", "alter table t alter a set not null; insert into t default values; table t", "|5|"},
		"index after load":     {"insert into t values (1)", "create unique index on t (a)", "ERROR 23505"},
		"load after index":     {"create unique index on t (a)", "insert into t values (1)", "ERROR 23505"},
		"two default names":    {"create index on t (a)", "create index on t (a); drop index t_a_idx, t_a_idx1", "DROP INDEX"},
		"load after check":     {"alter table t add check (a > 0)", "insert into t values (0)", "ERROR 23514"},
		"drop referenced":      {"alter table t add foreign key (a) references k not valid", "drop table k", "ERROR 2BP01"},
		"refer to dropped":     {"drop table k", "create table x (a int references k)", "ERROR 42P01"},
		"drop read index":      {"select * from t, k", "drop index ki", "DROP INDEX"},
		"two index drops":      {"drop index ki", "drop index if exists ki", "does not exist, skipping"},
		"two refreshes":        {"refresh materialized view m; insert into t values (2)", "refresh materialized view concurrently m; table m", "|1|\n|2|"},
	} {
		t.Run(name, func(t *testing.T) {
			s := startDDL(t, vfs.NewMem(), "hybrid")
			a, b := s.connect(), s.connect()
			a.expect("create schema s; create table t as select 1 a; create materialized view m as table t; create function f() returns int return 1", "")
			a.expect("create table k (a int primary key); create index ki on k (a)", "")
			a.expect("begin; "+test.first, "")
			done := make(chan struct{}, 1)
			go func() {
				b.expect(test.waiter, test.want)
				done <- struct{}{}
			}()
			for s.engine.LockWaiters() == 0 {
				if len(done) > 0 {
					t.Fatal("the second statement did not wait")
				}
				runtime.Gosched()
			}
			a.expect("commit", "COMMIT")
			<-done
		})
	}
}

func TestRefreshAndReadersDoNotBlockEachOther(t *testing.T) {
	s := startDDL(t, vfs.NewMem(), "hybrid")
	reader, writer := s.connect(), s.connect()
	writer.expect("create table t as select 1 a; create materialized view m as table t; insert into t values (2)", "")
	reader.expect("begin; select count(*) from m", "|1|")
	writer.expect("begin; refresh materialized view m; select count(*) from m", "|2|")
	reader.expect("select count(*) from m", "|1|")
	writer.expect("commit", "COMMIT")
	reader.expect("select count(*) from m", "|2|")
}

// Whatever order random DDL runs in, it must fail only for reasons that SQL
// knows, and the catalog on disk must be the one that was in memory.
func TestRandomConcurrentDDL(t *testing.T) {
	statements := []string{
		"create schema s#", "drop schema s# cascade", "create table s#.t# as select # a", "create table s#.t# (a int default s#.f())",
		"create or replace view s#.v# as select a from s#.t#", "create materialized view s#.m# as select a + s#.f() a from s#.v#",
		"create or replace function s#.f() returns int return #", "drop function s#.f cascade", "drop table s#.t# cascade",
		"refresh materialized view s#.m#", "truncate s#.t#", "insert into s#.t# default values", "select * from s#.m#",
		"alter table s#.t# alter a set default s#.f()", "create or replace temp view v as table s#.t#", "checkpoint",
		"create table s#.t# (a serial primary key)", "create index i# on s#.t# (a)", "create unique index concurrently i# on s#.t# (a)",
		"drop index s#.i# cascade", "drop index concurrently s#.i#", "reindex table s#.t#", "reindex table concurrently s#.t#",
		"alter table s#.t# add foreign key (a) references s#.t# (a) not valid", "alter table s#.t# drop constraint t#_a_fkey",
		"truncate s#.t# restart identity cascade", "alter table s#.t# add check (a > s#.f()) not valid",
		"create type s#.e as enum ('x')", "alter type s#.e add value 'y#' before 'x'", "alter type s#.e rename value 'y#' to 'z#'",
		"drop type s#.e cascade", "alter table s#.t# add b# s#.e default 'x'", "alter table s#.t# drop b# cascade",
		"alter table s#.t# alter a type bigint", "alter table s#.t# alter b# type text", "alter table s#.t# add b# s#.t#",
		"alter table s#.t# rename to t#", "alter table s#.t# set schema s#", "alter schema s# rename to s#", "alter type s#.e set schema s#",
		"alter table s#.t# set access method heap", "comment on column s#.t#.b# is 'x'", "alter index s#.i# rename to i#",
	}
	seed := rand.Uint64()
	t.Log("seed", seed)
	fs := vfs.NewSim(seed)
	s := startDDL(t, fs, "hybrid")
	var wg sync.WaitGroup
	for worker := range uint64(4) {
		c, r := s.connect(), rand.New(rand.NewPCG(seed, worker))
		digit := func(c rune) rune {
			if c == '#' {
				return '0' + r.Int32N(2)
			}
			return c
		}
		wg.Go(func() {
			for range 600 {
				sql := ""
				for range 1 + r.IntN(2) {
					sql += strings.Map(digit, statements[r.IntN(len(statements))]) + ";"
				}
				if reply := c.run(sql); strings.Contains(reply, "ERROR XX") {
					t.Errorf("%s\n%s", sql, reply)
				}
			}
			c.run("drop view v")
		})
	}
	wg.Wait()
	dump := func(c *ddlClient) (replies string) {
		for i := range 12 {
			replies += c.run(fmt.Sprintf("select t::text from s%d.%c%d t order by 1", i%2, "tvm"[i/4], i/2%2)) + "\n"
		}
		return replies + c.run("begin; drop schema if exists s0, s1 cascade; rollback")
	}
	before := dump(s.connect())
	s.stop()
	if after := dump(startDDL(t, fs.Crash(), "hybrid").connect()); after != before {
		t.Errorf("before the restart:\n%s\nafter:\n%s", before, after)
	}
}
