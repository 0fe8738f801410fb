package barge_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/barge/barge"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Through database/sql, in memory.
func Example() {
	db, err := sql.Open("barge", ":memory:")
	check(err)
	defer db.Close()

	_, err = db.Exec(`CREATE TABLE squares AS SELECT i, i * i AS square FROM generate_series(1, 1000) i`)
	check(err)
	var sum int
	check(db.QueryRow(`SELECT sum(square) FROM squares WHERE i <= $1`, 10).Scan(&sum))
	fmt.Println(sum)
	// Output: 385
}

// A directory keeps what has been committed.
func ExampleOpen() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)

	for range 2 {
		db, err := barge.Open(dir, barge.WithSetting("memory_limit", "256MB"))
		check(err)
		pool := sql.OpenDB(db.Connector())
		_, err = pool.Exec(`CREATE TABLE IF NOT EXISTS runs (n serial)`)
		check(err)
		var run int
		check(pool.QueryRow(`INSERT INTO runs DEFAULT VALUES RETURNING n`).Scan(&run))
		fmt.Println("run", run)
		check(errors.Join(pool.Close(), db.Close()))
	}
	// Output:
	// run 1
	// run 2
}

// Each Open is a world of its own, and CREATE DATABASE adds a database to one.
func ExampleOpen_several() {
	ctx := context.Background()
	for _, name := range []string{"north", "south"} {
		db, err := barge.Open("")
		check(err)
		defer db.Close()
		admin, err := db.Connect(ctx)
		check(err)
		_, err = admin.Exec(ctx, "CREATE DATABASE "+pgx.Identifier{name}.Sanitize())
		check(err)

		config, err := db.ConnConfig()
		check(err)
		config.Database = name
		conn, err := pgx.ConnectConfig(ctx, config)
		check(err)
		var current, all string
		check(conn.QueryRow(ctx, `SELECT current_database(), string_agg(datname, ' ' ORDER BY datname)
			FROM pg_database WHERE NOT datistemplate`).Scan(&current, &all))
		fmt.Println(current, "among", all)
	}
	// Output:
	// north among north postgres
	// south among postgres south
}

func ExampleDB_Connect() {
	ctx := context.Background()
	db, err := barge.Open("")
	check(err)
	defer db.Close()
	conn, err := db.Connect(ctx)
	check(err)

	_, err = conn.Exec(ctx, `CREATE TABLE ports (name text, berths int)`)
	check(err)
	csv := strings.NewReader("name,berths\nRotterdam,12\nBasel,3\n")
	tag, err := conn.PgConn().CopyFrom(ctx, csv, `COPY ports FROM STDIN (FORMAT csv, HEADER)`)
	check(err)
	fmt.Println(tag)
	// Output: COPY 2
}

// A context that ends cancels the statement, and the session goes on.
func ExampleDB_Connect_cancel() {
	ctx := context.Background()
	db, err := barge.Open("")
	check(err)
	defer db.Close()
	conn, err := db.Connect(ctx)
	check(err)

	brief, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
	defer cancel()
	_, err = conn.Exec(brief, `SELECT pg_sleep(3600)`)
	fmt.Println("canceled:", err != nil) // a *pgconn.PgError with the code 57014
	fmt.Println("connected:", conn.Ping(ctx) == nil)
	// Output:
	// canceled: true
	// connected: true
}

// A pool, CopyFrom and a batch, with no socket.
func ExampleDB_PoolConfig() {
	ctx := context.Background()
	db, err := barge.Open("")
	check(err)
	defer db.Close()
	config, err := db.PoolConfig()
	check(err)
	pool, err := pgxpool.NewWithConfig(ctx, config)
	check(err)
	defer pool.Close()

	_, err = pool.Exec(ctx, `CREATE TABLE ports (name text PRIMARY KEY, berths int)`)
	check(err)
	rows := [][]any{{"Rotterdam", 12}, {"Basel", 3}}
	_, err = pool.CopyFrom(ctx, pgx.Identifier{"ports"}, []string{"name", "berths"}, pgx.CopyFromRows(rows))
	check(err)

	var batch pgx.Batch
	var berths int
	batch.Queue(`UPDATE ports SET berths = berths + $1 WHERE name = $2`, 2, "Basel")
	batch.Queue(`SELECT sum(berths) FROM ports`).QueryRow(func(row pgx.Row) error { return row.Scan(&berths) })
	check(pool.SendBatch(ctx, &batch).Close())
	fmt.Println(berths)
	// Output: 17
}

func ExampleDB_Serve() {
	db, err := barge.Open("", barge.WithSuperuser("admin", "secret"))
	check(err)
	defer db.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go func() { check(db.Serve(listener)) }()

	// Any PostgreSQL client that has the password can connect now.
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, "postgres://admin:secret@"+listener.Addr().String()+"/postgres?sslmode=disable")
	check(err)
	defer conn.Close(ctx)
	fmt.Println(conn.PgConn().ParameterStatus("server_version"))
	// Output: 18.0
}

func ExampleDB_Freeze() {
	ctx := context.Background()
	db, err := barge.Open("")
	check(err)
	conn, err := db.Connect(ctx)
	check(err)
	_, err = conn.Exec(ctx, `CREATE TABLE stock AS SELECT generate_series(1, 10000) AS item`)
	check(err)
	template, err := db.Freeze()
	check(err)

	for range 2 {
		clone, err := template.Clone()
		check(err)
		conn, err := clone.Connect(ctx)
		check(err)
		tag, err := conn.Exec(ctx, `DELETE FROM stock`)
		check(errors.Join(err, clone.Close()))
		fmt.Println(tag)
	}
	// Output:
	// DELETE 10000
	// DELETE 10000
}

// sealed is the smallest of methods: it takes no option, and opens no table. The
// directory examples/accessmethod has one that stores rows.
type sealed struct{}

func (sealed) Name() string                        { return "sealed" }
func (sealed) CheckOptions([]tableam.Option) error { return nil }

func (sealed) Open(tableam.Storage) (tableam.Table, error) {
	return nil, pgerr.New(pgerr.FeatureNotSupported, "this table is sealed")
}

func ExampleWithAccessMethod() {
	db, err := barge.Open("", barge.WithAccessMethod(sealed{}))
	check(err)
	defer db.Close()
	pool := sql.OpenDB(db.Connector())
	defer pool.Close()

	_, err = pool.Exec(`CREATE TABLE vault (secret text) USING sealed`)
	check(err)
	_, err = pool.Exec(`SELECT * FROM vault`)
	fmt.Println(err)
	// Output: ERROR: this table is sealed (SQLSTATE 0A000)
}
