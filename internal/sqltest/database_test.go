package sqltest

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/storage/vfs"
)

func (db *database) connectTo(t *testing.T, name string) (client, error) {
	config, err := db.server.ClientConfig()
	if err != nil {
		t.Fatal(err)
	}
	config.Database = name
	conn, err := pgconn.ConnectConfig(t.Context(), &config.Config)
	return client{conn, t}, err
}

// converse runs statements, each followed by the last line that it must print.
func (c client) converse(pairs ...string) {
	c.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if out, _ := c.output(testCase{sql: pair[0]}); out[len(out)-1] != pair[1] {
			c.t.Errorf("%s: got %q, want %q", pair[0], out, pair[1])
		}
	}
}

func TestDatabasesAreSeparateAndDurable(t *testing.T) {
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
		"CREATE TABLE t AS SELECT 'first' AS v", "SELECT 1",
		"CREATE DATABASE shop ENCODING 'UTF8' TEMPLATE template0", "CREATE DATABASE",
		"CREATE DATABASE shop", "ERROR 42P04",
		"CREATE DATABASE other TEMPLATE missing", "ERROR 3D000",
		"SELECT 1; CREATE DATABASE other", "ERROR 25001",
		"CREATE DATABASE gone", "CREATE DATABASE",
		"ALTER DATABASE shop SET timezone = 'Nowhere'", "ERROR 22023",
		"ALTER DATABASE shop SET timezone = 'Asia/Tokyo'", "ALTER DATABASE",
		"DROP DATABASE postgres", "ERROR 55006")
	shop, gone := use("shop"), use("gone")
	shop.converse(
		"SELECT * FROM t", "ERROR 42P01",
		"CREATE TABLE t AS SELECT g::text AS v FROM generate_series(1, 5000) g", "SELECT 5000",
		"BEGIN; ALTER DATABASE shop SET search_path = lost; ROLLBACK", "ROLLBACK",
		"SHOW timezone", "Asia/Tokyo")
	gone.converse("CREATE TABLE t AS SELECT generate_series(1, 5000)", "SELECT 5000")
	shop.converse("DROP DATABASE gone (FORCE)", "DROP DATABASE", "DROP DATABASE gone", "ERROR 3D000", "DROP DATABASE IF EXISTS gone", "DROP DATABASE")
	if _, err := gone.run("SELECT 1", ""); err == nil {
		t.Error("a session has outlived its database")
	}
	if err := shop.Close(context.Background()); err != nil {
		t.Fatal(err)
	}
	use("postgres").converse("ALTER DATABASE shop RENAME TO store", "ALTER DATABASE")
	if err := db.close(); err != nil {
		t.Fatal(err)
	}

	db = c.start(t, disk)
	use("postgres").converse("SELECT v FROM t", "first", "SELECT string_agg(datname, ',' ORDER BY oid) FROM pg_database", "template1,template0,postgres,store")
	use("store").converse("SELECT count(*) || current_database() FROM t", "5000store", "SHOW timezone", "Asia/Tokyo", "VACUUM", "VACUUM")
	if _, err := db.connectTo(t, "shop"); err == nil || !strings.Contains(err.Error(), "3D000") {
		t.Errorf("connecting under the old name: %v", err)
	}
}

func TestExplainAsJSON(t *testing.T) {
	conn := config{method: "hybrid"}.start(t, vfs.NewMem()).connect(t)
	conn.converse("CREATE TABLE t AS SELECT generate_series(1, 30) AS n", "SELECT 30")
	lines, err := conn.run(`EXPLAIN (ANALYZE, FORMAT JSON) SELECT n FROM t WHERE n <= (SELECT length('"a"'))`, "")
	if err != nil {
		t.Fatal(err)
	}
	type node struct {
		Type     string  `json:"Node Type"`
		Relation string  `json:"Relation Name"`
		Subplan  string  `json:"Subplan Name"`
		Rows     float64 `json:"Actual Rows"`
		Plans    []node
	}
	var result []struct{ Plan node }
	if err := json.Unmarshal([]byte(strings.Join(lines[1:], "\n")), &result); err != nil {
		t.Fatal(err)
	}
	if top := result[0].Plan; top.Plans[0].Type != "Filter" || top.Rows != 3 || top.Plans[0].Plans[0].Relation != "t" || top.Plans[1].Subplan != "SubPlan 1" {
		t.Errorf("the plan is %+v", top)
	}
}

// Nothing may decode rows by types that they were not stored with.
func TestRowsAreNotReadInAnotherShape(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		old, other := db.connect(t), db.connect(t)
		other.must(`CREATE TABLE t AS SELECT g * 1000003 AS k, g AS v FROM generate_series(1, 2000) g; CREATE TABLE u AS SELECT generate_series(1, 9) AS v;
			CREATE FUNCTION greatest_k() RETURNS text STABLE LANGUAGE sql AS 'SELECT max(k::text) FROM t'`)
		old.must("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM u")
		other.expectError("ALTER TABLE t ALTER k TYPE text, ADD top text DEFAULT greatest_k()", "55006")
		other.must("ALTER TABLE t ALTER k TYPE jsonb USING to_jsonb(k)")
		old.expectError("SELECT count(*) FROM t JOIN u USING (v) WHERE k > '5'", "40001")
	})
}
