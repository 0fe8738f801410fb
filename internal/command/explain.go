package command

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/exec"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/plan"
	"github.com/barge/barge/internal/work"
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
	// refresh is set once an incremental view has been refreshed.
	refresh *engine.Refresh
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
	var err error
	if s.Analyze {
		_, err = x.complete(ctx, s.Statement)
	} else if q != nil {
		_, err = x.plan(ctx, q)
	} else if c, ok := s.Statement.(*ir.Change); ok {
		_, err = x.planChange(ctx, c)
	}
	if err != nil {
		return err
	}
	elapsed := time.Since(start)

	ctes := x.binding.CTEs
	for _, cte := range ctes {
		if r.ctes[cte] == nil {
			if _, err := x.planCTE(ctx, cte); err != nil {
				return err
			}
		}
	}
	// The work and the text grow with the square of a plan's depth.
	text, err := work.Detach(ctx, func() ([]string, error) { return r.describeAll(target, ctes, elapsed), nil })
	if err != nil {
		return err
	}
	for lines := range slices.Chunk(text, vector.MaxRows) {
		v := vector.New(s.ResultType())
		for _, line := range lines {
			v.AppendString(line)
		}
		if err := emit(&vector.Batch{Columns: []*vector.Vector{v}, Rows: len(lines)}); err != nil {
			return err
		}
	}
	return nil
}

// describeAll returns the rows of the result. target is the table that the statement loads, if any.
func (r *report) describeAll(target string, ctes []*ir.CTE, elapsed time.Duration) []string {
	var root *step
	var others []*step
	if r.plan != nil {
		root, others = r.describeNode(r.plan.Root), r.describeSubplans(r.plan)
	}
	if target != "" {
		root = r.describeWrite(target, root)
	} else if root == nil {
		root = &step{title: "Utility Statement", facts: []fact{textFact("Node Type", "Utility Statement")}}
	}
	for _, cte := range ctes {
		others = append(append(others, r.describeApart("CTE "+cte.Name, r.ctes[cte].Root)), r.describeSubplans(r.ctes[cte])...)
	}
	return r.format(root, others, elapsed)
}

// format returns the rows of the result, for a plan and the plans apart from it.
func (r *report) format(root *step, others []*step, elapsed time.Duration) (lines []string) {
	milliseconds, timed := elapsed.Seconds()*1000, "Planning Time"
	if r.Analyze {
		timed = "Execution Time"
	}
	if r.JSON {
		for _, other := range others {
			top := other.inputs[0]
			top.facts, root.inputs = append(top.facts, textFact("Subplan Name", other.title)), append(root.inputs, top)
		}
		facts := []fact{{"Plan", root.json("    ")}}
		if r.Timing {
			facts = append(facts, numberFact(timed, milliseconds))
		}
		return []string{jsonList("[", []string{jsonObject(facts, "  ")}, "]", "")}
	}
	for _, s := range append([]*step{root}, others...) {
		lines = s.appendText(lines, 0)
	}
	if r.Timing {
		lines = append(lines, fmt.Sprintf("%s: %.3f ms", timed, milliseconds))
	}
	return lines
}

func (r *report) describeWrite(name string, input *step) *step {
	s := &step{title: "Write to " + name, facts: []fact{textFact("Node Type", "Write"), textFact("Relation Name", name)}}
	if input != nil {
		s.inputs = []*step{input}
	}
	if r.refresh != nil {
		s.details = describeRefresh(r.refresh)
	}
	if r.target == nil {
		return s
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
	s.title += fmt.Sprintf(" using %s (actual rows=%d)", r.target.Method, w.Rows)
	s.facts, s.details = append(s.facts, textFact("Access Method", r.target.Method), numberFact("Actual Rows", float64(w.Rows))), append(s.details, details...)
	return s
}

func describeRefresh(r *engine.Refresh) []string {
	if !r.Incremental {
		return []string{"Refresh Mode: full", "Reason: " + r.Reason}
	}
	return []string{"Refresh Mode: incremental", fmt.Sprintf("Rows Inserted: %d", r.Inserted), fmt.Sprintf("Rows Deleted: %d", r.Deleted)}
}

func (r *report) describeApart(title string, n plan.Node) *step {
	return &step{title: title, inputs: []*step{r.describeNode(n)}}
}

func (r *report) describeSubplans(p *plan.Plan) (steps []*step) {
	byNumber := func(a, b *plan.Subplan) int { return a.Number - b.Number }
	for _, sub := range slices.SortedFunc(maps.Values(p.Subplans), byNumber) {
		root := sub.Root
		if sub.ByKey != nil {
			root = sub.ByKey
		}
		steps = append(steps, r.describeApart(fmt.Sprintf("SubPlan %d", sub.Number), root))
	}
	return steps
}

func (r *report) describeNode(n plan.Node) *step {
	s := new(step)
	s.title, s.details = plan.Describe(n)
	s.facts = identify(n, s.title)
	if r.Verbose {
		s.details = append(plan.DescribeOutput(n), s.details...)
	}
	if r.Costs {
		s.title += fmt.Sprintf("  (rows=%.0f)", n.Rows())
		s.facts = append(s.facts, numberFact("Total Cost", plan.Work(n)), numberFact("Plan Rows", math.Round(n.Rows())))
	}
	if r.Analyze {
		stats := r.profile.Of(n)
		runs := float64(stats.Runs.Load())
		s.title, s.details = s.title+describeRuns(stats), append(s.details, describeWork(n, stats)...)
		s.facts = append(s.facts, numberFact("Actual Rows", float64(stats.Rows.Load())/max(runs, 1)), numberFact("Actual Loops", runs))
		if r.Buffers {
			s.addBuffers(stats.SpilledBytes.Load())
		}
	}
	inputs := n.Inputs()
	if lateral, ok := n.(*plan.Lateral); ok && lateral.ByKey != nil {
		inputs = []plan.Node{inputs[0], lateral.ByKey}
	}
	for _, in := range inputs {
		s.inputs = append(s.inputs, r.describeNode(in))
	}
	return s
}

// identify takes the title of a node apart.
func identify(n plan.Node, title string) []fact {
	kind, _, _ := strings.Cut(title, " using ")
	kind, subject, _ := strings.Cut(kind, " on ")
	facts := []fact{textFact("Node Type", kind)}
	if scan, ok := n.(*plan.Scan); ok {
		facts = append(facts, textFact("Relation Name", scan.Relation.Name), textFact("Alias", cmp.Or(scan.Alias, scan.Relation.Name)))
		if scan.Index != nil {
			facts = append(facts, textFact("Index Name", scan.Index.Index.Name))
		}
	} else if subject != "" {
		facts = append(facts, textFact("Relation Name", subject))
	}
	return facts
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
