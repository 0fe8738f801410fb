package sqltest

import (
	"fmt"
	"regexp"
	"strconv"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

// The rows that a scan yields are the work that it does.
func TestCatalogLookupsSkipOtherTables(t *testing.T) {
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
}
