package sqltest

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/barge/barge/internal/storage/vfs"
)

// within runs statements in a session of their own, as converse does.
func (db *database) within(t *testing.T, name string, pairs ...string) {
	t.Helper()
	conn, err := db.connectTo(t, name)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(context.Background())
	conn.converse(pairs...)
}

// A source has rows in every form, dead and aborted ones, and objects of most kinds.
var fillSource = []string{
	createSrc, "CREATE TABLE",
	fillSrc, "INSERT 0 2000",
	"CREATE UNIQUE INDEX ON src (n); DELETE FROM src WHERE n % 7 = 0", "DELETE 285",
	"BEGIN; INSERT INTO src VALUES (-1, 'undone'); DELETE FROM src WHERE n < 50; ROLLBACK", "ROLLBACK",
	"CREATE TYPE mood AS ENUM ('sad'); CREATE TABLE t (id serial, m mood); INSERT INTO t (m) VALUES ('sad')", "INSERT 0 1",
	"CREATE MATERIALIZED VIEW m AS TABLE t WITH NO DATA; COMMENT ON TABLE t IS 'kept'", "COMMENT",
}

func TestCopiesOfADatabaseAreSeparate(t *testing.T) {
	for _, method := range methods {
		for _, disk := range []vfs.FS{vfs.NewMem(), nil} {
			t.Run(fmt.Sprint(method, "/durable=", disk != nil), func(t *testing.T) {
				c := config{method: method, catalog: method, tiny: true, volatile: disk == nil}
				db, err := c.open(disk)
				if err != nil {
					t.Fatal(err)
				}
				defer func() { db.finish(t) }()
				first := db.connect(t)
				first.converse(fillSource...)
				rows := powerCut{probes: []string{digest("src")}}.state(first)
				first.converse(
					"CREATE TEMP TABLE scratch (n serial PRIMARY KEY); ALTER DATABASE postgres SET timezone = 'Asia/Tokyo'", "ALTER DATABASE",
					"CREATE DATABASE a TEMPLATE postgres STRATEGY file_copy", "CREATE DATABASE",
					"CREATE DATABASE b TEMPLATE a STRATEGY wal_log IS_TEMPLATE true", "CREATE DATABASE",
					"CREATE DATABASE c TEMPLATE b", "CREATE DATABASE",
					"DROP DATABASE b", "ERROR 42809",
					"DELETE FROM src; SELECT setval('t_id_seq', 99)", "99",
					"VACUUM", "VACUUM")
				db.within(t, "a", throughIndex, rows, "UPDATE src SET note = 'changed'; ALTER TYPE mood ADD VALUE 'glad'; DROP TABLE t CASCADE", "DROP TABLE", "VACUUM", "VACUUM")
				// With that, the copies alone keep the aborted write from counting as committed.
				first.converse("DROP DATABASE a", "DROP DATABASE")
				if disk != nil {
					if err := db.close(); err != nil {
						t.Fatal(err)
					}
					if db, err = c.open(disk); err != nil {
						t.Fatal(err)
					}
				}
				for _, name := range []string{"b", "c"} {
					db.within(t, name, digest("src"), rows, throughIndex, rows,
						"INSERT INTO t DEFAULT VALUES", "INSERT 0 1", "SELECT max(id) FROM t", "2",
						"SELECT enum_range(NULL::mood)::text || obj_description('t'::regclass)", "{sad}kept",
						"TABLE m", "ERROR 55000", "INSERT INTO src VALUES (1)", "ERROR 23505",
						"SELECT count(*) FROM pg_class WHERE relname LIKE 'scratch%'", "0", "SHOW timezone", "UTC",
						"SELECT datistemplate = (datname = 'b') AND shobj_description(oid, 'pg_database') IS NULL FROM pg_database WHERE datname = current_database()", "t",
						"DELETE FROM src WHERE n > 1000; SELECT count(*) FROM src", "858", "VACUUM", "VACUUM")
				}
			})
		}
	}
}

func TestTemplateRules(t *testing.T) {
	const expand = "SELECT information_schema._pg_expandarray(ARRAY[7])"
	// Time is simulated, as a busy template is given five seconds.
	synctest.Test(t, func(t *testing.T) {
		c, disk := config{method: "hybrid"}, vfs.NewMem()
		db, err := c.open(disk)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := db.connectTo(t, "template0"); codeOf(err) != "55000" {
			t.Errorf("connecting to template0: %v", err)
		}
		visitor, err := db.connectTo(t, "template1")
		if err != nil {
			t.Fatal(err)
		}
		db.within(t, "postgres",
			"CREATE DATABASE a", "ERROR 55006", "CREATE DATABASE template1", "ERROR 42P04", "DROP DATABASE template0", "ERROR 42809",
			"CREATE DATABASE english TEMPLATE template0 LOCALE 'en_US.UTF-8'", "CREATE DATABASE",
			"CREATE DATABASE a TEMPLATE english LOCALE 'C'", "ERROR 22023",
			"CREATE DATABASE a TEMPLATE english", "CREATE DATABASE")
		db.within(t, "a", "SELECT 'a' < 'B'", "t", expand, "(7,1)")
		visitor.converse("CREATE DATABASE lenient LOCALE 'en_US.UTF-8'", "CREATE DATABASE",
			"CREATE TABLE everywhere AS SELECT 1", "SELECT 1", "CREATE DATABASE b LOCALE 'en_US.UTF-8'", "ERROR 22023")
		if err := db.close(); err != nil {
			t.Fatal(err)
		}

		db = c.start(t, disk)
		db.within(t, "postgres", "CREATE DATABASE b LOCALE 'POSIX'", "CREATE DATABASE",
			"ALTER DATABASE template1 IS_TEMPLATE false", "ALTER DATABASE", "DROP DATABASE template1", "DROP DATABASE",
			"CREATE DATABASE c", "ERROR 3D000", "CREATE DATABASE template1 TEMPLATE template0", "CREATE DATABASE", "CREATE DATABASE c", "CREATE DATABASE")
		db.within(t, "b", "TABLE public.everywhere", "1", expand, "(7,1)")
		db.within(t, "c", "TABLE public.everywhere", "ERROR 42P01")
	})
}

func TestPowerCutDuringACopy(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	const files = "db/data"
	for _, method := range methods {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			c := config{method: method, tiny: true, manual: true}
			prepared := vfs.NewSim(0)
			db, err := c.open(prepared)
			if err != nil {
				t.Fatal(err)
			}
			db.within(t, "template1", fillSource...)
			conn, _ := db.connectTo(t, "template1")
			rows := powerCut{probes: []string{digest("src")}}.state(conn)
			if err := db.close(); err != nil {
				t.Fatal(err)
			}
			before, _ := prepared.List(files)

			var outcomes [2]int
			for cut, done := 0, false; !done; cut++ {
				disk := prepared.Crash()
				if db, err = c.open(disk); err != nil {
					t.Fatal(err)
				}
				first := db.connect(t)
				disk.CutAfter(disk.Ops() + cut)
				_, err = first.run("CREATE DATABASE copy", "")
				done = err == nil
				disk = disk.Crash()
				_ = db.close() // the power is off

				db := c.start(t, disk)
				conn, err := db.connectTo(t, "copy")
				if after, _ := disk.List(files); err != nil {
					if outcomes[0]++; done || codeOf(err) != "3D000" || len(after) != len(before) {
						t.Fatalf("cut at %d: %v, with %d files in place of %d", cut, err, len(after), len(before))
					}
					continue
				}
				outcomes[1]++
				db.within(t, "template1", "VACUUM", "VACUUM")
				conn.converse(digest("src"), rows, throughIndex, rows, "SELECT nextval('t_id_seq')", "2")
			}
			if outcomes[0] < 10 {
				t.Errorf("the cuts prove little: %v", outcomes)
			}
		})
	}
}
