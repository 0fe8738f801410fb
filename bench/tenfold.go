package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
)

// runTenfold runs Barge on ten times the rows, and returns its results by name. Each set has a
// directory of its own, so that only one set's files are on the disk at a time.
func runTenfold(ctx context.Context, dir string, o options) (map[string]*result, error) {
	results, data := map[string]*result{}, newDataset(dir, 10*o.scale)
	for _, set := range []func(dataset) []workload{classicSet, largeValueSet, realisticSet, tpchSet} {
		list := o.chosen(set(data))
		if len(list) == 0 {
			continue
		}
		if err := os.Mkdir(dir, 0o700); err != nil {
			return nil, err
		}
		if err := data.generateFor(ctx, o, list, false); err != nil {
			return nil, err
		}
		ran, err := runSystem(ctx, bargeHybrid, dir, o, list, nil)
		if err != nil {
			return nil, err
		}
		for i, w := range list {
			results[w.name] = ran.results[i]
		}
		if err := os.RemoveAll(dir); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// sorts reports whether a workload puts all its rows in order.
func (w workload) sorts() bool {
	return w.set == realistic && slices.ContainsFunc([]string{"ORDER BY", "CREATE INDEX"}, func(words string) bool {
		return strings.Contains(w.timed.postgres, words)
	})
}

// growth returns the time for a row at ten times the size, over that at the first.
func (r *report) growth(workload int) (_ float64, ok bool) {
	large := r.tenfold[r.workloads[workload].name]
	if large == nil {
		return 0, false
	}
	return large.time.Seconds() / 10 / r.resultsOf(bargeHybrid)[workload].time.Seconds(), true
}

func (r *report) tenfoldTable() [][]string {
	rows := [][]string{{"Ten times the rows", "Seconds", "Time for a row", "Peak memory, MB"}}
	for i, w := range r.workloads {
		if growth, ok := r.growth(i); ok {
			x := r.tenfold[w.name]
			rows = append(rows, []string{w.name, fmt.Sprintf("%.3f", x.time.Seconds()), format(growth) + "x", fmt.Sprintf("%.0f", float64(x.memory)/1e6)})
		}
	}
	return rows
}
