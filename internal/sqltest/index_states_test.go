package sqltest

import (
	"runtime"
	"testing"
)

func mustSucceed(t *testing.T, waits ...func() string) {
	t.Helper()
	for i, wait := range waits {
		if code := wait(); code != succeeded {
			t.Fatalf("waiting statement %d: %s", i+1, code)
		}
	}
}

// The late writer began before the index, so it changes the key in place, in a chain
// that the other writer has just given an entry.
func TestConcurrentIndexAfterWriterThatMissedIt(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		holder, late, builder, reader := db.connect(t), db.connect(t), db.connect(t), db.connect(t)
		holder.must("CREATE TABLE t (k int, x int)")
		holder.must("INSERT INTO t VALUES (1, 1)")
		holder.must("BEGIN; SELECT * FROM t FOR UPDATE")
		update := db.blocked(late, "UPDATE t SET x = 3")
		build := db.blocked(builder, "CREATE INDEX CONCURRENTLY ON t (x)")
		reader.must("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
		holder.must("UPDATE t SET x = 2; COMMIT")
		mustSucceed(t, update, build)
		holder.expect("SELECT count(*), sum(x) FROM t WHERE x > 0", "1|3")
		holder.expect("SELECT count(*) FROM t WHERE x = 2", "0")
		reader.expect("SELECT count(*) FROM t WHERE x = 1", "1")
		reader.must("COMMIT")
	})
}

func TestOldSnapshotAvoidsIndexThatWasInvalid(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		writer, builder, reader := db.connect(t), db.connect(t), db.connect(t)
		writer.must("CREATE TABLE t AS SELECT generate_series(1, 10) x")
		writer.must("BEGIN; INSERT INTO t VALUES (11)")
		builder.must("SET lock_timeout = 1")
		builder.expectError("CREATE INDEX CONCURRENTLY i ON t (x)", "55P03")
		builder.must("RESET lock_timeout")
		writer.must("COMMIT")
		reader.must("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
		builder.must("REINDEX INDEX i")
		reader.expect("SELECT count(*) FROM t WHERE x = 5", "1")
		reader.must("COMMIT")
	})
}

// Writers stop reporting the keys of an index before it is gone.
func TestWriteSkewThroughRetiredIndex(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		first, second, dropper, idle := db.connect(t), db.connect(t), db.connect(t), db.connect(t)
		first.must("CREATE TABLE t (x int); CREATE INDEX i ON t (x); CREATE TABLE u (x int)")
		first.must("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT * FROM t WHERE x = 1")
		second.must("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT * FROM u")
		drop := db.blocked(dropper, "DROP INDEX CONCURRENTLY i")
		idle.must("BEGIN; SELECT * FROM t")
		first.must("INSERT INTO u VALUES (1); COMMIT")
		for db.engine.LockWaiters() == 0 {
			runtime.Gosched()
		}
		second.expectError("INSERT INTO t VALUES (1); COMMIT", "40001")
		second.must("ROLLBACK")
		idle.must("COMMIT")
		mustSucceed(t, drop)
	})
}

func TestWriteSkewByDropperOfIndex(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		first, second := db.connect(t), db.connect(t)
		first.must("CREATE TABLE t (x int); CREATE INDEX i ON t (x); CREATE TABLE u (x int)")
		first.must("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT * FROM t WHERE x = 1")
		second.must("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT * FROM u")
		first.must("INSERT INTO u VALUES (1); COMMIT")
		second.expectError("DROP INDEX i; INSERT INTO t VALUES (1); COMMIT", "40001")
	})
}

func TestWriteSkewThroughIndexRolledBack(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		first, second := db.connect(t), db.connect(t)
		first.must("CREATE TABLE t (x int); CREATE TABLE u (x int)")
		first.must("BEGIN ISOLATION LEVEL SERIALIZABLE; SAVEPOINT s; CREATE INDEX ON t (x); SELECT * FROM t WHERE x = 1; ROLLBACK TO s")
		second.must("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT * FROM u")
		first.must("INSERT INTO u VALUES (1); COMMIT")
		second.expectError("INSERT INTO t VALUES (1); COMMIT", "40001")
	})
}
