package barge_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"net"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/barge/barge"
)

func Example() {
	db, err := sql.Open("barge", ":memory:")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	if _, err := db.Exec(`CREATE TABLE squares AS SELECT i, i * i AS square FROM generate_series(1, 1000) i`); err != nil {
		log.Fatal(err)
	}
	var sum int
	if err := db.QueryRow(`SELECT sum(square) FROM squares WHERE i <= $1`, 10).Scan(&sum); err != nil {
		log.Fatal(err)
	}
	fmt.Println(sum)
	// Output: 385
}

func ExampleDB_Connect() {
	ctx := context.Background()
	db, err := barge.Open("", barge.WithSetting("memory_limit", "256MB"))
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	conn, err := db.Connect(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close(ctx)

	if _, err := conn.Exec(ctx, `CREATE TABLE ports (name text, berths int)`); err != nil {
		log.Fatal(err)
	}
	csv := strings.NewReader("name,berths\nRotterdam,12\nBasel,3\n")
	tag, err := conn.PgConn().CopyFrom(ctx, csv, `COPY ports FROM STDIN (FORMAT csv, HEADER)`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tag)
	// Output: COPY 2
}

func ExampleDB_Serve() {
	db, err := barge.Open("", barge.WithSuperuser("admin", "secret"))
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go func() {
		if err := db.Serve(listener); err != nil {
			log.Print(err)
		}
	}()

	// Any PostgreSQL client can connect now.
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, "postgres://admin:secret@"+listener.Addr().String()+"/postgres?sslmode=disable")
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close(ctx)
	fmt.Println(conn.PgConn().ParameterStatus("server_version"))
	// Output: 18.0
}
