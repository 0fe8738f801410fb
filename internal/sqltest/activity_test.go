package sqltest

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/storage/vfs"
)

// until asks until the answer is true.
func (c client) until(sql string) {
	c.t.Helper()
	for deadline := time.Now().Add(patience); c.must(sql) != "t"; runtime.Gosched() {
		if time.Now().After(deadline) {
			c.t.Fatalf("never true: %s", sql)
		}
	}
}

// endsWith checks the reason that the server gives for closing an idle connection.
func (c client) endsWith(code string) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	if err := c.WaitForNotification(ctx); codeOf(err) != code {
		c.t.Errorf("got %v, want SQLSTATE %s", err, code)
	}
}

// begin starts a statement, and returns a function that checks its outcome.
func (c client) begin(sql string) (ends func(want string)) {
	done := make(chan string, 1)
	go func() { done <- c.outcome(sql) }()
	return func(want string) {
		c.t.Helper()
		if got := <-done; got != want {
			c.t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}

func (c client) about(columns string) string {
	return fmt.Sprintf("SELECT %s FROM pg_stat_activity WHERE pid = %d", columns, c.PID())
}

func (c client) signal(function string) string {
	return fmt.Sprintf("SELECT %s(%d)", function, c.PID())
}

func TestActivityShowsSessions(t *testing.T) {
	everywhere(t, func(v venue) {
		watcher, c := v.join(), v.join("application_name", "first")
		const columns = "state, query, wait_event, xact_start IS NOT NULL, backend_xid IS NOT NULL, application_name"
		watcher.expect(c.about("datname = current_database(), usename, backend_type, query_start, backend_start >= pg_postmaster_start_time()"),
			"t|postgres|client backend|NULL|t")
		// PostgreSQL begins to wait only after it has answered.
		waiting := c.about("wait_event = 'ClientRead'")
		watcher.until(waiting)
		watcher.expect(c.about(columns), "idle||ClientRead|f|f|first")
		for _, step := range [][2]string{
			{"CREATE TABLE t (k int)", "idle|%s|ClientRead|f|f|first"},
			{"BEGIN; SET application_name = second", "idle in transaction|%s|ClientRead|t|f|second"},
			{"INSERT INTO t VALUES (1)", "idle in transaction|%s|ClientRead|t|t|second"},
			{"SELECT 1 / 0", "idle in transaction (aborted)|%s|ClientRead|f|f|first"},
			{"ROLLBACK", "idle|%s|ClientRead|f|f|first"},
		} {
			c.outcome(step[0])
			watcher.until(waiting)
			watcher.expect(c.about(columns), fmt.Sprintf(step[1], step[0]))
		}
		c.expect(c.about("state, query = current_query(), wait_event, xact_start = now(), query_start = statement_timestamp()"), "active|t|NULL|t|t")
		c.must("SELECT pg_sleep(0.002)")
		watcher.expect(c.about("state_change - query_start >= '2 ms'"), "t")

		c.must("SELECT '" + c.must("SELECT repeat('é', 40000)") + "'")
		watcher.expect(c.about("octet_length(query)"), "1022")

		if _, err := c.Prepare(v.Context(), "named", "SELECT 'prepared'", nil); err != nil {
			v.Fatal(err)
		}
		c.must("SELECT 'other'")
		c.ExecPrepared(v.Context(), "named", nil, nil, nil).Read()
		watcher.expect(c.about("state, query"), "idle|SELECT 'prepared'")

		c.Close(v.Context())
		watcher.until(c.about("count(*) = 0"))
	})
}

func TestCancelAndTerminate(t *testing.T) {
	everywhere(t, func(v venue) {
		admin, c := v.join(), v.join()
		ends := c.begin("SELECT pg_sleep(600)")
		admin.until(c.about("wait_event_type = 'Timeout' AND wait_event = 'PgSleep'"))
		admin.expect(c.signal("pg_cancel_backend"), "t")
		ends("ERROR 57014")
		c.expectError("SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(600)", "57014")

		c.must("CREATE TABLE t (k int); COMMIT; BEGIN; INSERT INTO t VALUES (1); LOCK t; SELECT pg_advisory_lock(1)")
		admin.expect(fmt.Sprintf("SELECT pg_terminate_backend(%d, 60000)", c.PID()), "t")
		admin.must("BEGIN; LOCK t NOWAIT; COMMIT")
		admin.expect("SELECT count(*), pg_try_advisory_lock(1) FROM t", "0|t")
		c.endsWith("57P01")
		admin.expect(c.signal("pg_terminate_backend"), "f")

		c = v.join()
		ends = c.begin("SELECT pg_advisory_lock(1)")
		admin.until(c.about("wait_event = 'advisory'"))
		admin.expect(c.signal("pg_terminate_backend"), "t")
		ends("ERROR 57P01")
		v.join().expectError("SELECT pg_terminate_backend(pg_backend_pid())", "57P01")
		admin.until("SELECT sessions_killed = 3 FROM pg_stat_database WHERE datname = current_database()")
	})
}

func TestWhoMaySeeAndSignal(t *testing.T) {
	everywhere(t, func(v venue) {
		admin := v.join()
		const drop = "DROP ROLE IF EXISTS watch_ann, watch_bob, watch_boss, watch_monitor, watch_killer"
		admin.must(drop + `; CREATE ROLE watch_ann LOGIN; CREATE ROLE watch_bob LOGIN; CREATE ROLE watch_boss LOGIN IN ROLE watch_ann;
			CREATE ROLE watch_monitor LOGIN IN ROLE pg_monitor; CREATE ROLE watch_killer LOGIN IN ROLE pg_signal_backend`)
		defer admin.must(drop)
		ann := v.join("user", "watch_ann", "application_name", "app")
		ann.must("SELECT 'secret'")
		const shown, masked = "watch_ann|app|SELECT 'secret'|idle|f|1", "watch_ann|app|<insufficient privilege>|NULL|t|0"
		seen := ann.about(`usename, application_name, query, state,
			num_nonnulls(client_addr, client_port, backend_start, query_start, state_change, wait_event, backend_type) = 0,
			(SELECT count(*) FROM pg_stat_ssl s WHERE s.pid = pg_stat_activity.pid)`)
		for _, tc := range [][3]string{
			{"watch_ann", shown, "(t)"}, {"watch_boss", shown, "(t)"}, {"watch_bob", masked, "ERROR 42501"},
			{"watch_monitor", shown, "ERROR 42501"}, {"watch_killer", masked, "(t)"},
		} {
			c := v.join("user", tc[0])
			c.expect(seen, tc[1])
			c.begin(ann.signal("pg_cancel_backend"))(tc[2])
			c.begin(admin.signal("pg_terminate_backend"))("ERROR 42501")
			c.expectError("SELECT pg_stat_reset()", "42501")
		}
		admin.must("SET ROLE watch_bob")
		admin.expect(seen, masked)
		_, err := admin.run(ann.signal("pg_terminate_backend"), "")
		const detail = `Only roles with privileges of the role whose process is being terminated or with privileges of the "pg_signal_backend" role may terminate this process.`
		if e, ok := errors.AsType[*pgconn.PgError](err); !ok || e.Message != "permission denied to terminate process" || e.Detail != detail {
			v.Errorf("got %#v", err)
		}
		admin.must("RESET ROLE")
	})
}

func TestForcedDropEndsOnlyWhatItsRoleMay(t *testing.T) {
	db := config{method: "heap", manual: true}.start(t, vfs.NewMem())
	db.connect(t).converse("CREATE ROLE ann LOGIN; CREATE ROLE bob LOGIN", "CREATE ROLE", "CREATE DATABASE shop OWNER ann", "CREATE DATABASE")
	ann, own := db.mustLogIn(t, "ann", "postgres"), db.mustLogIn(t, "ann", "shop")
	for _, user := range []string{"postgres", "bob"} {
		other := db.mustLogIn(t, user, "shop")
		ann.expectError("DROP DATABASE shop (FORCE)", "42501")
		own.expect("SELECT 1", "1")
		other.expect("SELECT 1", "1")
		db.connect(t).expect(fmt.Sprintf("SELECT pg_terminate_backend(%d, 60000)", other.PID()), "t")
	}
	ann.must("DROP DATABASE shop (FORCE)")
	own.endsWith("57P01")
}

func TestLocksAndWhoWaitsForThem(t *testing.T) {
	everywhere(t, func(v venue) {
		watcher, a, b, c := v.join(), v.join("application_name", "a"), v.join("application_name", "b"), v.join("application_name", "c")
		watcher.must("CREATE TABLE t (k int); CREATE TABLE keyed (k int PRIMARY KEY); INSERT INTO t VALUES (1)")
		locks := func(columns, where string) string {
			return "SELECT application_name, " + columns + ", mode, granted FROM pg_locks l JOIN pg_stat_activity USING (pid) " +
				"WHERE datname = current_database() AND pid <> pg_backend_pid() AND " + where + " ORDER BY 1, 2, mode"
		}
		waits := func(waiter *listener, event, blockers string) {
			v.Helper()
			watcher.until(waiter.about("wait_event = '" + event + "'"))
			watcher.expect(fmt.Sprintf(`SELECT string_agg(application_name, ' ' ORDER BY application_name) FROM pg_stat_activity
				WHERE pid = ANY (pg_blocking_pids(%d) || pg_safe_snapshot_blocking_pids(%[1]d))`, waiter.PID()), blockers)
		}

		// A queue: the last waits for the one ahead of it, and not for the holder.
		a.must("BEGIN; SELECT * FROM t")
		bEnds := b.begin("BEGIN; LOCK t; COMMIT")
		waits(b, "relation", "a")
		cEnds := c.begin("SELECT * FROM t")
		waits(c, "relation", "b")
		watcher.expect(locks("locktype, database = datid", "relation = 't'::regclass"),
			"a|relation|t|AccessShareLock|t\nb|relation|t|AccessExclusiveLock|f\nc|relation|t|AccessShareLock|f")
		watcher.expect(a.about("pg_blocking_pids(pid), pg_blocking_pids(0)"), "{}|{}")
		watcher.expect(locks("virtualxid = virtualtransaction", "locktype = 'virtualxid'"), "a|t|ExclusiveLock|t\nb|t|ExclusiveLock|t\nc|t|ExclusiveLock|t")
		a.must("COMMIT")
		bEnds("COMMIT")
		cEnds("(1)")
		watcher.expect(locks("locktype", "true"), "")

		// The usual query for who blocks whom finds each kind of wait for a transaction.
		const pairs = `SELECT w.pid = %d AND h.pid = %d FROM pg_locks w JOIN pg_locks h
			ON (w.locktype, w.database, w.relation, w.virtualxid, w.transactionid) IS NOT DISTINCT FROM (h.locktype, h.database, h.relation, h.virtualxid, h.transactionid)
			WHERE NOT w.granted AND h.granted AND w.pid = %[1]d AND w.waitstart IS NOT NULL`
		for _, tc := range [][4]string{
			{"UPDATE t SET k = 1", "UPDATE t SET k = 1", "transactionid", "UPDATE 1"},
			{"SELECT * FROM t FOR UPDATE", "UPDATE t SET k = 1", "transactionid", "UPDATE 1"},
			{"INSERT INTO keyed VALUES (1)", "INSERT INTO keyed VALUES (1)", "transactionid", "INSERT 0 1"},
			{"CREATE TABLE fresh ()", "CREATE TABLE fresh ()", "transactionid", "CREATE TABLE"},
			{"INSERT INTO t VALUES (2)", "CREATE INDEX CONCURRENTLY ON t (k)", "virtualxid", "CREATE INDEX"},
		} {
			a.must("BEGIN; " + tc[0])
			bEnds = b.begin(tc[1])
			waits(b, tc[2], "a")
			watcher.until(fmt.Sprintf(pairs, b.PID(), a.PID()))
			a.must("ROLLBACK")
			bEnds(tc[3])
		}

		a.must("SELECT pg_advisory_lock(-2), pg_advisory_lock_shared(3, 4)")
		bEnds = b.begin("SELECT pg_advisory_xact_lock(3, 4)")
		waits(b, "advisory", "a")
		watcher.expect(locks("objsubid, classid, objid, relation", "locktype = 'advisory'"),
			"a|1|4294967295|4294967294|NULL|ExclusiveLock|t\na|2|3|4|NULL|ShareLock|t\nb|2|3|4|NULL|ExclusiveLock|f")
		a.must("SELECT pg_advisory_unlock_all()")
		bEnds("()")

		a.must("BEGIN ISOLATION LEVEL SERIALIZABLE; UPDATE t SET k = 1")
		bEnds = b.begin("BEGIN ISOLATION LEVEL SERIALIZABLE READ ONLY DEFERRABLE; SELECT * FROM t; COMMIT")
		waits(b, "SafeSnapshot", "a")
		watcher.expect(b.about("pg_blocking_pids(pid)"), "{}")
		a.must("COMMIT")
		bEnds("COMMIT")
	})
}

func TestActivityCoversAllDatabases(t *testing.T) {
	v := venue{t, config{method: "hybrid", manual: true}.start(t, vfs.NewMem()).clientConfig(t)}
	here := v.join()
	here.must("CREATE DATABASE other")
	there := v.join("database", "other")
	there.must("CREATE TABLE t (); COMMIT; BEGIN; LOCK t IN SHARE MODE")
	here.expect("SELECT datname, mode FROM pg_locks JOIN pg_database d ON database = d.oid WHERE relation = "+there.must("SELECT 't'::regclass::oid"), "other|ShareLock")
	here.expect("SELECT datname, numbackends, sessions FROM pg_stat_database ORDER BY 1", "other|1|1\npostgres|1|1\ntemplate0|0|0\ntemplate1|0|0")
	here.expect(there.about("client_addr, client_port, inet_client_addr(), inet_server_port()"), "NULL|-1|NULL|NULL")
	here.expect("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = 'other'", "t")
	here.must("DROP DATABASE other")
}

func TestDatabaseCounts(t *testing.T) {
	db := config{method: "hybrid", manual: true, memory: 4 << 20}.start(t, vfs.NewMem())
	v := venue{t, db.clientConfig(t)}
	a, b := v.join(), v.join()
	a.must("CREATE TABLE t (k int); COMMIT; INSERT INTO t SELECT generate_series(1, 2000)")
	if err := db.engine.Autovacuum(t.Context()); err != nil {
		t.Fatal(err)
	}
	a.expect("SELECT vacuum_count, autovacuum_count, autoanalyze_count, last_autovacuum <= now(), n_mod_since_analyze FROM pg_stat_user_tables", "0|1|1|t|0")
	a.must("SELECT pg_stat_reset()")
	b.must("INSERT INTO t VALUES (1), (2)")
	b.must("BEGIN; DELETE FROM t WHERE k = 1; ROLLBACK")
	b.expectError("SELECT 1 / 0", "22012")
	// The reset has committed too.
	a.expect("SELECT xact_commit, xact_rollback, tup_inserted, tup_deleted, stats_reset <= now(), blks_hit FROM pg_stat_database WHERE numbackends > 0", "2|2|2|2|t|NULL")

	a.expect("SELECT temp_files FROM pg_stat_database WHERE numbackends > 0", "0")
	b.must("SELECT repeat(i::text, 300) FROM generate_series(1, 10000) i ORDER BY 1 OFFSET 10000")
	a.expect("SELECT temp_files > 0, temp_bytes > 0 FROM pg_stat_database WHERE numbackends > 0", "t|t")

	a.must("SELECT pg_advisory_lock(1)")
	b.must("SELECT pg_advisory_lock(2)")
	ends := b.begin("SELECT pg_advisory_lock(1)")
	a.until(b.about("wait_event = 'advisory'"))
	a.expectError("SELECT pg_advisory_lock(2)", "40P01")
	a.must("SELECT pg_advisory_unlock(1)")
	ends("()")
	b.Conn().Close()
	a.until("SELECT sessions_abandoned = 1 FROM pg_stat_database WHERE numbackends > 0")
	a.expect("SELECT deadlocks, active_time > 0, session_time >= active_time FROM pg_stat_database WHERE numbackends > 0", "1|t|t")
}
