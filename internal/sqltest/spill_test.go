package sqltest

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

const spillTable = "CREATE TABLE t AS SELECT g AS id, g % 7 AS few, md5(g::text) AS pad FROM generate_series(1, 40000) g; ANALYZE t"

// TestOperatorsSpill checks that the operators do spill, and clear up after it. Their
// answers are in hashing.sql.
func TestOperatorsSpill(t *testing.T) {
	disk := vfs.NewMem()
	c := config{method: "hybrid", memory: 2 << 20, workers: 3}.start(t, disk).connect(t)
	c.must(spillTable)
	noFiles := func(after string) {
		t.Helper()
		if names, err := disk.List("db/temp"); err != nil || len(names) != 0 {
			t.Errorf("%s leaves the files %v (error: %v)", after, names, err)
		}
	}
	for _, query := range []string{
		"SELECT a.id FROM t a JOIN t b USING (pad)",
		"SELECT a.id FROM t a FULL JOIN t b ON a.id = b.few",
		"SELECT id FROM t a WHERE EXISTS (SELECT FROM t b WHERE b.pad = a.pad)",
		"SELECT id FROM t a WHERE NOT EXISTS (SELECT FROM t b WHERE b.pad = a.pad || '.')",
		"SELECT min(id) FROM t GROUP BY pad",
		"SELECT count(DISTINCT pad) FROM t",
		"SELECT length(string_agg(pad, '')) FROM t GROUP BY few",
		"SELECT length(string_agg(pad, '' ORDER BY pad)) FROM t",
		"SELECT DISTINCT id, pad FROM t",
		"SELECT DISTINCT ON (pad) id FROM t",
		"SELECT id, pad FROM t INTERSECT SELECT id, pad FROM t",
	} {
		c.analyze(query).expect("Spilled", 100, 50_000)
		noFiles(query)
		failing := "SELECT 1 / (n - n) FROM (" + query + " OFFSET 0) q (n)"
		c.expectError(failing, "22012")
		noFiles(failing)
	}

	// The join cannot end before the client has read its rows.
	results := c.Exec(t.Context(), "SELECT a.pad, b.pad FROM t a JOIN t b USING (few)")
	if !results.NextResult() || !results.ResultReader().NextRow() {
		t.Fatal(results.Close())
	}
	if err := c.CancelRequest(context.Background()); err != nil {
		t.Fatal(err)
	}
	if code := codeOf(results.Close()); code != "57014" {
		t.Errorf("a cancelled join ends with %s", code)
	}
	noFiles("a cancelled join")
}

func TestJoinKeysReachScans(t *testing.T) {
	c := config{method: "hybrid", workers: 3}.start(t, vfs.NewMem()).connect(t)
	c.must(spillTable + "; CREATE TABLE few AS SELECT g * 1000 AS id FROM generate_series(1, 10) g; ANALYZE few")
	scanned := regexp.MustCompile(`Scan on t .*actual rows=(\d+)`)
	for _, from := range []string{
		"t",
		"(SELECT id, count(*) FROM t GROUP BY id) g",
		"(SELECT a.id FROM t a JOIN t b USING (id) GROUP BY 1) j",
	} {
		a := c.analyze("SELECT count(*) FROM " + from + " JOIN few USING (id)")
		a.expect("Rows Skipped", 25_000, 30_000)
		scans := scanned.FindAllStringSubmatch(a.text, -1)
		for _, scan := range scans {
			if scan[1] != "10" {
				t.Errorf("a scan passes on %s rows:\n%s", scan[1], a.text)
			}
		}
		if len(scans) == 0 {
			t.Errorf("no scan in:\n%s", a.text)
		}
	}
	if a := c.analyze("SELECT count(*) FROM t JOIN few USING (id) WHERE few.id % 1000 = 1"); !strings.Contains(a.text, "never executed") {
		t.Errorf("an empty table is probed:\n%s", a.text)
	}
}

func TestSpilledJoinKeysReachScans(t *testing.T) {
	c := config{method: "hybrid", memory: 2 << 20, workers: 3}.start(t, vfs.NewMem()).connect(t)
	c.must(`CREATE TABLE t AS SELECT g AS id FROM generate_series(1, 100000) g;
		CREATE TABLE wide AS SELECT nullif(g * 5, 10) AS id, repeat(md5(g::text), 3) AS pad FROM generate_series(1, 10000) g`)
	const query = "SELECT count(pad), sum(id) FROM t JOIN wide USING (id)"
	a := c.analyze(query)
	if a.expect("Spilled", 100, 50_000); !regexp.MustCompile(`Scan on t .*actual rows=9999\)`).MatchString(a.text) {
		t.Errorf("the scan passes on rows that cannot match:\n%s", a.text)
	}
	c.expect(query, "9999|250024990")
}
