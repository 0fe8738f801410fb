package sqltest

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/sqlgen"
	"github.com/barge/barge/internal/storage/vfs"
)

var (
	firstSeed     = flag.Uint64("seed", 1, "first seed of the comparison with PostgreSQL")
	randomQueries = flag.Int("queries", 2500, "random queries to compare with PostgreSQL")
)

const (
	timedOut      = "57014"
	internalError = "XX000"
)

// queriesPerSeed run on one schema, between changes to it.
const queriesPerSeed = 500

// TestRandomSQL runs generated statements on Barge and on PostgreSQL. Each seed is a
// subtest that can be run alone. With -artifacts, one that fails leaves a script.
func TestRandomSQL(t *testing.T) {
	address := os.Getenv("BARGE_ORACLE")
	if address == "" {
		t.Skip("BARGE_ORACLE does not name a PostgreSQL server")
	}
	configs := []config{
		{method: "hybrid", workers: 2},
		{method: "heap"},
		{method: "hybrid", tiny: true, batchRows: 7, workers: 3},
		{method: "heap", tiny: true, memory: 2 << 20, workers: 2},
		{method: "hybrid", tiny: true, memory: 2 << 20},
	}
	total := tally{failures: map[string]int{}}
	t.Run("seed", func(t *testing.T) {
		for i := range (*randomQueries + queriesPerSeed - 1) / queriesPerSeed {
			seed := *firstSeed + uint64(i)
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				ours := configs[seed%uint64(len(configs))].start(t, vfs.NewMem()).connect(t)
				c := comparison{ours: ours, theirs: connectToOracle(t, address, fmt.Sprint("random_", seed)), total: &total}
				c.run(sqlgen.New(seed))
			})
		}
	})
	t.Logf("%d queries, of which %d returned rows and %d failed in PostgreSQL; %d other statements", total.queries, total.withRows, total.failed, total.others)
	t.Logf("failures in PostgreSQL by SQLSTATE: %v", total.failures)
	if 2*total.withRows < total.queries || 10*total.failed > total.queries {
		t.Error("too few queries return rows, or too many fail")
	}
}

// connectToOracle returns a session in an empty database, which goes with the test.
func connectToOracle(t *testing.T, address, name string) client {
	connect := func(settings string) client {
		conn, err := pgconn.Connect(t.Context(), address+" timezone=UTC jit=off max_parallel_workers_per_gather=0 "+settings)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Conn().Close() })
		return client{conn, t}
	}
	admin, drop := connect(""), "DROP DATABASE IF EXISTS "+name+" (FORCE)"
	admin.must(drop)
	admin.must("CREATE DATABASE " + name + " TEMPLATE template0 LOCALE 'C' ENCODING 'UTF8'")
	t.Cleanup(func() {
		// The test's context has ended by now.
		if _, err := admin.Exec(context.Background(), drop).ReadAll(); err != nil {
			t.Error(err)
		}
	})
	return connect("dbname=" + name)
}

// tally counts what PostgreSQL answered, to show that agreement means something.
type tally struct {
	sync.Mutex
	queries, withRows, failed, others int
	failures                          map[string]int
}

func (n *tally) add(s sqlgen.Statement, o outcome) {
	n.Lock()
	defer n.Unlock()
	if o.err != nil {
		n.failures[codeOf(o.err)]++
	}
	if !s.Query {
		n.others++
		return
	}
	if n.queries++; o.err != nil {
		n.failed++
	} else if len(o.lines) > 1 {
		n.withRows++
	}
}

// outcome is as much of a statement's result as SQL determines.
type outcome struct {
	lines []string
	err   error
}

func outcomeOf(conn client, s sqlgen.Statement) outcome {
	lines, err := conn.run(s.SQL, "")
	switch {
	case err != nil && s.MayFail && slices.Contains([]string{"22", "23", "54"}, codeOf(err)[:2]):
		lines = []string{"ERROR about a value"}
	case err != nil:
		lines = []string{"ERROR " + codeOf(err)}
	case !s.Ordered:
		slices.Sort(lines[1:])
	}
	return outcome{lines, err}
}

type comparison struct {
	ours, theirs client
	total        *tally
	// script has the changes so far, and the queries that the databases disagree on.
	script []string
}

func (c *comparison) run(g *sqlgen.Generator) {
	c.limitTime("1min")
	queries := 0
	for statements := g.Setup(); queries < queriesPerSeed; statements = g.Next() {
		for _, s := range statements {
			if s.Query {
				queries++
			} else {
				c.script = append(c.script, s.SQL)
			}
			if s.BargeOnly {
				if got := outcomeOf(c.ours, s); got.err != nil {
					c.report(s, got, outcome{})
				}
				continue
			}
			want := outcomeOf(c.theirs, s)
			c.total.add(s, want)
			if got := outcomeOf(c.ours, s); !c.agree(s, got, want) {
				if c.report(s, got, want); !s.Query {
					return // the databases now differ
				}
			}
		}
	}
}

func (c *comparison) limitTime(limit string) {
	for _, conn := range []client{c.ours, c.theirs} {
		conn.must("SET statement_timeout = '" + limit + "'")
	}
}

func (c *comparison) agree(s sqlgen.Statement, got, want outcome) bool {
	if s.Query && codeOf(want.err) == internalError {
		// PostgreSQL has met a bug of its own, and has no answer. The tally shows how often.
		return codeOf(got.err) != internalError
	}
	if got.err == nil && want.err == nil && strings.HasPrefix(want.lines[0], "[") && got.lines[0] != want.lines[0] {
		// PostgreSQL's result has the type modifiers that are left once its planner has
		// folded constants. Those of a prepared statement follow from the text alone.
		if d, err := c.theirs.Prepare(c.theirs.t.Context(), "", s.SQL, nil); err == nil {
			want.lines[0] = describeFields(d.Fields)
		}
	}
	return slices.Equal(got.lines, want.lines)
}

// shrink returns a shorter query for which each database succeeds or fails as for s, and
// on which they still disagree.
func (c *comparison) shrink(s sqlgen.Statement, got, want outcome) (_ sqlgen.Statement, _, _ outcome) {
	c.limitTime("1s")
	defer c.limitTime("1min")
	trial := s
	s.SQL = sqlgen.Shrink(s.SQL, func(sql string) bool {
		trial.SQL = sql
		theirs := outcomeOf(c.theirs, trial)
		if codeOf(theirs.err) != codeOf(want.err) {
			return false
		}
		ours := outcomeOf(c.ours, trial)
		if codeOf(ours.err) != codeOf(got.err) || c.agree(trial, ours, theirs) {
			return false
		}
		got, want = ours, theirs
		return true
	})
	return s, got, want
}

func (c *comparison) report(s sqlgen.Statement, got, want outcome) {
	t := c.ours.t
	if s.Query && codeOf(got.err) != timedOut && codeOf(want.err) != timedOut {
		original := s.SQL
		s, got, want = c.shrink(s, got, want)
		c.script = append(c.script, "-- "+original+"\n"+s.SQL)
	}
	at := 0
	for at < min(len(got.lines), len(want.lines)) && got.lines[at] == want.lines[at] {
		at++
	}
	excerpt := func(o outcome) string {
		return fmt.Sprintf("(%d lines, error: %v):\n%s", len(o.lines), o.err, strings.Join(o.lines[at:min(at+3, len(o.lines))], "\n"))
	}
	path := filepath.Join(t.ArtifactDir(), "script.sql")
	t.Errorf("%s\nfrom line %d, got %s\nwant %s\nscript: %s", s.SQL, at, excerpt(got), excerpt(want), path)
	if err := os.WriteFile(path, []byte(strings.Join(c.script, ";\n")+";\n"), 0o644); err != nil {
		t.Error(err)
	}
}
