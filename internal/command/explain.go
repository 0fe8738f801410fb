package command

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// report is what EXPLAIN has found out about a statement.
type report struct {
	*ir.Explain
	// plan is nil if the statement runs no query.
	plan    *plan.Plan
	ctes    map[*ir.CTE]*plan.Plan
	profile exec.Profile
	// target is set once rows have been written.
	target *catalog.Relation
	write  tableam.WriteStats
	lines  []string
}

func (x *execution) explain(ctx context.Context, s *ir.Explain) error {
	var target string
	var q *ir.Query
	switch s := s.Statement.(type) {
	case *ir.Select:
		q = s.Query
	case ir.Loader:
		target, q = s.Load()
	}
	r, emit := &report{Explain: s, ctes: map[*ir.CTE]*plan.Plan{}}, x.emit
	x.report, x.emit = r, func(*vector.Batch) error { return nil }
	start := time.Now()
	if s.Analyze {
		if _, err := x.complete(ctx, s.Statement); err != nil {
			return err
		}
	} else if q != nil {
		x.plan(ctx, q)
	} else if c, ok := s.Statement.(*ir.Change); ok {
		x.planChange(ctx, c)
	}
	elapsed := time.Since(start)

	depth := 0
	if target != "" {
		r.describeWrite(target)
		depth++
	}
	if r.plan != nil {
		r.describePlan(r.plan, depth)
	}
	for _, cte := range x.binding.CTEs {
		if r.ctes[cte] == nil {
			x.planCTE(ctx, cte)
		}
		r.add(0, "CTE "+cte.Name, nil)
		r.describePlan(r.ctes[cte], 1)
	}
	if s.Analyze && s.Timing {
		r.lines = append(r.lines, fmt.Sprintf("Execution Time: %.3f ms", elapsed.Seconds()*1000))
	}
	for lines := range slices.Chunk(r.lines, vector.MaxRows) {
		v := vector.New(sqltype.Text)
		for _, line := range lines {
			v.AppendString(line)
		}
		if err := emit(&vector.Batch{Columns: []*vector.Vector{v}, Rows: len(lines)}); err != nil {
			return err
		}
	}
	return nil
}

// add lays out a node as PostgreSQL does.
func (r *report) add(depth int, title string, details []string) {
	const arrow = "  ->  "
	if depth > 0 {
		title = strings.Repeat(" ", len(arrow)*(depth-1)) + arrow + title
	}
	r.lines = append(r.lines, title)
	for _, line := range details {
		r.lines = append(r.lines, strings.Repeat(" ", len(arrow)*depth+2)+line)
	}
}

func (r *report) describeWrite(name string) {
	if r.target == nil {
		r.add(0, "Write to "+name, nil)
		return
	}
	w := r.write
	details := []string{
		"Write Path: " + w.Path,
		fmt.Sprintf("Values Copied Undecoded: %d", w.Copied),
		fmt.Sprintf("Values Encoded: %d", w.Encoded),
		fmt.Sprintf("Visibility Marks: %d", w.VisibilityMarks),
	}
	if w.Large != (tableam.LargeStats{}) {
		details = append(details,
			fmt.Sprintf("Large Values Compressed: %d", w.Large.Compressed),
			fmt.Sprintf("Large Values Copied As Stored: %d", w.Large.Copied),
			fmt.Sprintf("Large Values Out of Line: %d", w.Large.OutOfLine))
	}
	r.add(0, fmt.Sprintf("Write to %s using %s (actual rows=%d)", name, r.target.Method, w.Rows), details)
}

func (r *report) describePlan(p *plan.Plan, depth int) {
	r.describeNode(p.Root, depth)
	byNumber := func(a, b *plan.Subplan) int { return a.Number - b.Number }
	for _, sub := range slices.SortedFunc(maps.Values(p.Subplans), byNumber) {
		r.add(0, fmt.Sprintf("SubPlan %d", sub.Number), nil)
		if sub.ByKey != nil {
			r.describeNode(sub.ByKey, 1)
		} else {
			r.describeNode(sub.Root, 1)
		}
	}
}

func (r *report) describeNode(n plan.Node, depth int) {
	title, details := plan.Describe(n)
	if r.Verbose {
		details = append(plan.DescribeOutput(n), details...)
	}
	if r.Costs {
		title += fmt.Sprintf("  (rows=%.0f)", n.Rows())
	}
	if r.Analyze {
		stats := r.profile.Of(n)
		title += describeRuns(stats)
		details = append(details, describeWork(n, stats)...)
	}
	r.add(depth, title, details)
	inputs := n.Inputs()
	if lateral, ok := n.(*plan.Lateral); ok && lateral.ByKey != nil {
		inputs = []plan.Node{inputs[0], lateral.ByKey}
	}
	for _, in := range inputs {
		r.describeNode(in, depth+1)
	}
}

func describeRuns(stats *exec.NodeStats) string {
	switch runs := stats.Runs.Load(); runs {
	case 0:
		return " (never executed)"
	case 1:
		return fmt.Sprintf(" (actual rows=%d)", stats.Rows.Load())
	default:
		return fmt.Sprintf(" (actual rows=%d in %d loops)", stats.Rows.Load(), runs)
	}
}

func describeWork(n plan.Node, stats *exec.NodeStats) (details []string) {
	if _, ok := n.(*plan.Scan); ok {
		details = append(details,
			fmt.Sprintf("Values Decoded: %d", stats.Scan.Decoded.Load()),
			fmt.Sprintf("Visibility Checks: %d", stats.Scan.VisibilityChecks.Load()))
	}
	if stats.TableScans.Load() > 0 {
		details = append(details, "Read the table instead, since the index selects much of it")
	}
	if rows := stats.Scan.Skipped.Load(); rows > 0 {
		details = append(details, fmt.Sprintf("Rows Skipped: %d", rows))
	}
	if bytes := stats.SpilledBytes.Load(); bytes > 0 {
		details = append(details, fmt.Sprintf("Spilled: %d kB", (bytes+1023)/1024))
	}
	return details
}
