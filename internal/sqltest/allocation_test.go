//go:build !race

package sqltest

import (
	"fmt"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/vector"
)

// Operators allocate for a morsel or as their state grows, and never for a row or a batch.
func TestOperatorsDoNotAllocateForEachBatch(t *testing.T) {
	const few, many = 100_000, 500_000
	c := config{method: "hybrid", workers: 1}.start(t, vfs.NewMem()).connect(t)
	run := func(sql string) {
		if _, err := c.run(sql, ""); err != nil {
			t.Fatal(err)
		}
	}
	for _, rows := range []int{few, many} {
		run(fmt.Sprintf("CREATE TABLE t%d AS SELECT g AS id, g %% 100 AS k, g %% 1000 * 0.01 AS price, 'n' || g %% 50 AS name FROM generate_series(1, %[1]d) g", rows))
	}
	run("CREATE TABLE keys AS SELECT generate_series(1, 100) AS k")
	for query, most := range map[string]float64{
		"SELECT sum(price * 2), max(upper(name)) FROM t%d WHERE id %% 3 <> 0":  1,
		"SELECT name, k, avg(price) FROM t%d GROUP BY 1, 2":                    1,
		"SELECT count(name) FROM t%d JOIN keys USING (k)":                      1,
		"SELECT count(name) FROM (SELECT name FROM t%d ORDER BY k OFFSET 0) s": 5, // a key for each 16 kB of a run
	} {
		count := func(rows int) float64 { return testing.AllocsPerRun(2, func() { run(fmt.Sprintf(query, rows)) }) }
		if each := (count(many) - count(few)) / ((many - few) / vector.MaxRows); each > most {
			t.Errorf("%s: %.1f allocations for each batch", query, each)
		}
	}
}
