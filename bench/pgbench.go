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

// compareRates runs pgbench's scripts on Barge and PostgreSQL. They take turns, so
// that the machine's drift falls on both.
func (r *report) compareRates(ctx context.Context, scratch string, o options) (err error) {
	var servers []*server
	var results []*systemResults
	for i, system := range r.systems {
		if system.name != bargeHybrid && system.name != postgresql {
			continue
		}
		dir := filepath.Join(scratch, system.name)
		s, startErr := startSystem(ctx, system.name, dir, o)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, s.stop(), os.RemoveAll(dir)) }()
		servers, results = append(servers, s.(*server)), append(results, &r.systems[i])
		if _, err := s.(*server).pgbench(ctx, o, "-i", "-q", "-s", strconv.Itoa(max(1, int(10*o.scale)))); err != nil {
			return err
		}
		if err := s.(*server).exec(ctx, "CHECKPOINT"); err != nil {
			return err
		}
	}
	// simple-update comes last, since it unbalances the books that tpcb-like keeps.
	for _, script := range []string{"select-only", "tpcb-like", "simple-update"} {
		for _, mode := range []string{"simple", "extended", "prepared"} {
			rates := make([][]float64, len(servers))
			for turn := range o.turns * len(servers) {
				i := turn % len(servers)
				tps, err := servers[i].rate(ctx, o, script, mode)
				if err != nil {
					return err
				}
				rates[i] = append(rates[i], tps)
			}
			for i, result := range results {
				slices.Sort(rates[i])
				result.figures = append(result.figures, figure{transactions, script + ", " + mode + ", tps", rates[i][o.turns/2]})
			}
		}
	}
	return nil
}

func (s *server) rate(ctx context.Context, o options, script, mode string) (float64, error) {
	out, err := s.pgbench(ctx, o, "-n", "-c", "8", "-j", "2", "-b", script, "-M", mode, "-T", strconv.Itoa(o.seconds))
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
