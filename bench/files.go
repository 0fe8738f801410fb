package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// files is the set that moves the realistic table in and out of files.
const files = "files"

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func fileSet(d dataset) []workload {
	const check = "SELECT " + everyColumn + " FROM t"
	create, fromCSV := load("t", orderColumns, d.orders)[:1], load("t", orderColumns, d.orders)[1]
	source := &fixture{load("src", orderColumns, d.orders), dropSource}
	export := func(name, format string) workload {
		file := literal(filepath.Join(d.exports, "orders"))
		return workload{
			files, name, source, nil, dropTable, sql("COPY src TO %s (FORMAT %s)", file, format),
			fmt.Sprintf("%s; COPY t FROM %s (FORMAT %s); %s", create[0].postgres, file, format, check),
		}
	}
	toParquet := export("Export to Parquet", "parquet")
	toParquet.timed = toParquet.timed.notInPostgres()
	viaPsql := statement{duck: fromCSV.postgres, client: func(ctx context.Context, s *server, o options) error {
		return s.psql(ctx, o, `\copy t FROM `+literal(d.orders)+" (FORMAT csv, HEADER)")
	}}
	imported := statement{duck: "CREATE TABLE t AS FROM " + literal(d.orders), client: func(ctx context.Context, s *server, _ options) error {
		return runProgram(ctx, s.cmd.Path, "import", "--url", s.address(), "--table", "t", d.orders)
	}}
	return []workload{
		{files, `Load CSV by psql's \copy`, nil, create, dropTable, viaPsql, check},
		{
			files, "Load CSV, inferring the table", nil, nil, dropTable, imported.notInPostgres(),
			"SELECT count(*), sum(customer_id * (id % 7)), max(created_at), max(ship_date), max(token), sum(length(note) * (id % 13)) FROM t",
		},
		{files, "Load Parquet", nil, create, dropTable, sql("COPY t FROM %s (FORMAT parquet)", literal(d.parquet)).notInPostgres(), check},
		export("Export to CSV", "csv"), toParquet,
	}
}

// generateParquet has DuckDB write the orders, so that Barge loads a file that is not its
// own, unless DuckDB is missing.
func (d dataset) generateParquet(ctx context.Context, dir string, o options) error {
	steps := load("t", orderColumns, d.orders)
	script := fmt.Sprintf("%s; %s; COPY t TO %s (FORMAT parquet)", steps[0].postgres, steps[1].postgres, literal(d.parquet))
	if program, err := findProgram("duckdb", o); err == nil {
		return runProgram(ctx, program, "-init", os.DevNull, "-bail", "-c", script)
	}
	program, err := build(ctx, dir, "cmd/barge", "")
	if err != nil {
		return err
	}
	return runProgram(ctx, program, "sql", "-c", script)
}

// clearExports leaves an empty directory in which any system may write.
func (d dataset) clearExports() error {
	return errors.Join(os.RemoveAll(d.exports), os.Mkdir(d.exports, 0o700), os.Chmod(d.exports, 0o777))
}

func runProgram(ctx context.Context, program string, args ...string) error {
	if out, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, out)
	}
	return nil
}

func (s *server) psql(ctx context.Context, o options, command string) error {
	program, err := findProgram("psql", o)
	if err != nil {
		return &missingError{"psql, which was not found"}
	}
	return runProgram(ctx, program, "-X", "-d", s.address(), "-c", command)
}

// loadMemory compares the peak memory of loading the orders, and ten times as many,
// each into a server that has done nothing else.
func loadMemory(ctx context.Context, d dataset, o options) (_ []figure, err error) {
	const times = 10
	large := d.orders + ".large"
	defer os.Remove(large)
	if err := repeatRows(d.orders, large, times); err != nil {
		return nil, err
	}
	var peaks [2]float64
	for i, file := range []string{d.orders, large} {
		dir := filepath.Join(filepath.Dir(file), "memory")
		s, err := startBarge(ctx, dir, o)
		if err != nil {
			return nil, err
		}
		steps := load("t", orderColumns, file)
		err = s.exec(ctx, steps[0].postgres, steps[1].postgres, "CHECKPOINT")
		peaks[i] = float64(peakMemory(s.pid())) / 1e6
		if err = errors.Join(err, s.stop(), os.RemoveAll(dir)); err != nil {
			return nil, err
		}
	}
	return []figure{
		{files, "Peak memory loading the CSV file, MB", peaks[0]},
		{files, "Peak at ten times the size, over that", peaks[1] / peaks[0]},
	}, nil
}

// repeatRows writes a CSV file's header once, and its rows several times.
func repeatRows(from, to string, times int) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	for i := 0; i < times && err == nil; i++ {
		if _, err = io.Copy(out, in); err == nil {
			_, err = in.Seek(int64(len(orderHeader)+1), io.SeekStart)
		}
	}
	return errors.Join(err, out.Sync(), out.Close())
}
