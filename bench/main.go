// Command bench times Barge beside tuned PostgreSQL 18 and DuckDB, and checks
// that their answers agree. docs/performance.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

type options struct {
	scale   float64
	runs    int
	only    *regexp.Regexp
	systems []string
	// peers is a directory with the peers' programs, searched before PATH.
	peers string
	// dir is where the scratch directory is made.
	dir     string
	profile string
	// Each script of pgbench runs for turns times seconds on each server.
	turns, seconds int
	// transactions, unless zero, ends a turn after so many for each client instead.
	transactions  int
	soak, tenfold bool
	// chart is where the realistic set is drawn.
	chart string
}

func main() {
	o := options{only: regexp.MustCompile("")}
	flag.Float64Var(&o.scale, "scale", 1, "multiply every row count by this")
	flag.IntVar(&o.runs, "runs", 1, "time each workload this often, and report the median")
	flag.IntVar(&o.seconds, "seconds", 3, "the length of each turn of pgbench")
	flag.IntVar(&o.turns, "turns", 3, "run each script of pgbench this often, and report the median")
	flag.BoolVar(&o.soak, "soak", false, "also watch a table's size through six minutes of pgbench")
	flag.BoolVar(&o.tenfold, "tenfold", false, "also run Barge on ten times the rows, which needs 20 GB of disk")
	flag.StringVar(&o.chart, "chart", "", "draw the realistic set in this SVG `file`")
	flag.StringVar(&o.peers, "peers", os.Getenv("BARGE_PEERS"), "`directory` with postgres, initdb and duckdb (default $BARGE_PEERS, then PATH)")
	flag.StringVar(&o.dir, "dir", "", "`directory` on the disk to measure (default: the temporary directory)")
	flag.StringVar(&o.profile, "cpuprofile", "", "write the CPU profile of the last Barge server to this `file`")
	flag.Func("only", "run the workloads whose set/name matches this `regexp`", func(s string) (err error) {
		o.only, err = regexp.Compile(s)
		return err
	})
	systems := flag.String("systems", strings.Join(systemNames, ","), "the systems to run")
	flag.Parse()
	o.systems = strings.Split(*systems, ",")

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	if o.scale <= 0 || o.runs < 1 || o.seconds < 1 || o.turns < 1 {
		return errors.New("-scale, -runs, -turns and -seconds must be positive")
	}
	for _, name := range o.systems {
		if !slices.Contains(systemNames, name) {
			return fmt.Errorf("unknown system %q: choose from %s", name, strings.Join(systemNames, ", "))
		}
	}
	dir, err := os.MkdirTemp(o.dir, "barge-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	// PostgreSQL may run as another user, and must reach the data.
	if err := os.Chmod(dir, 0o755); err != nil {
		return err
	}
	data := newDataset(dir, o.scale)
	list := o.chosen(workloads(data))
	others := slices.DeleteFunc(scenarios(o, data), func(s scenario) bool { return !o.only.MatchString(s.set + "/" + s.name) })
	rates, delays := o.only.MatchString(transactions+"/pgbench"), o.only.MatchString(latency+"/beside a CTAS")
	chosenStarts := slices.DeleteFunc(slices.Clone(starts), func(s start) bool {
		return !o.only.MatchString(startup+"/"+s.name) || !slices.Contains(o.systems, bargeHybrid)
	})
	if len(list)+len(others)+len(chosenStarts) == 0 && !rates && !delays {
		return fmt.Errorf("no workload matches %q", o.only)
	}
	needsOrders := delays || slices.ContainsFunc(others, func(s scenario) bool { return s.name == "space" || s.set == files })
	if err := data.generateFor(ctx, o, list, needsOrders); err != nil {
		return err
	}

	r := report{workloads: list}
	// These come first, while the disk has nothing else to write.
	for _, s := range chosenStarts {
		figures, err := s.run(ctx, dir, o)
		if err = unlessMissing(err); err != nil {
			return fmt.Errorf("%s/%s: %w", startup, s.name, err)
		}
		r.starts = append(r.starts, figures...)
	}
	for _, name := range o.systems {
		if err := data.clearExports(); err != nil {
			return err
		}
		results, err := runSystem(ctx, name, dir, o, list, others)
		if err == nil {
			r.systems = append(r.systems, results)
		} else if err = unlessMissing(err); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if rates || delays {
		if err := unlessMissing(r.compareTransactions(ctx, data, o, rates, delays)); err != nil {
			return err
		}
	}
	if o.tenfold && slices.Contains(o.systems, bargeHybrid) {
		if r.tenfold, err = runTenfold(ctx, filepath.Join(dir, "tenfold"), o); err != nil {
			return fmt.Errorf("at ten times the size: %w", err)
		}
	}
	r.print(os.Stdout, o)
	if err := r.agreement(); err != nil || o.chart == "" {
		return err
	}
	return r.drawChart(o.chart)
}

func (o options) chosen(all []workload) []workload {
	return slices.DeleteFunc(all, func(w workload) bool { return !o.only.MatchString(w.set + "/" + w.name) })
}
