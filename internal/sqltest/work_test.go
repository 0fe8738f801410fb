package sqltest

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

// analysis is the output of EXPLAIN ANALYZE.
type analysis struct {
	t    *testing.T
	text string
}

func (c client) analyze(sql string) analysis {
	c.t.Helper()
	return analysis{c.t, c.must("EXPLAIN ANALYZE " + sql)}
}

func (a analysis) count(label string) int {
	a.t.Helper()
	match := regexp.MustCompile(label + `: (\d+)`).FindStringSubmatch(a.text)
	if match == nil {
		a.t.Fatalf("no %q in:\n%s", label, a.text)
	}
	n, _ := strconv.Atoi(match[1])
	return n
}

func (a analysis) expect(label string, least, most int) {
	a.t.Helper()
	if n := a.count(label); n < least || n > most {
		a.t.Errorf("%s is %d, want %d to %d:\n%s", label, n, least, most, a.text)
	}
}

func TestWideCopyDecodesNothing(t *testing.T) {
	const rows, columns = 70_001, 33
	list := make([]string, columns)
	for i := range list {
		list[i] = fmt.Sprintf("i + %d%s AS c%d", i, []string{"", ".5"}[i%2], i)
	}
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must(fmt.Sprintf("CREATE TABLE wide AS SELECT %s FROM generate_series(1, %d) i", strings.Join(list, ", "), rows))
		c.must("CREATE TABLE existing (LIKE wide); ALTER TABLE existing ALTER c3 SET NOT NULL")
		for _, sql := range []string{
			"CREATE TABLE t AS SELECT * FROM wide",
			"SELECT * INTO u FROM wide",
			"CREATE MATERIALIZED VIEW m AS SELECT * FROM wide",
			"INSERT INTO existing SELECT * FROM wide",
			"REFRESH MATERIALIZED VIEW m",
		} {
			a := c.analyze(sql)
			a.expect("Values Decoded", 0, 0)
			a.expect("Values Encoded", 0, 0)
			a.expect("Values Copied Undecoded", rows*columns, rows*columns)
		}
		c.analyze("SELECT sum(c0), max(c5) FROM m").expect("Values Decoded", 2*rows, 2*rows)
	})
}

func TestVisibilityCostsNothingPerRow(t *testing.T) {
	const rows = 200_000
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.analyze(fmt.Sprintf("CREATE MATERIALIZED VIEW m AS SELECT generate_series(1, %d)", rows)).expect("Visibility Marks", 1, rows/300)
		c.analyze("SELECT count(*) FROM m").expect("Visibility Checks", 0, 4)
		c.analyze("REFRESH MATERIALIZED VIEW m").expect("Visibility Marks", 1, rows/300)
		c.analyze("SELECT count(*) FROM m").expect("Visibility Checks", 0, 4)
	})
}

func TestCopiedLargeValuesAreNotCompressedAgain(t *testing.T) {
	const rows = 40
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must("CREATE TABLE noise AS SELECT string_agg(md5(g::text), '') AS s FROM generate_series(1, 300) g")
		c.must("CREATE TABLE src (n int, inline text, outside text COMPRESSION zstd)")
		a := c.analyze(fmt.Sprintf("INSERT INTO src SELECT g, repeat('a', 9000), repeat(s, 5) FROM noise, generate_series(1, %d) g", rows))
		a.expect("Large Values Compressed", 2*rows, 2*rows)
		a.expect("Large Values Out of Line", rows, rows)
		c.must("CREATE TABLE existing (LIKE src)")
		for _, sql := range []string{
			"CREATE TABLE t AS SELECT * FROM src",
			"CREATE TABLE on_heap USING heap AS SELECT * FROM src",
			"CREATE TABLE on_hybrid USING hybrid AS SELECT * FROM src",
			"CREATE MATERIALIZED VIEW m AS SELECT outside, n + 1, inline::varchar FROM src WHERE n % 2 = 0",
			"INSERT INTO existing SELECT * FROM src",
			"CREATE TABLE joined AS SELECT src.* FROM src JOIN generate_series(1, 20) n USING (n)",
		} {
			a := c.analyze(sql)
			a.expect("Large Values Compressed", 0, 0)
			a.expect("Large Values Copied As Stored", rows/2, 2*rows)
		}
		c.expect("SELECT DISTINCT pg_column_compression(inline), pg_column_compression(outside) FROM t", "lz4|zstd")
	})
}

func TestExplainNamesTheWritePath(t *testing.T) {
	c := config{method: "hybrid"}.start(t, vfs.NewMem()).connect(t)
	c.must("CREATE TABLE on_hybrid (n int); CREATE TABLE on_heap (n int) USING heap")
	for sql, path := range map[string]string{
		"INSERT INTO on_hybrid SELECT generate_series(1, 10)":    "heap rows",
		"INSERT INTO on_hybrid SELECT generate_series(1, 50000)": "column segments",
		"INSERT INTO on_heap SELECT generate_series(1, 10)":      "heap rows",
		"INSERT INTO on_heap SELECT generate_series(1, 50000)":   "heap pages",
	} {
		if a := c.analyze(sql); !strings.Contains(a.text, "Write Path: "+path+"\n") {
			t.Errorf("%s does not take the path %q:\n%s", sql, path, a.text)
		}
	}
	c.must("EXPLAIN CREATE TABLE never AS SELECT 1")
	c.expectError("SELECT * FROM never", "42P01")
	c.analyze("SELECT * FROM on_hybrid WHERE n BETWEEN 30000 AND 30010").expect("Rows Skipped", 45_000, 50_000)
}

func TestSortSpills(t *testing.T) {
	c := config{method: "hybrid", memory: 2 << 20, workers: 3}.start(t, vfs.NewMem()).connect(t)
	c.analyze("CREATE TABLE t AS SELECT g % 3 AS k, g FROM generate_series(1, 300000) g ORDER BY 1").expect("Spilled", 1000, 20_000)
	// Equal keys keep their input order.
	c.expect("SELECT md5(string_agg(g::text, ',')) = md5(string_agg(g::text, ',' ORDER BY k, g)) FROM t", "t")
}
