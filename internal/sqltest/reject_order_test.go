package sqltest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

// writeFiles spreads lines over files, each a piece of work of its own, and returns their glob.
func writeFiles(t *testing.T, lines []string, perFile int) string {
	dir := t.TempDir()
	for i := 0; i < len(lines); i += perFile {
		text := strings.Join(lines[i:min(i+perFile, len(lines))], "\n")
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("%07d", i)), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, "*")
}

// rowByRow is what becomes of rows that are inserted one at a time into the table of
// TestRejectsMatchRowByRow.
type rowByRow struct {
	a, b         map[int]bool
	kept, reject []string
}

func (m *rowByRow) insert(line string) {
	fields := strings.Split(line, ",")
	number := func(i int) int {
		n, _ := strconv.Atoi(fields[i])
		return n
	}
	var code string
	switch a, b := number(1), number(2); {
	case len(fields) != 5:
		code = "22P04"
	case fields[1] == "x":
		code = "22P02"
	case number(3) < 0:
		code = "23514"
	case number(0)%10 == 7:
		return
	case fields[1] == "":
		code = "23502"
	case number(3) == 0:
		code = "22012"
	case number(3) == 1:
		code = "23514"
	case m.a[a] || fields[2] != "" && a%2 == 0 && m.b[b/2]:
		code = "23505"
	case number(4) > 30:
		code = "23503"
	default:
		if m.a[a], m.kept = true, append(m.kept, fields[0]); fields[2] != "" && a%2 == 0 {
			m.b[b/2] = true
		}
		return
	}
	m.reject = append(m.reject, line+"|"+code)
}

func TestRejectsMatchRowByRow(t *testing.T) {
	const trigger = `CREATE FUNCTION same() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
		CREATE TRIGGER same BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION same()`
	for i, tc := range []struct {
		method, begin, more string
		rows, perFile       int
	}{
		{"hybrid", "BEGIN", "", 5000, 2200},
		{"hybrid", "BEGIN ISOLATION LEVEL SERIALIZABLE", "", 2000, 90},
		{"heap", "BEGIN ISOLATION LEVEL REPEATABLE READ", "", 2000, 250},
		{"hybrid", "BEGIN", trigger, 300, 100},
	} {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			seed := rand.Uint64()
			t.Log("seed", seed)
			r := rand.New(rand.NewPCG(seed, 0))
			c := config{method: tc.method, tiny: true, workers: 4}.start(t, vfs.NewMem()).connect(t)
			c.must(tc.begin)
			c.must(`CREATE DOMAIN plus AS int CHECK (VALUE >= 0); CREATE TABLE p (id int PRIMARY KEY); INSERT INTO p SELECT generate_series(0, 30);
				CREATE TABLE t (n int, a int PRIMARY KEY, b int, c plus CHECK (c <> 1), p int REFERENCES p, g int GENERATED ALWAYS AS (a * 0 / c) STORED);
				CREATE UNIQUE INDEX ON t ((b / 2)) WHERE a % 2 = 0; CREATE INDEX ON t (n);` + tc.more)
			model := rowByRow{a: map[int]bool{}, b: map[int]bool{}}
			for round := range 2 {
				lines := make([]string, tc.rows)
				for i := range lines {
					n := round*tc.rows + i
					a, b := strconv.Itoa(n+r.IntN(40)), strconv.Itoa(r.IntN(8*tc.rows))
					switch r.IntN(40) {
					case 0:
						a = "x"
					case 1:
						a = ""
					case 2:
						b += ",1"
					case 3, 4:
						b = ""
					case 5:
						a = strconv.Itoa(r.IntN(n + 1))
					}
					lines[i] = fmt.Sprintf("%d,%s,%s,%d,%d", n, a, b, r.IntN(60)-1, r.IntN(32))
					model.insert(lines[i])
				}
				c.must("COPY t FROM '" + writeFiles(t, lines, tc.perFile) + "' (FORMAT csv, REJECT_TABLE bad) WHERE n % 10 <> 7")
				if round == 0 {
					c.must("COMMIT")
				}
			}
			c.expect("SELECT n FROM t ORDER BY n", strings.Join(model.kept, "\n"))
			c.expect("SELECT raw, sqlstate FROM bad", strings.Join(model.reject, "\n"))
			c.expect(fmt.Sprintf("SELECT count(*) FROM bad WHERE right(file, 7)::int + line - 1 <> split_part(raw, ',', 1)::int %% %d", tc.rows), "0")
		})
	}
}

func TestDefaultsAreDrawnInInputOrder(t *testing.T) {
	c := config{method: "hybrid", tiny: true, workers: 4}.start(t, vfs.NewMem()).connect(t)
	lines := make([]string, 3000)
	for i := range lines {
		if lines[i] = fmt.Sprintf("%d,0", i); i%7 == 0 && i/200%3 != 1 || i/200 == 5 {
			lines[i] = fmt.Sprintf("%d,D", i)
		}
	}
	c.must("CREATE TABLE t (n int, s serial)")
	c.must("COPY t FROM '" + writeFiles(t, lines, 100) + "' (FORMAT csv, DEFAULT 'D')")
	c.expect("SELECT count(*), bool_and(s = place) FROM (SELECT s, rank() OVER (ORDER BY n) AS place FROM t WHERE s > 0)",
		fmt.Sprint(strings.Count(strings.Join(lines, ""), "D"), "|t"))
}

func TestRejectsWaitForRivals(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		load := "COPY t FROM '" + writeFiles(t, []string{"1", "5", "6"}, 3) + "' (REJECT_TABLE bad)"
		rival, loader, late, upserter := db.connect(t), db.connect(t), db.connect(t), db.connect(t)
		rival.must("CREATE TABLE t (a int PRIMARY KEY); CREATE TABLE bad (raw text)")
		for _, tc := range []struct{ level, end, outcome, want string }{
			{"READ COMMITTED", "COMMIT", succeeded, "5\n6"},
			{"READ COMMITTED", "ROLLBACK", succeeded, "6"},
			{"REPEATABLE READ", "COMMIT", succeeded, "5\n6"},
			{"SERIALIZABLE", "COMMIT", "40001", ""},
		} {
			rival.must("DELETE FROM t; DELETE FROM bad")
			rival.must("BEGIN; INSERT INTO t VALUES (5)")
			loader.must("SET default_transaction_isolation = '" + tc.level + "'")
			loaded := db.blocked(loader, load)
			// The load has reserved 1, which no index has yet, and has not come to 6.
			late.must("INSERT INTO t VALUES (6)")
			inserted := db.blocked(late, "INSERT INTO t VALUES (1)")
			upserted := db.blocked(upserter, "INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING")
			rival.must(tc.end)
			if got := loaded(); got != tc.outcome {
				t.Errorf("%v: the load gave %s", tc, got)
			}
			if insert, upsert := inserted(), upserted(); tc.outcome == succeeded && insert != "23505" || upsert != succeeded {
				t.Errorf("%v: the later inserts gave %s and %s", tc, insert, upsert)
			}
			if tc.outcome == succeeded {
				rival.expect("TABLE bad", tc.want)
			}
		}

		rival.must("DELETE FROM t")
		rival.must("BEGIN; INSERT INTO t VALUES (5)")
		loaded := db.blocked(loader, load)
		rival.expectError("INSERT INTO t VALUES (1)", "40P01")
		rival.must("ROLLBACK")
		if got := loaded(); got != succeeded {
			t.Errorf("after the deadlock the load gave %s", got)
		}
	})
}

func TestConcurrentLoadsShareKeys(t *testing.T) {
	db := config{method: "hybrid", tiny: true, workers: 3}.start(t, vfs.NewMem())
	c := db.connect(t)
	c.must("CREATE TABLE t (a int PRIMARY KEY); CREATE TABLE bad (raw text)")
	var loads sync.WaitGroup
	for step := 1; step <= 3; step++ {
		lines := make([]string, 1500)
		for i := range lines {
			lines[i] = strconv.Itoa(i * step)
		}
		loader, load := db.connect(t), "COPY t FROM '"+writeFiles(t, lines, 200)+"' (REJECT_TABLE bad)"
		loads.Go(func() {
			if _, err := loader.run(load, ""); err != nil {
				t.Error(err)
			}
		})
	}
	loads.Wait()
	c.expect("SELECT count(*) + (SELECT count(*) FROM bad), count(*) - count(DISTINCT a) FROM t", "4500|0")
	c.expect("SELECT count(*) FROM bad WHERE raw::int NOT IN (TABLE t)", "0")
}

func TestDuplicateNamesItsFileAndLine(t *testing.T) {
	lines := make([]string, 3000)
	for i := range lines {
		lines[i] = strconv.Itoa(i)
	}
	lines[1234] = "5"
	glob := writeFiles(t, lines, 1000)
	want := `COPY t, file "` + filepath.Join(filepath.Dir(glob), "0001000") + `", line 235`
	for _, method := range methods {
		for _, end := range []string{"", "COMMIT"} {
			c := config{method: method, tiny: true}.start(t, vfs.NewMem()).connect(t)
			c.must("BEGIN; CREATE TABLE t (a int PRIMARY KEY);" + end)
			if got, _ := c.output(testCase{sql: "COPY t FROM '" + glob + "'"}); !slices.Equal(got, []string{"ERROR 23505", want}) {
				t.Errorf("%s %s: got %q, want %s", method, end, got, want)
			}
		}
	}
}

func TestTwoLoadsCreateOneRejectTable(t *testing.T) {
	db := config{method: "hybrid"}.start(t, vfs.NewMem())
	first, second := db.connect(t), db.connect(t)
	load := "COPY t FROM '" + writeFiles(t, []string{"x"}, 1) + "' (REJECT_TABLE bad)"
	first.must("CREATE TABLE t (a int)")
	first.must("BEGIN;" + load)
	loaded := db.blocked(second, load)
	first.must("COMMIT")
	if got := loaded(); got != succeeded {
		t.Errorf("the second load gave %s", got)
	}
	first.expect("SELECT raw FROM bad", "x\nx")
}

// A piece may have more duplicates than a worker keeps, among rows that it has found bad earlier.
func TestManyDuplicatesAreReportedInOrder(t *testing.T) {
	lines := slices.Repeat([]string{"1," + strings.Repeat(" ", 80)}, 2*75000)
	for i := range lines {
		if i < len(lines)/2 {
			lines[i] = "0,"
		} else if i%100 == 0 {
			lines[i] = "x,"
		}
	}
	c := config{method: "hybrid", workers: 2}.start(t, vfs.NewMem()).connect(t)
	c.must("CREATE TABLE t (a int PRIMARY KEY, b text); CREATE TABLE bad (line int, n serial)")
	c.must("COPY t FROM '" + writeFiles(t, lines, len(lines)/2) + "' (FORMAT csv, REJECT_TABLE bad) WHERE a > 0")
	c.expect("SELECT count(*), count(*) FILTER (WHERE line <> n + (n > 1)::int) FROM bad", "74999|0")
}
