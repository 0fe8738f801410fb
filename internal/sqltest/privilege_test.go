package sqltest

import (
	"fmt"
	"sync"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

func TestConnectPrivilege(t *testing.T) {
	db := config{method: "heap"}.start(t, vfs.NewMem())
	admin := db.connect(t)
	admin.must("CREATE USER boss; CREATE USER guest; CREATE ROLE team; CREATE USER member IN ROLE team")
	admin.must("CREATE DATABASE private OWNER boss")
	admin.must("REVOKE CONNECT ON DATABASE private FROM PUBLIC; GRANT CONNECT ON DATABASE private TO team")
	if _, err := db.logIn(t, "guest", "private"); codeOf(err) != "42501" {
		t.Errorf("a role without CONNECT got %v", err)
	}
	db.mustLogIn(t, "guest", "postgres").expectError("SELECT pg_database_size('private')", "42501")
	db.mustLogIn(t, "member", "private").expectError("CREATE TABLE t (k int)", "42501")
	db.mustLogIn(t, "boss", "private").must("CREATE TABLE t (k int); GRANT SELECT ON t TO guest")
	admin.expectError("DROP ROLE guest", "2BP01")
}

func TestOnlySuperusersReachServerFiles(t *testing.T) {
	c, path := config{method: "heap"}.start(t, vfs.NewMem()).connect(t), t.TempDir()+"/rows"
	c.must("CREATE ROLE loader IN ROLE pg_read_server_files, pg_write_server_files; CREATE TABLE t AS SELECT 1; GRANT ALL ON t TO loader")
	c.must("COPY t TO '" + path + "'; SET ROLE loader")
	for _, statement := range []string{"COPY t TO '" + path + "'", "COPY t FROM '" + path + "'"} {
		c.expectError(statement, "42501")
		c.expectError("DO $$ BEGIN "+statement+"; END $$", "42501")
	}
}

func TestCachedStatementsFollowOthersChanges(t *testing.T) {
	db := config{method: "heap"}.start(t, vfs.NewMem())
	admin := db.connect(t)
	admin.must("CREATE ROLE team; CREATE USER app IN ROLE team; CREATE TABLE t AS SELECT 1 k; GRANT SELECT ON t TO team")
	admin.must("CREATE FUNCTION f() RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT k FROM t); END'")
	app := db.mustLogIn(t, "app", "postgres")
	if _, err := app.Prepare(t.Context(), "q", "SELECT k FROM t", nil); err != nil {
		t.Fatal(err)
	}
	app.must("SET default_transaction_isolation = 'repeatable read'")
	for _, c := range []struct{ change, code string }{
		{"SELECT 1", "<nil>"},
		{"REVOKE SELECT ON t FROM team", "42501"},
		{"GRANT SELECT (k) ON t TO team", "<nil>"},
		{"REVOKE team FROM app", "42501"},
		{"ALTER ROLE app SUPERUSER", "<nil>"},
		{"ALTER ROLE app NOSUPERUSER", "42501"},
		{"ALTER TABLE t OWNER TO app", "<nil>"},
	} {
		admin.must(c.change)
		// A text is cached once it has come twice.
		for range 3 {
			_, plain := app.run("SELECT k FROM t", "")
			_, called := app.run("SELECT f()", "")
			for _, err := range []error{plain, called, app.ExecPrepared(t.Context(), "q", nil, nil, nil).Read().Err} {
				if codeOf(err) != c.code {
					t.Errorf("after %s: got %v, want %s", c.change, err, c.code)
				}
			}
		}
	}
}

// PostgreSQL fails all but one of such statements with "tuple concurrently updated".
func TestConcurrentGrantsLoseNothing(t *testing.T) {
	const roles = 6
	disk, c := vfs.NewSim(1), config{method: "heap"}
	db, err := c.open(disk)
	if err != nil {
		t.Fatal(err)
	}
	admin := db.connect(t)
	admin.must("CREATE ROLE boss; CREATE TABLE t (k int, gone int); CREATE DOMAIN d int")
	// A reader and a writer hold up no GRANT.
	busy := db.connect(t)
	busy.must("BEGIN; INSERT INTO t VALUES (1)")
	admin.must("GRANT SELECT (gone) ON t TO boss; REVOKE ALL ON DOMAIN d FROM PUBLIC, CURRENT_USER")
	busy.must("COMMIT")
	scripts := [][]string{{"ALTER TABLE t ADD v int", "ALTER TABLE t OWNER TO boss", "ALTER TABLE t DROP gone"}, {"CREATE INDEX ON t (k)", "ANALYZE t"}}
	for i := range roles {
		to := fmt.Sprint(" TO r", i)
		admin.must(fmt.Sprint("CREATE ROLE r", i))
		scripts = append(scripts, []string{
			"GRANT SELECT ON t" + to, "GRANT UPDATE (k) ON t" + to, "GRANT CREATE ON DATABASE postgres" + to, "ALTER DEFAULT PRIVILEGES GRANT USAGE ON SEQUENCES" + to,
		})
	}
	var wg sync.WaitGroup
	for _, script := range scripts {
		conn := db.connect(t)
		wg.Go(func() {
			for _, statement := range script {
				if _, err := conn.run(statement, ""); err != nil {
					t.Errorf("%s: %v", statement, err)
				}
			}
		})
	}
	wg.Wait()
	admin.must("BEGIN; GRANT DELETE ON t TO r0; SAVEPOINT s; GRANT DELETE ON t TO r1; ROLLBACK TO s; COMMIT")
	admin.must("BEGIN; GRANT DELETE ON t TO r2")
	disk = disk.Crash()
	_ = db.close() // it fails, with no disk

	admin = c.start(t, disk).connect(t)
	admin.must("CREATE SEQUENCE s")
	admin.expect(`SELECT count(*), count(*) FILTER (WHERE has_table_privilege(oid, 't', 'DELETE')) FROM pg_roles
		WHERE rolname ~ '^r' AND has_table_privilege(oid, 't', 'SELECT') AND has_column_privilege(oid, 't', 'k', 'UPDATE')
		AND has_database_privilege(oid, 'postgres', 'CREATE') AND has_sequence_privilege(oid, 's', 'USAGE')`, fmt.Sprint(roles, "|1"))
	admin.expect("SELECT DISTINCT relowner::regrole, grantor::regrole FROM pg_class, aclexplode(relacl) WHERE relname = 't'", "boss|boss")
	admin.expect("SELECT string_agg(attname, ' ') FROM pg_attribute WHERE attrelid = 't'::regclass AND attacl IS NOT NULL", "k")
	admin.expect("SELECT typacl FROM pg_type WHERE typname = 'd'", "{}")
}
