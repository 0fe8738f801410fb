package sqltest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

// The last view reads the one before it.
var turmoilViews = []string{
	"SELECT id, k, n, md5(note) FROM item WHERE n % 3 <> 0",
	"SELECT name, id, n FROM item JOIN kind USING (k)",
	"SELECT k, count(*) c, sum(n) s, max(n) m FROM item GROUP BY k",
	"SELECT c % 3 r, sum(s) s, min(m) m FROM v2 GROUP BY 1",
}

// rowsApart counts the rows by which a view differs from its query.
func rowsApart(view, query string) string {
	return fmt.Sprintf("(SELECT count(*) FROM ((TABLE %s EXCEPT ALL %s) UNION ALL (%[2]s EXCEPT ALL TABLE %[1]s)) d)", view, query)
}

// TestRefreshesInTurmoil refreshes incremental views by every means, beside writers, vacuums
// and checkpoints. Under any snapshot, one that is refreshed or not stale must equal its query.
func TestRefreshesInTurmoil(t *testing.T) {
	for _, method := range methods {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			c, fs := config{method: method, tiny: true, workers: 2}, vfs.NewMem()
			c.during(t, fs, func(db *database) {
				admin := db.connect(t)
				admin.must(`CREATE TABLE item (id int, k int, n int, note text) WITH (fillfactor = 70, autovacuum_vacuum_scale_factor = 0);
					CREATE INDEX ON item (id); CREATE INDEX item_k ON item (k); CREATE TABLE kind (k int PRIMARY KEY, name int);
					INSERT INTO item SELECT g, g % 40, g, '' FROM generate_series(0, 799) g;
					INSERT INTO kind SELECT g, g FROM generate_series(0, 39) g`)
				for i, query := range turmoilViews {
					admin.must(fmt.Sprintf("CREATE MATERIALIZED VIEW v%d WITH (incremental, refresh_interval = '20 ms') AS %s", i, query))
				}
				refreshInTurmoil(t, db)
			})
			refreshInTurmoil(t, c.start(t, fs))
		})
	}
}

func refreshInTurmoil(t *testing.T, db *database) {
	const rounds, agrees = 12, "agrees"
	var sessions sync.WaitGroup
	// A script that asks whether a view agrees must hear that it does.
	step := func(c client, script string, view int) {
		sql := strings.NewReplacer("$V", fmt.Sprint("v", view), "$N", fmt.Sprint(rand.IntN(800)), "$H", fmt.Sprint(rand.IntN(8)),
			"$D", rowsApart(fmt.Sprint("v", view), turmoilViews[view])).Replace(script)
		lines, err := c.run(sql, "")
		switch code := codeOf(err); {
		case code == "40001" || code == "40P01":
			_, _ = c.run("ROLLBACK", "")
		case err != nil || strings.Contains(sql, agrees) && !slices.Contains(lines, agrees):
			t.Errorf("%s: got %q, error %v", sql, lines, err)
		}
	}
	beside := func(steps int, scripts ...string) {
		c := db.connect(t)
		sessions.Go(func() {
			for range steps {
				step(c, scripts[rand.IntN(len(scripts))], rand.IntN(len(turmoilViews)))
				if err := db.engine.Autovacuum(t.Context()); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for range 2 {
		beside(4*rounds, "UPDATE item SET n = n + 1 WHERE id = $H", "UPDATE item SET k = (k + 1) % 40 WHERE id = $N", "UPDATE kind SET name = $N WHERE k = $H",
			"UPDATE item SET note = (SELECT string_agg(md5((g + n)::text), '') FROM generate_series(1, 300) g) WHERE id = $H",
			"DELETE FROM item WHERE id BETWEEN $N AND $N + 4; INSERT INTO item SELECT g, g % 40, $H, '' FROM generate_series($N, $N + 4) g",
			"BEGIN; UPDATE item SET n = -1 WHERE id IN ($H, $N); ROLLBACK",
			"BEGIN; UPDATE item SET n = n + 1 WHERE id = $N; SAVEPOINT s; DELETE FROM item WHERE id = $H; ROLLBACK TO s; COMMIT")
	}
	beside(rounds, "VACUUM item", "VACUUM (FREEZE) item, kind", "VACUUM $V", "CHECKPOINT", "REINDEX INDEX item_k")
	beside(rounds, "REFRESH MATERIALIZED VIEW $V", "CALL barge.refresh_stale()", "BEGIN; CALL barge.refresh_stale('$V'); ROLLBACK",
		"SELECT CASE WHEN stale OR $D = 0 THEN 'agrees' END FROM barge.matviews WHERE matviewname = '$V'")
	const begin, check = "BEGIN ISOLATION LEVEL REPEATABLE READ; ", "REFRESH MATERIALIZED VIEW $V; SELECT CASE $D WHEN 0 THEN 'agrees' END; COMMIT"
	beside(rounds, begin+check, begin+"INSERT INTO item VALUES ($N, $H, 1, ''); SAVEPOINT s; REFRESH MATERIALIZED VIEW $V; ROLLBACK TO s; "+check)
	sessions.Wait()

	last := db.connect(t)
	for view := range turmoilViews {
		step(last, begin+check, view)
	}
	// The test would pass as well if every refresh recomputed.
	last.must("UPDATE item SET n = n + 1 WHERE id < 9; CALL barge.refresh_stale()")
	last.expect("SELECT reason FROM barge.matviews WHERE mode <> 'incremental'", "")
}

// A refresh under REPEATABLE READ must leave something that the next can build on, whatever has
// happened to the view and its input since the snapshot.
func TestRefreshFromAnOvertakenSnapshot(t *testing.T) {
	const query, change, refresh = "SELECT k, sum(n) s FROM t GROUP BY k", "UPDATE t SET n = n + 1 WHERE n % 9 = 0", "REFRESH MATERIALIZED VIEW v"
	onBothMethods(t, func(t *testing.T, db *database) {
		c, other := db.connect(t), db.connect(t)
		c.must("CREATE TABLE t (k int, n int); CREATE MATERIALIZED VIEW v WITH (incremental) AS " + query)
		for _, meanwhile := range []struct{ sql, code string }{
			{refresh, ""},
			{refresh + " WITH NO DATA", ""},
			{"VACUUM FULL v", "40001"},
			{"VACUUM FULL t", ""},
			{"TRUNCATE t", ""},
			{"CREATE UNIQUE INDEX ON v (k)", ""},
			{"ALTER MATERIALIZED VIEW v RESET (incremental); ALTER MATERIALIZED VIEW v SET (incremental)", ""},
			{"CALL barge.replace_matview('v', '" + query + " HAVING true')", ""},
		} {
			c.must("INSERT INTO t SELECT g % 4, g FROM generate_series(1, 20) g")
			c.must("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
			for _, sql := range []string{change, meanwhile.sql, "VACUUM"} {
				other.must(sql)
			}
			if meanwhile.code == "" {
				c.must(refresh)
			} else {
				c.expectError(refresh, meanwhile.code)
			}
			c.must("COMMIT")
			other.must("VACUUM")
			other.must("CALL barge.refresh_stale()")
			if other.expect("SELECT "+rowsApart("v", query), "0"); t.Failed() {
				t.Fatal("after ", meanwhile.sql)
			}
		}
	})
}
