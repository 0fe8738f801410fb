package sqltest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/barge/barge/internal/sqlgen"
	"github.com/barge/barge/internal/storage/vfs"
)

var (
	allViews = flag.Bool("views", false, "move a view of every query in the corpus, and of random ones, to PostgreSQL and back")
	spelling = flag.Bool("spelling", false, "also report the views that come back from Barge in other words")
)

// variedScripts have the most shapes of query for their size.
var variedScripts = []string{"extensions", "grouping_sets", "json_syntax", "records", "recursion", "windows"}

var (
	isQuery = regexp.MustCompile(`(?is)^\(*(SELECT|WITH|VALUES|TABLE)\b`)
	// unrepeatable matches the queries that have effects, or that would see the view itself.
	unrepeatable = regexp.MustCompile(`(?i);\s*\S|\bpg_[a-z]+|information_schema|nextval|setval|currval|lastval|set_config|current_setting|random|setseed`)
)

// dumpedQuery returns the text that a dump has for a view of a query, or nothing if there
// can be no such view. The session must be outside a transaction.
func (c client) dumpedQuery(query string) string {
	c.t.Helper()
	described, err := c.Prepare(c.t.Context(), "", query, nil)
	if err != nil {
		return ""
	}
	// The query's own names may repeat.
	names := make([]string, len(described.Fields))
	for i := range names {
		names[i] = fmt.Sprint("c", i)
	}
	defer c.must("ROLLBACK")
	if _, err := c.run("BEGIN; CREATE TEMP VIEW dumped ("+strings.Join(names, ", ")+") AS "+query, ""); err != nil {
		return ""
	}
	c.must("SET LOCAL search_path = ''")
	return c.must("SELECT pg_get_viewdef('dumped'::regclass)")
}

// restoredRows returns the sorted rows of a view that is restored from a dump's text.
func (c client) restoredRows(text string) ([]string, error) {
	c.t.Helper()
	defer c.must("ROLLBACK")
	path := c.must("SHOW search_path")
	if _, err := c.run("BEGIN; SET LOCAL search_path = ''; CREATE TEMP VIEW dumped AS "+text, ""); err != nil {
		return nil, err
	}
	c.must("SELECT set_config('search_path', '" + strings.ReplaceAll(path, "'", "''") + "', true)")
	return c.sortedRows("TABLE dumped")
}

func (c client) sortedRows(query string) ([]string, error) {
	lines, err := c.run(query, "")
	if err != nil {
		return nil, err
	}
	slices.Sort(lines[1:])
	return lines[1:], nil
}

// checkDumpedView takes a view of a query from one server to another, where it must have
// the rows that the query has there. It reports whether there can be such a view.
func checkDumpedView(from, to client, query string) bool {
	from.t.Helper()
	if !isQuery.MatchString(query) || unrepeatable.MatchString(query) || from.TxStatus() != 'I' || to.TxStatus() != 'I' {
		return false
	}
	text := from.dumpedQuery(query)
	if text == "" {
		return false
	}
	to.must("BEGIN READ ONLY")
	want, err := to.sortedRows(query)
	if to.must("ROLLBACK"); err != nil {
		return false
	}
	if got, err := to.restoredRows(text); err != nil || !slices.Equal(got, want) {
		from.t.Errorf("%s\nis dumped as\n%s\nwhich gives (error: %v) %.300q\nand not %.300q", query, text, err, got, want)
	}
	return true
}

// TestOracleViews moves a view of each query from Barge to PostgreSQL, and the other way.
func TestOracleViews(t *testing.T) {
	address := os.Getenv("BARGE_ORACLE")
	if address == "" {
		t.Skip("BARGE_ORACLE does not name a PostgreSQL server")
	}
	run := func(t *testing.T, cases []testCase) {
		barge := config{method: "hybrid"}.start(t, vfs.NewMem()).connect(t)
		postgres := connectToOracle(t, address, "views_"+filepath.Base(t.Name()))
		moved := 0
		for _, tc := range cases {
			if checkDumpedView(barge, postgres, tc.sql) && checkDumpedView(postgres, barge, tc.sql) {
				moved++
			}
			if *spelling && isQuery.MatchString(tc.sql) && !unrepeatable.MatchString(tc.sql) && barge.TxStatus() == 'I' && postgres.TxStatus() == 'I' {
				checkSpelling(barge, postgres, tc.sql)
			}
			// TestCorpus and TestOracle check these.
			_, _ = barge.output(tc)
			_, _ = postgres.output(tc)
		}
		if t.Logf("%d views went both ways", moved); moved == 0 && !*allViews {
			t.Error("the script has no query to make a view of")
		}
	}
	forEachScript(t, func(t *testing.T, s script) {
		if slices.ContainsFunc(s.cases, func(tc testCase) bool { return strings.HasPrefix(tc.sql, "CREATE ROLE") }) {
			t.Skip("TestOracle may be using its roles")
		}
		if !*allViews && !slices.Contains(variedScripts, filepath.Base(t.Name())) {
			t.Skip("only with -views")
		}
		run(t, s.cases)
	})
	if !*allViews {
		return
	}
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("random", seed), func(t *testing.T) {
			g := sqlgen.New(seed)
			statements := g.Setup()
			for range 150 {
				statements = append(statements, g.Next()...)
			}
			var cases []testCase
			for _, s := range statements {
				if !s.BargeOnly && !s.MayFail {
					cases = append(cases, testCase{sql: s.SQL})
				}
			}
			run(t, cases)
		})
	}
}

// checkSpelling compares PostgreSQL's dump of a view with that of a copy that came through Barge.
func checkSpelling(barge, postgres client, query string) {
	first := postgres.dumpedQuery(query)
	if first == "" {
		return
	}
	text := barge.dumpedQuery(first)
	if want := postgres.dumpedQuery(first); text != want && text != "" {
		barge.t.Errorf("SPELLING %v\n%s\n=====\n%s\nEND", postgres.dumpedQuery(text) == want, want, text)
	}
}
