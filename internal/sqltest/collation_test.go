package sqltest

import (
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

func TestDatabaseCollationAppliesToAllText(t *testing.T) {
	c, disk := config{method: "hybrid", tiny: true}, vfs.NewMem()
	db, err := c.open(disk)
	if err != nil {
		t.Fatal(err)
	}
	use := func(name string) client {
		conn, err := db.connectTo(t, name)
		if err != nil {
			t.Fatal(err)
		}
		return conn
	}
	use("postgres").converse(
		"CREATE DATABASE english TEMPLATE template0 LOCALE 'en_US.UTF-8'", "CREATE DATABASE",
		"CREATE DATABASE swedish TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'sv-SE'", "CREATE DATABASE",
		"CREATE DATABASE points TEMPLATE template0 LOCALE_PROVIDER builtin BUILTIN_LOCALE 'C.UTF-8'", "CREATE DATABASE",
		"CREATE DATABASE bad TEMPLATE template0 LC_COLLATE 'nowhere'", "ERROR 42809",
		"CREATE DATABASE bad TEMPLATE template0 ICU_LOCALE 'sv'", "ERROR 42P17",
		"CREATE DATABASE bad TEMPLATE template0 LOCALE_PROVIDER icu", "ERROR 22023",
		"CREATE DATABASE bad TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-u-kn-true'", "ERROR 0A000")
	for _, name := range []string{"postgres", "english", "swedish", "points"} {
		use(name).converse(`CREATE TABLE t (w text PRIMARY KEY); INSERT INTO t VALUES ('Z'), ('ä'), ('b')`, "INSERT 0 3")
	}
	if err := db.close(); err != nil {
		t.Fatal(err)
	}

	db = c.start(t, disk)
	for name, want := range map[string]struct{ order, last, upper string }{
		"postgres": {"Zbä", "ä", "äß"}, "english": {"äbZ", "Z", "Äß"}, "swedish": {"bZä", "ä", "ÄSS"}, "points": {"Zbä", "ä", "Äß"},
	} {
		use(name).converse(
			"SELECT string_agg(w, '' ORDER BY w) FROM t", want.order,
			`SELECT string_agg(w, '' ORDER BY w COLLATE "C") FROM t`, "Zbä",
			`SELECT string_agg(w, '' ORDER BY w COLLATE "C" COLLATE "default") FROM t`, want.order,
			`SELECT string_agg(key, '' ORDER BY key) FROM json_each('{"Z": 1, "ä": 1, "b": 1}')`, want.order,
			"SELECT string_agg(DISTINCT w, '') FROM (SELECT 'Z' UNION ALL SELECT 'ä' UNION ALL SELECT chr(98)) s (w)", want.order,
			"SELECT w FROM t ORDER BY w DESC LIMIT 1", want.last,
			"SELECT greatest('Z', 'ä')", want.last,
			"SELECT upper('äß')", want.upper,
			"SELECT pg_collation_for(w || 'x') FROM t", `"default"`,
			`SELECT pg_collation_for(w || x) FROM t, (SELECT 'x' COLLATE unicode) s (x)`, "unicode")
	}
}
