package sqltest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

// briefly puts a timeout on the statement that follows it.
const briefly = "SET LOCAL statement_timeout = 15; "

// Each statement would run for minutes or for ever, within one batch or before its first.
func TestEndlessStatementsAreCancelled(t *testing.T) {
	t.Parallel()
	c := config{method: "hybrid", workers: 2}.start(t, vfs.NewMem()).connect(t)
	for _, sql := range []string{
		`SELECT repeat('a', 900000) LIKE '%' || repeat('a_', 200000) || 'b%'`,
		`SELECT repeat('a', 900000) ~ repeat('(a|aa){200}', 20)`,
		`SELECT regexp_count(repeat('a', 900000), 'a.*b|a')`,
		`SELECT btrim(repeat('é', 400000), repeat('ü', 400000) || 'é')`,
		`SELECT translate(repeat('é', 400000), repeat('ü', 400000), '')`,
		`SELECT max(length(translate(repeat('é', 5000), repeat('ü', 5000) || i, ''))) FROM generate_series(1, 2048) i`,
		`SELECT max(gcd(3 ^ 100000.0 + i, 7 ^ 50000.0)) FROM generate_series(1, 2048) i`,
		`SELECT max(sha512(decode(repeat('ab', 600000) || '0' || i % 10, 'hex'))) FROM generate_series(1, 1000000) i`,
		`SELECT max((repeat('é', 5000) || i) COLLATE "en-US-x-icu") FROM generate_series(1, 1000000) i`,
		`SELECT count(*) FROM generate_series(1, 1000000) a, generate_series(1, 1000000) b WHERE a + b < 0`,
		`WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT n + 1 FROM r) SELECT count(*) FROM r`,
		`SELECT FROM generate_series(1, 9) i WHERE true` + strings.Repeat(" AND i IN (VALUES (1), (2))", 900),
	} {
		if _, err := c.run(briefly+sql, ""); codeOf(err) != "57014" {
			t.Errorf("%.100s: got %v", sql, err)
		}
	}
	// The error that a handler would have caught is not the one to report.
	c.expectError(`DO $$BEGIN RAISE EXCEPTION USING MESSAGE = pg_cancel_backend(pg_backend_pid());
		EXCEPTION WHEN OTHERS THEN END$$`, "57014")
	// Long numbers are added up one at a time.
	c.expect(`SELECT sum(n) - 10 ^ 2000.0 * count(*) = sum(i) FROM (SELECT i, 10 ^ 2000.0 + i n FROM generate_series(1, 400) i) s
		GROUP BY ROLLUP (i % 2)`, "t\nt\nt")
}

// chain runs a statement for 1 to n, with that number and the one before.
func chain(n int, sql string) string {
	return fmt.Sprintf("DO $do$BEGIN FOR i IN 1..%d LOOP EXECUTE format('%s', i, i - 1); END LOOP; END$do$", n, sql)
}

func TestWhatWouldOverflowTheStackIsRefused(t *testing.T) {
	t.Parallel()
	c := config{method: "hybrid", workers: 2}.start(t, vfs.NewMem()).connect(t)
	function := func(body string) string {
		return "CREATE FUNCTION f(n int) RETURNS int LANGUAGE plpgsql AS $$DECLARE r int; BEGIN " + body + " END$$; SELECT f(1)"
	}
	cases := []string{
		"CREATE TYPE t0 AS (a int); " + chain(40, "CREATE TYPE t%1$s AS (a t%2$s, b t%2$s)"),
		// Built from the top down, each change makes the first type twice as large.
		"CREATE TYPE t0 AS (); " + chain(40, "CREATE TYPE t%1$s AS (); ALTER TYPE t%2$s ADD ATTRIBUTE a t%1$s, ADD ATTRIBUTE b t%1$s"),
		"SELECT count(*) FROM " + strings.Repeat("(SELECT ROW(x, x) x FROM ", 40) + "(SELECT 1 x) s" + strings.Repeat(") s", 40) + " GROUP BY x",
		"SELECT FROM generate_series(1, 9) i WHERE true" + strings.Repeat(" AND i IN (VALUES (1), (2))", 1000),
	}
	if !testing.Short() {
		cases = append(cases,
			"CREATE DOMAIN d0 int; "+chain(1001, "CREATE DOMAIN d%s d%s[]"),
			"WITH RECURSIVE r AS (SELECT"+strings.Repeat(" UNION SELECT", 10_001)+") SELECT",
			"CREATE DOMAIN d int; ALTER DOMAIN d ADD CHECK (pg_input_is_valid(VALUE::text, 'd')); SELECT 1::d",
			function("RETURN f(n + 1)"+strings.Repeat(" + 1", 2000)+";"),
			function(strings.Repeat("BEGIN ", 900)+"RETURN f(n + 1);"+strings.Repeat(" END;", 900)),
			// Each level runs on a goroutine of its own.
			function("WITH c AS (SELECT f(n + 1) x) SELECT a.x INTO r FROM c a, c b; RETURN r;"),
		)
	}
	for _, sql := range cases {
		if _, err := c.run(sql, ""); codeOf(err) != "54001" {
			t.Errorf("%.100s: got %.200v", sql, err)
		}
	}
	c.must("CREATE DOMAIN d0 int; " + chain(40, "CREATE DOMAIN d%s d%s[]"))
	c.expect("SELECT '{}'::d40 ORDER BY 1", "{}")
	c.must("CREATE FUNCTION down(n int) RETURNS int LANGUAGE plpgsql AS 'BEGIN IF n = 0 THEN RETURN 0; END IF; RETURN down(n - 1) + 1; END'")
	c.expect("SELECT down(3000)", "3000")
}
