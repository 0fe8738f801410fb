// Matviews keeps a chain of two materialized views fresh: first on request, and then in
// the background. Each refresh reads only the rows that have changed.
//
//	go run ./examples/matviews
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/barge/barge"
)

const schema = `
	CREATE TABLE sales (day date, region text, amount numeric(8, 2));
	INSERT INTO sales
		SELECT date '2025-01-01' + n % 28, (ARRAY['north', 'east', 'south'])[n % 3 + 1], n % 100
		FROM generate_series(1, 10000) n;

	CREATE MATERIALIZED VIEW daily WITH (incremental = true) AS
		SELECT day, region, sum(amount) AS total FROM sales GROUP BY day, region;
	CREATE MATERIALIZED VIEW regions WITH (incremental = true) AS
		SELECT region, sum(total) AS total, max(day) AS last_day FROM daily GROUP BY region`

var steps = []struct {
	name, sql string
	// background says that the views will catch up by themselves.
	background bool
}{
	{name: "Created", sql: schema},
	{name: "After a sale", sql: `INSERT INTO sales VALUES ('2025-02-01', 'north', 500)`},
	{name: "After refresh_stale", sql: `CALL barge.refresh_stale()`},
	// An interval on the last view of a chain serves all that it reads.
	{name: "After another sale, with a refresh_interval", background: true, sql: `
		ALTER MATERIALIZED VIEW regions SET (refresh_interval = '100 ms');
		INSERT INTO sales VALUES ('2025-02-02', 'east', 250)`},
}

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) (err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	db, err := barge.Open("")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	conn, err := db.Connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)

	for _, step := range steps {
		fmt.Fprintln(out, step.name)
		_, err := conn.Exec(ctx, step.sql)
		if err == nil && step.background {
			err = awaitFresh(ctx, conn)
		}
		if err == nil {
			err = show(ctx, conn, out, `SELECT format('%-8s %-6s last refresh: %s', matviewname,
				CASE WHEN stale THEN 'stale' ELSE 'fresh' END, mode) FROM barge.matviews ORDER BY matviewname`)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
	}
	fmt.Fprintln(out, "Sales by region")
	return show(ctx, conn, out, `SELECT format('%-8s %s until %s', region, total, last_day) FROM regions ORDER BY region`)
}

func awaitFresh(ctx context.Context, conn *pgx.Conn) error {
	for ; ; time.Sleep(10 * time.Millisecond) {
		var stale bool
		if err := conn.QueryRow(ctx, `SELECT bool_or(stale) FROM barge.matviews`).Scan(&stale); err != nil || !stale {
			return err
		}
	}
}

// show prints the one column of a query.
func show(ctx context.Context, conn *pgx.Conn, out io.Writer, query string) error {
	rows, err := conn.Query(ctx, query)
	if err != nil {
		return err
	}
	var line string
	_, err = pgx.ForEachRow(rows, []any{&line}, func() error {
		_, err := fmt.Fprintln(out, " ", line)
		return err
	})
	return err
}
