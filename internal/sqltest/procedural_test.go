package sqltest

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/storage/vfs"
)

func TestEndlessLoopsEndWithTheirStatement(t *testing.T) {
	c := config{method: "heap"}.start(t, vfs.NewMem()).connect(t)
	c.must("SET statement_timeout = '50ms'")
	for _, body := range []string{
		"LOOP END LOOP",
		"LOOP BEGIN LOOP END LOOP; EXCEPTION WHEN OTHERS OR query_canceled THEN END; END LOOP",
		"LOOP COMMIT; END LOOP",
	} {
		c.expectError("DO $$ BEGIN "+body+"; END $$", "57014")
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	c := config{method: "heap"}.start(t, vfs.NewMem()).connect(t)
	const depth = 5000
	c.expectError("DO $$ "+strings.Repeat("BEGIN ", depth)+strings.Repeat("END; ", depth)+"$$", "54001")
	c.expectError("DO $$ DECLARE r record := ROW(1); BEGIN LOOP r := ROW(r); END LOOP; END $$", "54001")
}

// TestTruncatedBodies cuts a body short at every byte, and leaves out each word.
func TestTruncatedBodies(t *testing.T) {
	const body = `#variable_conflict use_column <<top>> DECLARE a CONSTANT int NOT NULL := 1; b a%TYPE[]; r record; z ALIAS FOR a; n int;
		c NO SCROLL CURSOR (x int) FOR SELECT x; BEGIN b[1] := 2; FOR i IN REVERSE 2..1 BY 1 LOOP EXIT WHEN true; END LOOP;
		FOR q IN c(x := 1) LOOP END LOOP; FOR r IN EXECUTE 'SELECT 1' USING 1 LOOP END LOOP; FOREACH n SLICE 0 IN ARRAY b LOOP END LOOP;
		CASE a WHEN 1 THEN SELECT 1 INTO STRICT n; ELSE END CASE; OPEN c(1); FETCH NEXT FROM c INTO n; CLOSE c; DO 'BEGIN END';
		GET DIAGNOSTICS n = ROW_COUNT; RAISE DEBUG 'a %', 1 USING HINT = 'b'; EXCEPTION WHEN SQLSTATE '22012' THEN RETURN; END top`
	c := config{method: "heap"}.start(t, vfs.NewMem()).connect(t)
	c.must("DO $body$" + body + "$body$")
	try := func(damaged string) {
		if _, err := c.run("DO $body$"+damaged+"$body$", ""); codeOf(err) == "XX000" {
			t.Fatalf("%s: %v", damaged, err)
		}
	}
	for i := range len(body) {
		try(body[:i])
	}
	words := strings.Fields(body)
	for i := range words {
		try(strings.Join(words[:i], " ") + " " + strings.Join(words[i+1:], " "))
	}
}

func TestProcedureCommitsUnderTheExtendedProtocol(t *testing.T) {
	db := config{method: "hybrid"}.start(t, vfs.NewMem())
	c := db.connect(t)
	c.must("CREATE TABLE t (a int)")
	c.must(`CREATE PROCEDURE p(INOUT n int) LANGUAGE plpgsql AS
		'BEGIN INSERT INTO t VALUES (n); COMMIT; INSERT INTO t VALUES (-1); ROLLBACK; n := 10 / n; END'`)
	call := func(n string) *pgconn.Result {
		return c.ExecParams(t.Context(), "CALL p($1)", [][]byte{[]byte(n)}, nil, nil, nil).Read()
	}
	if r := call("2"); r.Err != nil || describeRow(r.Rows[0]) != "5" {
		t.Errorf("got %q, %v", r.Rows, r.Err)
	}
	if r := call("0"); codeOf(r.Err) != "22012" {
		t.Errorf("got %v", r.Err)
	}
	db.connect(t).expect("SELECT a FROM t ORDER BY a", "0\n2")
}

func TestFunctionsFollowOtherSessionsChanges(t *testing.T) {
	db := config{method: "hybrid"}.start(t, vfs.NewMem())
	a, b := db.connect(t), db.connect(t)
	a.must("CREATE TABLE t AS SELECT 1 AS x")
	a.must("CREATE FUNCTION f() RETURNS text LANGUAGE plpgsql AS 'DECLARE r t%ROWTYPE; BEGIN SELECT * INTO r FROM t; RETURN r; END'")
	a.expect("SELECT f()", "(1)")
	b.must("ALTER TABLE t ADD y text DEFAULT 'new', DROP x")
	a.expect("SELECT f()", "(new)")
	b.must("CREATE OR REPLACE FUNCTION f() RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN 2; END'")
	a.expect("SELECT f()", "2")
}
