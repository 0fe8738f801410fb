package sqltest

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/storage/vfs"
)

var rewrite = flag.Bool("rewrite", false, "write PostgreSQL's output into the corpus")

const expectedPrefix = "-->"

type script struct {
	path  string
	cases []testCase
	// session is set if statements rely on the state of their session.
	session bool
}

type testCase struct {
	line int
	// source is the case as written, with the comments before it.
	source, sql, input string
	want               []string
}

func readScript(t testing.TB, path string) script {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	s := script{path: path, session: strings.HasPrefix(string(data), "-- session")}
	lines := slices.Collect(strings.Lines(string(data)))
	for at := 0; at < len(lines); {
		// take consumes lines as long as they satisfy more.
		take := func(more func(line string) bool) string {
			start := at
			for at < len(lines) && more(lines[at]) {
				at++
			}
			return strings.Join(lines[start:at], "")
		}
		comments := take(func(line string) bool { return line == "\n" || strings.HasPrefix(line, "-- ") })
		c, ended := testCase{line: at + 1}, false
		c.sql = take(func(line string) bool {
			more := !ended || line[0] == ' '
			ended = strings.HasSuffix(line, ";\n")
			return more
		})
		c.source = comments + c.sql
		if strings.Contains(strings.ToUpper(c.sql), "FROM STDIN") {
			c.input = take(func(line string) bool { return line != "\\.\n" })
			c.source += c.input + take(func(line string) bool { return line == "\\.\n" })
		}
		for line := range strings.Lines(take(func(line string) bool { return strings.HasPrefix(line, expectedPrefix) })) {
			c.want = append(c.want, strings.TrimPrefix(line[len(expectedPrefix):len(line)-1], " "))
		}
		s.cases = append(s.cases, c)
	}
	return s
}

// answered returns the case as a script has it, with some lines as its expected output.
func (tc testCase) answered(lines []string) string {
	var out strings.Builder
	out.WriteString(tc.source)
	for _, line := range lines {
		if line != "" {
			line = " " + line
		}
		out.WriteString(expectedPrefix + line + "\n")
	}
	return out.String()
}

func forEachScript(t *testing.T, test func(*testing.T, script)) {
	paths, err := filepath.Glob("testdata/*.sql")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".sql"), func(t *testing.T) {
			t.Parallel()
			test(t, readScript(t, path))
		})
	}
}

// output runs a case. Of an error it keeps the code, and where COPY was.
func (c client) output(tc testCase) (lines []string, err error) {
	lines, err = c.run(tc.sql, tc.input)
	if err != nil {
		lines = []string{"ERROR " + codeOf(err)}
		if e, ok := errors.AsType[*pgconn.PgError](err); ok && strings.HasPrefix(e.Where, "COPY") {
			lines = append(lines, strings.Split(e.Where, "\n")...)
		}
	}
	return lines, err
}

func (c client) check(s script, tc testCase) {
	c.t.Helper()
	if got, err := c.output(tc); !slices.Equal(got, tc.want) {
		c.t.Errorf("%s:%d: %sgot (error: %v):\n%s\nwant:\n%s", s.path, tc.line, tc.sql, err, strings.Join(got, "\n"), strings.Join(tc.want, "\n"))
	}
}

func TestCorpus(t *testing.T) {
	configs := map[string]config{
		"hybrid":        {method: "hybrid", workers: 3},
		"heap":          {method: "heap", catalog: "hybrid", workers: 3},
		"serial":        {method: "hybrid"},
		"tiny-segments": {method: "hybrid", catalog: "hybrid", tiny: true, workers: 4},
		"tiny-batches":  {method: "hybrid", tiny: true, batchRows: 3, workers: 2},
		"tiny-memory":   {method: "heap", tiny: true, memory: 2 << 20, workers: 2},
	}
	if testing.Short() {
		configs = map[string]config{"tiny-segments": configs["tiny-segments"]}
	}
	for name, c := range configs {
		t.Run(name, func(t *testing.T) {
			forEachScript(t, func(t *testing.T, s script) {
				conn := c.start(t, vfs.NewMem()).connect(t)
				for _, tc := range s.cases {
					conn.check(s, tc)
				}
			})
		})
	}
}

// TestCorpusWithCrashes cuts the power after each statement that has changed
// something and left no transaction open.
func TestCorpusWithCrashes(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	for _, method := range methods {
		t.Run(method, func(t *testing.T) {
			forEachScript(t, func(t *testing.T, s script) {
				if s.session {
					t.Skip("its session would not survive")
				}
				c, disk := config{method: method, catalog: method, tiny: true, workers: 2}, vfs.NewSim(1)
				for cases := s.cases; len(cases) > 0; {
					db, err := c.open(disk)
					if err != nil {
						t.Fatal(err)
					}
					conn := db.connect(t)
					for opened := disk.Ops(); len(cases) > 0 && (disk.Ops() == opened || conn.TxStatus() != 'I'); cases = cases[1:] {
						conn.check(s, cases[0])
					}
					disk = disk.Crash()
					_ = db.close() // it fails, with no disk
				}
				c.start(t, disk)
			})
		})
	}
}

// TestOracle checks that the corpus says what PostgreSQL says.
func TestOracle(t *testing.T) {
	address := os.Getenv("BARGE_ORACLE")
	if address == "" {
		t.Skip("BARGE_ORACLE does not name a PostgreSQL server")
	}
	connect := func(t *testing.T, settings string) client {
		conn, err := pgconn.Connect(t.Context(), address+" timezone=UTC default_toast_compression=lz4 "+settings)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Conn().Close() })
		return client{conn, t}
	}
	forEachScript(t, func(t *testing.T, s script) {
		if strings.HasPrefix(filepath.Base(s.path), "barge_") {
			t.Skip("PostgreSQL lacks what it tests")
		}
		name := "corpus_" + filepath.Base(t.Name())
		admin := connect(t, "")
		admin.must("DROP DATABASE IF EXISTS " + name + " (FORCE)")
		admin.must("CREATE DATABASE " + name + " TEMPLATE template0 LOCALE 'C' ENCODING 'UTF8'")
		conn := connect(t, "dbname="+name)
		var out strings.Builder
		for _, tc := range s.cases {
			if !*rewrite {
				conn.check(s, tc)
				continue
			}
			lines, _ := conn.output(tc)
			out.WriteString(tc.answered(lines))
		}
		if *rewrite {
			if err := os.WriteFile(s.path, []byte(out.String()), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	})
}
