package plan

import (
	"slices"

	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
)

// WindowAgg computes window functions over rows that are in an order that suits all its
// windows. Its output is its input's columns, then one for each call.
type WindowAgg struct {
	header
	Windows []WindowSpec
	// Split, if set, has leading keys of the Sort that is the input. No partition has
	// two values of them, so workers may divide the rows where they change.
	Split []ir.Column
}

// WindowSpec is a window over input columns.
type WindowSpec struct {
	PartitionBy []ir.Column
	OrderBy     []SortKey
	Frame       ir.Frame
	Calls       []WindowCall

	source *ir.Window
}

// WindowCall is a call over a window.
type WindowCall struct {
	ir.Column
	Func *ir.Func
	// Args are references to input columns or, except for an aggregate, constants.
	Args []ir.Expr
	// Filter has id zero if there is none.
	Filter ir.Column
}

// windowsIn returns the windows of q with just the calls that are needed.
func windowsIn(q *ir.Query, need Columns) (windows []*ir.Window) {
	for _, w := range q.Windows {
		used := *w
		used.Calls, _ = partition(w.Calls, func(c *ir.WindowCall) bool { return need[c.ID] || slices.ContainsFunc(c.Inputs(), isVolatile) })
		if len(used.Calls) > 0 {
			windows = append(windows, &used)
		}
	}
	return windows
}

// forWindows returns need with the columns that windows read.
func forWindows(need Columns, windows []*ir.Window) Columns {
	if len(windows) == 0 {
		return need
	}
	var exprs []ir.Expr
	for _, w := range windows {
		exprs = append(exprs, w.Exprs()...)
	}
	return need.with(exprs...)
}

// keepsPartitionsWhole reports whether a condition keeps all or none of the rows of each
// partition of every window, so that testing it early changes no result.
func keepsPartitionsWhole(e ir.Expr, windows []*ir.Window) bool {
	lacksKey := func(w *ir.Window) bool {
		return !slices.ContainsFunc(w.PartitionBy, func(key ir.Expr) bool { return bind.Equal(key, e) })
	}
	if !slices.ContainsFunc(windows, lacksKey) {
		return true
	}
	if _, ok := e.(*ir.Ref); ok || isSubquery(e) {
		return false
	}
	return !slices.ContainsFunc(ir.Children(e), func(child ir.Expr) bool { return !keepsPartitionsWhole(child, windows) })
}

// window computes the calls of windows over from, keeping the columns in need.
func (p *planner) window(from Node, windows []*ir.Window, need Columns) Node {
	if len(windows) == 0 {
		return from
	}
	in := &windowInputs{inputs: p.inputs(from, need.among(from.Output()))}
	specs := make([]WindowSpec, len(windows))
	for i, w := range windows {
		p.check()
		p.planSubqueries(w.Frame.Offsets())
		specs[i] = in.spec(w)
	}
	n, passes := in.expanded(), p.shareSorts(specs)
	for i, pass := range passes {
		p.check()
		keep := need.with()
		for _, later := range passes[i:] {
			for _, spec := range later.specs {
				spec.markInputs(keep)
			}
		}
		if len(pass.order) > 0 {
			n = &Sort{header: header{keep.among(n.Output()), n.Rows(), []Node{n}}, Keys: pass.order}
		} else {
			n = p.project(n, passThrough(keep.among(n.Output())))
		}
		// Windows with no partitions come last, as they take all rows on one worker.
		divided, whole := partition(pass.specs, func(s WindowSpec) bool { return len(s.PartitionBy) > 0 })
		n = windowAgg(windowAgg(n, divided), whole)
	}
	return n
}

func windowAgg(in Node, specs []WindowSpec) Node {
	if len(specs) == 0 {
		return in
	}
	n := &WindowAgg{header: header{slices.Clone(in.Output()), in.Rows(), []Node{in}}, Windows: specs, Split: specs[0].PartitionBy}
	for _, spec := range specs {
		if len(spec.PartitionBy) < len(n.Split) {
			n.Split = spec.PartitionBy
		}
		for _, call := range spec.Calls {
			n.output = append(n.output, call.Column)
		}
	}
	return n
}

// windowInputs gives equal expressions one column, which is how windows are seen to
// have keys in common.
type windowInputs struct{ *inputs }

func (in *windowInputs) shared(e ir.Expr) ir.Column {
	if i := slices.IndexFunc(in.targets, func(t ir.Target) bool { return bind.Equal(t.Expr, e) }); i >= 0 && !isVolatile(e) {
		return in.targets[i].Column
	}
	return in.column(e)
}

func (in *windowInputs) spec(w *ir.Window) WindowSpec {
	spec := WindowSpec{Frame: w.Frame, source: w}
	for _, e := range w.PartitionBy {
		if c := in.shared(e); !setOf(spec.PartitionBy)[c.ID] {
			spec.PartitionBy = append(spec.PartitionBy, c)
		}
	}
	for _, k := range w.OrderBy {
		spec.OrderBy = append(spec.OrderBy, SortKey{in.shared(k.Expr), k.Desc, k.NullsFirst})
	}
	for _, c := range w.Calls {
		call := WindowCall{Column: c.Column, Func: c.Func}
		if c.Filter != nil {
			call.Filter = in.shared(c.Filter)
		}
		for _, arg := range c.Args {
			if c.Filter != nil && !in.present.has(arg) && !isVolatile(c.Filter) {
				arg = ir.OnlyIf(c.Filter, arg)
			}
			if _, ok := arg.(*ir.Const); !ok || c.Func.Accumulator != nil {
				arg = in.shared(arg).Ref()
			}
			call.Args = append(call.Args, arg)
		}
		spec.Calls = append(spec.Calls, call)
	}
	return spec
}

func (s WindowSpec) markInputs(set Columns) {
	for _, k := range s.order() {
		set[k.Column.ID] = true
	}
	for _, call := range s.Calls {
		set[call.Filter.ID] = true
		for _, arg := range call.Args {
			set.collect(arg)
		}
	}
}

// order returns an order that suits the window.
func (s WindowSpec) order() []SortKey {
	keys := make([]SortKey, len(s.PartitionBy))
	for i, c := range s.PartitionBy {
		keys[i].Column = c
	}
	return append(keys, s.OrderBy...)
}

// suits reports whether an order keeps each partition together, and in the window's order.
func (s WindowSpec) suits(order []SortKey) bool {
	n, keys := len(s.PartitionBy), setOf(s.PartitionBy)
	if len(order) < n+len(s.OrderBy) {
		return false
	}
	for _, k := range order[:n] {
		delete(keys, k.Column.ID)
	}
	return len(keys) == 0 && slices.EqualFunc(order[n:n+len(s.OrderBy)], s.OrderBy, func(k, l SortKey) bool {
		return k.Column.ID == l.Column.ID && k.Desc == l.Desc && k.NullsFirst == l.NullsFirst
	})
}

// windowPass is a sort with the windows that it serves.
type windowPass struct {
	order []SortKey
	specs []WindowSpec
}

// shareSorts divides windows among few sorts. That of the first window comes last, so
// that, as in PostgreSQL, its order is the one that the rows are left in.
func (p *planner) shareSorts(specs []WindowSpec) (passes []windowPass) {
	for _, spec := range specs {
		p.check()
		order := spec.order()
		for _, other := range specs {
			if longer := other.order(); len(longer) > len(order) && spec.suits(longer) {
				order = longer
			}
		}
		if i := slices.IndexFunc(passes, func(pass windowPass) bool { return spec.suits(pass.order) }); i >= 0 {
			passes[i].specs = append(passes[i].specs, spec)
		} else {
			passes = append(passes, windowPass{order, []WindowSpec{spec}})
		}
	}
	slices.Reverse(passes)
	return passes
}

func describeWindows(n *WindowAgg) (details []string) {
	for _, spec := range n.Windows {
		calls := detail("Window", spec.Calls, ", ", func(c WindowCall) string { return c.Func.Name })
		details = append(details, calls[0]+" OVER ("+deparse.DescribeWindow(spec.source)+")")
	}
	return details
}
