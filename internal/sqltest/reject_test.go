package sqltest

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

// load runs a COPY FROM STDIN, and expects its tag or its SQLSTATE.
func (c client) load(sql, input, want string) {
	c.t.Helper()
	lines, err := c.run(sql, input)
	if got := lines[0]; err != nil && codeOf(err) != want || err == nil && got != want {
		c.t.Errorf("%s: got %q and %v, want %s", sql, got, err, want)
	}
}

// noise returns text that does not compress.
func noise(n int) string {
	r, text := rand.New(rand.NewPCG(1, 2)), make([]byte, n)
	for i := range text {
		text[i] = byte('a' + r.IntN(26))
	}
	return string(text)
}

func TestRejectTableSaysWhy(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must(`CREATE DOMAIN small AS int CHECK (VALUE < 10); CREATE TABLE p (id int PRIMARY KEY); INSERT INTO p VALUES (1);
			CREATE TABLE t (a int PRIMARY KEY CHECK (a < 100), d small, p int REFERENCES p, s text, g int GENERATED ALWAYS AS (100 / a) STORED);
			CREATE UNIQUE INDEX folded ON t (lower(s)) WHERE d > 0; INSERT INTO t VALUES (1)`)
		c.load("COPY t FROM STDIN (FORMAT csv, REJECT_TABLE bad)", strings.Join([]string{
			"2,1,1,A", "x,,,", "3,,", ",,,", "100,,,", "3,10,,", "0,,,", "1,,,", "3,1,,a", "3,,2,", "2,,2,", "3,1,," + noise(9000), "3,,,\\\xff\x00é", "3,0,1,a",
		}, "\n"), "COPY 2")
		c.expect("SELECT a FROM t", "1\n2\n3")
		c.expect("SELECT DISTINCT file, table_name FROM bad", "NULL|t")
		c.expect("SELECT line, left(raw, 20), sqlstate, column_name, regexp_replace(reason, 'size .*', '') FROM bad WHERE line <> 13", strings.Join([]string{
			`2|x,,,|22P02|a|invalid input syntax for type integer: "x"`,
			`3|3,,|22P04|NULL|missing data for column "s"`,
			`4|,,,|23502|a|null value in column "a" of relation "t" violates not-null constraint: Failing row contains (null, null, null, null, null).`,
			`5|100,,,|23514|NULL|new row for relation "t" violates check constraint "t_a_check": Failing row contains (100, null, null, null, 1).`,
			`6|3,10,,|23514|d|value for domain small violates check constraint "small_check"`,
			`7|0,,,|22012|NULL|division by zero`,
			`8|1,,,|23505|NULL|duplicate key value violates unique constraint "t_pkey": Key (a)=(1) already exists.`,
			`9|3,1,,a|23505|NULL|duplicate key value violates unique constraint "folded": Key (lower(s))=(a) already exists.`,
			`10|3,,2,|23503|NULL|insert or update on table "t" violates foreign key constraint "t_p_fkey": Key (p)=(2) is not present in table "p".`,
			`11|2,,2,|23505|NULL|duplicate key value violates unique constraint "t_pkey": Key (a)=(2) already exists.`,
			`12|3,1,,` + noise(15) + `|54000|NULL|index row `,
		}, "\n"))
		c.expect("SELECT raw, raw::bytea, reason LIKE '% (raw text is escaped)' FROM bad WHERE line = 13", `3,,,\\\377\000é|\x332c2c2c5cff00c3a9|t`)
	})
}

func TestRejectTableIsChecked(t *testing.T) {
	c := config{method: "hybrid"}.start(t, vfs.NewMem()).connect(t)
	c.must(`CREATE TABLE t (a int UNIQUE, line int); CREATE TABLE none (x int); CREATE TABLE wrong (line date); CREATE SEQUENCE q;
		CREATE TABLE strict (line int CHECK (line = 1)); CREATE SCHEMA "S"`)
	for name, code := range map[string]string{"t": "22023", "none": "42703", "wrong": "42804", "q": "42809", "no.x": "3F000", "a b": "42602", "strict": "23514"} {
		c.load("COPY t (a) FROM STDIN (REJECT_TABLE '"+name+"')", "1\nx\n", code)
	}
	c.load("COPY t (a) FROM STDIN (REJECT_TABLE gone, REJECT_LIMIT 2)", "1\nx\n1\n1\n", "22P02")
	c.expect("SELECT count(*), to_regclass('gone') FROM t", "0|NULL")
	c.load(`COPY t (a) FROM STDIN (REJECT_TABLE '"S"."B;d"')`, "1\n", "COPY 1")
	c.load(`COPY t (a) FROM STDIN (REJECT_TABLE "Mixed Case")`, "1\n", "COPY 0")
	c.expect(`SELECT (SELECT count(*) FROM "S"."B;d"), count(*) FROM "Mixed Case"`, "0|1")

	c.must(`CREATE TABLE own (id serial PRIMARY KEY, raw bytea, line int, note text);
		CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.note := (SELECT count(*) FROM t); RETURN NEW; END';
		CREATE TRIGGER note BEFORE INSERT ON own FOR EACH ROW EXECUTE FUNCTION note()`)
	c.must("BEGIN; SAVEPOINT s")
	c.load("COPY t (a) FROM STDIN (REJECT_TABLE own)", "2\n2\n", "COPY 1")
	c.must("ROLLBACK TO s")
	c.load("COPY t (a) FROM STDIN (REJECT_TABLE own)", "\xff\n2\n1\n", "COPY 1")
	c.must("COMMIT")
	c.expect("TABLE own", "2|\\xff|1|2\n3|\\x31|3|2")

	c.must(`CREATE ROLE loader; CREATE TABLE secret (a int UNIQUE CHECK (a > 0), b text DEFAULT 'hidden'); CREATE TABLE log (reason text);
		GRANT INSERT (a) ON secret TO loader; GRANT INSERT ON log TO loader; SET ROLE loader`)
	c.load("COPY secret (a) FROM STDIN (REJECT_TABLE own)", "", "42501")
	c.load("COPY secret (a) FROM STDIN (REJECT_TABLE new)", "", "42501")
	c.load("COPY secret (a) FROM STDIN (REJECT_TABLE log)", "1\n1\n0\n", "COPY 1")
	c.must("RESET ROLE")
	c.expect("TABLE log", `duplicate key value violates unique constraint "secret_a_key"`+"\n"+
		`new row for relation "secret" violates check constraint "secret_a_check": Failing row contains (a) = (0).`)
}

func TestRejectTableBesideLaterWork(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must(`CREATE TABLE t (a int PRIMARY KEY, b int UNIQUE DEFERRABLE, up int REFERENCES t); CREATE VIEW v AS SELECT a FROM t;
			CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO t VALUES (NEW.a); RETURN NEW; END';
			CREATE TRIGGER pass INSTEAD OF INSERT ON v FOR EACH ROW EXECUTE FUNCTION pass()`)
		const options = " FROM STDIN (FORMAT csv, REJECT_TABLE bad)"
		c.load("COPY t"+options, "1,1,2\n2,2,\n3,2,\n", "COPY 2")
		c.load("COPY t"+options, "4,4,9\n", "23503")
		c.load("COPY v"+options, "x\n5\n", "COPY 1")
		c.load("COPY v"+options, "5\n", "23505")
		c.must("BEGIN; SET CONSTRAINTS ALL DEFERRED")
		c.load("COPY t"+options, "6,1,\n6,6,\n", "COPY 1")
		c.expect("SELECT raw FROM bad", "3,2,\nx\n6,6,")
		c.expectError("COMMIT", "23505")

		c.must(`CREATE TABLE days (d date PRIMARY KEY); INSERT INTO days VALUES ('2026-01-01'); CREATE TABLE at (d timestamp REFERENCES days)`)
		c.load("COPY at"+options, "2026-01-01 01:00\n2026-01-01\n2026-01-01 02:00\n2026-01-02\n", "COPY 1")
	})
}

func TestSkippedRowsAreAnnounced(t *testing.T) {
	db := config{method: "hybrid"}.start(t, vfs.NewMem())
	c := listenWith(t, db.clientConfig(t))
	c.must("CREATE DOMAIN d AS int NOT NULL; CREATE TABLE t (a d CHECK (a > 0))")
	const skipping = `skipping row due to data type incompatibility at line `
	for _, tc := range []struct {
		options, input string
		want           []string
	}{
		{"ON_ERROR ignore", "1\n", nil},
		{"ON_ERROR ignore, LOG_VERBOSITY silent", "1\nx\n", nil},
		{"ON_ERROR ignore", "1\nx\n", []string{"1 row was skipped due to data type incompatibility"}},
		{"ON_ERROR ignore, LOG_VERBOSITY verbose", "\\N\nx\n1\n", []string{
			skipping + `1 for column "a": null input`, skipping + `2 for column "a": "x"`, "2 rows were skipped due to data type incompatibility",
		}},
		{"REJECT_TABLE bad, LOG_VERBOSITY verbose", "1\n0\n", []string{
			`skipping row at line 2: new row for relation "t" violates check constraint "t_a_check"`, `1 row was skipped and recorded in "bad"`,
		}},
	} {
		c.notices = nil
		c.load("COPY t FROM STDIN ("+tc.options+")", tc.input, "COPY 1")
		var got []string
		for _, n := range c.notices {
			got = append(got, n.Message)
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %q, want %q", tc.options, got, tc.want)
		}
	}
}
