package sqltest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/storage/vfs"
)

// A file in testdata/isolation has schedules, which run at each isolation level:
//
//	setup: SQL      before the first schedule, for all of them; inside one, for it
//	== name         begins a schedule
//	a: SQL          a step of connection a, which starts when the one before has
//	                ended or is waiting
//	--> outcome     at every level, or else a line for each: "--> RC: outcome"
//
// An outcome is the step's rows, tag or error, or "waits", followed by those of the
// earlier steps that have now ended. Outcomes come from PostgreSQL:
//
//	BARGE_ORACLE=... go test ./internal/sqltest -run SchedulesOnPostgres [-rewrite]
type schedule struct {
	name  string
	setup []string
	steps []*step
}

type step struct {
	// source is the step as written, with the lines before it.
	source, connection, sql string
	want                    [len(levels)]string
}

var levels = [...]struct{ label, name string }{{"RC", "read committed"}, {"RR", "repeatable read"}, {"SER", "serializable"}}

func readSchedules(t *testing.T, path string) (all []*schedule) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	common := new(schedule)
	s, source := common, ""
	for line := range strings.Lines(string(data)) {
		text := strings.TrimSpace(line)
		if outcome, ok := strings.CutPrefix(text, expectedPrefix+" "); ok {
			s.steps[len(s.steps)-1].expect(outcome)
			continue
		}
		source += line
		switch who, sql, _ := strings.Cut(text, ": "); {
		case text == "" || strings.HasPrefix(text, "-- "):
		case strings.HasPrefix(text, "== "):
			s = &schedule{name: text[3:], setup: slices.Clone(common.setup)}
			all = append(all, s)
		case who == "setup":
			s.setup = append(s.setup, sql)
		default:
			s.steps, source = append(s.steps, &step{source: source, connection: who, sql: sql}), ""
		}
	}
	return all
}

func (s *step) expect(outcome string) {
	for i, level := range levels {
		if rest, ok := strings.CutPrefix(outcome, level.label+": "); ok {
			s.want[i] = rest
			return
		}
	}
	s.want = [...]string{outcome, outcome, outcome}
}

func (s *step) String() string {
	if s.want[0] == s.want[1] && s.want[1] == s.want[2] {
		return fmt.Sprintf("%s%s %s\n", s.source, expectedPrefix, s.want[0])
	}
	text := s.source
	for i, level := range levels {
		text += fmt.Sprintf("%s %s: %s\n", expectedPrefix, level.label, s.want[i])
	}
	return text
}

// A stage is a server on which schedules run, one at a time.
type stage struct {
	connect func(*testing.T) client
	// waiting returns the number of connections that wait for another.
	waiting func() int
	// together sets up in one transaction, so that the rows are born frozen.
	together bool
}

// play returns the outcome of each step.
func (g stage) play(t *testing.T, s *schedule, level string) (outcomes []string) {
	admin := g.connect(t)
	defer admin.Close(t.Context())
	admin.must("DROP SCHEMA IF EXISTS play CASCADE; CREATE SCHEMA play; SET search_path = play")
	setup := s.setup
	if g.together && len(setup) > 0 {
		setup = []string{strings.Join(setup, "; ")}
	}
	for _, sql := range setup {
		admin.must(sql)
	}
	clients, pending := map[string]client{}, map[string]chan string{}
	for _, st := range s.steps {
		c, ok := clients[st.connection]
		if !ok {
			c = g.connect(t)
			c.must(fmt.Sprintf("SET search_path = play; SET enable_seqscan = off; SET default_transaction_isolation = '%s'", level))
			clients[st.connection] = c
		}
		if pending[st.connection] != nil {
			t.Fatalf("%s, %s: %s is still waiting at %q, after %q", s.name, level, st.connection, st.sql, outcomes)
		}
		done := make(chan string, 1)
		pending[st.connection] = done
		go func() { done <- c.outcome(st.sql) }()
		outcomes = append(outcomes, g.settle(pending, st.connection))
	}
	if len(pending) > 0 {
		t.Fatalf("%s, %s: a step never ends, after %q", s.name, level, outcomes)
	}
	for _, c := range clients {
		c.must("ROLLBACK; SELECT pg_advisory_unlock_all()")
		c.Close(t.Context())
	}
	return outcomes
}

// outcome returns the rows or the tag of the last statement, or the error.
func (c client) outcome(sql string) string {
	results, err := c.Exec(c.t.Context(), sql).ReadAll()
	if err != nil {
		return "ERROR " + codeOf(err)
	}
	last := results[len(results)-1]
	if len(last.Rows) == 0 {
		return last.CommandTag.String()
	}
	rows := make([]string, len(last.Rows))
	for i, row := range last.Rows {
		rows[i] = "(" + describeRow(row) + ")"
	}
	return strings.Join(rows, " ")
}

// settle waits until each pending step has ended or is waiting.
func (g stage) settle(pending map[string]chan string, latest string) string {
	ended := map[string]string{latest: "waits"}
	for len(pending) > 0 && g.waiting() != len(pending) {
		for connection, done := range pending {
			if len(done) > 0 {
				ended[connection] = <-done
				delete(pending, connection)
			}
		}
		runtime.Gosched()
	}
	outcome := ended[latest]
	for _, connection := range slices.Sorted(maps.Keys(ended)) {
		if connection != latest {
			outcome += "; " + connection + " gets " + ended[connection]
		}
	}
	return outcome
}

func (g stage) check(t *testing.T, s *schedule) {
	for i, level := range levels {
		for n, got := range g.play(t, s, level.name) {
			if st := s.steps[n]; got != st.want[i] {
				t.Errorf("%s, %s, step %d\n%s: %s\n got %s\nwant %s", s.name, level.name, n+1, st.connection, st.sql, got, st.want[i])
				break
			}
		}
	}
}

func forEachScheduleFile(t *testing.T, test func(t *testing.T, path string)) {
	paths, err := filepath.Glob("testdata/isolation/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no schedules: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			t.Parallel()
			test(t, path)
		})
	}
}

func TestSchedules(t *testing.T) {
	ways := map[string]struct {
		config
		together bool
	}{
		"heap":            {config{method: "heap", workers: 2, manual: true}, false},
		"heap-frozen":     {config{method: "heap", manual: true}, true},
		"hybrid":          {config{method: "hybrid", workers: 2, manual: true}, false},
		"segments":        {config{method: "hybrid", tiny: true, workers: 2, manual: true}, false},
		"segments-frozen": {config{method: "hybrid", tiny: true, manual: true}, true},
	}
	for name, way := range ways {
		t.Run(name, func(t *testing.T) {
			forEachScheduleFile(t, func(t *testing.T, path string) {
				db := way.start(t, vfs.NewMem())
				for _, s := range readSchedules(t, path) {
					stage{db.connect, db.engine.LockWaiters, way.together}.check(t, s)
					if err := db.engine.Check(t.Context()); err != nil {
						t.Fatalf("%s: %v", s.name, err)
					}
				}
			})
		})
	}
}

// TestSchedulesOnPostgres checks that the outcomes are PostgreSQL's.
func TestSchedulesOnPostgres(t *testing.T) {
	if os.Getenv("BARGE_ORACLE") == "" {
		t.Skip("BARGE_ORACLE does not name a PostgreSQL server")
	}
	forEachScheduleFile(t, func(t *testing.T, path string) {
		g, text := postgresStage(t), ""
		for _, s := range readSchedules(t, path) {
			if !*rewrite {
				g.check(t, s)
				continue
			}
			for i, level := range levels {
				for n, outcome := range g.play(t, s, level.name) {
					s.steps[n].want[i] = outcome
				}
			}
			for _, st := range s.steps {
				text += st.String()
			}
		}
		if *rewrite {
			if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func postgresStage(t *testing.T) stage {
	connect := func(t *testing.T, settings string) client {
		conn, err := pgconn.Connect(t.Context(), os.Getenv("BARGE_ORACLE")+" deadlock_timeout=5ms synchronous_commit=off "+settings)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Conn().Close() })
		return client{conn, t}
	}
	name := "schedules_" + filepath.Base(t.Name())
	admin := connect(t, "")
	admin.must("DROP DATABASE IF EXISTS " + name + " (FORCE)")
	admin.must("CREATE DATABASE " + name + " TEMPLATE template0 LOCALE 'C' ENCODING 'UTF8'")
	blocked := func() string {
		return admin.must(`SELECT coalesce(string_agg(pid || ':' || others::text, ' ' ORDER BY pid), '')
			FROM pg_stat_activity, array_cat(pg_blocking_pids(pid), pg_safe_snapshot_blocking_pids(pid)) others
			WHERE datname = '` + name + `' AND others <> '{}'`)
	}
	return stage{
		connect: func(t *testing.T) client { return connect(t, "dbname="+name) },
		// A wait counts once it has outlasted PostgreSQL's search for a deadlock.
		waiting: func() int {
			before := blocked()
			if before == "" || admin.must("SELECT pg_sleep(0.04)") != "" || blocked() != before {
				return 0
			}
			return len(strings.Fields(before))
		},
	}
}
