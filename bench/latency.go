package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

// latency is the set that times short queries beside bulk work.
const latency = "latency"

// compareDelays runs select-only while another session builds a table from the orders, again and
// again. Clients that wait for each answer ask least while the server is slow, so it also runs on
// a timetable, where a query's delay counts from when it was due.
func compareDelays(ctx context.Context, all []contender, d dataset, o options) error {
	for _, c := range all {
		steps := load("src", orderColumns, d.orders)
		if err := c.exec(ctx, steps[0].postgres, steps[1].postgres, "VACUUM ANALYZE", "CHECKPOINT"); err != nil {
			return err
		}
	}
	for _, pace := range []struct {
		name string
		args []string
	}{{"8 clients, without pause", nil}, {"8 clients, 1,000 a second", []string{"-R", "1000"}}} {
		err := takeTurns(all, o, latency, pace.name, func(s *server) (float64, error) {
			return s.delayBesideCTAS(ctx, o, filepath.Join(filepath.Dir(d.orders), "delays"), pace.args)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// delayBesideCTAS returns the 99th percentile, in milliseconds. pgbench's logs start with prefix.
func (s *server) delayBesideCTAS(ctx context.Context, o options, prefix string, args []string) (float64, error) {
	var done atomic.Bool
	built := make(chan error, 1)
	go func() {
		var err error
		for err == nil && !done.Load() {
			err = s.exec(ctx, "CREATE TABLE t AS "+filterAndCompute, "DROP TABLE t")
		}
		built <- err
	}()
	_, err := s.turn(ctx, o, "select-only", "prepared", 8, append([]string{"--log", "--log-prefix", prefix}, args...)...)
	done.Store(true)
	if err = errors.Join(err, <-built); err != nil {
		return 0, err
	}
	delays, err := takeDelays(prefix)
	if err != nil {
		return 0, err
	}
	slices.Sort(delays)
	return delays[len(delays)*99/100] / 1000, s.exec(ctx, "CHECKPOINT")
}

// takeDelays reads and deletes pgbench's logs, whose third field is in microseconds.
func takeDelays(prefix string) (delays []float64, _ error) {
	entries, err := os.ReadDir(filepath.Dir(prefix))
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		path := filepath.Join(filepath.Dir(prefix), e.Name())
		if !strings.HasPrefix(path, prefix+".") {
			continue
		}
		text, err := os.ReadFile(path)
		if err = errors.Join(err, os.Remove(path)); err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(text)) {
			fields := append(strings.Fields(line), "", "", "")
			delay, err := strconv.ParseFloat(fields[2], 64)
			if err != nil {
				return nil, fmt.Errorf("in the log of pgbench: %q", line)
			}
			delays = append(delays, delay)
		}
	}
	if len(delays) == 0 {
		return nil, errors.New("pgbench has logged no transaction")
	}
	return delays, nil
}
