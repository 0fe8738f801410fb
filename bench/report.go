package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"
)

type report struct {
	workloads []workload
	systems   []systemResults
	starts    []figure
	// tenfold has Barge's results at ten times the size, by name.
	tenfold map[string]*result
}

var titles = map[string]string{bargeHybrid: "Barge", bargeHeap: "Barge heap", postgresql: "PostgreSQL", duckdb: "DuckDB"}

// ratio is how many times faster ours is than a peer.
type ratio struct {
	title      string
	ours, peer []*result
}

func (r *report) ratios() []ratio {
	var ratios []ratio
	for _, pair := range []struct{ title, ours, peer string }{
		{"vs PostgreSQL", bargeHybrid, postgresql}, {"vs DuckDB", bargeHybrid, duckdb}, {"heap vs PostgreSQL", bargeHeap, postgresql},
	} {
		if ours, peer := r.resultsOf(pair.ours), r.resultsOf(pair.peer); ours != nil && peer != nil {
			ratios = append(ratios, ratio{pair.title, ours, peer})
		}
	}
	return ratios
}

func (r *report) resultsOf(name string) []*result {
	if i := slices.IndexFunc(r.systems, func(s systemResults) bool { return s.name == name }); i >= 0 {
		return r.systems[i].results
	}
	return nil
}

// over returns the geometric mean of the ratio over some workloads.
func (c ratio) over(workloads ...int) string {
	var leads []float64
	for _, i := range workloads {
		if c.peer[i] == nil || c.ours[i] == nil {
			return ""
		}
		leads = append(leads, c.peer[i].time.Seconds()/c.ours[i].time.Seconds())
	}
	return fmt.Sprintf("%.1fx", geometricMean(leads))
}

func geometricMean(values []float64) float64 {
	logs := 0.0
	for _, v := range values {
		logs += math.Log(v)
	}
	return math.Exp(logs / float64(len(values)))
}

// print writes the results as Markdown tables.
func (r *report) print(w io.Writer, o options) {
	var versions []string
	for _, s := range r.systems {
		if s.name == postgresql || s.name == duckdb {
			versions = append(versions, ", "+s.version)
		}
	}
	fmt.Fprintf(w, "\n%s/%s, %d cores, %s%s. Scale %g, median of %d.\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), strings.Join(versions, ""), o.scale, o.runs)
	printTable(w, r.goals())
	printTable(w, r.times())
	printTable(w, r.diskTimes())
	printTable(w, r.figures(transactions, "pgbench, transactions a second"))
	printTable(w, r.figures(latency, "select-only beside a CTAS, 99th percentile in ms"))
	printTable(w, r.tenfoldTable())
	printTable(w, r.figures(files, "Files"))
	printTable(w, r.figures(upkeep, "Upkeep"))
	printTable(w, r.figures(matviews, "Incremental views"))
	starts := [][]string{{"Start-up", ""}}
	for _, f := range r.starts {
		starts = append(starts, []string{f.name, format(f.value)})
	}
	printTable(w, starts)
	megabytes := func(bytes int64) string {
		if bytes == 0 {
			return ""
		}
		return fmt.Sprintf("%.1f", float64(bytes)/1e6)
	}
	printTable(w, r.without(r.table("MB on disk", func(x *result) string { return megabytes(x.bytes) }), tpch, files))
	printTable(w, r.without(r.table("Peak memory, MB", func(x *result) string { return strings.Split(megabytes(x.memory), ".")[0] }), tpch))
}

// without leaves some sets out of a table that has a row for each workload.
func (r *report) without(rows [][]string, sets ...string) [][]string {
	kept := rows[:1]
	for i, w := range r.workloads {
		if !slices.Contains(sets, w.set) {
			kept = append(kept, rows[i+1])
		}
	}
	return kept
}

func (r *report) table(title string, cell func(*result) string) [][]string {
	rows := [][]string{{title}}
	for _, w := range r.workloads {
		rows = append(rows, []string{w.name})
	}
	for _, s := range r.systems {
		rows[0] = append(rows[0], titles[s.name])
		for i, x := range s.results {
			text := ""
			if x != nil {
				text = cell(x)
			}
			rows[i+1] = append(rows[i+1], text)
		}
	}
	return rows
}

// times is the table of seconds, with ratios and a mean after each set.
func (r *report) times() [][]string {
	plain := r.table("Seconds", func(x *result) string { return fmt.Sprintf("%.3f", x.time.Seconds()) })
	ratios := r.ratios()
	withRatios := func(row []string, workloads ...int) []string {
		for _, c := range ratios {
			row = append(row, c.over(workloads...))
		}
		return row
	}
	rows := plain[:1:1]
	for _, c := range ratios {
		rows[0] = append(rows[0], c.title)
	}
	var set []int
	for i, w := range r.workloads {
		rows, set = append(rows, withRatios(plain[i+1], i)), append(set, i)
		if i+1 < len(r.workloads) && r.workloads[i+1].set == w.set {
			continue
		}
		if len(ratios) > 0 && w.set != files {
			mean := append([]string{"**Geometric mean, " + w.set + "**"}, make([]string, len(r.systems))...)
			rows = append(rows, withRatios(mean, set...))
		}
		set = nil
	}
	return rows
}

// diskTimes compares the heap with the disk.
func (r *report) diskTimes() [][]string {
	rows := [][]string{{"Seconds", titles[bargeHeap], "The disk, for its bytes", "Times as long"}}
	for i, x := range r.resultsOf(bargeHeap) {
		if x != nil && x.disk != 0 {
			ours, disk := x.time.Seconds(), x.disk.Seconds()
			rows = append(rows, []string{r.workloads[i].name, fmt.Sprintf("%.3f", ours), fmt.Sprintf("%.3f", disk), format(ours/disk) + "x"})
		}
	}
	return rows
}

func (r *report) figuresOf(system, set string) (figures []figure) {
	for _, s := range r.systems {
		if s.name == system {
			figures = slices.DeleteFunc(slices.Clone(s.figures), func(f figure) bool { return f.set != set })
		}
	}
	return figures
}

// lead returns how many times better a figure is than a peer's.
func (f figure) lead(peer figure) float64 {
	if f.set == latency {
		return peer.value / f.value
	}
	return f.value / peer.value
}

// figures is the table of a set of scenarios, beside PostgreSQL where it ran them.
func (r *report) figures(set, title string) [][]string {
	rows, peer := [][]string{{title, titles[bargeHybrid]}}, r.figuresOf(postgresql, set)
	if len(peer) != 0 {
		rows[0] = append(rows[0], titles[postgresql], "vs PostgreSQL")
	}
	for i, f := range r.figuresOf(bargeHybrid, set) {
		row := []string{f.name, format(f.value)}
		if len(peer) != 0 {
			row = append(row, format(peer[i].value), format(f.lead(peer[i]))+"x")
		}
		rows = append(rows, row)
	}
	return rows
}

func format(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.2f", x)
}

func printTable(w io.Writer, rows [][]string) {
	if len(rows) < 2 {
		return
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	fmt.Fprintln(w)
	for n, row := range rows {
		fmt.Fprintf(w, "| %-*s |", widths[0], row[0])
		rule := "|" + strings.Repeat("-", widths[0]+2) + "|"
		for i := 1; i < len(row); i++ {
			fmt.Fprintf(w, " %*s |", widths[i], row[i])
			rule += strings.Repeat("-", widths[i]+1) + ":|"
		}
		fmt.Fprintln(w)
		if n == 0 {
			fmt.Fprintln(w, rule)
		}
	}
}

// agreement returns an error for each workload on whose answer systems differ.
func (r *report) agreement() error {
	var errs []error
	for i, w := range r.workloads {
		var first *systemResults
		for _, s := range r.systems {
			switch {
			case s.results[i] == nil:
			case first == nil:
				first = &s
			case !sameAnswer(first.results[i].answer, s.results[i].answer):
				errs = append(errs, fmt.Errorf("%s: the answers differ\n  %s: %q\n  %s: %q",
					w.name, first.name, first.results[i].answer, s.name, s.results[i].answer))
			}
		}
	}
	return errors.Join(errs...)
}

// sameAnswer compares rows exactly, except that a number may be spelled with
// more or fewer zeros.
func sameAnswer(a, b []string) bool {
	return len(a) > 0 && slices.EqualFunc(a, b, func(x, y string) bool {
		if x == y {
			return true
		}
		p, okP := new(big.Rat).SetString(x)
		q, okQ := new(big.Rat).SetString(y)
		return okP && okQ && p.Cmp(q) == 0
	})
}
