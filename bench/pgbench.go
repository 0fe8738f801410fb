package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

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

// A contender is a server that takes turns with the others, so that the machine's drift
// falls on all.
type contender struct {
	*server
	results *systemResults
}

// compareTransactions runs pgbench on Barge and PostgreSQL, for its rates, its delays or both.
func (r *report) compareTransactions(ctx context.Context, d dataset, o options, rates, delays bool) (err error) {
	var all []contender
	for i, system := range r.systems {
		if system.name != bargeHybrid && system.name != postgresql {
			continue
		}
		dir := filepath.Join(filepath.Dir(d.orders), system.name)
		started, startErr := startSystem(ctx, system.name, dir, o)
		if startErr != nil {
			return startErr
		}
		s := started.(*server)
		defer func() { err = errors.Join(err, s.stop(), os.RemoveAll(dir)) }()
		all = append(all, contender{s, &r.systems[i]})
		if _, err := s.pgbench(ctx, o, "-i", "-q", "-s", strconv.Itoa(max(1, int(10*o.scale)))); err != nil {
			return err
		}
		if err := s.exec(ctx, "CHECKPOINT"); err != nil {
			return err
		}
	}
	if rates {
		err = compareRates(ctx, all, o)
	}
	if delays && err == nil {
		err = compareDelays(ctx, all, d, o)
	}
	return err
}

// takeTurns gives each contender the median of a measurement as a figure.
func takeTurns(all []contender, o options, set, name string, measure func(*server) (float64, error)) error {
	values := make([][]float64, len(all))
	for turn := range o.turns * len(all) {
		i := turn % len(all)
		value, err := measure(all[i].server)
		if err != nil {
			return err
		}
		values[i] = append(values[i], value)
	}
	for i, c := range all {
		c.results.figures = append(c.results.figures, figure{set, name, medianOf(values[i])})
	}
	return nil
}

func compareRates(ctx context.Context, all []contender, o options) error {
	for _, script := range []string{"select-only", "tpcb-like"} {
		for _, mode := range []string{"simple", "prepared"} {
			for _, clients := range []int{1, 8, 64} {
				name := fmt.Sprintf("%s, %s, %s", script, mode, counted(clients, "client"))
				err := takeTurns(all, o, transactions, name, func(s *server) (float64, error) { return s.rate(ctx, o, script, mode, clients) })
				if err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// turn runs a built-in script for one turn.
func (s *server) turn(ctx context.Context, o options, script, mode string, clients int, more ...string) (string, error) {
	length := []string{"-T", strconv.Itoa(o.seconds)}
	if o.transactions > 0 {
		length = []string{"-t", strconv.Itoa(o.transactions)}
	}
	return s.pgbench(ctx, o, slices.Concat([]string{"-n", "-c", strconv.Itoa(clients), "-j", "2", "-b", script, "-M", mode}, length, more)...)
}

func (s *server) rate(ctx context.Context, o options, script, mode string, clients int) (float64, error) {
	out, err := s.turn(ctx, o, script, mode, clients)
	if err == nil && script == "tpcb-like" {
		err = s.checkBalances(ctx)
	}
	if err != nil {
		return 0, err
	}
	match := tpsLine.FindStringSubmatch(out)
	if match == nil {
		return 0, fmt.Errorf("no rate in the output of pgbench:\n%s", out)
	}
	return strconv.ParseFloat(match[1], 64)
}
