package sqltest

import (
	"strings"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

func TestPlansUseIndexes(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must(`CREATE TABLE t AS SELECT g AS id, g % 1000 AS a, 'k' || g AS s, DATE '2000-01-01' + g AS day FROM generate_series(1, 50000) g;
			ALTER TABLE t ADD PRIMARY KEY (id); CREATE INDEX by_a ON t (a DESC) INCLUDE (s);
			CREATE INDEX by_day ON t (day); CREATE INDEX by_upper ON t (upper(s)); CREATE INDEX few ON t (s) WHERE id > 49000`)
		for sql, want := range map[string]string{
			"SELECT * FROM t WHERE id = 7":                               "Index Scan using t_pkey on t  (rows=1) (actual rows=1)",
			"SELECT * FROM t WHERE id IN (7, 9, 0)":                      "Index Scan using t_pkey on t  (rows=3) (actual rows=2)",
			"SELECT id FROM t WHERE id BETWEEN 5 AND 9":                  "Index Only Scan using t_pkey on t  (rows=50000) (actual rows=5)",
			"SELECT s FROM t WHERE a = 3":                                "Index Only Scan using by_a on t  (rows=50000) (actual rows=50)",
			"SELECT id FROM t ORDER BY a LIMIT 3":                        "Index Scan Backward using by_a on t  (rows=50000) (actual rows=16)",
			"SELECT * FROM t WHERE id = ANY ('{9,7,NULL,7,0}')":          "Index Scan using t_pkey on t  (rows=10) (actual rows=2)",
			"SELECT * FROM t WHERE id IN (SELECT generate_series(1, 3))": "Index Join",
			"SELECT * FROM t WHERE day > TIMESTAMP '2136-11-20 12:00'":   "Index Scan using by_day on t  (rows=50000) (actual rows=4)",
			"SELECT max(id) FROM t":                                      "Index Only Scan Backward using t_pkey",
			"SELECT * FROM t WHERE upper(s) = 'K5'":                      "Index Scan using by_upper",
			"SELECT * FROM t WHERE s = 'k49900' AND id + 0 > 49500":      "Scan on t using",
			"SELECT * FROM t WHERE s = 'k49900' AND id > 49500":          "Index Scan using few",
			"SELECT s FROM generate_series(1, 9) g JOIN t ON t.id = g":   "Index Join",
			"SELECT * FROM t WHERE id > 5":                               "Read the table instead",
			"UPDATE t SET a = 0 WHERE id = 7":                            "Index Scan using t_pkey",
		} {
			if a := c.analyze(sql); !strings.Contains(a.text, want) {
				t.Errorf("%s: no %q in:\n%s", sql, want, a.text)
			}
		}
	})
}

func TestFetchesThatMissTheCache(t *testing.T) {
	const join = "SELECT count(*), sum(k), sum(v % 10) FROM generate_series(1, 100) g JOIN t ON t.k = g * 400"
	for memory, wantsIndex := range map[int64]bool{512 << 20: true, 1 << 20: false} {
		c := config{method: "hybrid", memory: memory}.start(t, vfs.NewMem()).connect(t)
		c.must(`CREATE TABLE t AS SELECT g * 7919 % 50000 AS k, g::bigint * g * g % 1000000007 AS v, (g % 9)::numeric(3, 1) AS n FROM generate_series(1, 100000) g;
			CREATE TABLE plain AS TABLE t; CREATE INDEX ON t (k, n); UPDATE t SET v = 0 WHERE k = 7; UPDATE plain SET v = 0 WHERE k = 7`)
		if a := c.analyze(join); strings.Contains(a.text, "Index Join") != wantsIndex {
			t.Errorf("with %d bytes of memory:\n%s", memory, a.text)
		}
		for _, query := range []string{join, "SELECT n, v, k FROM t WHERE k BETWEEN 5 AND 300 ORDER BY k, v, n"} {
			c.expect(query, c.must(strings.NewReplacer("JOIN t", "JOIN plain t", "FROM t", "FROM plain").Replace(query)))
		}
	}
}

func TestCorrelatedSubqueriesRemember(t *testing.T) {
	c := config{method: "hybrid", workers: 1}.start(t, vfs.NewMem()).connect(t)
	c.must("CREATE TABLE t AS SELECT g AS id, g % 20 AS k FROM generate_series(1, 500) g")
	for condition, loops := range map[string]string{"true": "in 28 loops", "random() < 2": "in 500 loops"} {
		if a := c.analyze("SELECT (SELECT count(*) FROM t b WHERE b.id < a.k AND " + condition + ") FROM t a"); !strings.Contains(a.text, loops) {
			t.Errorf("no %q in:\n%s", loops, a.text)
		}
	}
}
