package clients

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// The words of the options also occur in a row, a comment and a name. A half-loaded input
// would give "kept" duplicates, and "named" needs a key, so pg_dump creates it after the rows.
const refreshedViews = `
CREATE TABLE customers (id int PRIMARY KEY, name text);
CREATE TABLE orders (id int, customer int, amount numeric, note text);
INSERT INTO customers SELECT g, 'c' || g FROM generate_series(1, 5) g;
INSERT INTO orders SELECT g, g % 5 + 1, g / 4.0, E'\nWITH (incremental=''true'', refresh_interval=''1 ms'') AS' FROM generate_series(1, 100) g;
CREATE MATERIALIZED VIEW totals WITH (incremental = true, fillfactor = 90) AS
	SELECT customer, sum(amount), min(note) FROM orders GROUP BY customer;
CREATE MATERIALIZED VIEW "best; WITH (incremental)" WITH (incremental = true, refresh_interval = '1 h') AS
	SELECT DISTINCT name FROM totals JOIN customers ON id = customer WHERE sum > 250;
CREATE MATERIALIZED VIEW named WITH (incremental = true) AS SELECT id, name, count(*) FROM customers GROUP BY id;
CREATE MATERIALIZED VIEW kept WITH (incremental = false, refresh_interval = '1 ms') AS
	SELECT coalesce(o.id, 0) AS id FROM generate_series(1, 5) g LEFT JOIN orders o ON o.id = g;
CREATE UNIQUE INDEX ON kept (id);
COMMENT ON MATERIALIZED VIEW totals IS 'WITH (incremental=''true'')';`

func TestDumpOfRefreshedViews(t *testing.T) {
	t.Parallel()
	server := bargeServer(t)
	source := server.newDatabase(t, uniqueName())
	source.psql(t, refreshedViews)
	whole, rows := source.contents(t), source.viewRows(t)
	const relations = "SELECT count(*) FROM pg_class WHERE oid >= 16384"

	archive := filepath.Join(t.TempDir(), "custom")
	source.dump(t, "-Fc", "-f", archive)
	for name, restore := range map[string]func(*testing.T, database){
		"plain":  func(t *testing.T, d database) { d.psql(t, source.dump(t)) },
		"custom": func(t *testing.T, d database) { d.restore(t, archive, "-j", "3") },
	} {
		t.Run(name, func(t *testing.T) {
			d := server.newDatabase(t, uniqueName())
			restore(t, d)
			requireSame(t, d.contents(t), whole)
			requireSame(t, d.viewRows(t), rows)
			requireSame(t, d.exec(t, relations), "8\n")
			d.exec(t, "INSERT INTO orders VALUES (101, 1, 1, ''); INSERT INTO customers VALUES (6, 'c6')")
			d.exec(t, "CALL barge.refresh_stale()")
			requireSame(t, d.exec(t, "SELECT mode, count(*) FROM barge.matviews WHERE incremental GROUP BY mode"), "incremental|3\n")
		})
	}

	t.Run("to PostgreSQL", func(t *testing.T) {
		out := postgresServer(t).newDatabase(t, uniqueName())
		manual, err := os.ReadFile("../docs/migrating.md")
		if err != nil {
			t.Fatal(err)
		}
		step := regexp.MustCompile("(?s)```sql title=\"reset.sql\"\n(.*?)```").FindSubmatch(manual)
		if step == nil {
			t.Fatal("the manual has no reset.sql")
		}
		first, copied := database{server, "postgres"}, database{server, uniqueName()}
		first.exec(t, "CREATE DATABASE "+copied.name+" TEMPLATE "+source.name)
		t.Cleanup(func() { first.exec(t, "DROP DATABASE "+copied.name) })
		copied.psql(t, string(step[1]))
		out.psql(t, copied.dump(t, anyMethod))
		requireSame(t, out.viewRows(t), rows)
		requireSame(t, out.exec(t, relations+" AND relkind <> 't' AND relname NOT LIKE 'pg_toast%'"), "8\n")
		requireSame(t, out.data(t), source.data(t))
		requireSame(t, source.contents(t), whole)
	})
}
