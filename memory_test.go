package barge_test

import (
	"bytes"
	"fmt"
	"runtime"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/barge/barge"
)

// liveHeap leaves out what only a sync.Pool holds, which takes two collections to go.
func liveHeap() int64 {
	runtime.GC()
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestSessionsLetGoOfFinishedWork(t *testing.T) {
	if testing.Short() {
		t.Skip("collects garbage many times")
	}
	db, err := barge.Open("", barge.WithSetting("autovacuum", "off"))
	must(t, err)
	defer db.Close()
	connect := func() *pgx.Conn {
		conn, err := db.Connect(t.Context())
		must(t, err)
		return conn
	}
	run := func(conn *pgx.Conn, sql string) {
		_, err := conn.Exec(t.Context(), sql)
		must(t, err)
	}
	large := bytes.Repeat([]byte("x"), 2<<20)
	// Exec would keep a copy of the parameter on the client's side.
	runLarge := func(conn *pgx.Conn, sql string) {
		must(t, conn.PgConn().ExecParams(t.Context(), sql, [][]byte{large}, nil, nil, nil).Read().Err)
	}
	run(connect(), `CREATE TABLE fired (id int, note text);
		CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.note := NEW.id + 1; RETURN NEW; END';
		CREATE TRIGGER fill BEFORE INSERT ON fired FOR EACH ROW EXECUTE FUNCTION fill();
		CREATE FUNCTION next(i int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN i + 1; END'`)
	// A large message also fills the buffer of the connection's pipe, which stays.
	const little, pipe = 80 << 10, 1 << 20
	for _, test := range []struct {
		name      string
		allowance int64
		work      func(*pgx.Conn)
	}{
		{"a trigger", little, func(c *pgx.Conn) { run(c, "INSERT INTO fired VALUES (1)") }},
		{"a large parameter", pipe, func(c *pgx.Conn) { runLarge(c, "SELECT length($1)") }},
		{"a function beside a parameter", pipe, func(c *pgx.Conn) { runLarge(c, "SELECT next(length($1))") }},
		{"functions that were dropped", little, func(c *pgx.Conn) {
			for i := range 4 {
				run(c, fmt.Sprintf("CREATE FUNCTION f%d() RETURNS int LANGUAGE plpgsql AS 'BEGIN /* %s */ RETURN 1; END'", i, large[:40<<10]))
				run(c, fmt.Sprintf("SELECT f%d(); DROP FUNCTION f%[1]d", i))
			}
			run(c, "SELECT next(1)")
		}},
	} {
		const sessions = 3
		test.work(connect()) // What is made once for the database does not count.
		var idle []*pgx.Conn
		for range sessions {
			idle = append(idle, connect())
		}
		before, after := liveHeap(), int64(0)
		for _, conn := range idle {
			test.work(conn)
			// Measuring each time empties the pools, or all would keep one and the same buffer.
			after = liveHeap()
		}
		if kept := (after - before) / sessions; kept > test.allowance {
			t.Errorf("after %s, an idle session keeps %d bytes", test.name, kept)
		}
		runtime.KeepAlive(idle)
	}
	runtime.KeepAlive(large)
}
