package sqltest

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/barge/barge/internal/storage/vfs"
)

const twoViews = `CREATE TABLE t AS SELECT 1 AS n; CREATE TABLE u AS SELECT 1 AS n;
	CREATE MATERIALIZED VIEW a AS SELECT sum(n) FROM t; CREATE MATERIALIZED VIEW b AS SELECT sum(n) FROM u`

// The call that waits for b finds a stale too. To lock that while holding b would deadlock
// with the second call, which has a and waits for b.
func TestRefreshStaleLocksInOneOrder(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		holder, first, second, other := db.connect(t), db.connect(t), db.connect(t), db.connect(t)
		other.must(twoViews + "; INSERT INTO u VALUES (1)")
		holder.must("BEGIN; REFRESH MATERIALIZED VIEW b")
		one := db.blocked(first, "CALL barge.refresh_stale()")
		other.must("INSERT INTO t VALUES (2); INSERT INTO u VALUES (2)")
		two := db.blocked(second, "CALL barge.refresh_stale()")
		other.expect("SELECT count(*) FROM barge.matviews WHERE stale", "2")
		holder.must("ROLLBACK")
		mustSucceed(t, one, two)
		other.expect("SELECT a.*, b.*, (SELECT count(*) FROM barge.matviews WHERE stale) FROM a, b", "3|4|0")
	})
}

func TestRefreshStaleUsesOneSnapshot(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		caller, other := db.connect(t), db.connect(t)
		other.must(`CREATE TABLE t AS SELECT 1 AS n;
			CREATE MATERIALIZED VIEW a AS SELECT sum(n), pg_advisory_xact_lock(1)::text AS gate FROM t;
			CREATE MATERIALIZED VIEW b AS SELECT sum(n) FROM t`)
		other.must("INSERT INTO t VALUES (1); SELECT pg_advisory_lock(1)")
		call := db.blocked(caller, "CALL barge.refresh_stale()")
		other.must("INSERT INTO t VALUES (10)")
		other.must("SELECT pg_advisory_unlock(1)")
		mustSucceed(t, call)
		const state = "SELECT a.sum, b.sum, (SELECT count(*) FROM barge.matviews WHERE stale) FROM a, b"
		other.expect(state, "2|2|2")

		caller.must("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
		other.must("INSERT INTO t VALUES (100)")
		caller.must("CALL barge.refresh_stale(); COMMIT")
		other.expect(state, "12|12|2")
	})
}

func TestRefreshStaleSeesWhatItWaitedFor(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		caller, other := db.connect(t), db.connect(t)
		other.must(twoViews + "; INSERT INTO t VALUES (1)")
		other.must("BEGIN; TRUNCATE t; INSERT INTO t VALUES (50)")
		call := db.blocked(caller, "CALL barge.refresh_stale()")
		other.must("COMMIT")
		mustSucceed(t, call)
		other.expect("TABLE a", "50")

		other.must("INSERT INTO t VALUES (1)")
		other.must("BEGIN; DROP MATERIALIZED VIEW a")
		call = db.blocked(caller, "CALL barge.refresh_stale()")
		other.must("COMMIT")
		mustSucceed(t, call)
	})
}

func TestReplaceMatviewAndItsReaders(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		owner, reader, old := db.connect(t), db.connect(t), db.connect(t)
		owner.must(twoViews)
		old.must("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
		reader.must("PREPARE sums AS SELECT sum FROM a; PREPARE everything AS TABLE a")
		reader.must("BEGIN; TABLE a")

		owner.must("BEGIN")
		args := [][]byte{[]byte("a"), []byte("SELECT sum(n + 1) FROM t")}
		if err := owner.ExecParams(t.Context(), "CALL barge.replace_matview($1, query => $2)", args, nil, nil, nil).Read().Err; err != nil {
			t.Fatal(err)
		}
		reader.expect("EXECUTE sums", "1")
		owner.must("COMMIT")
		reader.expect("EXECUTE everything", "2")

		widen := db.blocked(owner, "CALL barge.replace_matview('a', 'SELECT sum(n + 2), count(*) FROM t')")
		reader.must("COMMIT")
		mustSucceed(t, widen)
		reader.expect("EXECUTE sums", "3")
		reader.expectError("EXECUTE everything", "0A000")
		old.expect("SELECT sum, count IS NULL FROM a", "1|t")
	})
}

func TestTwoReplacementsMakeNoCycle(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		first, second := db.connect(t), db.connect(t)
		first.must(twoViews)
		first.must("BEGIN; CALL barge.replace_matview('a', 'TABLE b')")
		back := db.blocked(second, "CALL barge.replace_matview('b', 'TABLE a')")
		first.must("COMMIT")
		if code := back(); code != "42P17" {
			t.Fatal(code)
		}
	})
}

func TestMatviewProceduresExplainThemselves(t *testing.T) {
	l := listenWith(t, config{method: "hybrid"}.start(t, vfs.NewMem()).clientConfig(t))
	l.must(twoViews + "; INSERT INTO t VALUES (1); CREATE ROLE guest; ALTER MATERIALIZED VIEW b OWNER TO guest; SET ROLE guest")
	for sql, want := range map[string]string{
		"CALL barge.refresh_stale()":                     `WARNING 01000 permission denied to refresh "a", skipping it`,
		"CALL barge.replace_matview('b', 'SELECT nope')": `ERROR 42703 column "nope" does not exist;  internal position: 8;  internal query: SELECT nope`,
	} {
		if got := strings.Join(l.errors(testCase{sql: sql}), ";"); got != want {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
	}
}

func TestRefreshErrorIsForMaintainers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := config{method: "hybrid", volatile: true}.start(t, nil).connect(t)
		c.must(`CREATE TABLE t (s text); CREATE MATERIALIZED VIEW v WITH (refresh_interval = '1 min') AS SELECT s::int FROM t;
			CREATE ROLE reader; CREATE ROLE keeper; GRANT SELECT ON v TO reader; GRANT MAINTAIN ON v TO keeper`)
		c.must("INSERT INTO t VALUES ('secret')")
		time.Sleep(time.Minute)
		synctest.Wait()
		for role, want := range map[string]string{"reader": "NULL|t", "keeper": "t|t"} {
			c.must("SET ROLE " + role)
			c.expect("SELECT last_error ~ 'secret', last_error_at IS NOT NULL FROM barge.matviews", want)
		}
	})
}

func TestRefreshStalePassesOverOthersTemporaryViews(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		own, other := db.connect(t), db.connect(t)
		own.must("CREATE MATERIALIZED VIEW pg_temp.v AS SELECT 1 WITH NO DATA")
		other.must("CALL barge.refresh_stale()")
		other.expectError("CALL barge.refresh_stale("+own.must("SELECT 'v'::regclass::oid")+")", "0A000")
		own.expectError("TABLE v", "55000")
		own.must("CALL barge.refresh_stale()")
		own.expect("TABLE v", "1")
	})
}
