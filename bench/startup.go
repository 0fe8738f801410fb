package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/barge/barge"
)

// startup is the set that measures what it takes to have a database at all.
const startup = "startup"

const templateTables = 50

// A start is one measurement of the set. It brings up its own databases.
type start struct {
	name string
	run  func(ctx context.Context, scratch string, o options) ([]figure, error)
}

var starts = []start{{"memory", newInMemory}, {"clone", cloneOfTemplate}, {"server", serverOnNewDirectory}, {"program", helloWorld}}

// median returns the milliseconds that an attempt reports, over n of them for each run.
func median(o options, n int, attempt func() (time.Duration, error)) (_ float64, err error) {
	times := make([]time.Duration, o.runs*max(1, int(float64(n)*min(o.scale, 1))))
	for i := range times {
		if times[i], err = attempt(); err != nil {
			return 0, err
		}
	}
	return middle(times), nil
}

// middle returns the median in milliseconds.
func middle(times []time.Duration) float64 { return medianOf(times).Seconds() * 1000 }

// firstAnswer times the opening of a database, a connection and a query.
func firstAnswer(ctx context.Context, open func() (*barge.DB, error), sql string, want int) (_ time.Duration, err error) {
	began := time.Now()
	db, err := open()
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	conn, err := db.Connect(ctx)
	if err != nil {
		return 0, err
	}
	var got int
	if err = conn.QueryRow(ctx, sql).Scan(&got); err == nil && got != want {
		err = fmt.Errorf("%s: got %d, want %d", sql, got, want)
	}
	return time.Since(began), err
}

func newInMemory(ctx context.Context, _ string, o options) ([]figure, error) {
	ms, err := median(o, 201, func() (time.Duration, error) {
		return firstAnswer(ctx, func() (*barge.DB, error) { return barge.Open("") }, "SELECT 6 * 7", 42)
	})
	return []figure{{startup, "New database in memory, to its first answer, ms", ms}}, err
}

func cloneOfTemplate(ctx context.Context, _ string, o options) (figures []figure, _ error) {
	for _, rows := range []int{100, max(200, int(100_000*o.scale))} {
		template, err := shopTemplate(ctx, rows)
		if err != nil {
			return nil, err
		}
		lookup := fmt.Sprintf("SELECT a.id FROM t%d a JOIN t%d b ON b.id = a.parent WHERE a.id = %d", templateTables, templateTables-1, rows)
		ms, err := median(o, 201, func() (time.Duration, error) {
			return firstAnswer(ctx, func() (*barge.DB, error) { return template.Clone() }, lookup, rows)
		})
		if err != nil {
			return nil, err
		}
		figures = append(figures, figure{startup, fmt.Sprintf("Clone of %d tables of %d rows, to its first answer, ms", templateTables, rows), ms})
	}
	return figures, nil
}

// shopTemplate has tables with a sequence, three indexes, a check and a foreign key each.
func shopTemplate(ctx context.Context, rows int) (*barge.Template, error) {
	db, err := barge.Open("")
	if err != nil {
		return nil, err
	}
	defer db.Close()
	conn, err := db.Connect(ctx)
	if err != nil {
		return nil, err
	}
	var sql strings.Builder
	sql.WriteString("CREATE TYPE state AS ENUM ('new', 'paid');")
	for i := 1; i <= templateTables; i++ {
		fmt.Fprintf(&sql, `CREATE TABLE t%[1]d (id serial PRIMARY KEY, parent int REFERENCES t%[2]d, code text NOT NULL UNIQUE,
				state state DEFAULT 'new', price numeric(10, 2) CHECK (price >= 0), created timestamptz DEFAULT now());
			CREATE INDEX ON t%[1]d (parent);
			INSERT INTO t%[1]d (parent, code, price) SELECT g, 'c' || g, g %% 1000 FROM generate_series(1, %[3]d) g;`, i, max(1, i-1), rows)
	}
	if _, err := conn.Exec(ctx, sql.String()); err != nil {
		return nil, err
	}
	return db.Freeze()
}

// serverOnNewDirectory times each server from nothing to its first connection. Barge stores
// and asks for a password, as it does by default; PostgreSQL trusts.
func serverOnNewDirectory(ctx context.Context, scratch string, o options) ([]figure, error) {
	dir := filepath.Join(scratch, "new")
	ready := func(start func() (*server, error)) (float64, error) {
		return median(o, 5, func() (time.Duration, error) {
			s, err := start()
			if err != nil {
				return 0, err
			}
			return s.startup, errors.Join(s.stop(), os.RemoveAll(dir))
		})
	}
	ours, err := ready(func() (*server, error) { return startBarge(ctx, dir, o, "--auth", "scram-sha-256") })
	figures := []figure{{startup, "Server on a new directory, ms", ours}}
	if err != nil || !slices.Contains(o.systems, postgresql) {
		return figures, err
	}
	theirs, err := ready(func() (*server, error) { return startPostgres(ctx, dir, o) })
	if err != nil {
		return figures, err
	}
	return append(figures, figure{startup, "PostgreSQL's initdb and start, ms", theirs}, figure{startup, "Times as fast as PostgreSQL", theirs / ours}), nil
}

// A footprint is what a program costs.
type footprint struct {
	megabytes, stripped, resident, lifetime float64
	// answer is the median time that the program reports, in milliseconds.
	answer float64
}

// helloWorld compares a program that uses Barge with one that does not.
func helloWorld(ctx context.Context, scratch string, o options) ([]figure, error) {
	without, err := footprintOf(ctx, scratch, "bench/testdata/hello", o)
	if err != nil {
		return nil, err
	}
	with, err := footprintOf(ctx, scratch, "bench/testdata/hellobarge", o)
	return []figure{
		{startup, "The first database of a process, to its first answer, ms", with.answer},
		{startup, "Hello world grows by, in the time to its greeting, ms", with.lifetime - without.lifetime},
		{startup, "Hello world grows by, in resident memory, MB", with.resident - without.resident},
		{startup, "Hello world grows by, on disk, MB", with.megabytes - without.megabytes},
		{startup, "Hello world grows by, on disk with -ldflags=-s, MB", with.stripped - without.stripped},
	}, err
}

func footprintOf(ctx context.Context, scratch, pkg string, o options) (f footprint, _ error) {
	var program string
	for _, link := range []struct {
		flags string
		size  *float64
	}{{"-s", &f.stripped}, {"", &f.megabytes}} {
		var err error
		if program, err = build(ctx, scratch, pkg, link.flags); err != nil {
			return f, err
		}
		info, err := os.Stat(program)
		if err != nil {
			return f, err
		}
		*link.size = float64(info.Size()) / 1e6
	}
	var lifetimes []time.Duration
	answer, err := median(o, 21, func() (time.Duration, error) {
		lifetime, answer, resident, err := greet(ctx, program)
		lifetimes, f.resident = append(lifetimes, lifetime), float64(resident)/1e6
		return answer, err
	})
	f.answer, f.lifetime = answer, middle(lifetimes)
	return f, err
}

// greet runs a program that prints hello and a time, and then waits for its input to end.
func greet(ctx context.Context, program string) (lifetime, answer time.Duration, resident int64, err error) {
	cmd := exec.CommandContext(ctx, program)
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	began := time.Now()
	if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
		return 0, 0, 0, err
	}
	_, err = fmt.Fscanf(out, "hello %d\n", &answer)
	lifetime, resident = time.Since(began), peakMemory(cmd.Process.Pid)
	return lifetime, answer, resident, errors.Join(err, in.Close(), cmd.Wait())
}
