package sqltest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

// A powerCut is work during which the power fails, once at each I/O operation.
type powerCut struct {
	setup []string
	// steps are each one transaction.
	steps []string
	// probes describe the state of the database.
	probes []string
	// resume, unless nil, carries on from the state that the last recovery has found.
	resume func(client)
}

const (
	loadedRows = 2000
	createSrc  = "CREATE TABLE src (n int, note text)"
	// Every 400th note is stored out of line.
	fillSrc = `INSERT INTO src SELECT g, CASE WHEN g % 400 = 0 THEN (SELECT string_agg(md5(h::text), '') FROM generate_series(1, 200) h) ELSE md5(g::text) END
		FROM generate_series(1, 2000) g`
)

func digest(table string) string {
	return "SELECT count(*), md5(string_agg(n || note, ',' ORDER BY n, note)) FROM " + table
}

var throughIndex = digest("(SELECT * FROM src ORDER BY n LIMIT 100000) s")

var powerCuts = map[string]powerCut{
	"load": {
		setup:  []string{createSrc, "INSERT INTO src VALUES (0, 'before')"},
		steps:  []string{"COPY src FROM STDIN (FORMAT csv)", "CHECKPOINT", "COPY src FROM STDIN (FORMAT csv)"},
		probes: []string{digest("src")},
	},
	"ctas": {
		setup:  []string{createSrc, fillSrc},
		steps:  []string{"CREATE TABLE t AS SELECT * FROM src", "DROP TABLE src", "CHECKPOINT"},
		probes: []string{digest("src"), digest("t")},
	},
	"database": {
		steps:  []string{"CREATE DATABASE a", "CREATE DATABASE b", "CHECKPOINT", "ALTER DATABASE b RENAME TO c", "DROP DATABASE a"},
		probes: []string{"SELECT string_agg(datname, ',' ORDER BY oid) FROM pg_database"},
	},
	"alter": {
		setup: []string{createSrc, fillSrc, "CREATE UNIQUE INDEX ON src (n)"},
		steps: []string{
			"ALTER TABLE src ADD extra text DEFAULT 'old'",
			"ALTER TABLE src ALTER n TYPE numeric USING n / 2.0, ADD id serial",
			"BEGIN; ALTER TABLE src ALTER n TYPE text; CHECKPOINT; INSERT INTO src VALUES ('undone'); ROLLBACK",
			"BEGIN; ALTER TABLE src DROP id; SAVEPOINT s; ALTER TABLE src ALTER note TYPE int USING length(note); ROLLBACK TO s;" +
				"UPDATE src SET extra = 'new' WHERE n < 9; COMMIT",
			"BEGIN; ALTER TABLE src SET ACCESS METHOD heap; ALTER TABLE src SET ACCESS METHOD hybrid; DELETE FROM src WHERE n > 900; COMMIT",
		},
		probes: []string{"SELECT count(*), md5(string_agg(s::text, ',' ORDER BY n)) FROM src s", throughIndex},
	},
	"types": {
		steps: []string{
			"CREATE TYPE mood AS ENUM ('a', 'z'); CREATE DOMAIN amount AS int; CREATE TYPE pair AS (m mood, x amount, y int)",
			"CREATE TABLE t AS SELECT ('a', g, g)::pair AS p FROM generate_series(1, 900) g; CREATE UNIQUE INDEX ON t (p)",
			"ALTER TYPE mood ADD VALUE 'b' AFTER 'a'",
			"ALTER TYPE pair ADD ATTRIBUTE z text; INSERT INTO t VALUES (('b', 1, 1, 'new'))",
			"CHECKPOINT",
			"ALTER TYPE mood RENAME VALUE 'a' TO 'c'; DROP DOMAIN amount CASCADE",
		},
		probes: []string{"SELECT enum_range(NULL::mood)", "SELECT count(*), md5(string_agg(p::text, ',')) FROM (SELECT p FROM t ORDER BY p LIMIT 100000) s"},
	},
	"refresh": {
		setup:  []string{createSrc, fillSrc, "CREATE MATERIALIZED VIEW m AS SELECT * FROM src", fillSrc, "CHECKPOINT"},
		steps:  []string{"REFRESH MATERIALIZED VIEW m", "TRUNCATE src", "REFRESH MATERIALIZED VIEW m"},
		probes: []string{digest("src"), digest("m")},
	},
	"incremental": {
		setup: []string{
			"CREATE TABLE src AS SELECT g % 10 AS n, g AS v FROM generate_series(1, 30) g;" +
				"CREATE MATERIALIZED VIEW m WITH (incremental = true) AS " + groupedSrc + "; CREATE UNIQUE INDEX ON m (n);" +
				"CREATE MATERIALIZED VIEW chained WITH (incremental = true) AS " + joinedToSrc,
		},
		steps: []string{
			"DELETE FROM src WHERE n = 5 OR v < 3; INSERT INTO src SELECT g, 0 FROM generate_series(8, 12) g",
			"REFRESH MATERIALIZED VIEW m",
			"BEGIN; REFRESH MATERIALIZED VIEW chained; CHECKPOINT; DELETE FROM src WHERE v = 13; COMMIT",
		},
		probes: []string{
			rowsOf("src"), rowsOf("m"), rowsOf("chained"),
			"SELECT string_agg(concat_ws(' ', mode, rows), ',' ORDER BY matviewname) FROM barge.matviews",
		},
		resume: resumeRefreshes,
	},
	"mixed": {
		setup: []string{createSrc, "CREATE TABLE other AS SELECT 1 AS n, 'old' AS note"},
		steps: []string{
			"BEGIN; INSERT INTO src VALUES (-1, 'small'); " + fillSrc + "; CHECKPOINT; INSERT INTO src VALUES (-2, 'small');" +
				"CREATE TABLE t AS SELECT * FROM src; INSERT INTO t VALUES (-3, 'small'); TRUNCATE other;" +
				"INSERT INTO other SELECT * FROM t WHERE n % 2 = 0; COMMIT",
			"BEGIN; " + fillSrc + "; INSERT INTO t VALUES (-4, 'undone'); DROP TABLE other; ROLLBACK",
			"INSERT INTO src VALUES (-5, 'after')",
		},
		probes: []string{digest("src"), digest("t"), digest("other")},
	},
	"update": {
		setup: []string{createSrc, fillSrc, "CREATE UNIQUE INDEX ON src (n)"},
		steps: []string{
			"UPDATE src SET note = note || '!' WHERE n % 100 = 0",
			"BEGIN; UPDATE src SET n = -n WHERE n < 600; SAVEPOINT s; DELETE FROM src; ROLLBACK TO s; DELETE FROM src WHERE n > 1900; COMMIT",
			"CHECKPOINT",
			"INSERT INTO src SELECT g, 'new' FROM generate_series(1890, 1910) g ON CONFLICT (n) DO UPDATE SET note = 'again'",
		},
		probes: []string{digest("src"), throughIndex},
	},
	"index": {
		setup: []string{createSrc, "INSERT INTO src VALUES (0, 'first')", "CREATE INDEX ON src (n)"},
		steps: []string{
			// Wide keys in no order split leaves and inner pages.
			"CREATE INDEX wide ON src ((repeat(md5(note), 20)))",
			"INSERT INTO src SELECT g, md5(g::text) FROM generate_series(1, 250) g",
			"INSERT INTO src VALUES (251, 'one more')",
			"CREATE UNIQUE INDEX built ON src (note)",
		},
		probes: []string{digest("src"), throughIndex, "SELECT to_regclass('wide'), to_regclass('built')"},
	},
	"vacuum": {
		setup: []string{createSrc, fillSrc, "CREATE INDEX ON src (n)", "BEGIN; " + fillSrc + "; ROLLBACK"},
		steps: []string{
			"DELETE FROM src WHERE n % 10 > 0 OR n % 800 = 0", "VACUUM src",
			"INSERT INTO src SELECT g, 'reused' FROM generate_series(3001, 3300) g", "UPDATE src SET note = 'changed' WHERE n < 500",
			"VACUUM (FREEZE) src", "VACUUM FULL src",
		},
		probes: []string{digest("src"), throughIndex},
	},
}

const (
	groupedSrc  = "SELECT n, min(v) AS least, count(*) FROM src GROUP BY n"
	joinedToSrc = "SELECT least, count, v FROM m JOIN src USING (n)"
)

func rowsOf(table string) string {
	return "SELECT string_agg(r::text, '' ORDER BY r::text) FROM " + table + " r"
}

// resumeRefreshes checks that the bookmarks match the contents, and that what they need
// outlasts a vacuum.
func resumeRefreshes(c client) {
	c.must("VACUUM (FREEZE) src, m")
	c.must("BEGIN; CALL barge.refresh_stale()")
	c.expect(rowsOf("m"), c.must(rowsOf("("+groupedSrc+")")))
	c.expect(rowsOf("chained"), c.must(rowsOf("("+joinedToSrc+")")))
	c.expect("SELECT count(*) FROM barge.matviews WHERE stale OR reason <> 'first refresh'", "0")
	c.must("ROLLBACK")
}

var loadedCSV = func() string {
	var csv strings.Builder
	for n := range loadedRows {
		fmt.Fprintf(&csv, "%d,\"row\n%x\"\n", n, uint64(n)*0x9e3779b97f4a7c15)
	}
	return csv.String()
}()

func (p powerCut) state(c client) string {
	var lines []string
	for _, probe := range p.probes {
		out, _ := c.output(testCase{sql: probe})
		lines = append(lines, out[len(out)-1])
	}
	return strings.Join(lines, "; ")
}

// attempt runs the work, and returns the number of steps that were acknowledged.
// It calls ready after the setup, and stepped after each step.
func (p powerCut) attempt(t *testing.T, c config, disk *vfs.Sim, ready, stepped func(client)) (acknowledged int) {
	db, err := c.open(disk)
	if err != nil {
		t.Fatal(err)
	}
	defer db.close() // it fails once the power is off
	conn := db.connect(t)
	for _, sql := range p.setup {
		conn.must(sql)
	}
	ready(conn)
	for i, sql := range p.steps {
		if _, err := conn.run(sql, loadedCSV); err != nil {
			return i
		}
		stepped(conn)
	}
	return len(p.steps)
}

func TestPowerCutAtEveryOperation(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	for name, p := range powerCuts {
		for _, method := range methods {
			t.Run(name+"/"+method, func(t *testing.T) {
				t.Parallel()
				p.run(t, config{method: method, catalog: method, tiny: true, manual: true})
			})
		}
	}
}

func (p powerCut) run(t *testing.T, c config) {
	var states []string
	record := func(conn client) { states = append(states, p.state(conn)) }
	disk, first := vfs.NewSim(0), 0
	if n := p.attempt(t, c, disk, func(conn client) { record(conn); first = disk.Ops() }, record); n != len(p.steps) {
		t.Fatalf("step %d fails with the power on", n)
	}
	operations := disk.Ops() - first
	if distinct := slices.Compact(slices.Clone(states)); len(distinct) < 3 || operations < 10 {
		t.Fatalf("the work proves little: %d operations, states %q", operations, states)
	}
	for cut := range operations + 1 {
		disk := vfs.NewSim(uint64(cut))
		acknowledged := p.attempt(t, c, disk, func(client) { disk.CutAfter(disk.Ops() + cut) }, func(client) {})
		// The step that was under way may have committed.
		allowed := states[acknowledged:min(acknowledged+2, len(states))]
		disk = disk.Crash()
		got := p.recover(t, c, disk, nil)
		if !slices.Contains(allowed, got) {
			t.Fatalf("cut at operation %d of %d, after %d steps: state is %q, want one of %q", cut, operations, acknowledged, got, allowed)
		}
		if again := p.recover(t, c, disk.Crash(), p.resume); again != got {
			t.Fatalf("cut at operation %d: state changes from %q to %q after a second crash", cut, got, again)
		}
	}
	t.Logf("%d cuts", operations+1)
}

// recover opens the database, checks it and writes to it, then cuts the power.
func (p powerCut) recover(t *testing.T, c config, disk *vfs.Sim, then func(client)) string {
	db, err := c.open(disk)
	if err != nil {
		t.Fatal(err)
	}
	defer db.close() // the power is off by then
	conn := db.connect(t)
	conn.must("CREATE TABLE IF NOT EXISTS later (n int); INSERT INTO later VALUES (1)")
	if err := db.engine.Check(t.Context()); err != nil {
		t.Fatal(err)
	}
	defer func() { disk.CutAfter(disk.Ops()) }()
	state := p.state(conn)
	if then != nil {
		then(conn)
	}
	return state
}
