package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A scenario measures a server in other ways than the time of one statement.
type scenario struct {
	set, name string
	// peers is set if PostgreSQL runs it too.
	peers bool
	run   func(context.Context, *server, options) ([]figure, error)
}

type figure struct {
	set, name string
	value     float64
}

// The sets of scenarios.
const (
	transactions = "transactions"
	upkeep       = "upkeep"
)

func scenarios(o options, d dataset) []scenario {
	list := []scenario{
		{transactions, "pgbench", true, pgbenchRates},
		{upkeep, "many tables", false, func(ctx context.Context, s *server, _ options) ([]figure, error) { return manyTables(ctx, s, d) }},
		{upkeep, "space", false, func(ctx context.Context, s *server, _ options) ([]figure, error) { return reclaimedSpace(ctx, s, d) }},
	}
	if o.soak {
		list = append(list, scenario{upkeep, "growth", false, steadyGrowth})
	}
	return list
}

func (s *server) exec(ctx context.Context, statements ...string) error {
	for _, sql := range statements {
		if _, err := s.query(ctx, sql); err != nil {
			return fmt.Errorf("%.80s: %w", sql, err)
		}
	}
	return nil
}

func (s *server) number(ctx context.Context, sql string) (float64, error) {
	row, err := s.query(ctx, sql)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", sql, err)
	}
	return strconv.ParseFloat(row[0], 64)
}

func (s *server) pgbench(ctx context.Context, o options, args ...string) (string, error) {
	program, err := findProgram("pgbench", o)
	if err != nil {
		return "", &missingError{"pgbench, which was not found"}
	}
	args = append(args, "-h", "127.0.0.1", "-p", s.port, "-U", "postgres", "postgres")
	out, err := exec.CommandContext(ctx, program, args...).CombinedOutput()
	if err != nil || strings.Contains(string(out), "error") {
		return "", fmt.Errorf("pgbench %s: %w\n%s", strings.Join(args, " "), cmp.Or(err, errors.New("it reports an error")), out)
	}
	return string(out), nil
}

// checkBalances verifies that TPC-B has lost no update.
func (s *server) checkBalances(ctx context.Context) error {
	sums, err := s.query(ctx, `SELECT (SELECT sum(abalance) FROM pgbench_accounts), (SELECT sum(tbalance) FROM pgbench_tellers),
		(SELECT sum(bbalance) FROM pgbench_branches), (SELECT sum(delta) FROM pgbench_history)`)
	if err == nil && len(slices.Compact(slices.Clone(sums))) != 1 {
		err = fmt.Errorf("the balances of pgbench disagree: %v", sums)
	}
	return err
}

const dropPgbench = "DROP TABLE pgbench_accounts, pgbench_tellers, pgbench_branches, pgbench_history"

var tpsLine = regexp.MustCompile(`(?m)^tps = ([\d.]+)`)

func pgbenchRates(ctx context.Context, s *server, o options) ([]figure, error) {
	if _, err := s.pgbench(ctx, o, "-i", "-q", "-s", strconv.Itoa(max(1, int(10*o.scale)))); err != nil {
		return nil, err
	}
	if err := s.exec(ctx, "CHECKPOINT"); err != nil {
		return nil, err
	}
	var figures []figure
	for _, script := range []string{"select-only", "tpcb-like", "simple-update"} {
		for _, mode := range []string{"simple", "extended", "prepared"} {
			out, err := s.pgbench(ctx, o, "-n", "-c", "8", "-j", "2", "-b", script, "-M", mode, "-T", strconv.Itoa(o.seconds))
			if err != nil {
				return nil, err
			}
			match := tpsLine.FindStringSubmatch(out)
			if match == nil {
				return nil, fmt.Errorf("no rate in the output of pgbench:\n%s", out)
			}
			tps, err := strconv.ParseFloat(match[1], 64)
			if err == nil && script == "tpcb-like" {
				err = s.checkBalances(ctx)
			}
			if err != nil {
				return nil, err
			}
			figures = append(figures, figure{transactions, script + ", " + mode + ", tps", tps})
		}
	}
	return figures, s.exec(ctx, dropPgbench)
}

// steadyGrowth watches the accounts of pgbench through six minutes of updates.
func steadyGrowth(ctx context.Context, s *server, o options) ([]figure, error) {
	if _, err := s.pgbench(ctx, o, "-i", "-q", "-s", "1"); err != nil {
		return nil, err
	}
	var sizes [2]float64
	for i := range sizes {
		_, err := s.pgbench(ctx, o, "-n", "-c", "8", "-j", "2", "-M", "prepared", "-T", "180")
		if err != nil {
			return nil, err
		}
		if sizes[i], err = s.number(ctx, "SELECT pg_total_relation_size('pgbench_accounts')"); err != nil {
			return nil, err
		}
	}
	if err := s.checkBalances(ctx); err != nil {
		return nil, err
	}
	return []figure{
		{upkeep, "Accounts and index after 3 minutes of pgbench, MB", sizes[0] / 1e6},
		{upkeep, "Growth from minute 3 to 6, %", 100 * (sizes[1]/sizes[0] - 1)},
	}, s.exec(ctx, dropPgbench)
}

func reclaimedSpace(ctx context.Context, s *server, d dataset) ([]figure, error) {
	const size = "SELECT pg_total_relation_size('t')"
	for _, sql := range load("t", orderColumns, d.orders) {
		if err := s.exec(ctx, sql.postgres); err != nil {
			return nil, err
		}
	}
	if err := s.exec(ctx, "ALTER TABLE t ADD PRIMARY KEY (id)"); err != nil {
		return nil, err
	}
	before, err := s.number(ctx, size)
	if err != nil {
		return nil, err
	}
	if err := s.exec(ctx, "DELETE FROM t WHERE score >= 0.1", "VACUUM t"); err != nil {
		return nil, err
	}
	after, err := s.number(ctx, size)
	if err != nil {
		return nil, err
	}
	return []figure{{upkeep, "Size left by VACUUM after deleting a random 90%, %", 100 * after / before}}, s.exec(ctx, "DROP TABLE t")
}

// manyTables compares small statements among few tables and among many.
func manyTables(ctx context.Context, s *server, d dataset) ([]figure, error) {
	const few, batch = 100, 1000
	if err := s.exec(ctx, "CREATE SCHEMA many", "CREATE TABLE many.small AS SELECT generate_series(1, 100) AS n"); err != nil {
		return nil, err
	}
	var vacuum, create [2]float64
	made := 0
	for i, tables := range []int{few, max(few, d.rows(100_000))} {
		for made < tables {
			var sql strings.Builder
			for end := min(made+batch, tables); made < end; made++ {
				fmt.Fprintf(&sql, "CREATE TABLE many.t%d (id int, name text);", made)
			}
			if err := s.exec(ctx, sql.String()); err != nil {
				return nil, err
			}
		}
		var err error
		if vacuum[i], err = s.medianTime(ctx, "UPDATE many.small SET n = n WHERE n % 10 = 0", "VACUUM (FREEZE) many.small"); err != nil {
			return nil, err
		}
		if create[i], err = s.medianTime(ctx, "DROP TABLE IF EXISTS many.extra", "CREATE TABLE many.extra (id int, name text)"); err != nil {
			return nil, err
		}
	}
	among := fmt.Sprintf(" among %d tables over that among %d", made, few)
	return []figure{
		{upkeep, "VACUUM of a small table, ms", vacuum[0]}, {upkeep, "VACUUM" + among, vacuum[1] / vacuum[0]},
		{upkeep, "CREATE TABLE, ms", create[0]}, {upkeep, "CREATE TABLE" + among, create[1] / create[0]},
	}, s.exec(ctx, "DROP SCHEMA many CASCADE")
}

// medianTime returns the milliseconds that a statement takes after another.
func (s *server) medianTime(ctx context.Context, before, timed string) (float64, error) {
	times := make([]float64, 501)
	if err := s.exec(ctx, "CHECKPOINT"); err != nil {
		return 0, err
	}
	for i := range times {
		if err := s.exec(ctx, before); err != nil {
			return 0, err
		}
		start := time.Now()
		if err := s.exec(ctx, timed); err != nil {
			return 0, err
		}
		times[i] = time.Since(start).Seconds() * 1000
	}
	slices.Sort(times)
	return times[len(times)/2], nil
}
