package main

import (
	"fmt"
	"slices"

	"github.com/barge/barge/internal/session"
)

// A goal bounds a summary of some measurements.
type goal struct {
	name      string
	values    []float64
	summarize func([]float64) float64
	atLeast   bool
	bound     float64
	unit      string
}

// goals is the table of what Barge aims for, as far as the run has measured it.
func (r *report) goals() [][]string {
	mean, lowest, highest := geometricMean, slices.Min[[]float64], slices.Max[[]float64]
	faster := func(name, set, ours, peer string, summarize func([]float64) float64, bound float64) goal {
		return goal{name + ", vs " + titles[peer], r.leads(set, ours, peer), summarize, true, bound, "x"}
	}
	atMost := func(name string, values []float64, summarize func([]float64) float64, bound float64) goal {
		return goal{name, values, summarize, false, bound, "x"}
	}
	rows := [][]string{{"Goals", "Measured", "Goal", "Met"}}
	for _, g := range []goal{
		faster("Realistic, geometric mean", realistic, bargeHybrid, postgresql, mean, 6),
		faster("Realistic, lowest", realistic, bargeHybrid, postgresql, lowest, 2),
		faster("Realistic, geometric mean", realistic, bargeHybrid, duckdb, mean, 1.5),
		faster("Realistic, lowest", realistic, bargeHybrid, duckdb, lowest, 0.8),
		atMost("Realistic table on disk, of PostgreSQL's", r.sizeOver(postgresql), highest, 1.0/3),
		atMost("Realistic table on disk, of DuckDB's", r.sizeOver(duckdb), highest, 1.2),
		faster("TPC-H, geometric mean", tpch, bargeHybrid, postgresql, mean, 5),
		faster("TPC-H, geometric mean", tpch, bargeHybrid, duckdb, mean, 0.5),
		faster("Classic, geometric mean", classic, bargeHybrid, postgresql, mean, 60),
		faster("Classic, geometric mean", classic, bargeHybrid, duckdb, mean, 4),
		faster("Classic on heap, geometric mean", classic, bargeHeap, postgresql, mean, 3),
		atMost("Classic on heap, geometric mean, of the disk's time", r.overDisk(), mean, 1.25),
		faster("Large values, lowest", largeValues, bargeHybrid, postgresql, lowest, 1.5),
		{"pgbench, lowest, vs PostgreSQL", r.figureLeads(transactions), lowest, true, 1, "x"},
		{"99th percentile beside a CTAS, lowest, vs PostgreSQL", r.figureLeads(latency), lowest, true, 1, "x"},
		atMost("Ten times the rows: time for a row, highest", r.growths(false), highest, 1.3),
		atMost("Ten times the rows: time for a row, highest of the sorts", r.growths(true), highest, 1.6),
		{"Ten times the rows: memory beyond `memory_limit`, highest", r.excessMemory(), highest, false, 250, " MB"},
	} {
		if len(g.values) > 0 {
			rows = append(rows, g.row())
		}
	}
	return rows
}

func (g goal) row() []string {
	value := g.summarize(g.values)
	relation, verdict := "≤", "yes"
	if g.atLeast {
		relation = "≥"
	}
	if g.atLeast && value < g.bound || !g.atLeast && value > g.bound {
		verdict = "**no**"
	}
	return []string{g.name, format(value) + g.unit, fmt.Sprintf("%s %.3g%s", relation, g.bound, g.unit), verdict}
}

// leads returns how many times faster one system is than another, for each workload of a set.
func (r *report) leads(set, ours, peer string) (leads []float64) {
	a, b := r.resultsOf(ours), r.resultsOf(peer)
	for i, w := range r.workloads {
		if w.set == set && a != nil && b != nil && a[i] != nil && b[i] != nil {
			leads = append(leads, b[i].time.Seconds()/a[i].time.Seconds())
		}
	}
	return leads
}

func (r *report) figureLeads(set string) (leads []float64) {
	ours, peer := r.figuresOf(bargeHybrid, set), r.figuresOf(postgresql, set)
	for i := range min(len(ours), len(peer)) {
		leads = append(leads, ours[i].lead(peer[i]))
	}
	return leads
}

// sizeOver compares the tables that the orders were loaded into.
func (r *report) sizeOver(peer string) []float64 {
	a, b := r.resultsOf(bargeHybrid), r.resultsOf(peer)
	i := slices.IndexFunc(r.workloads, func(w workload) bool { return w.name == loadOrders })
	if i < 0 || a == nil || b == nil {
		return nil
	}
	return []float64{float64(a[i].bytes) / float64(b[i].bytes)}
}

func (r *report) overDisk() (ratios []float64) {
	for _, x := range r.resultsOf(bargeHeap) {
		if x != nil && x.disk != 0 {
			ratios = append(ratios, x.time.Seconds()/x.disk.Seconds())
		}
	}
	return ratios
}

func (r *report) growths(ofSorts bool) (growths []float64) {
	for i, w := range r.workloads {
		if growth, ok := r.growth(i); ok && w.sorts() == ofSorts {
			growths = append(growths, growth)
		}
	}
	return growths
}

func (r *report) excessMemory() (megabytes []float64) {
	defaults, err := session.NewConfig()
	for _, x := range r.tenfold {
		if err == nil && x.memory != 0 {
			megabytes = append(megabytes, float64(x.memory-defaults.MemoryLimit())/1e6)
		}
	}
	return megabytes
}
