package sqltest

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

const systemRelations = `FROM pg_class c WHERE relkind IN ('r', 'v') AND relnamespace IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)`

func TestOracleHasTheSameCatalogs(t *testing.T) {
	address := os.Getenv("BARGE_ORACLE")
	if address == "" {
		t.Skip("BARGE_ORACLE does not name a PostgreSQL server")
	}
	// The ids in information_schema depend on how PostgreSQL was built.
	const layouts = `SELECT oid::regclass, CASE WHEN oid < 13000 THEN oid END, relkind, relisshared,
		ARRAY(SELECT attname || ' ' || format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum) `
	ours := strings.Split(config{method: "hybrid"}.start(t, vfs.NewMem()).connect(t).must(layouts+systemRelations), "\n")
	theirs := strings.Split(connectToOracle(t, address, "catalog_layouts").must(layouts+systemRelations), "\n")
	report := func(server string, has, other []string) {
		for _, layout := range has {
			if !slices.Contains(other, layout) {
				t.Errorf("only %s has %s", server, layout)
			}
		}
	}
	report("Barge", ours, theirs)
	report("PostgreSQL", theirs, ours)
}

func TestEveryCatalogCanBeRead(t *testing.T) {
	c := config{method: "hybrid"}.start(t, vfs.NewMem()).connect(t)
	c.must(`CREATE EXTENSION citext; CREATE DOMAIN d AS int[] CHECK (VALUE <> '{}'); CREATE TYPE p AS (x d, y text[]);
		CREATE TABLE t (id serial PRIMARY KEY, a citext UNIQUE, b d, c p, e int GENERATED ALWAYS AS (id + 1) STORED REFERENCES t);
		CREATE FUNCTION f() RETURNS bigint RETURN (SELECT max(id) + nextval('t_id_seq') FROM t); CREATE VIEW v AS SELECT f(), a FROM t;
		INSERT INTO t (a) SELECT NULL WHERE false; ANALYZE t`)
	for name := range strings.Lines(c.must("SELECT oid::regclass " + systemRelations)) {
		c.must("TABLE " + name)
	}
}
