package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A scenario measures Barge in other ways than the time of one statement.
type scenario struct {
	set, name string
	run       func(context.Context, *server, options) ([]figure, error)
}

type figure struct {
	set, name string
	value     float64
}

// The sets of scenarios.
const (
	transactions = "transactions"
	upkeep       = "upkeep"
	matviews     = "matviews"
)

func scenarios(o options, d dataset) []scenario {
	list := []scenario{
		{files, "memory", func(ctx context.Context, _ *server, o options) ([]figure, error) { return loadMemory(ctx, d, o) }},
		{upkeep, "many tables", func(ctx context.Context, s *server, _ options) ([]figure, error) { return manyTables(ctx, s, d) }},
		{upkeep, "space", func(ctx context.Context, s *server, _ options) ([]figure, error) { return reclaimedSpace(ctx, s, d) }},
	}
	list = append(list, matviewScenarios(d)...)
	if o.soak {
		list = append(list, scenario{upkeep, "growth", steadyGrowth})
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
	times := make([]time.Duration, 501)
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
		times[i] = time.Since(start)
	}
	return middle(times), nil
}
