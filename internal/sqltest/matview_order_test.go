package sqltest

import (
	"fmt"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

// The function gate stops a refresh in its course while another connection holds advisory
// lock 1. It claims to be immutable so that incremental views may call it.
const (
	createSales = `CREATE TABLE sales (shop int, amount int); INSERT INTO sales SELECT g % 2, 1 FROM generate_series(1, 20) g;
		CREATE FUNCTION gate(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$ BEGIN
			PERFORM pg_advisory_lock_shared(1); PERFORM pg_advisory_unlock_shared(1); RETURN n; END $$`
	closeGate = "SELECT pg_advisory_lock(1)"
	openGate  = "SELECT pg_advisory_unlock(1)"
	totalsOf  = "SELECT shop, sum(gate(amount)) AS total FROM sales GROUP BY shop"
	// readTotals gives "0:10 1:10" at first.
	readTotals = "SELECT string_agg(shop || ':' || total, ' ' ORDER BY shop) FROM totals"
)

func statusOf(view, columns string) string {
	return "SELECT " + columns + " FROM barge.matviews WHERE matviewname = '" + view + "'"
}

// A refreshKind is a way to refresh the view totals.
type refreshKind struct{ options, refresh, mode string }

var refreshKinds = map[string]refreshKind{
	"full":         {"", "REFRESH MATERIALIZED VIEW totals", "full"},
	"concurrently": {"", "REFRESH MATERIALIZED VIEW CONCURRENTLY totals", "full"},
	"incremental":  {"WITH (incremental = true)", "REFRESH MATERIALIZED VIEW totals", "incremental"},
}

// withTotals runs a test for each kind of refresh, on each method.
func withTotals(t *testing.T, test func(t *testing.T, db *database, k refreshKind)) {
	for name, k := range refreshKinds {
		for _, method := range methods {
			t.Run(name+"/"+method, func(t *testing.T) {
				t.Parallel()
				db := config{method: method, tiny: true, workers: 2}.start(t, vfs.NewMem())
				db.connect(t).must(createSales)
				db.connect(t).must("CREATE MATERIALIZED VIEW totals " + k.options + " AS " + totalsOf + "; CREATE UNIQUE INDEX ON totals (shop)")
				test(t, db, k)
			})
		}
	}
}

// expectTotals checks the rows of the view totals, and the mode and staleness that it reports.
func (c client) expectTotals(rows, status string) {
	c.t.Helper()
	c.expect(readTotals, rows)
	c.expect(statusOf("totals", "mode, stale"), status)
}

// reader connects so that any wait for a lock is an error.
func (db *database) reader(t *testing.T) client {
	c := db.connect(t)
	c.must("SET lock_timeout = 1; SET enable_seqscan = off")
	return c
}

func TestReadersDuringARefresh(t *testing.T) {
	withTotals(t, func(t *testing.T, db *database, k refreshKind) {
		keeper, first, second, reader := db.connect(t), db.connect(t), db.connect(t), db.reader(t)
		read := func(all, shop, stale string) {
			t.Helper()
			reader.expect(readTotals, all)
			reader.expect("SELECT total FROM totals WHERE shop = 1", shop)
			reader.expect(statusOf("totals", "stale"), stale)
		}
		// An open reader does not hold the refresh up either.
		reader.must("BEGIN")
		read("0:10 1:10", "10", "f")
		keeper.must("INSERT INTO sales VALUES (1, 5), (2, 7);" + closeGate)
		first.must("BEGIN")
		running := db.blocked(first, k.refresh)
		read("0:10 1:10", "10", "t")
		reader.must("COMMIT")

		queued := db.blocked(second, k.refresh)
		read("0:10 1:10", "10", "t")
		keeper.must("UPDATE sales SET amount = 8 WHERE shop = 2;" + openGate)
		mustSucceed(t, running)
		first.expect(readTotals, "0:10 1:15 2:7")
		read("0:10 1:10", "10", "t")

		keeper.must(closeGate)
		first.must("COMMIT")
		read("0:10 1:15 2:7", "15", "t")
		keeper.must(openGate)
		mustSucceed(t, queued)
		read("0:10 1:15 2:8", "15", "f")
		reader.expect(statusOf("totals", "mode"), k.mode)
	})
}

func TestSnapshotsKeepTheirContents(t *testing.T) {
	withTotals(t, func(t *testing.T, db *database, k refreshKind) {
		c := db.connect(t)
		var readers []client
		for round, level := range []string{"REPEATABLE READ", "SERIALIZABLE", "REPEATABLE READ"} {
			// The reader has not touched the view, so only its snapshot protects it.
			readers = append(readers, db.reader(t))
			readers[round].must("BEGIN ISOLATION LEVEL " + level + "; SELECT 1")
			c.must("INSERT INTO sales VALUES (1, 1)")
			c.must(k.refresh)
			c.expect(statusOf("totals", "mode"), k.mode)
			c.must("VACUUM FREEZE")
		}
		for round, reader := range readers {
			reader.expect(readTotals, fmt.Sprint("0:10 1:", 10+round))
			reader.expect("SELECT total = (SELECT sum(amount) FROM sales WHERE shop = 1) FROM totals WHERE shop = 1", "t")
			reader.must("COMMIT")
			reader.expect(readTotals, "0:10 1:13")
		}
	})
}

func TestTwoRefreshesAtOnce(t *testing.T) {
	for _, end := range []string{"COMMIT", "ROLLBACK"} {
		t.Run(end, func(t *testing.T) {
			withTotals(t, func(t *testing.T, db *database, k refreshKind) {
				writer, first, second := db.connect(t), db.connect(t), db.connect(t)
				writer.must("INSERT INTO sales VALUES (0, 1)")
				first.must("BEGIN; INSERT INTO sales VALUES (2, 2);" + k.refresh)
				queued := db.blocked(second, k.refresh)
				writer.must("INSERT INTO sales VALUES (1, 4)")
				first.must(end)
				mustSucceed(t, queued)
				writer.expect(readTotals, map[string]string{"COMMIT": "0:11 1:14 2:2", "ROLLBACK": "0:11 1:14"}[end])
				writer.expect(statusOf("totals", "mode, stale"), k.mode+"|f")
			})
		})
	}
}

// The later refresh has the older snapshot, so the view goes back in time and says so.
func TestRefreshBehindAnother(t *testing.T) {
	withTotals(t, func(t *testing.T, db *database, k refreshKind) {
		first, second := db.connect(t), db.connect(t)
		first.must("INSERT INTO sales VALUES (0, 1)")
		second.must("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
		first.must("BEGIN; INSERT INTO sales VALUES (2, 2); DELETE FROM sales WHERE shop = 1;" + k.refresh)
		queued := db.blocked(second, k.refresh)
		first.must("COMMIT")
		mustSucceed(t, queued)
		second.expect(readTotals, "0:11 1:10")
		first.expect(readTotals, "0:11 2:2")
		second.must("COMMIT")
		first.expectTotals("0:11 1:10", "full|t")
		first.must("VACUUM FREEZE")
		first.must(k.refresh)
		first.expectTotals("0:11 2:2", k.mode+"|f")
	})
}

func TestRefreshSeesItsOwnWrites(t *testing.T) {
	withTotals(t, func(t *testing.T, db *database, k refreshKind) {
		c, other := db.connect(t), db.reader(t)
		for _, level := range levels {
			c.must("BEGIN ISOLATION LEVEL " + level.name + "; INSERT INTO sales VALUES (2, 1)")
			c.expect(statusOf("totals", "stale"), "t")
			other.expect(statusOf("totals", "stale"), "f")
			c.must(k.refresh)
			c.expectTotals("0:10 1:10 2:1", k.mode+"|f")
			c.must("UPDATE sales SET amount = 2 WHERE shop = 2;" + k.refresh)
			c.expect(readTotals, "0:10 1:10 2:2")
			other.expect(readTotals, "0:10 1:10")
			// This write commits with the refresh, and is still news to it.
			c.must("DELETE FROM sales WHERE shop = 2; COMMIT")
			other.expect(readTotals, "0:10 1:10 2:2")
			other.expect(statusOf("totals", "stale"), "t")
			other.must("VACUUM FREEZE sales")
			other.must(k.refresh)
			other.expectTotals("0:10 1:10", k.mode+"|f")
		}
	})
}

func TestRefreshRolledBackToASavepoint(t *testing.T) {
	withTotals(t, func(t *testing.T, db *database, k refreshKind) {
		c, other := db.connect(t), db.connect(t)
		c.must("BEGIN; INSERT INTO sales VALUES (0, 1);" + k.refresh)
		before := c.must(statusOf("totals", "last_refresh, rows"))
		c.must("INSERT INTO sales VALUES (1, 2); SAVEPOINT s; INSERT INTO sales VALUES (2, 4);" + k.refresh)
		c.expect(readTotals, "0:11 1:12 2:4")
		c.must("ROLLBACK TO s")
		c.expect(readTotals, "0:11 1:10")
		c.expect(statusOf("totals", "last_refresh, rows, stale"), before+"|t")
		c.must("COMMIT")

		// Undoing the transaction's only refresh lets a queued one go on.
		c.must("BEGIN; SAVEPOINT s;" + k.refresh)
		queued := db.blocked(other, k.refresh)
		c.must("ROLLBACK TO s")
		mustSucceed(t, queued)
		c.must("COMMIT")
		c.expectTotals("0:11 1:12", k.mode+"|f")
	})
}

func TestFailedRefreshKeepsTheContents(t *testing.T) {
	withTotals(t, func(t *testing.T, db *database, k refreshKind) {
		c := db.connect(t)
		c.must("INSERT INTO sales VALUES (1, 1);" + k.refresh + "; CREATE UNIQUE INDEX ON totals (total)")
		before := c.must(statusOf("totals", "last_refresh, rows"))
		c.must("INSERT INTO sales VALUES (0, 1), (2, 3)")
		c.expectError(k.refresh, "23505")
		c.expect(readTotals, "0:10 1:11")
		c.expect(statusOf("totals", "last_refresh, rows, stale"), before+"|t")
		// Two rows now swap their unique values, which is no duplicate.
		c.must("DELETE FROM sales WHERE shop = 1; INSERT INTO sales VALUES (1, 10)")
		c.must("VACUUM")
		c.must(k.refresh)
		c.expectTotals("0:11 1:10 2:3", k.mode+"|f")
	})
}

// The view gap is zero only if totals and sales are read as of the same moment.
func createGap(k refreshKind) string {
	return "CREATE MATERIALIZED VIEW gap " + k.options + ` AS SELECT sum(n) AS n, count(*) AS parts
		FROM (SELECT total AS n FROM totals UNION ALL SELECT -amount FROM sales) s`
}

func TestRefreshStaleHasOneSnapshot(t *testing.T) {
	withTotals(t, func(t *testing.T, db *database, k refreshKind) {
		writer, c := db.connect(t), db.connect(t)
		writer.must(createGap(k))
		writer.must("INSERT INTO sales VALUES (0, 1);" + closeGate)
		running := db.blocked(c, "CALL barge.refresh_stale()")
		writer.must("INSERT INTO sales VALUES (1, 100)")
		writer.must("VACUUM FREEZE sales")
		writer.must(openGate)
		mustSucceed(t, running)
		c.expect(readTotals, "0:11 1:10")
		c.expect("SELECT * FROM gap", "0|23")
		c.expect("SELECT mode, stale FROM barge.matviews GROUP BY 1, 2", k.mode+"|t")
		c.must("CALL barge.refresh_stale('gap')")
		c.expect("SELECT * FROM gap", "0|24")
		c.expect("SELECT mode, stale FROM barge.matviews GROUP BY 1, 2", k.mode+"|f")
	})
}

func TestTwoCallsOfRefreshStale(t *testing.T) {
	withTotals(t, func(t *testing.T, db *database, k refreshKind) {
		writer, first, second := db.connect(t), db.connect(t), db.connect(t)
		writer.must(createGap(k))
		const times = "SELECT string_agg(last_refresh::text, ',' ORDER BY matviewname) FROM barge.matviews"
		for _, meanwhile := range []bool{false, true} {
			writer.must("INSERT INTO sales VALUES (0, 1)")
			first.must("BEGIN; CALL barge.refresh_stale()")
			refreshedAt := first.must(times)
			queued := db.blocked(second, "CALL barge.refresh_stale()")
			if meanwhile {
				writer.must("INSERT INTO sales VALUES (1, 1)")
			}
			first.must("COMMIT")
			mustSucceed(t, queued)
			if again := writer.must(times) != refreshedAt; again != meanwhile {
				t.Errorf("the second call refreshed: %v, with a change meanwhile: %v", again, meanwhile)
			}
			writer.expect("SELECT n FROM gap", "0")
			writer.expect("SELECT mode, stale FROM barge.matviews GROUP BY 1, 2", k.mode+"|f")
		}
		writer.expect(readTotals, "0:12 1:11")
	})
}

// withHeldTable runs a test in which only held is the input of an incremental view, and a
// third of each table has been deleted since.
func withHeldTable(t *testing.T, test func(c client, dead func(table string) string)) {
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must("CREATE TABLE held AS SELECT generate_series(1, 300) n; CREATE TABLE free AS TABLE held")
		c.must("CREATE MATERIALIZED VIEW v WITH (incremental = true) AS SELECT sum(n) FROM held; CREATE MATERIALIZED VIEW plain AS TABLE free")
		c.must("DELETE FROM held WHERE n > 200; DELETE FROM free WHERE n > 200")
		test(c, func(table string) string {
			c.must("VACUUM " + table)
			return c.must("SELECT n_dead_tup FROM pg_stat_user_tables WHERE relname = '" + table + "'")
		})
	})
}

func TestHoldKeepsOnlyItsInputs(t *testing.T) {
	for _, release := range []string{
		"REFRESH MATERIALIZED VIEW v", "DROP MATERIALIZED VIEW v", "ALTER MATERIALIZED VIEW v SET (incremental = false)", "REFRESH MATERIALIZED VIEW v WITH NO DATA",
	} {
		t.Run(release, func(t *testing.T) {
			withHeldTable(t, func(c client, dead func(string) string) {
				c.must("BEGIN; " + release + "; ROLLBACK")
				if held, free := dead("held"), dead("free"); held != "100" || free != "0" {
					c.t.Errorf("VACUUM leaves %s dead rows in the input and %s elsewhere", held, free)
				}
				c.must(release)
				if held := dead("held"); held != "0" {
					c.t.Errorf("VACUUM still leaves %s dead rows", held)
				}
			})
		})
	}
}

func TestHoldLapsesAfterTheRetention(t *testing.T) {
	withHeldTable(t, func(c client, dead func(string) string) {
		c.must("SET incremental_retention = 0")
		if held := dead("held"); held != "0" {
			c.t.Errorf("VACUUM leaves %s dead rows", held)
		}
		c.must("RESET incremental_retention")
		c.expect(statusOf("v", "stale"), "t")
		c.must("REFRESH MATERIALIZED VIEW v")
		c.expect("TABLE v", "20100")
		c.expect(statusOf("v", "mode, reason LIKE '%incremental_retention%'"), "full|t")
		c.must("DELETE FROM held WHERE n > 100")
		c.must("VACUUM held")
		c.must("REFRESH MATERIALIZED VIEW v")
		c.expect("TABLE v", "5050")
		c.expect(statusOf("v", "mode, stale"), "incremental|f")
	})
}
