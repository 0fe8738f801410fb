package sqltest

import (
	"strings"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

func TestTriggersKeepTheBulkPathAndSpill(t *testing.T) {
	disk := vfs.NewMem()
	c := config{method: "hybrid", memory: 2 << 20, workers: 3}.start(t, disk).connect(t)
	c.must(`CREATE TABLE source AS SELECT g AS id, repeat(md5(g::text), 8) AS pad FROM generate_series(1, 30000) g;
		CREATE TABLE t (LIKE source);
		CREATE SEQUENCE turn;
		CREATE FUNCTION in_order() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			ASSERT NEW.id = nextval('turn') AND NEW.pad = repeat(md5(NEW.id::text), 8); RETURN NULL; END $$;
		CREATE FUNCTION complete() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			ASSERT (SELECT count(*) FROM fresh a JOIN fresh b USING (id, pad) JOIN source USING (id, pad)) = 30000; RETURN NULL; END $$;
		CREATE CONSTRAINT TRIGGER r AFTER INSERT ON t INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION in_order();
		CREATE TRIGGER s AFTER INSERT ON t REFERENCING NEW TABLE fresh EXECUTE FUNCTION complete()`)
	expectFiles := func(when string, want bool) {
		t.Helper()
		if names, err := disk.List("db/temp"); err != nil || len(names) > 0 != want {
			t.Errorf("%s the temporary files are %v (error: %v)", when, names, err)
		}
	}

	c.must("BEGIN")
	if a := c.analyze("INSERT INTO t TABLE source"); !strings.Contains(a.text, "Write Path: column segments\n") {
		t.Errorf("the load has left the bulk path:\n%s", a.text)
	}
	expectFiles("while the triggers are deferred", true)
	c.must("COMMIT")
	expectFiles("after the commit", false)
	c.must("DO $$ BEGIN ASSERT currval('turn') = 30000; END $$")

	c.expectError("INSERT INTO t SELECT * FROM source WHERE id > 1", "P0004")
	expectFiles("after a trigger has failed", false)
}
