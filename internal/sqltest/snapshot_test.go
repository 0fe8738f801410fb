package sqltest

import "testing"

func TestImportedSnapshotSeesWhatWasExported(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		exporter, importer, writer := db.connect(t), db.connect(t), db.connect(t)
		writer.must("CREATE TABLE t AS SELECT g FROM generate_series(1, 5000) g")
		exporter.must("BEGIN; INSERT INTO t VALUES (-1)")
		adopt := "SET TRANSACTION SNAPSHOT '" + exporter.must("SELECT pg_export_snapshot()") + "'"
		writer.must("DELETE FROM t WHERE g > 10")
		writer.must("VACUUM t")

		for begin, code := range map[string]string{
			"BEGIN": "0A000", "BEGIN ISOLATION LEVEL SERIALIZABLE": "0A000", "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1": "25001",
		} {
			importer.must(begin)
			importer.expectError(adopt, code)
			importer.must("ROLLBACK")
		}
		importer.must("BEGIN ISOLATION LEVEL REPEATABLE READ; " + adopt + "; INSERT INTO t VALUES (0)")
		exporter.must("COMMIT")
		writer.must("VACUUM t")
		importer.expect("SELECT count(*), min(g), max(g) FROM t", "5001|0|5000")
		importer.expectError("DELETE FROM t WHERE g = 11", "40001")
		importer.must("ROLLBACK; BEGIN ISOLATION LEVEL REPEATABLE READ")
		importer.expectError(adopt, "42704")
	})
}
