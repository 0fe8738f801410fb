package sqltest

import (
	"fmt"
	"testing"
)

func TestClassIsTrueAfterALoad(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must("CREATE TABLE t AS SELECT g, md5(g::text) FROM generate_series(1, 70000) g")
		c.must("CREATE MATERIALIZED VIEW m AS SELECT * FROM t WITH NO DATA")
		c.expect("SELECT relpages, relispopulated FROM pg_class WHERE relname = 'm'", "0|f")
		c.must("REFRESH MATERIALIZED VIEW m")
		for _, name := range []string{"t", "m"} {
			c.expect(fmt.Sprintf(`SELECT reltuples, relpages = pg_relation_size(oid) / 8192, relallvisible = relpages,
				relallfrozen = relpages, all_visible = relpages, all_frozen = relpages
				FROM pg_class, pg_visibility_map_summary(oid) WHERE oid = '%s'::regclass`, name), "70000|t|t|t|t|t")
		}
		c.must("DELETE FROM t WHERE g = 5")
		c.expect("SELECT reltuples, relallvisible < relpages FROM pg_class WHERE relname = 't'", "69999|t")
	})
}

func TestCatalogsShowOthersChangesWithoutWaiting(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		reader, writer := db.connect(t), db.connect(t)
		const tables = "SELECT relname, reltuples FROM pg_class WHERE relnamespace = 'public'::regnamespace"
		writer.must("CREATE TABLE before AS SELECT 1 a")
		writer.must("BEGIN; DROP TABLE before; CREATE TABLE after AS VALUES (1), (2)")
		reader.expect(tables, "before|1")
		writer.must("COMMIT")
		reader.expect(tables, "after|2")
	})
}

func TestShownDefinitionsCanBeRun(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must(`CREATE SCHEMA "a b"; CREATE TABLE "a b"."select" ("X""" numeric, b varchar(4));
			INSERT INTO "a b"."select" VALUES (1, 'it''s'), (-1, 'b'), (2, 'c');
			CREATE FUNCTION "a b".f(text) RETURNS text IMMUTABLE RETURN upper($1);
			CREATE MATERIALIZED VIEW m AS SELECT "a b".f(b), count(*) FROM "a b"."select" JOIN (SELECT 1 z) s ON z = "X"""
				WHERE "X""" > -0.5 AND b IN ('it''s', 'b') GROUP BY 1;
			CREATE INDEX i ON "a b"."select" ("a b".f(b), (-"X""") DESC NULLS LAST) WHERE b <> 'it''s'`)
		c.expect(c.must("SELECT definition FROM pg_matviews"), "IT'S|1")
		const shown = "SELECT indexdef FROM pg_indexes"
		definition := c.must(shown)
		c.must(`DROP INDEX "a b".i; ` + definition)
		c.expect(shown, definition)
	})
}

func TestRowIDsSurviveTheirTextForm(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must("CREATE TABLE t AS SELECT g FROM generate_series(1, 70000) g; INSERT INTO t VALUES (0)")
		c.expect("SELECT count(DISTINCT ctid::text), bool_and(ctid::text::tid = ctid) FROM t", "70001|t")
		c.expect("DELETE FROM t WHERE ctid = '"+c.must("SELECT ctid FROM t WHERE g = 69999")+"' RETURNING g", "69999")
	})
}
