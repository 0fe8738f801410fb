package sqltest

import (
	"fmt"
	"regexp"
	"strconv"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

// The rows that a scan yields are the work that it does.
func TestCatalogWorkFollowsWhatIsAskedFor(t *testing.T) {
	const tables, fewRows = 1000, 200
	c := config{method: "hybrid"}.start(t, vfs.NewMem()).connect(t)
	c.must(fmt.Sprintf(`DO $$ BEGIN FOR i IN 1..%d LOOP
		EXECUTE format('CREATE TABLE t%%s (id serial PRIMARY KEY, a text DEFAULT ''x'')', i); END LOOP; END $$`, tables))
	scanned := regexp.MustCompile(`Scan on .*actual.* rows=(\d+)`)
	for _, query := range []string{
		"SELECT relkind FROM pg_class WHERE relname = 't7'",
		"SELECT attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid WHERE relname = 't7'",
		"SELECT typlen FROM pg_type WHERE typname = '_t7'",
		"SELECT indkey FROM pg_index WHERE indexrelid = 't7_pkey'::regclass",
		"SELECT conname FROM pg_constraint WHERE conrelid = 't7'::regclass",
		"SELECT adnum FROM pg_attrdef WHERE adrelid = 't7'::regclass",
		"SELECT objid FROM pg_depend WHERE refobjid = 't7'::regclass",
		"SELECT column_default FROM information_schema.columns WHERE table_schema = 'public' AND table_name = 't7'",
	} {
		plan := c.must("EXPLAIN ANALYZE " + query)
		scans := scanned.FindAllStringSubmatch(plan, -1)
		for _, scan := range scans {
			if rows, _ := strconv.Atoi(scan[1]); rows > fewRows {
				scans = nil
			}
		}
		if scans == nil || c.must(query) == "" {
			t.Errorf("%s:\n%s", query, plan)
		}
	}

	// These have the shapes of what psql, pg_dump and reflection ask about every table. No
	// operator in them may pass more than some rows for each.
	const rowsPerTable = 25
	passed := regexp.MustCompile(`actual.* rows=(\d+)`)
	for _, query := range []string{
		`SELECT nspname, relname, amname FROM pg_class c LEFT JOIN pg_namespace n ON n.oid = relnamespace LEFT JOIN pg_am a ON a.oid = relam
			WHERE pg_table_is_visible(c.oid) ORDER BY 1, 2`,
		`SELECT c.oid, d.refobjid FROM pg_class c LEFT JOIN pg_depend d ON relkind = 'S' AND classid = c.tableoid AND objid = c.oid AND deptype IN ('a', 'i')`,
		`SELECT typname, (SELECT typarray FROM pg_type e WHERE e.oid = t.typelem) FROM pg_type t`,
		`SELECT attname, conname FROM unnest(ARRAY(SELECT oid FROM pg_class)) AS src (id) JOIN pg_attribute ON attrelid = id
			LEFT JOIN pg_constraint ON conrelid = attrelid AND contype = 'n' AND conkey = ARRAY[attnum]`,
		`SELECT k.column_name, c.data_type FROM information_schema.table_constraints JOIN information_schema.key_column_usage k USING (constraint_schema, constraint_name)
			JOIN information_schema.columns c ON (c.table_schema, c.table_name, c.column_name) = (k.table_schema, k.table_name, k.column_name)`,
	} {
		plan, most := c.must("EXPLAIN ANALYZE "+query), 0
		for _, operator := range passed.FindAllStringSubmatch(plan, -1) {
			rows, _ := strconv.Atoi(operator[1])
			most = max(most, rows)
		}
		if most < tables || most > rowsPerTable*tables {
			t.Errorf("%s:\n%s", query, plan)
		}
	}
}
