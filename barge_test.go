package barge_test

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge"
	"github.com/barge/barge/internal/access/heap"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string, opts ...barge.Option) *barge.DB {
	t.Helper()
	db, err := barge.Open(dir, opts...)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func openSQL(t *testing.T, name string) *sql.DB {
	t.Helper()
	db, err := sql.Open("barge", name)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func connect(t *testing.T, db *barge.DB) *pgx.Conn {
	t.Helper()
	conn, err := db.Connect(t.Context())
	must(t, err)
	t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

func exec(t *testing.T, db *sql.DB, query string) {
	t.Helper()
	_, err := db.Exec(query)
	must(t, err)
}

func returns(t *testing.T, db *sql.DB, query, want string) {
	t.Helper()
	var got string
	must(t, db.QueryRow(query).Scan(&got))
	if got != want {
		t.Errorf("%s: got %s, want %s", query, got, want)
	}
}

func sqlState(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

func TestSQLOpenSharesDirectory(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	first, second := openSQL(t, dir), openSQL(t, dir+"/../new")
	exec(t, first, "create table t as select 7 a")
	must(t, first.Close())
	returns(t, second, "select a from t", "7")
	if _, err := barge.Open(dir); pgerr.CodeOf(err) != pgerr.ObjectInUse {
		t.Errorf("Open of a directory in use: %v", err)
	}
	conn, err := second.Driver().Open(dir)
	must(t, err)
	must(t, errors.Join(second.Close(), conn.Close()))

	reopened := sql.OpenDB(open(t, dir).Connector())
	defer reopened.Close()
	returns(t, reopened, "select a from t", "7")
}

func TestMemoryDatabaseBelongsToItsPool(t *testing.T) {
	db := openSQL(t, "")
	db.SetMaxIdleConns(0)
	exec(t, db, "create table t (a int)")
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			if _, err := db.Exec("insert into t values ($1)", i); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	returns(t, db, "select sum(a) from t", "28")
	if _, err := openSQL(t, ":memory:").Exec("table t"); sqlState(err) != "42P01" {
		t.Errorf("another database: %v", err)
	}
}

func TestBadOptionsLeaveDirectoryFree(t *testing.T) {
	dir := t.TempDir()
	for name, want := range map[string]pgerr.Code{"nothing": pgerr.UndefinedObject, "default_table_access_method": pgerr.InvalidParameterValue} {
		if _, err := barge.Open(dir, barge.WithSetting(name, "x")); pgerr.CodeOf(err) != want {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
	open(t, dir)
}

type renamed struct{ tableam.Method }

func (renamed) Name() string { return "mine" }

func TestExtraAccessMethod(t *testing.T) {
	db := sql.OpenDB(open(t, "", barge.WithAccessMethod(renamed{heap.New()}),
		barge.WithSetting("default_table_access_method", "mine")).Connector())
	defer db.Close()
	exec(t, db, "create table a as select 1 x; create table b using mine as select x + 1 x from a")
	returns(t, db, "select x from b", "2")
}

func TestBuiltInMethodsCannotBeReplaced(t *testing.T) {
	for _, m := range []tableam.Method{heap.New(), nil} {
		if _, err := barge.Open("", barge.WithAccessMethod(m)); pgerr.CodeOf(err) != pgerr.InvalidParameterValue {
			t.Errorf("%T: got %v", m, err)
		}
	}
}

func TestNamesThatAreNoDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	open(t, ":memory:")
	if _, err := sql.Open("barge", "postgres://ada@localhost/shop"); pgerr.CodeOf(err) != pgerr.FeatureNotSupported {
		t.Errorf("a URL gave %v", err)
	}
	if made, err := os.ReadDir("."); len(made) > 0 || err != nil {
		t.Errorf("made %v: %v", made, err)
	}
}

func TestCodeOfAStatementsError(t *testing.T) {
	_, err := connect(t, open(t, "")).Exec(t.Context(), "select 1/0")
	if code := pgerr.CodeOf(err); code != pgerr.DivisionByZero {
		t.Errorf("%v has the code %s", err, code)
	}
}

func TestValuesRoundTrip(t *testing.T) {
	conn := connect(t, open(t, ""))
	when := time.Date(2024, 2, 29, 1, 2, 3, 456000, time.UTC)
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
		for name, want := range map[string]any{
			"bool": true, "int2": int16(-2), "int4": int32(4), "int8": int64(1) << 40, "float4": float32(0.1), "float8": 0.1,
			"numeric": -12.25, "text": "it's é", "varchar": "", "bytea": []byte{0, 255}, "timestamp": when, "interval": 90 * time.Minute,
		} {
			got := reflect.New(reflect.TypeOf(want))
			must(t, conn.QueryRow(t.Context(), "select $1::"+name, mode, want).Scan(got.Interface()))
			if !reflect.DeepEqual(got.Elem().Interface(), want) {
				t.Errorf("%v, %s: got %v, want %v", mode, name, got.Elem(), want)
			}
		}
	}
}

func TestLongPipelineDoesNotDeadlock(t *testing.T) {
	var batch pgx.Batch
	const n = 500
	total := 0
	for range n {
		batch.Queue("select $1::bytea", make([]byte, 4000)).QueryRow(func(row pgx.Row) error {
			var b []byte
			err := row.Scan(&b)
			total += len(b)
			return err
		})
	}
	must(t, connect(t, open(t, "")).SendBatch(t.Context(), &batch).Close())
	if total != n*4000 {
		t.Errorf("got %d bytes back", total)
	}
}

func TestContextCancelsStatement(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := openSQL(t, "")
		exec(t, db, "create table t as select 1 a")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		if _, err := db.ExecContext(ctx, "truncate t; select pg_sleep(1000)"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		returns(t, db, "select count(*) from t", "1")
		if waited := time.Since(start); waited != time.Second {
			t.Errorf("the lock was held for %v of simulated time", waited)
		}
	})
}

// synctest fails a test that leaves a goroutine behind.
func TestCloseEndsEverything(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		db, err := barge.Open(dir)
		must(t, err)
		conn, err := db.Connect(t.Context())
		must(t, err)
		_, err = conn.Exec(t.Context(), "create table t (a int); commit; begin; insert into t select generate_series(1, 100000)")
		must(t, err)
		rows, err := conn.Query(t.Context(), "select * from t")
		must(t, err)
		rows.Next()
		must(t, db.Close())
		must(t, db.Close())
		if _, err := db.Connect(t.Context()); pgerr.CodeOf(err) != pgerr.CannotConnectNow {
			t.Errorf("Connect after Close: %v", err)
		}
	})
	returns(t, openSQL(t, dir), "select count(*) from t", "0")
}
