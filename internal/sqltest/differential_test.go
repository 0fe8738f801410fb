package sqltest

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/sqlgen"
	"github.com/barge/barge/internal/storage/vfs"
)

var (
	firstSeed     = flag.Uint64("seed", 1, "first seed of the comparison with PostgreSQL")
	randomQueries = flag.Int("queries", 2000, "random queries to compare with PostgreSQL")
)

// queriesPerSeed run on one schema, between changes to it.
const queriesPerSeed = 500

// TestRandomSQL runs generated statements on Barge and on PostgreSQL. Each seed is a
// subtest that can be run alone.
func TestRandomSQL(t *testing.T) {
	address := os.Getenv("BARGE_ORACLE")
	if address == "" {
		t.Skip("BARGE_ORACLE does not name a PostgreSQL server")
	}
	configs := []config{
		{method: "hybrid", workers: 2}, {method: "heap"}, {method: "hybrid", tiny: true, workers: 3}, {method: "heap", tiny: true, memory: 2 << 20, workers: 2},
	}
	var queries, withRows atomic.Int64
	t.Run("seed", func(t *testing.T) {
		for i := range (*randomQueries + queriesPerSeed - 1) / queriesPerSeed {
			seed := *firstSeed + uint64(i)
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				c := comparison{ours: configs[seed%uint64(len(configs))].start(t, vfs.NewMem()).connect(t), theirs: connectToOracle(t, address, fmt.Sprint("random_", seed))}
				c.run(sqlgen.New(seed))
				queries.Add(c.queries)
				withRows.Add(c.withRows)
			})
		}
	})
	if t.Logf("%d queries, of which %d returned rows", queries.Load(), withRows.Load()); 2*withRows.Load() < queries.Load() {
		t.Error("too few queries return rows")
	}
}

// connectToOracle returns a session in an empty schema, which goes with the test.
func connectToOracle(t *testing.T, address, schema string) client {
	conn, err := pgconn.Connect(t.Context(), address+" timezone=UTC jit=off search_path="+schema)
	if err != nil {
		t.Fatal(err)
	}
	c, drop := client{conn, t}, "DROP SCHEMA IF EXISTS "+schema+" CASCADE"
	c.must(drop + "; CREATE SCHEMA " + schema)
	t.Cleanup(func() {
		// The test's context has ended by now.
		if _, err := conn.Exec(context.Background(), "ROLLBACK; "+drop).ReadAll(); err != nil {
			t.Error(err)
		}
		conn.Conn().Close()
	})
	return c
}

type comparison struct {
	ours, theirs      client
	queries, withRows int64
}

func (c *comparison) run(g *sqlgen.Generator) {
	for statements := g.Setup(); c.queries < queriesPerSeed; statements = g.Next() {
		for _, s := range statements {
			if !c.agree(s) && !s.Query {
				return // the databases now differ
			}
		}
	}
}

func (c *comparison) agree(s sqlgen.Statement) bool {
	outcome := func(conn client) ([]string, error) {
		lines, err := conn.run(s.SQL, "")
		switch {
		case err != nil && s.MayFail:
			return []string{"ERROR " + codeOf(err)[:2]}, err
		case err != nil:
			return []string{"ERROR " + codeOf(err)}, err
		case !s.Ordered:
			slices.Sort(lines[1:])
		}
		return lines, nil
	}
	got, ourErr := outcome(c.ours)
	want, theirErr := outcome(c.theirs)
	if s.Query {
		c.queries++
		c.withRows += int64(min(len(want)-1, 1))
	}
	if slices.Equal(got, want) {
		return true
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	excerpt := func(lines []string) string { return strings.Join(lines[at:min(at+3, len(lines))], "\n") }
	c.ours.t.Errorf("%s\nfrom line %d, got (%d lines, error: %v):\n%s\nwant (%d lines, error: %v):\n%s",
		s.SQL, at, len(got), ourErr, excerpt(got), len(want), theirErr, excerpt(want))
	return false
}
