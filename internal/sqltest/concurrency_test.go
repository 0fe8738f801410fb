package sqltest

import (
	"fmt"
	"runtime"
	"sync"
	"testing"
)

// blocked starts a statement that has to wait for a lock, and returns once it
// does. The function that it returns waits for its SQLSTATE, or "<nil>".
func (db *database) blocked(c client, sql string) func() string {
	c.t.Helper()
	waiting, done := db.engine.LockWaiters(), make(chan error, 1)
	go func() {
		_, err := c.run(sql, "")
		done <- err
	}()
	for db.engine.LockWaiters() == waiting {
		select {
		case err := <-done:
			c.t.Fatalf("%s did not wait: %v", sql, err)
		default:
			runtime.Gosched()
		}
	}
	return func() string { return codeOf(<-done) }
}

const succeeded = "<nil>"

func TestUncommittedWorkIsInvisible(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		writer, reader := db.connect(t), db.connect(t)
		writer.must("CREATE TABLE t AS SELECT 0 AS n")
		writer.must("BEGIN; INSERT INTO t SELECT generate_series(1, 50000); INSERT INTO t VALUES (-1); CREATE TABLE u AS SELECT * FROM t")
		reader.must("INSERT INTO t VALUES (7)")
		reader.expect("SELECT count(*) FROM t", "2")
		reader.expectError("SELECT * FROM u", "42P01")
		writer.must("COMMIT")
		reader.expect("SELECT count(*), (SELECT count(*) FROM u) FROM t", "50003|50002")
	})
}

func TestRefreshLetsReadersThrough(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		first, second, reader := db.connect(t), db.connect(t), db.connect(t)
		first.must("CREATE TABLE t AS SELECT generate_series(1, 10000) n; CREATE MATERIALIZED VIEW m AS SELECT * FROM t")
		reader.must("BEGIN; SELECT count(*) FROM m")
		first.must("BEGIN; INSERT INTO t VALUES (0); REFRESH MATERIALIZED VIEW m")
		reader.expect("SELECT count(*) FROM m", "10000")
		again := db.blocked(second, "REFRESH MATERIALIZED VIEW m")
		first.must("COMMIT")
		if code := again(); code != succeeded {
			t.Fatal(code)
		}
		reader.expect("SELECT count(*) FROM m", "10001")
	})
}

func TestDropWaitsForReaders(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		reader, dropper, late := db.connect(t), db.connect(t), db.connect(t)
		reader.must("CREATE TABLE t AS SELECT 1")
		reader.must("BEGIN; SELECT * FROM t")
		drop := db.blocked(dropper, "DROP TABLE t")
		read := db.blocked(late, "SELECT * FROM t")
		reader.must("COMMIT")
		if drop, read := drop(), read(); drop != succeeded || read != "42P01" {
			t.Errorf("DROP: %s, SELECT: %s", drop, read)
		}
	})
}

func TestTableLockDeadlock(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		a, b := db.connect(t), db.connect(t)
		a.must("CREATE TABLE x (); CREATE TABLE y ()")
		a.must("BEGIN; TRUNCATE x")
		b.must("BEGIN; TRUNCATE y")
		first := db.blocked(a, "SELECT * FROM y")
		b.expectError("SELECT * FROM x", "40P01")
		if code := first(); code != succeeded {
			t.Error(code)
		}
	})
}

// Every load adds rows that sum to zero, so a reader that sees part of one, or a
// view that mixes two generations, finds another sum.
func TestManyConnections(t *testing.T) {
	const rounds, connections = 8, 12
	onBothMethods(t, func(t *testing.T, db *database) {
		db.connect(t).must("CREATE TABLE t AS SELECT 0 AS n; CREATE MATERIALIZED VIEW m AS SELECT * FROM t")
		var wg sync.WaitGroup
		for i := range connections {
			c := db.connect(t)
			script := [][]string{
				{"INSERT INTO t SELECT generate_series(-3000, 3000)", "BEGIN; INSERT INTO t SELECT generate_series(1, 6000); ROLLBACK"},
				{"BEGIN; INSERT INTO t VALUES (5); INSERT INTO t VALUES (-5); COMMIT", "CHECKPOINT"},
				{"REFRESH MATERIALIZED VIEW m"},
				{fmt.Sprintf("DROP TABLE IF EXISTS own%d; CREATE TABLE own%[1]d AS SELECT * FROM m", i)},
			}[i%4]
			wg.Go(func() {
				for range rounds {
					for _, sql := range append(script, "SELECT 1 / ((SELECT sum(n) FROM t) = 0 AND (SELECT sum(n) FROM m) = 0)::int") {
						if _, err := c.run(sql, ""); err != nil {
							t.Errorf("%s: %v", sql, err)
							return
						}
					}
				}
			})
		}
		wg.Wait()
		db.connect(t).expect("SELECT count(*) FROM t", fmt.Sprint(1+rounds*connections/4*6003))
	})
}
