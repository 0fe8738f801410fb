// Pipeline loads a CSV file into an embedded database, derives a table and a
// materialized view from it, adds a second file, refreshes and prints the view.
//
//	go run ./examples/pipeline
package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/barge/barge"
)

func main() {
	if err := run(context.Background(), os.Stdout, 500_000); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, salesPerMonth int) (err error) {
	dir, err := os.MkdirTemp("", "barge-pipeline-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	db, err := barge.Open(filepath.Join(dir, "data"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	conn, err := db.Connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)

	january, february := filepath.Join(dir, "january.csv"), filepath.Join(dir, "february.csv")
	if err := errors.Join(writeSales(january, time.January, salesPerMonth), writeSales(february, time.February, salesPerMonth)); err != nil {
		return err
	}
	for _, s := range steps(january, february) {
		start := time.Now()
		if err := s.run(ctx, conn); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		fmt.Fprintf(out, "%-24s %6d ms\n", s.name, time.Since(start).Milliseconds())
	}
	return printRevenue(ctx, conn, out)
}

// step is one statement. If it is a COPY, file has its data.
type step struct{ name, sql, file string }

func steps(january, february string) []step {
	const (
		load = `COPY sales FROM STDIN (FORMAT csv, HEADER)`
		kept = `SELECT sold_at::date AS day, upper(region) AS region, quantity * price AS amount
			FROM sales WHERE NOT returned`
	)
	return []step{
		{name: "create sales", sql: `CREATE TABLE sales (
			sold_at timestamp NOT NULL, region text, quantity int, price numeric(8, 2), returned boolean)`},
		{name: "load January", sql: load, file: january},
		{name: "derive kept_sales", sql: `CREATE TABLE kept_sales AS ` + kept},
		{name: "create view revenue", sql: `CREATE MATERIALIZED VIEW revenue AS
			SELECT region, count(*) AS sales, sum(amount) AS total, max(day) AS last_day
			FROM kept_sales GROUP BY region`},
		{name: "load February", sql: load, file: february},
		{name: "extend kept_sales", sql: `INSERT INTO kept_sales ` + kept + ` AND sold_at >= '2025-02-01'`},
		{name: "refresh revenue", sql: `REFRESH MATERIALIZED VIEW revenue`},
	}
}

func (s step) run(ctx context.Context, conn *pgx.Conn) error {
	if s.file == "" {
		_, err := conn.Exec(ctx, s.sql)
		return err
	}
	f, err := os.Open(s.file)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = conn.PgConn().CopyFrom(ctx, f, s.sql)
	return err
}

func printRevenue(ctx context.Context, conn *pgx.Conn, out io.Writer) error {
	rows, err := conn.Query(ctx, `SELECT region, sales, total::text, last_day FROM revenue ORDER BY region`)
	if err != nil {
		return err
	}
	var (
		region, total string
		sales         int64
		lastDay       time.Time
	)
	fmt.Fprintf(out, "\n%-8s %8s %14s  %s\n", "region", "sales", "total", "last day")
	_, err = pgx.ForEachRow(rows, []any{&region, &sales, &total, &lastDay}, func() error {
		_, err := fmt.Fprintf(out, "%-8s %8d %14s  %s\n", region, sales, total, lastDay.Format(time.DateOnly))
		return err
	})
	return err
}

// writeSales makes up four weeks of sales, the same on every run.
func writeSales(path string, month time.Month, n int) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(uint64(month), 0))
	regions := []string{"north", "east", "south", "west"}
	start, gap := time.Date(2025, month, 1, 0, 0, 0, 0, time.UTC), 28*24*time.Hour/time.Duration(n)
	w := csv.NewWriter(f)
	err = w.Write([]string{"sold_at", "region", "quantity", "price", "returned"})
	for i := 0; i < n && err == nil; i++ {
		err = w.Write([]string{
			start.Add(gap * time.Duration(i)).Format(time.DateTime),
			regions[random.IntN(len(regions))],
			strconv.Itoa(1 + random.IntN(5)),
			fmt.Sprintf("%d.%02d", 1+random.IntN(99), random.IntN(100)),
			strconv.FormatBool(random.IntN(20) == 0),
		})
	}
	w.Flush()
	return errors.Join(w.Error(), f.Close())
}
