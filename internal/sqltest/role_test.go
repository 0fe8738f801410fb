package sqltest

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/storage/vfs"
)

// logIn connects as a role, with settings in the startup packet given as name=value.
func (db *database) logIn(t *testing.T, user, name string, settings ...string) (client, error) {
	config, err := db.server.ClientConfig()
	if err != nil {
		t.Fatal(err)
	}
	config.User, config.Database = user, name
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		config.RuntimeParams[name] = value
	}
	conn, err := pgconn.ConnectConfig(t.Context(), &config.Config)
	return client{conn, t}, err
}

func (db *database) mustLogIn(t *testing.T, user, name string, settings ...string) client {
	t.Helper()
	c, err := db.logIn(t, user, name, settings...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestLoginRules(t *testing.T) {
	db := config{method: "heap"}.start(t, vfs.NewMem())
	admin := db.connect(t)
	admin.must("CREATE DATABASE small CONNECTION LIMIT 1")
	admin.must("CREATE DATABASE shut ALLOW_CONNECTIONS false")
	admin.must("CREATE ROLE team; CREATE USER one CONNECTION LIMIT 1; CREATE USER many; CREATE USER root SUPERUSER CONNECTION LIMIT 0")
	for _, c := range []struct{ user, database, setting, code string }{
		{"nobody", "postgres", "", "28000"},
		{"team", "postgres", "", "28000"},
		{"one", "missing", "", "3D000"},
		{"root", "shut", "", "55000"},
		{"one", "postgres", "session_replication_role=replica", "42501"},
		{"one", "postgres", "role=team", "42501"},
		// None of those has used up the one connection.
		{"one", "small", "", "<nil>"},
		{"one", "postgres", "", "53300"},
		{"many", "small", "", "53300"},
		{"root", "small", "session_replication_role=replica", "<nil>"},
		{"many", "postgres", "", "<nil>"},
	} {
		if _, err := db.logIn(t, c.user, c.database, strings.Fields(c.setting)...); codeOf(err) != c.code {
			t.Errorf("%+v: got %v", c, err)
		}
	}

	db.mustLogIn(t, "many", "postgres").converse(
		"SET SESSION AUTHORIZATION root", "ERROR 42501", "SET SESSION AUTHORIZATION many", "SET", "SELECT system_user", "NULL")
	root := db.mustLogIn(t, "root", "postgres")
	reported := func(want string) {
		t.Helper()
		if got := root.ParameterStatus("session_authorization") + " " + root.ParameterStatus("is_superuser"); got != want {
			t.Errorf("the client was told %q, want %q", got, want)
		}
	}
	reported("root on")
	root.must("SET ROLE team")
	reported("root off")
	root.must("SET SESSION AUTHORIZATION many")
	reported("many off")
	admin.must("ALTER ROLE root NOSUPERUSER")
	root.converse("SET SESSION AUTHORIZATION postgres", "ERROR 42501", "RESET SESSION AUTHORIZATION", "RESET", "CREATE ROLE x SUPERUSER", "ERROR 42501")
	admin.converse("ALTER ROLE one PASSWORD 'md5"+strings.Repeat("0a", 16)+"'", "ERROR 0A000", "SET password_encryption = md5", "ERROR 0A000")
}

func TestStoredSettingsApplyFromGeneralToParticular(t *testing.T) {
	db := config{method: "heap"}.start(t, vfs.NewMem())
	admin := db.connect(t)
	admin.must("CREATE ROLE team; CREATE USER ann IN ROLE team; ALTER ROLE ann SET role = team; ALTER ROLE ann SET session_replication_role = local")
	const show = "SELECT setting || ' ' || source FROM pg_settings WHERE name = 'application_name'"
	for _, level := range []struct{ statement, source string }{
		{"ROLE ALL", "global"}, {"DATABASE postgres", "database"}, {"ROLE ann", "user"}, {"ROLE ann IN DATABASE postgres", "database user"},
	} {
		admin.must("ALTER " + level.statement + " SET application_name = '" + level.statement + "'")
		db.mustLogIn(t, "ann", "postgres").converse("SET application_name = x; RESET ALL", "RESET", show, level.statement+" "+level.source)
	}
	db.mustLogIn(t, "ann", "postgres", "application_name=mine").converse(
		show, "mine client", "SHOW session_replication_role", "local",
		"SET ROLE NONE; SELECT current_user", "ann", "RESET ROLE; SELECT current_user", "team")
	// A stored setting that has gone bad is passed over.
	admin.must("DROP ROLE team")
	db.mustLogIn(t, "ann", "postgres").expect("SELECT current_user", "ann")
}

func TestSharedChangesCommitWithThoseOfAnyDatabase(t *testing.T) {
	c, disk := config{method: "heap", manual: true}, vfs.NewSim(1)
	db, err := c.open(disk)
	if err != nil {
		t.Fatal(err)
	}
	db.connect(t).must("CREATE DATABASE shop")
	const work = `CREATE USER ann PASSWORD 'x' IN ROLE pg_monitor; CREATE TABLE t (a int); ALTER ROLE ann IN DATABASE shop SET work_mem = '1MB';
		COMMENT ON DATABASE postgres IS 'first'; COMMENT ON ROLE pg_monitor IS 'watches'`
	const traces = `SELECT (SELECT count(rolpassword) FROM pg_authid) + (SELECT count(*) FROM pg_class WHERE relname = 't') + (SELECT count(*) FROM pg_db_role_setting) +
		(SELECT count(*) FROM pg_shdescription WHERE description IN ('first', 'watches')) + (SELECT count(*) FROM pg_auth_members WHERE roleid = 'pg_monitor'::regrole)`
	// The commit fails at each of its operations in turn, until it gets through.
	for ops := 0; ; ops++ {
		shop := db.mustLogIn(t, "postgres", "shop")
		disk.CutAfter(disk.Ops() + ops)
		_, failure := shop.run(work, "")
		disk = disk.Crash()
		_ = db.close() // it fails, with no disk
		if db, err = c.open(disk); err != nil {
			t.Fatal(err)
		}
		if got := db.mustLogIn(t, "postgres", "shop").must(traces); got == "6" {
			break
		} else if got != "0" || failure == nil {
			t.Fatalf("after %d operations and the error %v, %s of 6 changes are there", ops, failure, got)
		}
	}
	defer db.finish(t)
	db.mustLogIn(t, "ann", "shop").expect("SHOW work_mem", "1MB")
	db.connect(t).converse("DROP DATABASE shop (FORCE)", "DROP DATABASE", "SELECT count(*) FROM pg_db_role_setting", "0")
}

// These go beyond PostgreSQL, which lets a grant outlive its grantor's right, lets two
// grants close a cycle and fails the second of two changes to a role.
func TestRoleRacesAcrossDatabases(t *testing.T) {
	db := config{method: "heap", manual: true}.start(t, vfs.NewMem())
	db.connect(t).must("CREATE DATABASE shop")
	clients := map[string]client{"a": db.connect(t), "b": db.mustLogIn(t, "postgres", "shop"), "c": db.mustLogIn(t, "postgres", "shop")}
	clients["a"].must("CREATE ROLE p; CREATE ROLE q IN ROLE p; CREATE ROLE r; CREATE ROLE s IN ROLE r")
	pending := map[string]chan string{}
	for _, step := range [][3]string{
		{"a", "GRANT r TO q WITH ADMIN OPTION; GRANT r TO p GRANTED BY q; GRANT r TO q WITH ADMIN FALSE", "ERROR 2BP01"},

		{"a", "BEGIN; GRANT q TO r", "GRANT ROLE"},
		{"b", "GRANT s TO p", "waits"},
		{"a", "COMMIT", "COMMIT; b gets ERROR 0LP01"},

		{"a", "BEGIN; ALTER ROLE p LOGIN; CREATE ROLE n", "CREATE ROLE"},
		{"b", "ALTER ROLE p CREATEDB", "waits"},
		{"c", "CREATE ROLE n", "waits"},
		{"a", "COMMIT", "COMMIT; b gets ALTER ROLE; c gets ERROR 42710"},
		{"a", "SELECT rolcanlogin, rolcreatedb FROM pg_roles WHERE rolname = 'p'", "(t|t)"},

		{"b", "BEGIN; CREATE TABLE t (); ALTER TABLE t OWNER TO n", "ALTER TABLE"},
		{"a", "DROP ROLE n", "waits"},
		{"b", "COMMIT", "COMMIT; a gets ERROR 2BP01"},
		{"a", "BEGIN; DROP ROLE s", "DROP ROLE"},
		{"b", "GRANT SELECT ON t TO s", "waits"},
		{"c", "SET LOCAL ROLE s; CREATE TEMP TABLE mine ()", "waits"},
		{"a", "COMMIT", "COMMIT; b gets ERROR 42704; c gets ERROR 42704"},

		// The settings of a role in a database go with whichever is dropped first.
		{"a", "CREATE DATABASE spare", "CREATE DATABASE"},
		{"a", "CREATE ROLE u; ALTER ROLE u IN DATABASE spare SET timezone = 'UTC'", "ALTER ROLE"},
		{"a", "BEGIN; DROP ROLE u", "DROP ROLE"},
		{"b", "DROP DATABASE spare", "waits"},
		{"a", "COMMIT", "COMMIT; b gets DROP DATABASE"},

		// Dropping and renaming a database wait as the session does, so its other locks count.
		{"a", "CREATE DATABASE spare", "CREATE DATABASE"},
		{"b", "SELECT pg_advisory_lock(2)", "()"},
		{"c", "BEGIN; COMMENT ON DATABASE spare IS 'x'; SELECT pg_advisory_xact_lock(2)", "waits"},
		{"b", "DROP DATABASE spare", "ERROR 40P01"},
		{"b", "ALTER DATABASE spare RENAME TO other", "ERROR 40P01"},
		{"b", "SELECT pg_advisory_unlock(2)", "(t); c gets ()"},
		{"c", "COMMIT", "COMMIT"},

		// The same advisory key in two databases is two locks, but a cycle may run through both.
		{"a", "BEGIN; SELECT pg_try_advisory_xact_lock(1); ALTER ROLE p NOLOGIN", "ALTER ROLE"},
		{"b", "BEGIN; SELECT pg_try_advisory_xact_lock(1)", "(t)"},
		{"c", "BEGIN; ALTER DATABASE postgres CONNECTION LIMIT 9; SELECT pg_advisory_xact_lock(1)", "waits"},
		{"b", "DROP ROLE p", "waits"},
		{"a", "COMMENT ON DATABASE postgres IS 'x'", "ERROR 40P01; b gets DROP ROLE"},
		{"b", "COMMIT", "COMMIT; c gets ()"},
	} {
		done := make(chan string, 1)
		pending[step[0]] = done
		go func() { done <- clients[step[0]].outcome(step[1]) }()
		if got := (stage{waiting: db.engine.LockWaiters}).settle(pending, step[0]); got != step[2] {
			t.Fatalf("%s: %s\n got %s\nwant %s", step[0], step[1], got, step[2])
		}
	}
}
