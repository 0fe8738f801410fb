package bargetest_test

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/jackc/pgx/v5"

	"github.com/barge/barge"
	"github.com/barge/barge/bargetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run sends each statement by itself, and returns the first value of each that has one.
func run(ctx context.Context, conn *pgx.Conn, statements ...string) (string, error) {
	var values []string
	for _, sql := range statements {
		results, err := conn.PgConn().Exec(ctx, sql).ReadAll()
		if err != nil {
			return "", fmt.Errorf("%s: %w", sql, err)
		}
		if rows := results[0].Rows; len(rows) > 0 {
			values = append(values, string(rows[0][0]))
		}
	}
	return strings.Join(values, " "), nil
}

func expect(t *testing.T, conn *pgx.Conn, want string, statements ...string) {
	t.Helper()
	got, err := run(context.Background(), conn, statements...)
	if must(t, err); got != want {
		t.Errorf("%q: got %q, want %q", statements, got, want)
	}
}

func templateOf(statements []string, opts ...barge.Option) *bargetest.Template {
	return bargetest.NewTemplate(func(ctx context.Context, db *bargetest.DB) error {
		_, err := run(ctx, db.Conn(), statements...)
		return err
	}, opts...)
}

func TestEveryWayInReachesOneDatabase(t *testing.T) {
	db, ctx := bargetest.New(t), t.Context()
	_, err := db.SQL().Exec("CREATE TABLE t AS SELECT 1 AS n")
	must(t, err)
	_, err = db.Pool().Exec(ctx, "UPDATE t SET n = n + 10")
	must(t, err)
	expect(t, db.Conn(), "", "UPDATE t SET n = n + 100")
	address := db.URL()
	remote, err := pgx.Connect(ctx, address)
	must(t, err)
	defer remote.Close(ctx)
	expect(t, remote, "111", "SELECT n FROM t")

	stranger, err := url.Parse(address)
	must(t, err)
	stranger.User = url.UserPassword(stranger.User.Username(), "guess")
	if _, err := pgx.Connect(ctx, stranger.String()); err == nil || !strings.Contains(err.Error(), "28P01") {
		t.Errorf("a wrong password gives %v", err)
	}
	expect(t, bargetest.New(t).Conn(), "0", "SELECT count(*) FROM pg_tables WHERE tablename = 't'")
}

// synctest fails a test that leaves a goroutine behind.
func TestCleanupEndsWhatIsLeftOpen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := bargetest.New(t)
		_, err := db.Pool().Exec(t.Context(), "CREATE TABLE t AS SELECT generate_series(1, 100)")
		must(t, err)
		_, err = db.SQL().BeginTx(t.Context(), nil)
		must(t, err)
		expect(t, db.Conn(), "", "BEGIN", "LOCK TABLE t")
	})
}

func TestCleanupDoesNotWaitForAnUnreleasedConnection(t *testing.T) {
	var release func()
	t.Run("careless", func(t *testing.T) {
		db := bargetest.New(t)
		db.URL()
		conn, err := db.Pool().Acquire(t.Context())
		must(t, err)
		release = conn.Release
	})
	release()
}

func TestClonesAreIndependent(t *testing.T) {
	const digest = "SELECT count(*) || md5(string_agg(id || md5(note), '' ORDER BY id)) FROM t"
	const large = "(SELECT string_agg(md5(h::text), '') FROM generate_series(1, 300) h)"
	for _, method := range []string{"heap", "hybrid"} {
		template := templateOf([]string{
			"CREATE TYPE mood AS ENUM ('sad')", "CREATE ROLE clerk", "CREATE DATABASE other",
			"CREATE TABLE t (id serial PRIMARY KEY, note text, mood mood)", "CREATE TEMP TABLE scratch AS SELECT 1",
			"INSERT INTO t (note) SELECT CASE WHEN g % 1000 = 0 THEN " + large + " ELSE g::text END FROM generate_series(1, 5000) g",
			"BEGIN", "DELETE FROM t WHERE id < 100", "INSERT INTO t VALUES (-1, 'undone')", "ROLLBACK",
			"CREATE TABLE before AS " + digest,
			"BEGIN", "INSERT INTO t VALUES (-2, 'never committed')",
		}, barge.WithSetting("default_table_access_method", method))
		isIntact := func(t *testing.T, conn *pgx.Conn) {
			t.Helper()
			expect(t, conn, "t 5000 77 5001 {sad} clerk other 0 "+method,
				"SELECT ("+digest+") = (TABLE before)", "SELECT count(*) FROM t", "SELECT note FROM t WHERE id = 77",
				"SELECT nextval('t_id_seq')", "SELECT enum_range(NULL::mood)",
				"SELECT string_agg(rolname, ',') FROM pg_roles WHERE rolname LIKE 'clerk%'",
				"SELECT string_agg(datname, ',') FROM pg_database WHERE oid > 5",
				"SELECT count(*) FROM pg_class WHERE relname IN ('scratch', 'added')", "SHOW default_table_access_method")
		}
		t.Run(method, func(t *testing.T) {
			witness := template.Clone(t).Conn()
			t.Cleanup(func() { isIntact(t, witness) })
			for i := range 3 {
				t.Run(fmt.Sprint(i), func(t *testing.T) {
					t.Parallel()
					db := template.Clone(t)
					conn := db.Conn()
					isIntact(t, conn)
					expect(t, conn, fmt.Sprintf("2501 m%d", i),
						fmt.Sprintf("ALTER TYPE mood ADD VALUE 'm%d'", i), fmt.Sprintf("ALTER ROLE clerk RENAME TO clerk%d", i),
						"DROP DATABASE other", "CREATE TABLE added ()", "DELETE FROM t WHERE id % 2 = 1", "VACUUM (FREEZE) t",
						fmt.Sprintf("UPDATE t SET note = note || '%d', mood = 'm%[1]d' WHERE id %% 500 = 0", i),
						"INSERT INTO t (note) VALUES ("+large+")", "VACUUM t", "SELECT count(*) FROM t", "SELECT mood FROM t WHERE id = 500")

					// Freezing writes out the clone's pages, over those that it shares.
					changed, err := run(t.Context(), conn, digest)
					must(t, err)
					again, err := db.Freeze()
					must(t, err)
					grandchild, err := again.Clone()
					must(t, err)
					defer grandchild.Close()
					conn, err = grandchild.Connect(t.Context())
					must(t, err)
					expect(t, conn, changed, digest)
				})
			}
		})
	}
}

func TestCloneCostsTheSameWhateverTheRows(t *testing.T) {
	if testing.Short() {
		t.Skip("counts allocations, which the race detector disturbs")
	}
	allocated := func(rows int) uint64 {
		template := templateOf([]string{
			"CREATE TABLE t USING heap AS SELECT g AS id, md5(g::text) FROM generate_series(1, " + fmt.Sprint(rows) + ") g",
			"CREATE TABLE u AS TABLE t", "CREATE INDEX ON t (id)",
		})
		least := ^uint64(0)
		for range 5 {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			expect(t, template.Clone(t).Conn(), "", "UPDATE t SET md5 = '' WHERE id = 7")
			expect(t, template.Clone(t).Conn(), "7", "SELECT b.id::text FROM t a JOIN t b USING (id) WHERE a.id = 7")
			runtime.ReadMemStats(&after)
			least = min(least, after.TotalAlloc-before.TotalAlloc)
		}
		return least
	}
	if small, large := allocated(1000), allocated(60_000); large > small+64<<10 || small > 2<<20 {
		t.Errorf("a clone allocates %d bytes for few rows and %d for many", small, large)
	}
}

// doomed is a test that records why it has failed.
type doomed struct {
	testing.TB
	reason string
}

func (d *doomed) Fatalf(format string, args ...any) {
	d.reason = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestFailedMigrationFailsEveryUser(t *testing.T) {
	for want, fail := range map[string]func() error{
		"no such migration": func() error { return errors.New("no such migration") },
		"panic: oops":       func() error { panic("oops") },
		"ended the test":    func() error { runtime.Goexit(); return nil },
	} {
		var runs, told atomic.Int32
		template := bargetest.NewTemplate(func(context.Context, *bargetest.DB) error {
			runs.Add(1)
			return fail()
		})
		const users = 4
		var all sync.WaitGroup
		for range users {
			all.Go(func() {
				user := &doomed{TB: t}
				defer func() {
					if strings.Contains(user.reason, want) {
						told.Add(1)
					}
				}()
				template.Clone(user)
				t.Errorf("%s: got a clone", want)
			})
		}
		all.Wait()
		// The user whose goroutine the migration has ended needs no telling.
		if runs.Load() != 1 || told.Load() != users && (want != "ended the test" || told.Load() != users-1) {
			t.Errorf("%s: %d runs, and %d users were told", want, runs.Load(), told.Load())
		}
	}
}
