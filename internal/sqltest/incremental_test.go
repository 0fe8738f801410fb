package sqltest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

const incrementalTables = `
	CREATE TYPE mood AS ENUM ('low', 'high');
	CREATE TYPE pair AS (a int, b numeric);
	CREATE TABLE f (id int PRIMARY KEY, k int, s varchar(9), n numeric, x float8, i interval, m mood, at timestamptz, j json, tags text[], p pair);
	CREATE TABLE d (k int, name text);
	CREATE INDEX ON d (k);
	CREATE FUNCTION twice(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 2 * $1';
	CREATE FUNCTION fill(lo int, hi int) RETURNS void LANGUAGE sql AS $$
		INSERT INTO f SELECT g, nullif(g % 5, 0), nullif('s' || g % 4, 's0'), nullif(round(g / 7.0, g % 3), 0), g / 4.0, g * interval '7 hours',
			(ARRAY['low', 'high']::mood[])[g % 3], '2026-01-01'::timestamptz + g * interval '5 hours', json_build_object('g', g % 2),
			ARRAY['a' || g % 2, 'b'], ROW(g % 2, 1.5)::pair
		FROM generate_series(lo, hi) g $$;
	SELECT fill(1, 40);
	INSERT INTO d VALUES (1, 'one'), (2, 'two'), (2, 'two'), (3, NULL), (NULL, 'none');
	CREATE VIEW totals AS SELECT k, sum(n) AS total FROM f GROUP BY k ORDER BY k`

var incrementalQueries = []string{
	`SELECT k, s, j, twice(k) FROM f WHERE id % 3 <> 0`,
	`SELECT FROM f`,
	`SELECT f.id / (f.k - d.k + 1), d.name FROM f JOIN d USING (k)`,
	`SELECT a.s, b.s AS t FROM f a, f b, d WHERE a.k = b.id AND d.k = b.k`,
	`SELECT k FROM f UNION ALL SELECT k FROM d UNION ALL SELECT 7`,
	`SELECT s FROM f UNION SELECT name FROM d`,
	`SELECT DISTINCT k, m, tags, p FROM f`,
	`SELECT count(*) a, count(k) b, sum(k) c, sum(n) d, avg(n) e, avg(k) f, min(s) g, max(n) h, min(tags) i, max(m) j FROM f`,
	`SELECT s, m, sum(x) a, avg(x::real) b, sum(i) c, avg(i) d, sum(id::bigint) e, sum(n::numeric(9, 2)) f, max(at) g FROM f GROUP BY s, m`,
	`SELECT k, count(DISTINCT s) a, sum(DISTINCT id % 3) b, sum(n) FILTER (WHERE id % 2 = 0) c, count(*) FILTER (WHERE n > 2) d FROM f GROUP BY k`,
	`SELECT d.name, sum(f.n) / count(*) a, min(f.id) b FROM f JOIN d ON d.k = f.k GROUP BY 1 HAVING count(*) > 8`,
	`SELECT id, j, count(*) FROM f JOIN d USING (k) GROUP BY id`,
	`SELECT name, max(total) FROM totals JOIN d USING (k) GROUP BY name`,
	`WITH w AS (SELECT k, count(*) c FROM f GROUP BY k) SELECT DISTINCT a.c + b.c FROM w a, w b WHERE a.k < b.k`,
	`SELECT date_trunc('day', at), to_char(at, 'Mon'), m::text, count(*) FROM f GROUP BY 1, 2, 3`,
	`SELECT tag, count(*) FROM f, unnest(tags) tag, (VALUES (1), (2)) v (n) WHERE v.n = k GROUP BY tag`,
	`SELECT to_jsonb(d), generate_series(1, k) FROM d`,
	`SELECT 1 FROM f HAVING count(*) > 40`,
}

var incrementalChanges = []string{
	`SELECT`,
	`SELECT fill(41, 50)`,
	`DELETE FROM f WHERE id IN (1, 2, 50)`,
	`UPDATE f SET k = k + 1 WHERE id % 4 = 0; UPDATE d SET k = k + 1 WHERE name = 'two'; INSERT INTO d VALUES (1, 'uno')`,
	`UPDATE f SET n = 'NaN' WHERE id = 7; UPDATE f SET n = 1.23456, x = 'Infinity', i = 'infinity' WHERE id = 8`,
	`DELETE FROM f WHERE id IN (7, 8); DELETE FROM d WHERE ctid = (SELECT min(ctid) FROM d WHERE name = 'two')`,
	`UPDATE f SET s = s`,
	`DELETE FROM f WHERE k IS NULL OR scale(n) = 2`,
	`DELETE FROM f`,
	`SELECT fill(3, 9)`,
}

func (c client) bagOf(query string) []string {
	c.t.Helper()
	return slices.Sorted(strings.SplitSeq(c.must("SELECT q::text FROM ("+query+") q"), "\n"))
}

// expectRefresh refreshes a view, and checks its rows and why it was recomputed, if it was.
func (c client) expectRefresh(view, query, reason string) {
	c.t.Helper()
	c.must("REFRESH MATERIALIZED VIEW " + view)
	if got, want := c.bagOf("TABLE "+view), c.bagOf(query); !slices.Equal(got, want) {
		c.t.Errorf("%s\nhas  %q\nwant %q", query, got, want)
	}
	report := c.must(fmt.Sprintf("SELECT coalesce(reason, mode), rows = (SELECT count(*) FROM %s) FROM barge.matviews WHERE matviewname = '%[1]s'", view))
	if reason == "" {
		reason = "incremental|"
	}
	if !strings.Contains(report, reason) || !strings.HasSuffix(report, "|t") {
		c.t.Errorf("%s\nreported %s, want %q", query, report, reason)
	}
}

func TestEachConstructIsMaintained(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must(incrementalTables)
		for i, query := range incrementalQueries {
			c.must(fmt.Sprintf("CREATE MATERIALIZED VIEW v%d WITH (incremental) AS %s", i, query))
		}
		c.must("CREATE UNIQUE INDEX ON v9 (k); CREATE INDEX ON v0 (s)")
		for _, change := range incrementalChanges {
			c.must(change)
			for i, query := range incrementalQueries {
				c.expectRefresh(fmt.Sprint("v", i), query, "")
			}
			if t.Failed() {
				t.Fatal("after ", change)
			}
		}
	})
}

func TestUnmaintainableQueriesAreRefusedByName(t *testing.T) {
	c := config{method: "hybrid", workers: 2}.start(t, vfs.NewMem()).connect(t)
	c.must(incrementalTables + `; CREATE SEQUENCE q; CREATE FUNCTION loose() RETURNS int LANGUAGE sql STABLE AS 'SELECT 1';
		CREATE VIEW top AS SELECT k FROM d LIMIT 1`)
	for query, name := range map[string]string{
		`SELECT id FROM f LEFT JOIN d USING (k)`:                                     "LEFT OUTER JOIN",
		`SELECT id FROM f FULL JOIN d USING (k)`:                                     "FULL OUTER JOIN",
		`SELECT id FROM f, LATERAL (SELECT FROM d WHERE d.k = f.k) l`:                "LATERAL",
		`SELECT id FROM f WHERE k IN (SELECT k FROM d)`:                              "subquery",
		`SELECT rank() OVER () FROM f`:                                               "window",
		`TABLE top`:                                                                  "LIMIT",
		`SELECT k FROM d OFFSET 1`:                                                   "OFFSET",
		`SELECT k FROM d ORDER BY k`:                                                 "ORDER BY",
		`SELECT DISTINCT ON (k) name FROM d`:                                         "DISTINCT ON",
		`SELECT k FROM d GROUP BY ROLLUP (k)`:                                        "ROLLUP",
		`SELECT k FROM d EXCEPT SELECT 1`:                                            "EXCEPT",
		`SELECT k FROM d INTERSECT ALL SELECT 1`:                                     "INTERSECT",
		`WITH RECURSIVE r (n) AS (SELECT 1 UNION SELECT n FROM r) TABLE r`:           "RECURSIVE",
		`SELECT k FROM d TABLESAMPLE system (5)`:                                     "TABLESAMPLE",
		`SELECT k FROM d FOR UPDATE`:                                                 "FOR UPDATE",
		`SELECT string_agg(name, '') FROM d`:                                         "string_agg",
		`SELECT count(*) FROM d GROUP BY (k, name) IS NULL, ARRAY[ROW(k, name)]`:     "record",
		`SELECT random() FROM d`:                                                     "random",
		`SELECT id FROM f WHERE at < now()`:                                          "now",
		`SELECT sum(k) FILTER (WHERE at < current_date) FROM f`:                      "current_date",
		`SELECT age(at) FROM f`:                                                      "age",
		`SELECT current_user FROM d`:                                                 "current_user",
		`SELECT loose() FROM d`:                                                      "loose",
		`SELECT ctid::text t FROM d`:                                                 "system column",
		`SELECT relname FROM pg_class`:                                               "pg_class",
		`SELECT last_value FROM q`:                                                   "sequence",
		`SELECT k FROM d UNION ALL SELECT n FROM generate_series(1, random(1, 2)) n`: "random",
	} {
		for _, suffix := range []string{"", " WITH NO DATA"} {
			_, err := c.run("CREATE MATERIALIZED VIEW v WITH (incremental) AS "+query+suffix, "")
			if codeOf(err) != "0A000" || !strings.Contains(err.Error(), name) {
				t.Errorf("%s%s: got %v, want a refusal of %s", query, suffix, err, name)
			}
		}
	}
}

func TestRecomputationSaysWhy(t *testing.T) {
	const query = "SELECT day, m, sum(total) FROM source GROUP BY 1, 2"
	c := config{method: "hybrid", workers: 2}.start(t, vfs.NewMem()).connect(t)
	c.must(incrementalTables + `; CREATE TABLE words (day text, m mood); CREATE TABLE whole AS SELECT 1 a;
		CREATE VIEW source AS SELECT at::date AS day, m, n AS total FROM f;
		CREATE MATERIALIZED VIEW v WITH (incremental) AS ` + query)
	for _, step := range [][2]string{
		{"SELECT fill(41, 440)", ""},
		{"UPDATE f SET n = 1", `too much of "f"`},
		{"SET timezone = 'Asia/Tokyo'", "setting"},
		{"SELECT fill(441, 442)", ""},
		{"TRUNCATE f; SELECT fill(1, 9)", `"f"`},
		{"CREATE OR REPLACE VIEW source AS SELECT at::date AS day, m, n AS total FROM f LEFT JOIN d USING (k)", "LEFT OUTER JOIN"},
		{"CREATE OR REPLACE VIEW source AS SELECT DISTINCT day::date, m, 1.0 AS total FROM words", "|"},
		{"INSERT INTO words VALUES ('2026-03-04', 'low')", ""},
		{"INSERT INTO words VALUES ('today', 'low')", "clock"},
		{"SELECT", "clock"},
		{"DELETE FROM words WHERE day = 'today'", "|"},
		{"DELETE FROM words", ""},
	} {
		c.must(step[0])
		if c.expectRefresh("v", query, step[1]); t.Failed() {
			t.Fatal("after ", step[0])
		}
	}
	c.must("CREATE MATERIALIZED VIEW w WITH (incremental) AS SELECT to_jsonb(whole) FROM whole; ALTER TABLE whole RENAME a TO b")
	c.expectRefresh("w", "SELECT to_jsonb(whole) FROM whole", "redefined")
}

func TestAKeyIsSpelledAsInARowThatRemains(t *testing.T) {
	const query = "SELECT n, x, i, count(*) FROM t GROUP BY 1, 2, 3"
	c := config{method: "hybrid", workers: 2}.start(t, vfs.NewMem()).connect(t)
	c.must(`CREATE TABLE t (id int, n numeric, x float8, i interval); INSERT INTO t VALUES (1, 1.0, 0, '1 day');
		CREATE MATERIALIZED VIEW v WITH (incremental) AS ` + query)
	for id, row := range []string{"1.00, 0, '1 day'", "1.00, '-0', '1 day'", "1.00, '-0', '24 hours'"} {
		c.must(fmt.Sprintf("INSERT INTO t VALUES (%d, %s); REFRESH MATERIALIZED VIEW v; DELETE FROM t WHERE id < %[1]d", id+2, row))
		c.expectRefresh("v", query, "")
	}
}

// NULL and zero have one hash.
func TestGroupsThatShareAHashStayApart(t *testing.T) {
	const query = "SELECT k, min(n), count(*) FROM t GROUP BY k"
	c := config{method: "hybrid", workers: 2}.start(t, vfs.NewMem()).connect(t)
	c.must(`CREATE TABLE t (k int, n int); INSERT INTO t VALUES (0, 1), (0, 2), (0, 3), (NULL, 4), (NULL, 5), (1, 6);
		CREATE MATERIALIZED VIEW v WITH (incremental) AS ` + query)
	for _, n := range []int{1, 4, 3, 5, 2} {
		c.must(fmt.Sprint("DELETE FROM t WHERE n = ", n))
		c.expectRefresh("v", query, "")
	}
}

func TestStateTablesAreOutOfSight(t *testing.T) {
	const listings = `SELECT (SELECT count(*) FROM pg_class), (SELECT count(*) FROM pg_attribute), (SELECT count(*) FROM pg_type),
		(SELECT count(*) FROM pg_depend), (SELECT count(*) FROM pg_stat_all_tables), (SELECT count(*) FROM information_schema.columns)`
	c := config{method: "hybrid", workers: 2}.start(t, vfs.NewMem()).connect(t)
	c.must(incrementalTables + "; CREATE MATERIALIZED VIEW v AS SELECT m, count(*) FROM f GROUP BY m")
	plain := c.must(listings)
	c.must("ALTER MATERIALIZED VIEW v SET (incremental); BEGIN; REFRESH MATERIALIZED VIEW v")
	c.expect(listings, plain)
	c.must(`SELECT relation::regclass, pg_relation_size(relation), pg_describe_object('pg_class'::regclass, relation, 0), pg_table_is_visible(relation),
		(SELECT relname FROM pg_class WHERE oid = relation) FROM pg_locks WHERE relation IS NOT NULL`)
	c.must("COMMIT")
	c.expect("SELECT pg_table_size('v') > pg_relation_size('v')", "t")
	for _, statement := range []string{"VACUUM (VERBOSE, ANALYZE)", "VACUUM FULL", "REINDEX DATABASE", "ALTER TYPE mood ADD VALUE 'mid'"} {
		c.must(statement)
	}
	c.must("BEGIN; DROP MATERIALIZED VIEW v; ROLLBACK")
	c.must("DROP TYPE mood CASCADE")
}
