package barge_test

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge"
	"github.com/barge/barge/internal/mem"
)

func TestCloseLeavesNothingBehind(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("counts descriptors in /proc")
	}
	// A finalizer would close a descriptor that had been forgotten.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	descriptors := func() int {
		list, err := os.ReadDir("/proc/self/fd")
		must(t, err)
		return len(list)
	}
	for _, dir := range []string{t.TempDir(), ""} {
		before, mapped := descriptors(), mem.Mapped()
		synctest.Test(t, func(t *testing.T) {
			db, err := barge.Open(dir, barge.WithSetting("memory_limit", "16MB"))
			must(t, err)
			conn, err := db.Connect(t.Context())
			must(t, err)
			for _, sql := range []string{
				"CREATE TABLE t AS SELECT repeat(md5(g::text), 30) AS s FROM generate_series(1, 12000) g", "CREATE DATABASE copy TEMPLATE postgres",
				"CREATE TEMP TABLE scratch AS SELECT 1", "BEGIN", "DECLARE c CURSOR FOR SELECT s FROM t ORDER BY s", "FETCH c",
			} {
				_, err = conn.Exec(t.Context(), sql)
				must(t, err)
			}
			if spilled, _ := filepath.Glob(filepath.Join(dir, "temp", "spill.*")); mem.Mapped() == mapped || dir != "" && len(spilled) == 0 {
				t.Fatal("the work has mapped no memory, or spilled nothing")
			}
			must(t, db.Close())
		})
		if left, _ := filepath.Glob(filepath.Join(dir, "temp", "*")); descriptors() > before || mem.Mapped() != mapped || len(left) > 0 {
			t.Errorf("%q: %d descriptors, %d mapped bytes and the files %q are left", dir, descriptors()-before, mem.Mapped()-mapped, left)
		}
	}
}

func TestContextCancelsStatementAndKeepsSession(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn := connect(t, open(t, ""))
		_, err := conn.Exec(t.Context(), "CREATE TEMP TABLE t (n int); LISTEN news")
		must(t, err)
		for name, wait := range map[string]func(context.Context) error{
			"statement": func(ctx context.Context) error {
				_, err := conn.Exec(ctx, "INSERT INTO t SELECT 1 FROM pg_sleep($1)", 1000)
				return err
			},
			"batch": func(ctx context.Context) error {
				var batch pgx.Batch
				batch.Queue("INSERT INTO t VALUES (1)")
				batch.Queue("SELECT pg_sleep(1000)")
				return conn.SendBatch(ctx, &batch).Close()
			},
			"unread rows": func(ctx context.Context) error {
				rows, _ := conn.Query(ctx, "SELECT * FROM generate_series(1, 1000000000000)")
				<-ctx.Done()
				rows.Close()
				return rows.Err()
			},
			"notification": func(ctx context.Context) error {
				_, err := conn.WaitForNotification(ctx)
				return err
			},
		} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			start, err := time.Now(), wait(ctx)
			cancel()
			if name == "notification" != pgconn.Timeout(err) || name != "notification" && sqlState(err) != "57014" || time.Since(start) != time.Second {
				t.Errorf("%s: got %v after %v of simulated time", name, err, time.Since(start))
			}
			var rows int
			if must(t, conn.QueryRow(t.Context(), "SELECT count(*) FROM t").Scan(&rows)); rows != 0 {
				t.Errorf("%s: %d rows were kept", name, rows)
			}
		}
	})
}

func TestCancellationNeverReachesTheNextStatement(t *testing.T) {
	conn := connect(t, open(t, ""))
	for i := range 1000 {
		ctx, cancel := context.WithTimeout(t.Context(), rand.N(100*time.Microsecond))
		_, _ = conn.Exec(ctx, "SELECT 1") // it may or may not be in time
		cancel()
		if _, err := conn.Exec(t.Context(), "SELECT count(*) FROM generate_series(1, 10)"); err != nil {
			t.Fatalf("round %d: %v", i, err)
		}
	}
}

func TestInProcessSessionsNeedNoPassword(t *testing.T) {
	db := open(t, "", barge.WithSuperuser("admin", "secret"))
	login := func(user string) (*pgx.Conn, error) {
		config, err := db.ConnConfig()
		must(t, err)
		config.User = user
		return pgx.ConnectConfig(t.Context(), config)
	}
	admin, err := login("admin")
	must(t, err)
	_, err = admin.Exec(t.Context(), "ALTER ROLE postgres RENAME TO boss; CREATE ROLE clerk LOGIN PASSWORD 'secret'")
	must(t, err)
	for user, want := range map[string]string{"": "boss", "clerk": "clerk", "postgres": "28000"} {
		conn, err := login(user)
		got := sqlState(err)
		if err == nil {
			must(t, conn.QueryRow(t.Context(), "SELECT session_user").Scan(&got))
		}
		if got != want {
			t.Errorf("as %q: got %s, want %s", user, got, want)
		}
	}
}

func TestFreezeReadsADirectoryAndLeavesItAlone(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	_, err := connect(t, db).Exec(t.Context(), "CREATE TABLE t AS SELECT generate_series(1, 5000) AS n; INSERT INTO t VALUES (0); CREATE INDEX ON t (n)")
	must(t, err)
	template, err := db.Freeze()
	must(t, err)
	if _, err := db.Freeze(); err == nil {
		t.Error("a closed database was frozen")
	}
	clone, err := template.Clone()
	must(t, err)
	defer clone.Close()
	tag, err := connect(t, clone).Exec(t.Context(), "DELETE FROM t WHERE n < 10")
	if must(t, err); tag.String() != "DELETE 10" {
		t.Errorf("got %s", tag)
	}
	returns(t, openSQL(t, dir), "SELECT count(*) FROM t", "5001")
}
