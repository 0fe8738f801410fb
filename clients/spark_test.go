package clients

import (
	"os"
	"strings"
	"testing"
)

const sparkTables = `
	SET TimeZone = 'UTC';
	CREATE TABLE orders AS
	SELECT i AS id, (i % 7)::smallint AS kind, i * 10000000000 AS big, i % 2 = 0 AS paid, (i / 4.0)::real AS weight, i / 8.0::float8 AS ratio,
		(i * 1.25)::numeric(12,2) AS price, i * 0.001 AS rate, CASE WHEN i % 10 > 0 THEN 'é' || i % 100 END AS note,
		decode(lpad(to_hex(i), 6, '0'), 'hex') AS raw, date '1999-12-01' + i % 1000 AS day,
		timestamptz '1969-12-31 23:00+00' + i * interval '1.000001 s' AS at,
		CASE i % 3 WHEN 0 THEN ARRAY[i, NULL] WHEN 1 THEN '{}' END AS list
	FROM generate_series(1, 140000) i;
	CREATE TABLE from_parquet (LIKE orders);
	CREATE TABLE from_jdbc (LIKE orders);
	CREATE TABLE nested (pairs jsonb, points jsonb, grid int[], local timestamp);
	CREATE TYPE point2 AS (x int, y text);
	COPY orders TO 'DIR/orders.parquet' (FORMAT parquet);
	COPY (SELECT time '01:02:03.5' AS clock, interval '1 mon -1 us' AS span, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid AS id,
		'{"a":1}'::jsonb AS doc, timestamp '2026-01-02 03:04:05' AS local, '{{1,2},{3,4}}'::int[] AS grid, (1, 'a')::point2 AS point, 'NaN'::numeric AS odd)
	TO 'DIR/others.parquet' (FORMAT parquet, COMPRESSION zstd)`

func TestSpark(t *testing.T) {
	if os.Getenv("BARGE_SPARK") == "" {
		t.Skip("BARGE_SPARK is not set")
	}
	d, dir := bargeServer(t).newDatabase(t, uniqueName()), t.TempDir()
	run := func(script string) string { return d.exec(t, strings.ReplaceAll(script, "DIR", dir)) }
	run(sparkTables)

	interpreter := installed(t, "spark/env/bin/python")
	cmd := d.command(t, interpreter, "python/use_spark.py", dir, installed(t, "java/postgresql.jar"))
	cmd.Env = append(cmd.Env, "SPARK_LOCAL_IP=127.0.0.1", "PYSPARK_PYTHON="+interpreter, "PYTHONUTF8=1")
	output(t, cmd)

	requireCopy := func(table, load string) {
		t.Helper()
		got := run(load + ";SELECT count(*) FROM " + table + "; SELECT count(*) FROM (TABLE orders EXCEPT TABLE " + table + ") AS missing")
		if got != "140000\n0\n" {
			t.Errorf("%s; %s has, and lacks:\n%s", load, table, got)
		}
	}
	requireCopy("from_jdbc", "")
	requireCopy("made_by_spark", "")
	for _, form := range []string{"default", "legacy", "v2"} {
		requireCopy("from_parquet", "TRUNCATE from_parquet; COPY from_parquet FROM 'DIR/"+form+"/*.parquet' (FORMAT parquet)")
		got := run("TRUNCATE nested; COPY nested FROM 'DIR/nested_" + form + "/*.parquet' (FORMAT parquet); TABLE nested")
		if want := `{"1": ["a"], "2": []}|[{"x": 1}, {"x": 2}]|{{1,2},{3,4}}|2026-01-02 03:04:05` + "\n"; got != want {
			t.Errorf("%s: got %s", form, got)
		}
	}
}
