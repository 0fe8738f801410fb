package ledger_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge"
	ledger "github.com/barge/barge/examples/accessmethod"
	"github.com/barge/barge/tableam/amtest"
)

func TestConformance(t *testing.T) { amtest.Run(t, ledger.Method{}) }

// step is a statement with its answer: its rows, or else its tag or its SQLSTATE.
type step struct{ sql, want string }

const (
	// noise is 64,000 characters that are moved out of line.
	noise   = `(SELECT string_agg(md5(g::text), '' ORDER BY g) FROM generate_series(1, 2000) g)`
	summary = `SELECT count(*), sum(id), sum(price), sum(length(body)) FROM `
)

func TestSQL(t *testing.T) {
	dir := t.TempDir()
	serve(t, dir, []step{
		{`CREATE TABLE t (id int) USING ledger WITH (fillfactor = 50)`, "22023"},
		{`CREATE TABLE t (id int PRIMARY KEY, kind int, price numeric, body text) USING ledger`, "CREATE TABLE"},
		{`CREATE INDEX ON t (kind)`, "CREATE INDEX"},
		{`INSERT INTO t SELECT g, g % 100, g * 0.25, 'row ' || g FROM generate_series(1, 10000) g`, "INSERT 0 10000"},
		{`INSERT INTO t VALUES (10001, NULL, NULL, repeat('ab', 50000))`, "INSERT 0 1"},
		{`INSERT INTO t VALUES (10002, 7, 1, ` + noise + `)`, "INSERT 0 1"},
		{`INSERT INTO t VALUES (10003, 0, 0, ''), (5, 0, 0, '')`, "23505"},
		{`SELECT id, price, body FROM t WHERE id IN (5, 10003)`, "5|1.25|row 5"},
		{`SELECT count(*) FROM t WHERE kind = 7`, "101"},

		{`CREATE TABLE h USING hybrid AS SELECT * FROM t`, "SELECT 10002"},
		{`CREATE TABLE back USING ledger AS SELECT * FROM h`, "SELECT 10002"},
		{`DROP TABLE h`, "DROP TABLE"},
		{`ALTER TABLE back ADD PRIMARY KEY (id)`, "ALTER TABLE"},

		{`UPDATE t SET kind = 700, price = price + 1 WHERE kind = 7`, "UPDATE 101"},
		{`DELETE FROM t WHERE id BETWEEN 1001 AND 10000`, "DELETE 9000"},
		{`INSERT INTO t VALUES (1, 1, 1, 'new'), (2000, 1, 1, 'new') ON CONFLICT (id) DO UPDATE SET body = t.body || '!'`, "INSERT 0 2"},
		{`INSERT INTO t VALUES (2, 1, 1, 'new') ON CONFLICT DO NOTHING`, "INSERT 0 0"},
		{`BEGIN; UPDATE t SET body = 'lost'; DELETE FROM t WHERE id < 500; ROLLBACK`, "ROLLBACK"},
		{`VACUUM t`, "VACUUM"},
		{`INSERT INTO t SELECT g, 800, 0, '' FROM generate_series(3001, 4000) g`, "INSERT 0 1000"},
	})
	serve(t, dir, []step{
		{`SELECT amname FROM pg_class c JOIN pg_am a ON a.oid = c.relam WHERE relname = 't'`, "ledger"},
		{summary + `t`, "2003|4023003|125138.00|170897"},
		{summary + `back`, "10002|50025003|12501251.00|242894"},
		{`SELECT body FROM t WHERE id IN (1, 2, 1500, 2000) ORDER BY id`, "row 1!,row 2,new"},
		{`SELECT count(*) FROM t WHERE kind = 7`, "0"},
		{`SELECT count(*) FROM t WHERE kind = 700`, "11"},
		{`SELECT body = ` + noise + ` FROM t WHERE id = 10002`, "t"},
		{`SELECT body = ` + noise + ` FROM back WHERE id = 10002`, "t"},
		{`INSERT INTO t VALUES (3500, 0, 0, '')`, "23505"},
		{`VACUUM FULL t`, "VACUUM"},
		{`SELECT body = repeat('ab', 50000) FROM t WHERE id = 10001`, "t"},
	})
}

// serve opens the database, runs some steps and closes it.
func serve(t *testing.T, dir string, steps []step) {
	t.Helper()
	db, err := barge.Open(dir, barge.WithAccessMethod(ledger.Method{}))
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	}()
	conn, err := db.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range steps {
		if got, err := answer(t, conn, s.sql); got != s.want {
			t.Errorf("%s\ngives %q (error: %v), want %q", s.sql, got, err, s.want)
		}
	}
}

func answer(t *testing.T, conn *pgx.Conn, sql string) (string, error) {
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code, err
	}
	if err != nil {
		return "", err
	}
	last := results[len(results)-1]
	if len(last.Rows) == 0 {
		return last.CommandTag.String(), nil
	}
	var rows []string
	for _, row := range last.Rows {
		rows = append(rows, string(bytes.Join(row, []byte("|"))))
	}
	return strings.Join(rows, ","), nil
}
